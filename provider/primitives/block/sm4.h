/* SM4 (GB/T 32907): the schedule that all its kernels share. */
#ifndef SLICED_PRIMITIVES_BLOCK_SM4_H
#define SLICED_PRIMITIVES_BLOCK_SM4_H

#include "primitives/block/cipher.h"

enum {
    SM4_BLOCK_BYTES = 16,
    SM4_KEY_BYTES = 16,
    SM4_ROUNDS = 32,
};

struct sm4_schedule {
    uint32_t round_keys[SM4_ROUNDS];
};

extern const struct cipher sm4_cipher;

#endif
