/* XTS (IEEE 1619 or GB/T 17964), with ciphertext stealing, for any cipher with 16-byte blocks. */
#ifndef SLICED_MODES_CLASSIC_XTS_H
#define SLICED_MODES_CLASSIC_XTS_H

#include "modes/key_pair.h"

enum {
    XTS_BLOCK_BYTES = 16,
    XTS_MAX_UNIT_BYTES = XTS_BLOCK_BYTES << 20,
};

/* The first use of an IV encrypts it where it lies. */
struct xts_tweak {
    uint8_t block[XTS_BLOCK_BYTES];
    uint64_t is_encrypted;
};

/*
 * Runs one whole data unit, of at least a block. `prepared` is what xts_prepare returned. `out` is
 * `in`, or lies before it, or does not overlap it.
 */
typedef void xts_fn(struct key_pair *keys, uint8_t *out, const uint8_t *in, size_t size,
                    struct xts_tweak *tweak, const void *prepared);

/* A generated one is chosen with the block kernel whose keys it reads. */
struct xts_kernel {
    struct kernel_traits traits;
    xts_fn *crypt[DIRECTION_COUNT];
};

/* For IEEE's tweaks. */
const struct xts_kernel *xts_choose(const struct cipher_plan *plan);

/* For GB's, whose bits lie the other way round in each byte. It needs nothing prepared. */
extern const struct xts_kernel xts_gb_kernel;

/* The route of a unit's whole blocks. */
static inline const struct route *xts_route(const struct cipher_plan *plan,
                                            enum direction direction)
{
    return &plan->routes[direction == ENCRYPT ? OP_XTS_ENCRYPT : OP_XTS_DECRYPT];
}

/* Follows each new key or copy of one. */
const void *xts_prepare(const struct xts_kernel *kernel, struct key_pair *keys,
                        enum direction direction);

#endif
