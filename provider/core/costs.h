/* What kernels cost on each family of CPU. docs/tuning.md describes the profiles. */
#ifndef SLICED_CORE_COSTS_H
#define SLICED_CORE_COSTS_H

#include "core/cpu.h"

enum {
    TICKS_PER_CYCLE = 100,
    COSTED_KEY_BYTES = 16,     /* every cost is for a key of this size */
    LONG_RUN_BLOCKS = 3 << 12, /* whole batches of any kernel, and enough to drown a fixed cost */
};

enum work {
    WORK_PARALLEL, /* on blocks that do not wait for each other */
    WORK_SERIAL,   /* on blocks that do: CBC encryption, or a digest */
    WORK_GCM,
    WORK_KEY, /* making a schedule, which counts as one block */
    WORK_COUNT,
};

/* In ticks. One call takes `fixed`, and `per_pass` for every `blocks` or part of that. */
struct cost {
    uint32_t key; /* its cost_key, or 0 in an empty slot */
    uint32_t blocks;
    uint32_t fixed;
    uint32_t per_pass;
    uint32_t preparation; /* of the kernel's form of the key, once for each key */
};

static inline uint64_t cost_of(const struct cost *cost, size_t blocks)
{
    return cost->fixed + (uint64_t)cost->per_pass * ((blocks + cost->blocks - 1) / cost->blocks);
}

struct profile {
    const char *name;         /* as the `tuning` setting spells it; NULL after the last */
    const struct cost *costs; /* a hash table, with at least one empty slot */
    uint32_t slot_count;
    bool is_modelled; /* in some row, for the CPUs that it claims */
    char source[19];  /* the same in words, such as "measured" */
};

/* The CPUs of one vendor and family whose model numbers lie in a range. */
struct cpu_claim {
    char vendor[13]; /* empty after the last */
    uint16_t family;
    uint16_t first_model;
    uint16_t last_model;
    uint16_t profile; /* its place in all_profiles */
};

/*
 * tuning/profiles.pl writes these. The first profile is the generic one, which claims no CPU. The
 * others have all its rows too, so a process reads the pages of one table only.
 */
extern const struct profile all_profiles[];
extern const struct cpu_claim all_cpu_claims[];

const struct profile *profile_for(const struct cpu_model *model);

/* Stands for a row's kernel and work. The build refuses two rows that have the same. */
uint32_t cost_key(const char *kernel, enum work work);

/* The slot that has this key, or else the empty one in which it belongs. */
size_t cost_slot(const struct profile *profile, uint32_t key);

/* NULL if there is no such row. */
const struct cost *profile_cost(const struct profile *profile, const char *kernel, enum work work);

#endif
