/* Poly1305 (RFC 8439): its kernels, and the buffering of a message for them. */
#ifndef SLICED_PRIMITIVES_POLYHASH_POLY1305_H
#define SLICED_PRIMITIVES_POLYHASH_POLY1305_H

#include <stdalign.h>

#include "core/planner.h"
#include "core/words.h"

enum {
    POLY1305_BLOCK_BYTES = 16,
    POLY1305_KEY_BYTES = 32,
    POLY1305_TAG_BYTES = 16,
    POLY1305_SUM_WORDS = 3,
    POLY1305_MAX_LANES = 8,
    POLY1305_POWER_WORDS = 45, /* 9 for each of 4 lanes and one more, or 5 for each of 8 and one */
};

/* One message. Plain data, which may be copied; but it stays with one kernel. */
struct poly1305 {
    alignas(16) uint8_t key[POLY1305_KEY_BYTES]; /* r, not yet clamped, and s */
    uint8_t waiting[POLY1305_BLOCK_BYTES];       /* an unfinished block, followed by zeros */
    size_t waiting_bytes;
    /* Not fully reduced, the lowest word first. asm/poly1305/Words.pm gives its bound. */
    uint64_t sum[POLY1305_SUM_WORDS];
    uint64_t blocks_for_lanes; /* in all the calls that were long enough for them */
    uint64_t has_powers;
};

/* Of a long message's r, as asm/poly1305/Lanes.pm lays them out. */
struct poly1305_powers {
    alignas(16) uint64_t words[POLY1305_POWER_WORDS];
};

/* Absorbs at least one whole block. */
typedef void poly1305_fn(struct poly1305 *poly, const uint8_t *in, size_t blocks);

/* Takes at least a block for each lane; see core/multiplier.h. It makes the powers if need be. */
typedef void poly1305_lanes_fn(struct poly1305 *poly, const uint8_t *in, size_t blocks,
                               struct poly1305_powers *powers);

/* Writes the tag, as after one more block unless `last` is NULL. Its bit 128 is 1 or 0. */
typedef void poly1305_finish_fn(const struct poly1305 *poly, uint8_t *tag, const uint8_t *last,
                                uint64_t top_bit);

/* All are constant-time. */
struct poly1305_kernel {
    struct kernel_traits traits;
    size_t lanes;
    size_t least_blocks; /* that repay the lanes, once the powers are made; SIZE_MAX for none */
    poly1305_fn *absorb;
    poly1305_lanes_fn *absorb_in_lanes;
    poly1305_finish_fn *finish;
};

extern const struct primitive poly1305_primitive;
extern const struct poly1305_kernel poly1305_reference;

static inline struct kernel_walk poly1305_kernels(void)
{
    return kernels_like(&poly1305_reference.traits);
}

static inline struct candidate poly1305_choose(const struct kernel_policy *policy)
{
    return best_kernel(poly1305_kernels(), WORK_PARALLEL, policy);
}

/* The key may come before or after this. */
static inline void poly1305_start(struct poly1305 *poly)
{
    poly->waiting_bytes = 0;
    memset(poly->sum, 0, sizeof poly->sum);
    poly->blocks_for_lanes = 0;
    poly->has_powers = false;
}

/* The longer cases of the two functions that follow, which use no lanes if `powers` is NULL. */
void poly1305_absorb_many(const struct poly1305_kernel *kernel, struct poly1305 *poly,
                          struct poly1305_powers *powers, const uint8_t *in, size_t blocks);
void poly1305_update_unevenly(const struct poly1305_kernel *kernel, struct poly1305 *poly,
                              struct poly1305_powers *powers, const uint8_t *in, size_t size);
void poly1305_add_to_block(struct poly1305 *poly, const uint8_t *in, size_t size);

/* Takes whole blocks, when none is waiting. */
static inline void poly1305_absorb(const struct poly1305_kernel *kernel, struct poly1305 *poly,
                                   struct poly1305_powers *powers, const uint8_t *in, size_t blocks)
{
    if (blocks >= kernel->least_blocks)
        poly1305_absorb_many(kernel, poly, powers, in, blocks);
    else if (blocks > 0)
        kernel->absorb(poly, in, blocks);
}

static inline void poly1305_update(const struct poly1305_kernel *kernel, struct poly1305 *poly,
                                   struct poly1305_powers *powers, const uint8_t *in, size_t size)
{
    if ((poly->waiting_bytes | size % POLY1305_BLOCK_BYTES) == 0)
        poly1305_absorb(kernel, poly, powers, in, size / POLY1305_BLOCK_BYTES);
    else if (size >= -poly->waiting_bytes % POLY1305_BLOCK_BYTES)
        poly1305_update_unevenly(kernel, poly, powers, in, size);
    else if (size > 0)
        poly1305_add_to_block(poly, in, size);
}

/* Adds zeros up to the end of a block. */
static inline void poly1305_pad(const struct poly1305_kernel *kernel, struct poly1305 *poly)
{
    if (poly->waiting_bytes > 0)
        kernel->absorb(poly, poly->waiting, 1);
    poly->waiting_bytes = 0;
}

static inline void poly1305_finish(const struct poly1305_kernel *kernel, struct poly1305 *poly,
                                   uint8_t *tag)
{
    poly->waiting[poly->waiting_bytes] = 1;
    kernel->finish(poly, tag, poly->waiting_bytes > 0 ? poly->waiting : NULL, 0);
}

#endif
