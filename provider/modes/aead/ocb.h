/* OCB (RFC 7253) for any cipher with 16-byte blocks. */
#ifndef SLICED_MODES_AEAD_OCB_H
#define SLICED_MODES_AEAD_OCB_H

#include "modes/aead/aead.h"
#include "primitives/block/key.h"

enum {
    OCB_BLOCK_BYTES = 16,
    OCB_TOP_LEVEL = 11,
};

/*
 * An offset is linear in its block's number. So within any of a kernel's batches, the offsets
 * differ from the one before the batch by the same `steps`, all but the last. The cipher's storage
 * follows those.
 */
struct ocb_key {
    struct cipher_key cipher;
    const struct ocb_kernel *kernel;
    struct ocb_masks {
        alignas(16) uint8_t star[OCB_BLOCK_BYTES];
        uint8_t dollar[OCB_BLOCK_BYTES];
        /* The RFC's L_i. The top one stands for whichever higher one the present run needs. */
        uint8_t levels[OCB_TOP_LEVEL + 1][OCB_BLOCK_BYTES];
    } masks;
    alignas(CACHE_LINE) uint8_t steps[][OCB_BLOCK_BYTES];
};

/* Text or AAD, so far. */
struct ocb_run {
    alignas(16) uint8_t base[OCB_BLOCK_BYTES]; /* the offset after the last whole batch */
    uint8_t sum[OCB_BLOCK_BYTES];
    uint64_t blocks;
    bool is_closed; /* by part of a block, whose offset is now the base */
};

enum ocb_work {
    OCB_ENCRYPT = ENCRYPT,
    OCB_DECRYPT = DECRYPT,
    OCB_HASH, /* writes no output */
    OCB_WORK_COUNT,
};

/*
 * At least one block, of which only the last may be number 2^OCB_TOP_LEVEL or a multiple. A run
 * that stands inside a batch goes no further than its end, and then finds its last step in the key.
 * The caller counts the blocks. `keys` are for the block kernel's ECB in the work's direction.
 */
typedef void ocb_fn(struct ocb_key *key, struct ocb_run *run, uint8_t *out, const uint8_t *in,
                    size_t blocks, const void *keys);

/* A generated one is chosen with the block kernel that it is built on. */
struct ocb_kernel {
    struct kernel_traits traits;
    size_t batch; /* a power of two */
    ocb_fn *run[OCB_WORK_COUNT];
};

/* For any cipher, from its ECB. It reads no `keys`. */
extern const struct ocb_kernel ocb_generic_kernel;

/* What takes the offset to that of the block with this number, counted from 1. */
static inline const uint8_t *ocb_level_for(const struct ocb_key *key, uint64_t number)
{
    return key->masks.levels[__builtin_ctzll(number | UINT64_C(1) << OCB_TOP_LEVEL)];
}

extern const struct aead ocb_aead;

#endif
