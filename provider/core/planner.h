/* Which kernels may run, and in what order of preference. */
#ifndef SLICED_CORE_PLANNER_H
#define SLICED_CORE_PLANNER_H

#include "core/costs.h"
#include "core/kernel.h"

enum {
    MAX_CANDIDATES = 32,
};

/* The `constant-time` setting. A stricter value is greater, and the default is zero. */
enum constant_time {
    CONSTANT_TIME_PREFERRED = -1, /* the quickest code, tables included */
    CONSTANT_TIME_STANDARD,       /* a table kernel only if it is named */
    CONSTANT_TIME_REQUIRED,       /* none at all, no counter cache and no fallback */
};

/* The CPU and the settings, as far as they bear on the choice. */
struct kernel_policy {
    cpu_features features;
    enum constant_time constant_time;
    const struct kernel_traits *const *named; /* the `kernels` setting, in its order */
    size_t named_count;
    const struct profile *profile; /* NULL for the generic one */
    bool avoids_512_bits;          /* unless the kernel is named */
};

struct candidate {
    const struct kernel_traits *kernel;
    const struct cost *cost;
};

struct ranking {
    struct candidate candidates[MAX_CANDIDATES];
    size_t count;
};

const char *constant_time_name(enum constant_time setting);

/* Lists the kernels that the policy allows: the named ones, and then the quickest on a long run. */
void rank_kernels(struct ranking *ranking, struct kernel_walk walk, enum work work,
                  const struct kernel_policy *policy);

/* The first of those, where the walk ends in a reference. */
struct candidate best_kernel(struct kernel_walk walk, enum work work,
                             const struct kernel_policy *policy);

/* Work that no profile has measured counts as dearer than any that one has. */
const struct cost *kernel_cost(const struct kernel_traits *kernel, enum work work,
                               const struct kernel_policy *policy);

bool kernel_is_named(const struct kernel_traits *kernel, const struct kernel_policy *policy);

/* By more than 5%. Less than that may be noise, or differ from one mode or CPU to the next. */
static inline bool is_clearly_dearer(uint64_t cost, uint64_t other)
{
    return cost * 100 > other * 105;
}

#endif
