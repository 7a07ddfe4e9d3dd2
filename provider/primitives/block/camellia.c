/*
 * Camellia in constant time, on any CPU. The S-box is computed as its designers define it (Aoki et
 * al., "Specification of Camellia", 2001), for the eight bytes of a round at once. Their g is
 * gf256_invert.
 */
#include "primitives/block/camellia.h"

#include "core/bytes.h"
#include "primitives/block/gf256.h"
#include "primitives/block/reference.h"

/* The specification numbers bits from 1, the highest, to 8. */
static inline uint64_t bit(uint64_t bytes, unsigned number)
{
    return bytes >> (8 - number);
}

static inline uint64_t as_bit(uint64_t plane, unsigned number)
{
    return (plane & EACH_BYTE(1)) << (8 - number);
}

static inline struct gf256 function_f(uint64_t x)
{
    return (struct gf256){
        {bit(x, 6) ^ bit(x, 4), bit(x, 8) ^ bit(x, 1), bit(x, 5) ^ bit(x, 2),
         bit(x, 7) ^ bit(x, 4)},
        {bit(x, 8) ^ bit(x, 3), bit(x, 8) ^ bit(x, 5) ^ bit(x, 3), bit(x, 7) ^ bit(x, 1),
         bit(x, 6) ^ bit(x, 2)},
    };
}

static inline uint64_t function_h(struct gf256 x)
{
    return as_bit(x.low.c3 ^ x.low.c2 ^ x.high.c2, 1) | as_bit(x.low.c2 ^ x.high.c2, 2) |
           as_bit(x.low.c1 ^ x.high.c0, 3) | as_bit(x.low.c0 ^ x.high.c2, 4) |
           as_bit(x.low.c1 ^ x.high.c1, 5) | as_bit(x.low.c0 ^ x.high.c3, 6) |
           as_bit(x.low.c3 ^ x.high.c3, 7) | as_bit(x.low.c2 ^ x.high.c1, 8);
}

/* Rotates to the left each byte that the mask covers. */
static inline uint64_t rotate_bytes(uint64_t bytes, uint64_t mask, unsigned count)
{
    const uint64_t wrapped = EACH_BYTE((1U << count) - 1);
    const uint64_t rotated = (bytes << count & ~wrapped) | (bytes >> (8 - count) & wrapped);

    return (rotated & mask) | (bytes & ~mask);
}

/* The bytes go through s1 s2 s3 s4 s2 s3 s4 s1, all of which are s1 and a rotation. */
static inline uint64_t function_s(uint64_t bytes)
{
    const uint64_t s2_bytes = 0x00ff0000ff000000;
    const uint64_t s3_bytes = s2_bytes >> 8;
    const uint64_t s4_bytes = s2_bytes >> 16;

    bytes = rotate_bytes(bytes, s4_bytes, 1);
    bytes = function_h(gf256_invert(function_f(bytes))) ^ EACH_BYTE(0x6e);
    return rotate_bytes(rotate_bytes(bytes, s2_bytes, 1), s3_bytes, 7);
}

static inline uint64_t function_p(uint64_t bytes)
{
    uint32_t left = (uint32_t)(bytes >> 32);
    uint32_t right = (uint32_t)bytes;

    left ^= rotate_left32(right, 8);
    right ^= rotate_left32(left, 16);
    left ^= rotate_left32(right, 24);
    right ^= rotate_left32(left, 24);
    return (uint64_t)right << 32 | left;
}

uint64_t camellia_f_portable(uint64_t half, uint64_t subkey)
{
    /* What the S-boxes first add to their input: 0xc5, which s4 adds after a rotation. */
    const uint64_t constants = UINT64_C(0xc5c5c5e2c5c5e2c5);

    return function_p(function_s(half ^ subkey ^ constants));
}

/* Decryption is encryption with the subkeys backwards, save that each whitening pair stays put. */
struct walk {
    const uint64_t *first_whitening;
    const uint64_t *last_whitening;
    const uint64_t *subkeys;
    ptrdiff_t at;
    ptrdiff_t step;
};

static struct walk start_walk(const struct camellia_schedule *schedule, enum direction direction)
{
    const uint64_t *subkeys = schedule->subkeys;
    const ptrdiff_t end = 8 * (ptrdiff_t)schedule->groups;

    if (direction == ENCRYPT)
        return (struct walk){subkeys, subkeys + end, subkeys, .at = 1, .step = 1};
    return (struct walk){subkeys + end, subkeys, subkeys, .at = end, .step = -1};
}

static uint64_t next_subkey(struct walk *walk)
{
    walk->at += walk->step;
    return walk->subkeys[walk->at];
}

/* FL is these two steps in this order, and its inverse is the same two in the other. */
static uint64_t fl_and(uint64_t half, uint64_t subkey)
{
    return half ^ rotate_left32((uint32_t)((half & subkey) >> 32), 1);
}

static uint64_t fl_or(uint64_t half, uint64_t subkey)
{
    return half ^ (half | subkey) << 32;
}

static uint64_t fl(uint64_t half, uint64_t subkey)
{
    return fl_or(fl_and(half, subkey), subkey);
}

static uint64_t fl_inverse(uint64_t half, uint64_t subkey)
{
    return fl_and(fl_or(half, subkey), subkey);
}

__attribute__((noinline)) static void crypt_block(const struct camellia_schedule *schedule,
                                                  uint8_t *out, const uint8_t *in,
                                                  enum direction direction)
{
    struct walk walk = start_walk(schedule, direction);
    uint64_t left = load_be64(in) ^ walk.first_whitening[0];
    uint64_t right = load_be64(in + 8) ^ walk.first_whitening[1];

    for (size_t group = 0; group < schedule->groups; group++) {
        if (group > 0) {
            left = fl(left, next_subkey(&walk));
            right = fl_inverse(right, next_subkey(&walk));
        }
        for (size_t round = 0; round < CAMELLIA_GROUP_ROUNDS; round += 2) {
            right ^= camellia_f_portable(left, next_subkey(&walk));
            left ^= camellia_f_portable(right, next_subkey(&walk));
        }
    }
    store_be64(out, right ^ walk.last_whitening[0]);
    store_be64(out + 8, left ^ walk.last_whitening[1]);
}

DEFINE_REFERENCE("camellia-portable", camellia_cipher, camellia_set_key_portable, crypt_block);

const struct cipher camellia_cipher = {
    .name = "CAMELLIA",
    .block_bytes = CAMELLIA_BLOCK_BYTES,
    .min_key_bytes = 16,
    .max_key_bytes = 32,
    .key_bytes_step = 8,
    .schedule_bytes = sizeof(struct camellia_schedule),
    .reference = &reference,
};
