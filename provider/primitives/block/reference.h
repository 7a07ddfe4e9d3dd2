/* A cipher's portable kernel, made from its code for one block. */
#ifndef SLICED_PRIMITIVES_BLOCK_REFERENCE_H
#define SLICED_PRIMITIVES_BLOCK_REFERENCE_H

#include "primitives/block/cipher.h"

#define REFERENCE_ECB(function, cipher, crypt_block, direction)                            \
    static void function(const void *keys, uint8_t *out, const uint8_t *in, size_t blocks, \
                         void *state, void *workspace)                                     \
    {                                                                                      \
        (void)state;                                                                       \
        (void)workspace;                                                                   \
        for (size_t at = 0; blocks > 0; blocks--, at += (cipher).block_bytes)              \
            crypt_block(keys, out + at, in + at, direction);                               \
        wipe_stack();                                                                      \
    }

/* Defines `reference`. crypt_block must not be inlined, so that wipe_stack reaches its frame. */
#define DEFINE_REFERENCE(kernel_name, cipher, make_schedule, crypt_block)    \
    REFERENCE_ECB(reference_encrypt, cipher, crypt_block, ENCRYPT)           \
    REFERENCE_ECB(reference_decrypt, cipher, crypt_block, DECRYPT)           \
    static kernel_fn *reference_code(enum operation operation)               \
    {                                                                        \
        if (operation == OP_ECB_ENCRYPT)                                     \
            return reference_encrypt;                                        \
        return operation == OP_ECB_DECRYPT ? reference_decrypt : NULL;       \
    }                                                                        \
    static const struct kernel reference = {                                 \
        .traits = {kernel_name, .constant_time = true, .kind = KERNEL_BLOCK, \
                   .primitive = &(cipher)},                                  \
        .batch = 1,                                                          \
        .tail = TAIL_SCALED,                                                 \
        .set_key = (make_schedule),                                          \
        .code_for = reference_code,                                          \
    }

#endif
