/* ChaCha20 (RFC 8439): its kernels, and a stream that goes on from one call to the next. */
#ifndef SLICED_PRIMITIVES_STREAM_CHACHA20_H
#define SLICED_PRIMITIVES_STREAM_CHACHA20_H

#include "primitives/polyhash/poly1305.h"

enum {
    CHACHA20_BLOCK_BYTES = 64,
    CHACHA20_KEY_BYTES = 32,
    CHACHA20_COUNTER_BYTES = 16,
    CHACHA20_MAX_PASS_BYTES = 2048,
};

struct chacha20 {
    alignas(16) uint8_t key[CHACHA20_KEY_BYTES];
    uint8_t counter[CHACHA20_COUNTER_BYTES]; /* the next block's number, and then the nonce */
    uint8_t keystream[CHACHA20_BLOCK_BYTES]; /* of a block that a call has left unfinished */
    size_t used;                             /* of `keystream`; 0 once a later block is begun */
};

/*
 * Encrypts the whole blocks of `size` bytes, and leaves the keystream of any rest in `keystream`.
 * It counts in 32 bits, and changes nothing else. Given a `poly_key`, it first spends one block on
 * that; otherwise `size` is at least 1. The output is the input, or lies before it, or apart.
 */
typedef void chacha20_fn(struct chacha20 *stream, uint8_t *out, const uint8_t *in, size_t size,
                         uint8_t *poly_key);

/* Whole blocks of Poly1305. */
struct text_to_hash {
    const uint8_t *next;
    size_t blocks;
    size_t first_pass_blocks;
};

/*
 * The same, while it hashes. Before its first pass writes, it takes `first_pass_blocks` of the
 * text; before each other, as many as a pass has; but no more than `blocks` in all. It moves `next`
 * on.
 */
typedef void chacha20_hashing_fn(struct chacha20 *stream, uint8_t *out, const uint8_t *in,
                                 size_t size, struct poly1305 *poly, struct text_to_hash *text);

/* All are constant-time. */
struct chacha20_kernel {
    struct kernel_traits traits;
    size_t pass_bytes;
    chacha20_fn *crypt;
    chacha20_fn *crypt_short;
    size_t short_bytes; /* the most keystream that it makes; 0 if there is no such function */

    /* Optional. Only a generated kernel of Poly1305's can go on from the sum that it leaves. */
    chacha20_hashing_fn *crypt_hashing;
    size_t hashing_pass_bytes;
    size_t
        unstitched_bytes; /* an encryption up to this is best hashed afterwards; at least a pass */
};

static inline chacha20_fn *chacha20_function_for(const struct chacha20_kernel *kernel, size_t size,
                                                 bool makes_poly_key)
{
    return size + (makes_poly_key ? CHACHA20_BLOCK_BYTES : 0) <= kernel->short_bytes
               ? kernel->crypt_short
               : kernel->crypt;
}

extern const struct primitive chacha20_primitive;
extern const struct chacha20_kernel chacha20_reference;

static inline struct kernel_walk chacha20_kernels(void)
{
    return kernels_like(&chacha20_reference.traits);
}

static inline struct candidate chacha20_choose(const struct kernel_policy *policy)
{
    return best_kernel(chacha20_kernels(), WORK_PARALLEL, policy);
}

static inline void chacha20_copy_key(uint8_t *copy, const uint8_t *key)
{
    copy_without_trace(copy, key);
    copy_without_trace(copy + 16, key + 16);
}

/* As in OpenSSL and the original ChaCha, the block's number carries into the next word. */
static inline void chacha20_count(struct chacha20 *stream, uint64_t blocks)
{
    store128(stream->counter,
             from_le64_pair(load_le64(stream->counter) + blocks, load_le64(stream->counter + 8)));
}

static inline size_t chacha20_keystream_left(const struct chacha20 *stream)
{
    return -stream->used % CHACHA20_BLOCK_BYTES;
}

/* Takes at least one byte, and no more than is left. */
void chacha20_use_keystream(struct chacha20 *stream, uint8_t *out, const uint8_t *in, size_t size);

/* What follows a kernel's call on these bytes: the count, and the rest after its whole blocks. */
static inline void chacha20_complete(struct chacha20 *stream, uint8_t *out, const uint8_t *in,
                                     size_t size)
{
    const size_t rest = size % CHACHA20_BLOCK_BYTES;

    chacha20_count(stream, size / CHACHA20_BLOCK_BYTES + (rest > 0));
    stream->used = 0;
    if (rest > 0)
        chacha20_use_keystream(stream, out + size - rest, in + size - rest, rest);
}

/* The longer case of the next function. */
void chacha20_crypt_past_block(const struct chacha20_kernel *kernel, struct chacha20 *stream,
                               uint8_t *out, const uint8_t *in, size_t size);

/* Takes any number of bytes, anywhere in the stream. Buffers overlap as for a kernel. */
static inline void chacha20_crypt(const struct chacha20_kernel *kernel, struct chacha20 *stream,
                                  uint8_t *out, const uint8_t *in, size_t size)
{
    if (size > chacha20_keystream_left(stream))
        chacha20_crypt_past_block(kernel, stream, out, in, size);
    else if (size > 0)
        chacha20_use_keystream(stream, out, in, size);
}

#endif
