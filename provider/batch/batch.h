/* One algorithm's working memory, and the walk through a caller's jobs, a window at a time. */
#ifndef SLICED_BATCH_BATCH_H
#define SLICED_BATCH_BATCH_H

#include "batch/algorithms.h"
#include "batch/scheduler.h"

enum {
    MAX_LANE_CHOICES = 8,
};

struct batch {
    const struct batch_algorithm *algorithm;

    /* For one message alone: a cipher's keys, or a digest's kernel. */
    struct cipher_plan *plan;
    struct key_pair keys;
    const struct digest_kernel *digest_kernel;
    const char *alone_name;
    uint64_t alone_cost; /* for a block */
    bool constant_time;

    struct lane_choice choices[MAX_LANE_CHOICES];
    size_t choice_count;
    bool is_kernel_named;
    struct lane_choice choice; /* for this window */
    struct scheduler scheduler;

    /* Each of these has room for a window. */
    size_t window;
    const struct sliced_job **jobs;
    struct chain *chains;
    void *scratch;

    /* The kernel of the last run's longest window. */
    const char *bulk_name;
    uint64_t bulk_blocks;
};

/* NULL if there is no memory. */
struct batch *batch_new(const struct batch_algorithm *algorithm, const struct kernel_policy *policy,
                        const struct allocator *allocator);
void batch_free(struct batch *batch, const struct allocator *allocator);

/*
 * Gives each job a status, and returns how many are bad. The jobs are `job_size` apart, which is
 * no less than FIRST_JOB_BYTES and keeps its alignment. No secret stays in the batch.
 */
size_t batch_run(struct batch *batch, void *jobs, size_t count, size_t job_size);

/* For the modes: takes the first `count` chains to their ends. */
static inline void batch_pass(struct batch *batch, const struct chaining *chaining, size_t count)
{
    scheduler_run(&batch->scheduler, batch->choice, chaining, batch, batch->chains, count);
}

#endif
