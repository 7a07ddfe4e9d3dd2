/* ARIA in constant time, on any CPU. */
#include "primitives/block/aria.h"

#include "primitives/block/gf256.h"
#include "primitives/block/reference.h"

/* A 128-bit number, whose first byte is the highest. */
struct block {
    uint64_t high;
    uint64_t low;
};

static struct block load_block(const uint8_t *bytes)
{
    return (struct block){load_be64(bytes), load_be64(bytes + 8)};
}

static void store_block(uint8_t *bytes, struct block block)
{
    store_be64(bytes, block.high);
    store_be64(bytes + 8, block.low);
}

static struct block add(struct block x, struct block y)
{
    return (struct block){x.high ^ y.high, x.low ^ y.low};
}

#define BY_SBOX(sb1, sb2, sb3, sb4) \
    (UINT64_C(0x100000001) * ((uint32_t)(sb1) << 24 | (sb2) << 16 | (sb3) << 8 | (sb4)))

/* SB1 to SB4, twice. The maps are those of asm/aria/Algebra.pm, for the field of gf256.h. */
static uint64_t substitute_half(uint64_t half)
{
    static const struct byte_maps before = {
        {BY_SBOX(0x01, 0x01, 0x21, 0x80), BY_SBOX(0x49, 0x49, 0xdd, 0x83),
         BY_SBOX(0x35, 0x35, 0xdb, 0x9f), BY_SBOX(0x3d, 0x3d, 0x45, 0xe5),
         BY_SBOX(0x59, 0x59, 0x63, 0xdf), BY_SBOX(0xe7, 0xe7, 0x69, 0x45),
         BY_SBOX(0x55, 0x55, 0xa1, 0x17), BY_SBOX(0xb1, 0xb1, 0xd3, 0x3e)},
        BY_SBOX(0x00, 0x00, 0x34, 0xef),
    };
    static const struct byte_maps after = {
        {BY_SBOX(0x1f, 0xac, 0x01, 0x01), BY_SBOX(0xb4, 0xaf, 0xe1, 0xe1),
         BY_SBOX(0xb2, 0x98, 0x5c, 0x5c), BY_SBOX(0x84, 0x45, 0x0c, 0x0c),
         BY_SBOX(0xcf, 0xdb, 0x12, 0x12), BY_SBOX(0x1e, 0x29, 0x4b, 0x4b),
         BY_SBOX(0xa5, 0x14, 0x0f, 0x0f), BY_SBOX(0x41, 0x01, 0xd8, 0xd8)},
        BY_SBOX(0x63, 0xe2, 0x00, 0x00),
    };

    return invert_between(&before, &after, half);
}

/* Rounds count from 0, and have SL1 and SL2 in turn. SL2 is SL1 two bytes further on. */
static struct block substitute(struct block block, size_t round)
{
    const unsigned turn = round % 2 == 0 ? 0 : 16;

    return (struct block){
        rotate_left64(substitute_half(rotate_left64(block.high, turn)), 64 - turn),
        rotate_left64(substitute_half(rotate_left64(block.low, turn)), 64 - turn),
    };
}

/*
 * With the bytes in this grid, the standard's A makes the one in row r and column c the sum of the
 * seven that are in column r or in row c.
 */
static struct block diffuse(struct block block)
{
    static const uint8_t grid[4][4] = {
        {12, 6, 11, 1}, {7, 13, 0, 10}, {9, 3, 14, 4}, {2, 8, 5, 15}};
    uint8_t in[ARIA_BLOCK_BYTES];
    uint8_t out[ARIA_BLOCK_BYTES];
    uint8_t rows[4] = {0};
    uint8_t columns[4] = {0};

    store_block(in, block);
#pragma GCC unroll 16
    for (size_t i = 0; i < ARIA_BLOCK_BYTES; i++) {
        rows[i / 4] ^= in[grid[i / 4][i % 4]];
        columns[i % 4] ^= in[grid[i / 4][i % 4]];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < ARIA_BLOCK_BYTES; i++)
        out[grid[i / 4][i % 4]] = columns[i / 4] ^ rows[i % 4] ^ in[grid[i % 4][i / 4]];
    return load_block(out);
}

/* By any count but 0 and 64. */
static struct block rotate_left(struct block block, unsigned count)
{
    if (count > 64)
        block = (struct block){block.low, block.high};
    count %= 64;
    return (struct block){block.high << count | block.low >> (64 - count),
                          block.low << count | block.high >> (64 - count)};
}

static void set_key(void *schedule, const uint8_t *key, size_t key_bytes)
{
    static const struct block constants[3] = {
        {0x517cc1b727220a94, 0xfe13abe8fa9a6ee0},
        {0x6db14acc9e21c820, 0xff28b1d5ef5de2b0},
        {0xdb92371d2126e970, 0x0324977504e8c90e},
    };
    static const unsigned rotations[5] = {128 - 19, 128 - 31, 61, 31, 19};
    struct aria_schedule *aria = schedule;
    const size_t first_constant = (key_bytes - 16) / 8;
    const struct block right_half = {key_bytes > 16 ? load_be64(key + 16) : 0,
                                     key_bytes > 24 ? load_be64(key + 24) : 0};
    struct block w[4] = {load_block(key)};

    for (size_t round = 0; round < 3; round++) {
        const struct block input = add(w[round], constants[(first_constant + round) % 3]);

        w[round + 1] =
            add(diffuse(substitute(input, round)), round == 0 ? right_half : w[round - 1]);
    }
    for (size_t i = 0; i <= ARIA_MAX_ROUNDS; i++)
        store_block(aria->round_keys[i],
                    add(w[i % 4], rotate_left(w[(i + 1) % 4], rotations[i / 4])));
    aria->rounds = key_bytes / 4 + 8;
}

/* Decryption undoes each step in turn. The diffusion is its own inverse, and SL2 is SL1's. */
__attribute__((noinline)) static void crypt_block(const struct aria_schedule *schedule,
                                                  uint8_t *out, const uint8_t *in,
                                                  enum direction direction)
{
    const size_t rounds = schedule->rounds;
    struct block block = load_block(in);

    for (size_t round = 0; round <= rounds; round++) {
        const bool is_inner = round > 0 && round < rounds;
        const size_t number = direction == ENCRYPT ? round : rounds - round;
        const struct block key = load_block(schedule->round_keys[number]);

        if (!is_inner)
            block = add(block, key);
        else
            block = direction == ENCRYPT ? add(diffuse(block), key) : diffuse(add(block, key));
        if (round < rounds)
            block = substitute(block, round);
    }
    store_block(out, block);
}

DEFINE_REFERENCE("aria-portable", aria_cipher, set_key, crypt_block);

const struct cipher aria_cipher = {
    .name = "ARIA",
    .block_bytes = ARIA_BLOCK_BYTES,
    .min_key_bytes = 16,
    .max_key_bytes = 32,
    .key_bytes_step = 8,
    .schedule_bytes = sizeof(struct aria_schedule),
    .reference = &reference,
};
