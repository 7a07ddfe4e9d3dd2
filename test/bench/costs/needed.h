/* The rows that a whole profile has: one for each kernel or rival, and each work that it does. */
#ifndef BENCH_COSTS_NEEDED_H
#define BENCH_COSTS_NEEDED_H

#include "primitives/block/plan.h"

extern const char *const work_names[WORK_COUNT];

typedef void needed_row_fn(void *context, const struct kernel_traits *kernel, enum work work);

void for_each_needed_row(needed_row_fn *visit, void *context);

/* The OP_BITs that stand for a work: CBC encryption, or all the parallel ones with their own code.
 */
uint32_t operations_for(const struct kernel *kernel, enum work work);

/* The default provider's algorithm on which a rival does some work. */
struct rival_task {
    const char *names; /* with colons between. NULL if there is none, or the kernel is no rival */
    size_t block_bytes;
    size_t key_bytes;
    bool is_digest;
    bool is_mac;
};

struct rival_task task_for_rival(const struct kernel_traits *kernel, enum work work);

#endif
