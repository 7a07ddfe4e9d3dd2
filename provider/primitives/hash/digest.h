/* What a hash function gives the provider, and the buffering and padding that all of them share. */
#ifndef SLICED_PRIMITIVES_HASH_DIGEST_H
#define SLICED_PRIMITIVES_HASH_DIGEST_H

#include <stdalign.h>

#include "core/planner.h"
#include "core/short_bytes.h"

enum {
    MAX_DIGEST_BYTES = 64,
    MAX_DIGEST_BLOCK_BYTES = 128,
    SHORT_RUN_BLOCKS = 10,
};

/* The chaining value: native words for SHA-1 and SHA-2, bytes for Whirlpool. */
union digest_state {
    alignas(16) uint8_t bytes[MAX_DIGEST_BYTES];
    uint32_t words32[MAX_DIGEST_BYTES / 4];
    uint64_t words64[MAX_DIGEST_BYTES / 8];
};

/* Absorbs at least one block. `in` needs no alignment. */
typedef void compress_fn(union digest_state *state, const uint8_t *in, size_t blocks);

/*
 * Absorbs the last block, ORed with a block at `marker` and ending in the count of `bits`. It
 * leaves zeros in the state and the block, and then writes the digest, which may go to the block.
 */
typedef void finish_fn(union digest_state *state, uint8_t *block, const uint8_t *marker,
                       uint64_t bits, uint8_t *out, size_t digest_bytes);

/* An HMAC key: the states after its two padded blocks. */
struct hmac_pads {
    union digest_state inner;
    union digest_state outer;
};

/* HMACs of which each is the next one's message, and their XOR. Past a digest, both are garbage. */
struct hmac_chain {
    struct hmac_pads pads;
    uint8_t latest[MAX_DIGEST_BYTES];
    uint8_t sum[MAX_DIGEST_BYTES];
};

/* What makes a whole state such a message: it is ANDed with `kept`, and ORed into `block`. */
struct hmac_padding {
    alignas(16) uint8_t kept[MAX_DIGEST_BYTES];
    uint8_t block[MAX_DIGEST_BLOCK_BYTES];
};

/* Adds at least one HMAC to the chain. */
typedef void iterate_fn(const struct hmac_padding *padding, struct hmac_chain *chain, size_t count);

struct digest_kernel {
    struct kernel_traits traits;
    compress_fn *compress;
    compress_fn *compress_short; /* optional: quicker up to SHORT_RUN_BLOCKS */
    finish_fn *finish;           /* optional */
    iterate_fn *iterate;         /* optional */
};

static inline compress_fn *digest_function_for(const struct digest_kernel *kernel, size_t blocks)
{
    return blocks <= SHORT_RUN_BLOCKS && kernel->compress_short != NULL ? kernel->compress_short
                                                                        : kernel->compress;
}

/* A truncated digest has the reference, and so the kernels, of the whole one. */
struct digest {
    union digest_state initial;
    const char *name;
    size_t digest_bytes;
    size_t block_bytes;
    size_t word_bytes;                     /* of the state; each is big-endian in the digest */
    size_t length_bytes;                   /* of the count of bits that ends the padding */
    const struct digest_kernel *reference; /* portable and constant-time */
};

static inline struct kernel_walk digest_kernels(const struct digest *digest)
{
    return kernels_like(&digest->reference->traits);
}

extern const struct digest sha1_digest;
extern const struct digest sha256_digest, sha256_224_digest;
extern const struct digest sha512_digest, sha512_384_digest, sha512_256_digest, sha512_224_digest;
extern const struct digest whirlpool_digest;

/* Every digest in the list of algorithms but the truncated, and then NULL. The build writes it. */
extern const struct digest *const all_digests[];

/* A message being hashed. */
struct hash {
    uint32_t block_bytes; /* the digest's, a load nearer */
    uint32_t waiting;     /* bytes in `block` */
    uint64_t bits[2];     /* in the blocks absorbed so far, the low half first */
    const struct digest *digest;
    const struct digest_kernel *kernel;
    union digest_state state;
    uint8_t block[MAX_DIGEST_BLOCK_BYTES]; /* last, so that a copy can stop at block_bytes */
};

static inline struct candidate digest_choose(const struct digest *digest,
                                             const struct kernel_policy *policy)
{
    return best_kernel(digest_kernels(digest), WORK_SERIAL, policy);
}

void digest_write(const struct digest *digest, const union digest_state *state, uint8_t *out);

void hash_start(struct hash *hash, const struct digest *digest, const struct digest_kernel *kernel);
void hash_restart(struct hash *hash);

/* Starts again from a state that has absorbed one block. */
void hash_resume(struct hash *hash, const union digest_state *state);

/* The longer cases of hash_update. Between two blocks, every instruction counts. */
void hash_start_block(struct hash *hash, const uint8_t *in, size_t size);
void hash_take_from_boundary(struct hash *hash, const uint8_t *in, size_t size);
void hash_complete_block(struct hash *hash, const uint8_t *in, size_t size);

/* Leaves none of the bytes in a vector, but under 16 of them in any general register. */
__attribute__((always_inline)) static inline void hash_add_to_block(struct hash *hash,
                                                                    const uint8_t *in, size_t size)
{
    uint8_t *end = hash->block + hash->waiting;

    hash->waiting += (uint32_t)size;
    if (size >= 16) {
        copy_without_trace(end, in);
        for (size_t i = 16; i < size - 16; i += 16)
            copy_without_trace(end + i, in + i);
        copy_without_trace(end + size - 16, in + size - 16);
    } else if (size > 0) {
        copy_short(end, in, size);
        wipe_general_registers();
    }
}

static inline void hash_update(struct hash *hash, const uint8_t *in, size_t size)
{
    if (size >= hash->block_bytes - hash->waiting) {
        if (hash->waiting > 0)
            hash_complete_block(hash, in, size);
        else
            hash_take_from_boundary(hash, in, size);
    } else if (hash->waiting > 0) {
        hash_add_to_block(hash, in, size);
    } else {
        hash_start_block(hash, in, size);
    }
}

/* Wipes all that came of the message, and writes the digest. `out` may be the hash's block. */
void hash_finish(struct hash *hash, uint8_t *out);
void hash_wipe(struct hash *hash);

#endif
