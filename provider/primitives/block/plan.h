/* Which of a cipher's kernels do each operation. Worked out once for each load of the provider. */
#ifndef SLICED_PRIMITIVES_BLOCK_PLAN_H
#define SLICED_PRIMITIVES_BLOCK_PLAN_H

#include "core/lease.h"
#include "core/planner.h"
#include "primitives/block/cipher.h"

enum {
    MAX_KEY_FORMS = 15,
    MAX_ROUTE_STEPS = 7,
    /* A larger form of the key, or a larger buffer for a batch, is in the key's workspace. */
    MAX_RESIDENT_FORM_BYTES = 1280,
    STACK_BUFFER_BYTES = 1024,
    /* So is the buffer of a kernel that takes more stack than this, for a call to stay in 4 KiB. */
    MAX_STACK_BELOW_BUFFER = 1856,
    MAX_INVERSE_BYTES = 256,
};

struct route_step {
    const struct kernel *kernel;
    const struct cost *cost;
    size_t least_blocks; /* a shorter remainder is cheaper on the steps that follow */

    /* What one call needs, worked out here because a packet has no time to. */
    kernel_fn *run;
    size_t uneven_bits;   /* a count with none of these goes to `run` as it is */
    uint32_t needs;       /* WORKSPACE_BIT, and the FORM_BIT of the key that it reads */
    uint32_t keys_offset; /* in a cipher_key's storage, or its workspace */
};

/* A bit for each of a plan's forms in each direction. */
#define FORM_BIT(form, direction) (UINT32_C(1) << (DIRECTION_COUNT * (form) + (direction)))
#define WORKSPACE_BIT (UINT32_C(1) << 31)
_Static_assert(FORM_BIT(MAX_KEY_FORMS - 1, DECRYPT) < WORKSPACE_BIT, "the bits overlap");

/*
 * Kernels from the quickest down. Each takes what route_share says, and the last, whose
 * least_blocks is 1, takes all that is left.
 */
struct route {
    struct route_step steps[MAX_ROUTE_STEPS];
    struct route_step lean_steps[MAX_ROUTE_STEPS]; /* for a key without a workspace */
    uint64_t workspace_cost; /* of getting one and preparing the steps' keys in it */
    enum operation operation;
    enum direction direction; /* of the block cipher: CTR, CFB and OFB only encrypt */
    bool constant_time;       /* every step and the key schedule */
};

struct placed_form {
    const struct key_form *form;
    size_t offset;
};

struct cipher_plan {
    const struct cipher *cipher;
    set_key_fn *set_key;
    bool set_key_wipes;
    bool may_cache_counters;

    /* A key's storage has the schedule, and then the small forms. */
    size_t storage_bytes;
    size_t encrypting_storage_bytes; /* if the block cipher never decrypts */
    uint32_t resident_forms;         /* their FORM_BITs */
    /* The FORM_BIT of a form that is all that decryption reads, and the schedule's size; or 0. */
    uint32_t inverse;

    /* Its workspace has a counter cache, the large forms, a kernel's frame and a batch's buffer. */
    struct lease_terms workspace;
    size_t frame_offset;
    size_t buffer_offset;
    size_t buffer_bytes;

    struct placed_form forms[MAX_KEY_FORMS];
    size_t form_count;
    struct route routes[OP_COUNT];
};

void cipher_plan_make(struct cipher_plan *plan, const struct cipher *cipher,
                      const struct kernel_policy *policy, const struct allocator *allocator);

/* By its own code, or by the modes' on its ECB. */
bool kernel_can_do(const struct kernel *kernel, enum operation operation);

/* Takes their OP_BITs. */
static inline bool runs_in_constant_time(const struct cipher_plan *plan, uint32_t operations)
{
    for (enum operation operation = 0; operation < OP_COUNT; operation++)
        if ((operations & OP_BIT(operation)) != 0 && !plan->routes[operation].constant_time)
            return false;
    return true;
}

static inline enum work work_of(enum operation operation)
{
    return is_serial(operation) ? WORK_SERIAL : WORK_PARALLEL;
}

/* What a run costs from this step on. */
uint64_t route_cost(const struct route_step *step, size_t blocks);

/* Passes over the steps that would take none of `count`. */
static inline const struct route_step *first_step_for(const struct route_step *step, size_t count)
{
    while (count < step->least_blocks)
        step++;
    return step;
}

/* What each further block adds to a run that is too short for any step but the last. */
static inline uint64_t short_block_cost(const struct route *route)
{
    const struct route_step *step = first_step_for(route->steps, 1);

    return step->cost->per_pass / step->cost->blocks;
}

/* The blocks past whole batches. Those are mostly powers of two, which need no division. */
static inline size_t left_over(const struct kernel *kernel, size_t blocks)
{
    const size_t batch = kernel->batch;

    return (batch & (batch - 1)) == 0 ? blocks & (batch - 1) : blocks % batch;
}

/* How many of `blocks` this step takes. */
static inline size_t route_share(const struct route_step *step, size_t blocks)
{
    const size_t remainder = left_over(step->kernel, blocks);

    return remainder >= step->least_blocks ? blocks : blocks - remainder;
}

/* Whether any step that would get some of the blocks needs the workspace. */
static inline bool wants_workspace(const struct route_step *step, size_t count)
{
    for (; count > 0; step++) {
        const size_t share = route_share(step, count);

        if (share > 0 && (step->needs & WORKSPACE_BIT) != 0)
            return true;
        count -= share;
    }
    return false;
}

#endif
