/* Random jobs between guard pages, and the check of what a batch made of them. */
#ifndef SLICED_TEST_BATCH_TRIAL_H
#define SLICED_TEST_BATCH_TRIAL_H

#include "batch/algorithms.h"

enum {
    MOST_JOBS = 2000,
    MOST_JOB_BYTES = 4096,
};

enum lengths {
    EQUAL_LENGTHS,
    MIXED_LENGTHS,
    A_FEW_LONG, /* so that stragglers are left */
    LENGTHS_COUNT,
};

struct trial {
    const struct batch_algorithm *algorithm;
    char name[32];
    struct sliced_job *jobs; /* they end at a guard page */
    size_t count;
};

/* Does one job by other means. For f8 it may write the whole of the last byte. */
typedef void answer_fn(const struct trial *trial, const struct sliced_job *job, void *context);

/*
 * One trial exists at a time. Every job has its own key and IV, and some work in place. PBKDF2's
 * iterations grow with its salt.
 */
struct trial trial_new(const struct batch_algorithm *algorithm, size_t count, size_t most_bytes,
                       enum lengths lengths);

/* Notes what each job must leave in and around its output. With no `answer`, nothing changes. */
void trial_expect(const struct trial *trial, answer_fn *answer, void *context);
void trial_expect_untouched(size_t index);
void trial_check(const struct trial *trial, const char *label);

void first_name(const struct batch_algorithm *algorithm, char name[32]);

#endif
