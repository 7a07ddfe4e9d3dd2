/* Key wrap, plain (RFC 3394) and with padding (RFC 5649), for any cipher with 16-byte blocks. */
#ifndef SLICED_MODES_WRAP_KEY_WRAP_H
#define SLICED_MODES_WRAP_KEY_WRAP_H

#include "primitives/block/key.h"

enum {
    WRAP_HALF_BYTES = 8,
    WRAP_PADDED_IV_BYTES = 4,
};

struct wrapping {
    struct cipher_key *key;
    const struct route
        *route; /* ECB. NIST SP 800-38F lets either direction be the one that wraps */
    bool pads;
    const uint8_t *iv; /* NULL for the standard's */
};

/* What wrapping so many bytes gives. */
static inline size_t wrapped_bytes(size_t size)
{
    return round_up(size, WRAP_HALF_BYTES) + WRAP_HALF_BYTES;
}

/*
 * These return the size of the output, or 0 if the standard does not allow that of the input. The
 * buffers may overlap in any way. Unwrapping writes any padding too; if its check fails, it leaves
 * zeros and returns 0.
 */
size_t key_wrap(const struct wrapping *how, uint8_t *out, const uint8_t *in, size_t size);
size_t key_unwrap(const struct wrapping *how, uint8_t *out, const uint8_t *in, size_t size);

/* Unwrapping's check: the key's length, or 0. Only the result depends on the block and the text. */
size_t unwrapped_length(const struct wrapping *how, const uint8_t *block, const uint8_t *text,
                        size_t size);

#endif
