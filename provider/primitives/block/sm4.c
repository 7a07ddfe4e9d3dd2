/* SM4 in constant time, on any CPU. */
#include "primitives/block/sm4.h"

#include "primitives/block/gf256.h"
#include "primitives/block/reference.h"

/* The standard's tau. The maps are those of asm/sm4/Algebra.pm, for the field of gf256.h. */
static uint32_t substitute(uint32_t word)
{
    static const struct byte_maps before = {
        {EACH_BYTE(0xb9), EACH_BYTE(0xbe), EACH_BYTE(0x85), EACH_BYTE(0xa8), EACH_BYTE(0xb5),
         EACH_BYTE(0xa6), EACH_BYTE(0xd0), EACH_BYTE(0x3d)},
        EACH_BYTE(0xff),
    };
    static const struct byte_maps after = {
        {EACH_BYTE(0xcb), EACH_BYTE(0x4e), EACH_BYTE(0xba), EACH_BYTE(0xfe), EACH_BYTE(0x76),
         EACH_BYTE(0x73), EACH_BYTE(0x16), EACH_BYTE(0x25)},
        EACH_BYTE(0xd3),
    };

    return (uint32_t)invert_between(&before, &after, word);
}

/* L and L'. */
static uint32_t cipher_transform(uint32_t word)
{
    return word ^ rotate_left32(word, 2) ^ rotate_left32(word, 10) ^ rotate_left32(word, 18) ^
           rotate_left32(word, 24);
}

static uint32_t schedule_transform(uint32_t word)
{
    return word ^ rotate_left32(word, 13) ^ rotate_left32(word, 23);
}

/* The last four words of the sequence that the rounds extend. */
struct state {
    uint32_t x0, x1, x2, x3;
};

static struct state load_state(const uint8_t *bytes)
{
    return (struct state){load_be32(bytes), load_be32(bytes + 4), load_be32(bytes + 8),
                          load_be32(bytes + 12)};
}

static inline struct state next_state(struct state state, uint32_t key,
                                      uint32_t (*transform)(uint32_t))
{
    const uint32_t mixed = transform(substitute(state.x1 ^ state.x2 ^ state.x3 ^ key));

    return (struct state){state.x1, state.x2, state.x3, state.x0 ^ mixed};
}

/* CK, whose bytes count in sevens. */
static uint32_t round_constant(uint32_t round)
{
    uint32_t word = 0;

    for (uint32_t byte = 4 * round; byte < 4 * round + 4; byte++)
        word = word << 8 | (7 * byte & 0xff);
    return word;
}

static void set_key(void *schedule, const uint8_t *key, size_t key_bytes)
{
    struct sm4_schedule *sm4 = schedule;
    struct state state = load_state(key);

    (void)key_bytes;
    state = (struct state){state.x0 ^ 0xa3b1bac6, state.x1 ^ 0x56aa3350, state.x2 ^ 0x677d9197,
                           state.x3 ^ 0xb27022dc};
    for (uint32_t round = 0; round < SM4_ROUNDS; round++) {
        state = next_state(state, round_constant(round), schedule_transform);
        sm4->round_keys[round] = state.x3;
    }
}

__attribute__((noinline)) static void crypt_block(const struct sm4_schedule *schedule, uint8_t *out,
                                                  const uint8_t *in, enum direction direction)
{
    struct state state = load_state(in);

    for (size_t round = 0; round < SM4_ROUNDS; round++) {
        const size_t number = direction == ENCRYPT ? round : SM4_ROUNDS - 1 - round;

        state = next_state(state, schedule->round_keys[number], cipher_transform);
    }
    store_be32(out, state.x3);
    store_be32(out + 4, state.x2);
    store_be32(out + 8, state.x1);
    store_be32(out + 12, state.x0);
}

DEFINE_REFERENCE("sm4-portable", sm4_cipher, set_key, crypt_block);

const struct cipher sm4_cipher = {
    .name = "SM4",
    .block_bytes = SM4_BLOCK_BYTES,
    .min_key_bytes = SM4_KEY_BYTES,
    .max_key_bytes = SM4_KEY_BYTES,
    .key_bytes_step = SM4_KEY_BYTES,
    .schedule_bytes = sizeof(struct sm4_schedule),
    .reference = &reference,
};
