/* Poly1305 in limbs of 32 bits, of which the fifth stays below 8. */
#include "primitives/polyhash/poly1305.h"

enum {
    LIMBS = 5,
    TOP = LIMBS - 1,
};

static void load_sum(uint32_t sum[LIMBS], const struct poly1305 *poly)
{
    for (size_t i = 0; i < LIMBS; i++)
        sum[i] = (uint32_t)(poly->sum[i / 2] >> 32 * (i % 2));
}

static void load_r(uint32_t r[TOP], const struct poly1305 *poly)
{
    for (size_t i = 0; i < TOP; i++)
        r[i] = load_le32(poly->key + 4 * i) & (i == 0 ? 0x0fffffffU : 0x0ffffffcU);
}

/* Adds a number below 2^63. */
static void add_small(uint32_t sum[LIMBS], uint64_t carry)
{
    for (size_t i = 0; i < LIMBS; i++, carry >>= 32) {
        carry += sum[i];
        sum[i] = (uint32_t)carry;
    }
}

static void add_block(uint32_t sum[LIMBS], const uint8_t *block, uint64_t top_bit)
{
    uint64_t carry = 0;

    for (size_t i = 0; i < TOP; i++, carry >>= 32) {
        carry += (uint64_t)sum[i] + load_le32(block + 4 * i);
        sum[i] = (uint32_t)carry;
    }
    sum[TOP] += (uint32_t)(carry + top_bit);
}

/* 2^130 is 5, and r's upper limbs are multiples of 4, so their 2^128 is exactly 5/4. */
static void multiply(uint32_t sum[LIMBS], const uint32_t r[TOP])
{
    uint64_t columns[TOP] = {0};
    uint64_t carry = 0;

    for (size_t i = 0; i < TOP; i++)
        columns[i] = (uint64_t)sum[i] * r[0];
    for (size_t i = 0; i < LIMBS; i++)
        for (size_t j = 1; j < TOP; j++)
            columns[(i + j) % TOP] += (uint64_t)sum[i] * (i + j < TOP ? r[j] : r[j] + (r[j] >> 2));
    for (size_t i = 0; i < TOP; i++, carry >>= 32) {
        carry += columns[i];
        sum[i] = (uint32_t)carry;
    }
    carry += (uint64_t)sum[TOP] * r[0];
    sum[TOP] = carry & 3;
    add_small(sum, 5 * (carry >> 2));
}

__attribute__((noinline)) static void absorb_blocks(struct poly1305 *poly, const uint8_t *in,
                                                    size_t blocks)
{
    uint32_t r[TOP];
    uint32_t sum[LIMBS];

    load_r(r, poly);
    load_sum(sum, poly);
    for (; blocks > 0; blocks--, in += POLY1305_BLOCK_BYTES) {
        add_block(sum, in, 1);
        multiply(sum, r);
    }
    poly->sum[0] = (uint64_t)sum[1] << 32 | sum[0];
    poly->sum[1] = (uint64_t)sum[3] << 32 | sum[2];
    poly->sum[2] = sum[TOP];
}

/* The sum is below twice the prime, and at least the prime if 5 more would reach 2^130. */
__attribute__((noinline)) static void write_tag(const struct poly1305 *poly, uint8_t *tag,
                                                const uint8_t *last, uint64_t top_bit)
{
    uint32_t r[TOP];
    uint32_t sum[LIMBS];
    uint32_t trial[LIMBS];

    load_sum(sum, poly);
    if (last != NULL) {
        load_r(r, poly);
        add_block(sum, last, top_bit);
        multiply(sum, r);
    }
    memcpy(trial, sum, sizeof trial);
    add_small(trial, 5);
    add_small(sum, 5 * opaque(trial[TOP] >> 2));
    add_block(sum, poly->key + POLY1305_BLOCK_BYTES, 0);
    for (size_t i = 0; i < TOP; i++)
        store_le32(tag + 4 * i, sum[i]);
}

static void absorb(struct poly1305 *poly, const uint8_t *in, size_t blocks)
{
    absorb_blocks(poly, in, blocks);
    wipe_stack();
}

static void finish(const struct poly1305 *poly, uint8_t *tag, const uint8_t *last, uint64_t top_bit)
{
    write_tag(poly, tag, last, top_bit);
    wipe_stack();
}

const struct poly1305_kernel poly1305_reference = {
    .traits = {"poly1305-portable", .constant_time = true, .kind = KERNEL_POLY1305,
               .primitive = &poly1305_primitive},
    .lanes = 1,
    .least_blocks = SIZE_MAX,
    .absorb = absorb,
    .finish = finish,
};
