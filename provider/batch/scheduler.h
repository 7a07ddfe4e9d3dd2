/* Deals chains out to a kernel's lanes, and refills each lane as its chain ends. */
#ifndef SLICED_BATCH_SCHEDULER_H
#define SLICED_BATCH_SCHEDULER_H

#include "batch/rows.h"

struct batch;

/* What a mode does to a chain. The scheduler itself moves `in`, `out` and `blocks` on. */
struct chaining {
    void (*place_key)(struct batch *batch, struct column column, const uint8_t *key); /* optional */
    void (*finish_alone)(struct batch *batch, struct chain *chain);

    /* Before and after a rows_fn. */
    void (*gather)(const struct rows *rows);
    void (*scatter)(const struct rows *rows);

    const struct hmac_padding *padding; /* if the steps are an iterations_fn's */
};

struct scheduler {
    const struct lane_family *family;
    size_t block_bytes;
    size_t key_rows;
    size_t most_lanes;
    struct chain **queue; /* with room for the most chains that a run may have */
    struct chain **lanes;
    uint8_t *work; /* all zero between runs */
    size_t workspace_bytes;
    void *workspace; /* for a kernel's frame */
};

/* A kernel, and the fewest busy lanes for which a step of it beats one block after another. */
struct lane_choice {
    const struct lane_kernel *kernel;
    size_t least_busy;
    uint64_t step_cost;
};

size_t scheduler_work_bytes(const struct scheduler *scheduler);

/* Takes every chain to its end. */
void scheduler_run(const struct scheduler *scheduler, struct lane_choice choice,
                   const struct chaining *chaining, struct batch *batch, struct chain *chains,
                   size_t count);

void scheduler_wipe(const struct scheduler *scheduler, const struct lane_kernel *kernel);

#endif
