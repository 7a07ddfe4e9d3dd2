/* Runs an operation on whole blocks, along the route that the plan chose for it. */
#ifndef SLICED_MODES_RUN_H
#define SLICED_MODES_RUN_H

#include "primitives/block/key.h"

enum {
    QUICK_BLOCK_COST = 40 * TICKS_PER_CYCLE,
};

/* run_route in full. */
void run_route_in_full(struct cipher_key *key, uint8_t *out, const uint8_t *in, size_t count,
                       uint8_t *state, const struct route *route);

/*
 * Does what a kernel_fn does, for any count but zero. Packets mostly need a single call of a kernel
 * whose keys are ready. This makes that call itself, and last, so that its own caller need save no
 * registers.
 */
static inline void run_route(struct cipher_key *key, const struct route *route, uint8_t *out,
                             const uint8_t *in, size_t count, uint8_t *state)
{
    const struct route_step *step = first_step_for(route->steps, count);

    if ((count & step->uneven_bits) == 0 && (step->needs & ~key->ready) == 0)
        step->run(cipher_key_resident(key, step), out, in, count, state, NULL);
    else
        run_route_in_full(key, out, in, count, state, route);
}

static inline void run_blocks(struct cipher_key *key, enum operation operation, uint8_t *out,
                              const uint8_t *in, size_t count, uint8_t *state)
{
    run_route(key, &key->plan->routes[operation], out, in, count, state);
}

/*
 * Whether one block after `count` makes next to no difference to the kernel that would get them.
 * A kernel as quick as AES-NI does it alone in less time than the copying would take.
 */
static inline bool has_spare_lanes(const struct route *route, size_t count)
{
    const struct route_step *step = first_step_for(route->steps, count + 1);

    return (step->kernel->tail != TAIL_SCALED || step->cost->per_pass > QUICK_BLOCK_COST) &&
           left_over(step->kernel, count) > 0;
}

/*
 * CTR or CFB decryption of `count` blocks and then of a block of zeros, which goes to `keystream`.
 * That one fills a spare lane of the last pass. CFB's `state` is of no more use afterwards, and may
 * be `keystream`.
 */
void run_with_keystream(struct cipher_key *key, const struct route *route, uint8_t *out,
                        const uint8_t *in, size_t count, uint8_t *state, uint8_t *keystream);

#endif
