/* ARIA (RFC 5794): the schedule that all its kernels share. */
#ifndef SLICED_PRIMITIVES_BLOCK_ARIA_H
#define SLICED_PRIMITIVES_BLOCK_ARIA_H

#include "primitives/block/cipher.h"

enum {
    ARIA_BLOCK_BYTES = 16,
    ARIA_MAX_ROUNDS = 16,
};

/* The encryption round keys, in the standard's byte order. A key of any size fills them all. */
struct aria_schedule {
    uint8_t round_keys[ARIA_MAX_ROUNDS + 1][ARIA_BLOCK_BYTES];
    size_t rounds; /* 12, 14 or 16 */
};

extern const struct cipher aria_cipher;

#endif
