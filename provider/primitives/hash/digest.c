#include "primitives/hash/digest.h"

#include "core/words.h"

/*
 * Past the waiting bytes a block is always zero, so padding has only its two ends to write. In
 * halves, since compilers clear a larger array with a slow string instruction.
 */
static void clear_block(struct hash *hash)
{
    wipe(hash->block, CACHE_LINE);
    if (hash->block_bytes > CACHE_LINE)
        wipe(hash->block + CACHE_LINE, sizeof hash->block - CACHE_LINE);
}

void hash_restart(struct hash *hash)
{
    /* If the context is cold, its lines then come together. */
    __builtin_prefetch(hash->block);
    __builtin_prefetch(hash->block + CACHE_LINE);
    hash->state = hash->digest->initial;
    if (hash->waiting > 0)
        clear_block(hash);
    hash->waiting = 0;
    hash->bits[0] = 0;
    hash->bits[1] = 0;
}

void hash_resume(struct hash *hash, const union digest_state *state)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < sizeof *state; i += 16)
        copy_without_trace(hash->state.bytes + i, state->bytes + i);
    if (hash->waiting > 0)
        clear_block(hash);
    hash->waiting = 0;
    hash->bits[0] = UINT64_C(8) * hash->block_bytes;
    hash->bits[1] = 0;
}

void hash_start(struct hash *hash, const struct digest *digest, const struct digest_kernel *kernel)
{
    hash->block_bytes = (uint32_t)digest->block_bytes;
    hash->digest = digest;
    hash->kernel = kernel;
    hash->waiting = 0;
    clear_block(hash);
    hash_restart(hash);
}

static inline void count_bytes(struct hash *hash, size_t size)
{
    const uint64_t bits = (uint64_t)size << 3;

    hash->bits[0] += bits;
    hash->bits[1] += ((uint64_t)size >> 61) + (hash->bits[0] < bits);
}

static void compress(struct hash *hash, const uint8_t *in, size_t blocks)
{
    digest_function_for(hash->kernel, blocks)(&hash->state, in, blocks);
}

static void compress_waiting(struct hash *hash)
{
    compress(hash, hash->block, 1);
    clear_block(hash);
    hash->waiting = 0;
}

/* In the pieces that the kernel will load, since a load that spans two stores stalls. */
void hash_start_block(struct hash *hash, const uint8_t *in, size_t size)
{
    size_t i = 0;

    hash->waiting = (uint32_t)size;
    for (; i + 16 <= size; i += 16)
        copy_without_trace(hash->block + i, in + i);
    if (i < size) {
        store128(hash->block + i, load_partial(in + i, size - i));
        wipe_registers();
    }
}

void hash_take_from_boundary(struct hash *hash, const uint8_t *in, size_t size)
{
    const size_t rest = size & (hash->block_bytes - 1);

    count_bytes(hash, size - rest);
    compress(hash, in, size >> __builtin_ctz(hash->block_bytes));
    if (rest > 0)
        hash_start_block(hash, in + size - rest, rest);
}

/* Not inlined, since it could leave the bytes in a register that a kernel then saves. */
__attribute__((noinline)) static void fill_block(struct hash *hash, const uint8_t *in, size_t size)
{
    hash_add_to_block(hash, in, size);
}

void hash_complete_block(struct hash *hash, const uint8_t *in, size_t size)
{
    const size_t taken = hash->block_bytes - hash->waiting;
    const uint8_t *rest = in + taken;
    const size_t rest_bytes = size - taken;

    fill_block(hash, in, taken);
    count_bytes(hash, hash->block_bytes);
    compress_waiting(hash);
    if (rest_bytes >= hash->block_bytes)
        hash_take_from_boundary(hash, rest, rest_bytes);
    else if (rest_bytes > 0)
        fill_block(hash, rest, rest_bytes);
}

static uint64_t joined(const uint32_t *words)
{
    return (uint64_t)words[0] << 32 | words[1];
}

/* Sixteen bytes of the digest. */
static inline word128 piece_at(const struct digest *digest, const union digest_state *state,
                               size_t offset)
{
    if (digest->word_bytes == 4)
        return from_be64_pair(joined(state->words32 + offset / 4),
                              joined(state->words32 + offset / 4 + 2));
    if (digest->word_bytes == 8)
        return from_be64_pair(state->words64[offset / 8], state->words64[offset / 8 + 1]);
    return load128(state->bytes + offset);
}

void digest_write(const struct digest *digest, const union digest_state *state, uint8_t *out)
{
    const size_t size = digest->digest_bytes;
    size_t i = 0;

    for (; size - i >= 16; i += 16)
        store128(out + i, piece_at(digest, state, i));
    if (i < size) {
        uint8_t last[16];

        store128(last, piece_at(digest, state, i));
        copy_short(out + i, last, size - i);
        wipe(last, sizeof last);
    }
}

/* A block's worth of zeros, but for the padding's first bit after so many bytes. */
static const uint8_t *marker_after(size_t bytes)
{
    static const uint8_t markers[2 * MAX_DIGEST_BLOCK_BYTES] = {[MAX_DIGEST_BLOCK_BYTES] = 0x80};

    return markers + MAX_DIGEST_BLOCK_BYTES - bytes;
}

static void mark_end(struct hash *hash)
{
    uint8_t *piece = hash->block + (hash->waiting - hash->waiting % 16);

    store128(piece, load128(piece) | load128(marker_after(hash->waiting % 16)));
}

/* The block has all its padding but the length. */
static void finish_by_compressing(struct hash *hash, uint8_t *out)
{
    uint8_t *piece = hash->block + hash->digest->block_bytes - 16;
    const uint64_t high_bits = hash->digest->length_bytes > 8 ? hash->bits[1] : 0;

    store128(piece, load128(piece) | from_be64_pair(high_bits, hash->bits[0]));
    compress_waiting(hash);
    digest_write(hash->digest, &hash->state, out);
    wipe(&hash->state, sizeof hash->state);
    wipe_registers();
}

/* For a length that needs another block, or that the kernel cannot add. */
__attribute__((noinline)) static void finish_in_steps(struct hash *hash, uint8_t *out)
{
    const struct digest *digest = hash->digest;

    count_bytes(hash, hash->waiting);
    /* Whirlpool's digest fills its block. */
    if (hash->waiting == digest->block_bytes)
        compress_waiting(hash);
    mark_end(hash);
    if (hash->waiting >= digest->block_bytes - digest->length_bytes)
        compress_waiting(hash);
    hash->waiting = 0;
    if (hash->kernel->finish != NULL && hash->bits[1] == 0)
        hash->kernel->finish(&hash->state, hash->block, marker_after(MAX_DIGEST_BLOCK_BYTES),
                             hash->bits[0], out, digest->digest_bytes);
    else
        finish_by_compressing(hash, out);
}

void hash_finish(struct hash *hash, uint8_t *out)
{
    const struct digest *digest = hash->digest;
    const size_t waiting = hash->waiting;

    if (hash->kernel->finish == NULL || hash->bits[1] != 0 ||
        waiting >= digest->block_bytes - digest->length_bytes) {
        finish_in_steps(hash, out);
    } else {
        hash->waiting = 0;
        hash->kernel->finish(&hash->state, hash->block, marker_after(waiting),
                             hash->bits[0] + 8 * waiting, out, digest->digest_bytes);
    }
}

void hash_wipe(struct hash *hash)
{
    clear_block(hash);
    wipe(&hash->state, sizeof hash->state);
}
