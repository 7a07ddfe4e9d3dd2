/* ChaCha20 as RFC 8439 gives it, a block at a time. */
#include "primitives/stream/chacha20.h"

enum {
    WORDS = 16,
    FIRST_KEY_WORD = 4,
    COUNTER_WORD = 12,
    DOUBLE_ROUNDS = 10,
};

static inline void mix(uint32_t *sum, uint32_t addend, uint32_t *target, unsigned rotation)
{
    *sum += addend;
    *target = rotate_left32(*target ^ *sum, rotation);
}

static inline void quarter_round(uint32_t x[WORDS], size_t a, size_t b, size_t c, size_t d)
{
    mix(&x[a], x[b], &x[d], 16);
    mix(&x[c], x[d], &x[b], 12);
    mix(&x[a], x[b], &x[d], 8);
    mix(&x[c], x[d], &x[b], 7);
}

static void make_block(uint8_t *block, const struct chacha20 *stream, uint32_t number)
{
    uint32_t input[WORDS];
    uint32_t x[WORDS];

    for (size_t i = 0; i < FIRST_KEY_WORD; i++) {
        input[i] = load_le32((const uint8_t *)"expand 32-byte k" + 4 * i);
        input[COUNTER_WORD + i] = load_le32(stream->counter + 4 * i);
    }
    for (size_t i = 0; i < CHACHA20_KEY_BYTES / 4; i++)
        input[FIRST_KEY_WORD + i] = load_le32(stream->key + 4 * i);
    input[COUNTER_WORD] = number;
    memcpy(x, input, sizeof x);
    for (size_t round = 0; round < DOUBLE_ROUNDS; round++) {
        quarter_round(x, 0, 4, 8, 12);
        quarter_round(x, 1, 5, 9, 13);
        quarter_round(x, 2, 6, 10, 14);
        quarter_round(x, 3, 7, 11, 15);
        quarter_round(x, 0, 5, 10, 15);
        quarter_round(x, 1, 6, 11, 12);
        quarter_round(x, 2, 7, 8, 13);
        quarter_round(x, 3, 4, 9, 14);
    }
    for (size_t i = 0; i < WORDS; i++)
        store_le32(block + 4 * i, x[i] + input[i]);
}

__attribute__((noinline)) static void crypt_blocks(struct chacha20 *stream, uint8_t *out,
                                                   const uint8_t *in, size_t size,
                                                   uint8_t *poly_key)
{
    uint32_t number = load_le32(stream->counter);
    uint8_t block[CHACHA20_BLOCK_BYTES];
    size_t done = 0;

    if (poly_key != NULL) {
        make_block(block, stream, number++);
        memcpy(poly_key, block, POLY1305_KEY_BYTES);
    }
    for (; size - done >= sizeof block; done += sizeof block) {
        make_block(block, stream, number++);
        xor_bytes(out + done, in + done, block, sizeof block);
    }
    if (done < size)
        make_block(stream->keystream, stream, number);
}

static void crypt_and_wipe(struct chacha20 *stream, uint8_t *out, const uint8_t *in, size_t size,
                           uint8_t *poly_key)
{
    crypt_blocks(stream, out, in, size, poly_key);
    wipe_stack();
}

const struct chacha20_kernel chacha20_reference = {
    .traits = {"chacha20-portable", .constant_time = true, .kind = KERNEL_CHACHA20,
               .primitive = &chacha20_primitive},
    .pass_bytes = CHACHA20_BLOCK_BYTES,
    .crypt = crypt_and_wipe,
};
