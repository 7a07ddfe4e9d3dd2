/* GHASH from integer multiplication: constant-time wherever the CPU's multiplier is. */
#include "primitives/polyhash/ghash.h"
#include "core/words.h"

struct wide {
    uint64_t high;
    uint64_t low;
};

/*
 * Carry-less multiplication. With only every fourth bit kept, a column of the integer product
 * sums at most eight bits, so its carries die in the three places before the next column.
 */
static inline uint64_t multiply32(uint32_t a, uint32_t b)
{
    const uint64_t every_fourth = UINT64_C(0x1111111111111111);
    uint64_t product = 0;

#pragma GCC unroll 4
    for (unsigned column = 0; column < 4; column++) {
        uint64_t sum = 0;

#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++)
            sum ^= (a & every_fourth << i) * (b & every_fourth << ((column - i) & 3));
        product |= sum & every_fourth << column;
    }
    return product;
}

/* Karatsuba, here and in multiply_in_field. */
static struct wide multiply64(uint64_t a, uint64_t b)
{
    const uint64_t low = multiply32((uint32_t)a, (uint32_t)b);
    const uint64_t high = multiply32((uint32_t)(a >> 32), (uint32_t)(b >> 32));
    const uint64_t middle =
        multiply32((uint32_t)(a ^ a >> 32), (uint32_t)(b ^ b >> 32)) ^ low ^ high;

    return (struct wide){high ^ middle >> 32, low ^ middle << 32};
}

/* GCM writes x^0 in the top bit, so multiplying by x is a shift to the right. */
static struct wide multiply_in_field(struct wide a, struct wide b)
{
    const struct wide low = multiply64(a.low, b.low);
    const struct wide high = multiply64(a.high, b.high);
    const struct wide middle = multiply64(a.low ^ a.high, b.low ^ b.high);
    uint64_t words[4] = {
        low.low,
        low.high ^ middle.low ^ low.low ^ high.low,
        high.low ^ middle.high ^ low.high ^ high.high,
        high.high,
    };

    /* The product has 255 bits: bring x^0 back to the top. */
    for (size_t i = 3; i > 0; i--)
        words[i] = words[i] << 1 | words[i - 1] >> 63;
    words[0] <<= 1;

    /* x^128 = 1 + x + x^2 + x^7 */
    for (size_t i = 0; i < 2; i++) {
        words[i + 2] ^= words[i] ^ words[i] >> 1 ^ words[i] >> 2 ^ words[i] >> 7;
        words[i + 1] ^= words[i] << 63 ^ words[i] << 62 ^ words[i] << 57;
    }
    return (struct wide){words[3], words[2]};
}

static struct wide load_element(const uint8_t *bytes, bool reversed)
{
    return reversed ? (struct wide){load_le64(bytes + 8), load_le64(bytes)}
                    : (struct wide){load_be64(bytes), load_be64(bytes + 8)};
}

static void extend(struct ghash_table *table, const uint8_t *h, size_t want)
{
    (void)want;
    memcpy(table->middle - GHASH_BLOCK_BYTES, h, GHASH_BLOCK_BYTES);
    table->count = 1;
    wipe_registers();
}

__attribute__((noinline)) static void absorb_blocks(const uint8_t *h, uint8_t *hash,
                                                    const uint8_t *in, size_t blocks, bool reversed)
{
    struct wide sum = load_element(hash, reversed);

    for (; blocks > 0; blocks--, in += GHASH_BLOCK_BYTES) {
        const struct wide block = load_element(in, reversed);

        sum = multiply_in_field((struct wide){sum.high ^ block.high, sum.low ^ block.low},
                                load_element(h, false));
    }
    store128(hash,
             reversed ? from_le64_pair(sum.low, sum.high) : from_be64_pair(sum.high, sum.low));
}

static void absorb(const struct ghash_table *table, uint8_t *hash, const uint8_t *in, size_t blocks)
{
    absorb_blocks(table->middle - GHASH_BLOCK_BYTES, hash, in, blocks, false);
    wipe_stack();
}

static void absorb_polyval(const struct ghash_table *table, uint8_t *hash, const uint8_t *in,
                           size_t blocks)
{
    absorb_blocks(table->middle - GHASH_BLOCK_BYTES, hash, in, blocks, true);
    wipe_stack();
}

const struct ghash_kernel ghash_reference = {
    .traits = {"ghash-portable", .constant_time = true, .kind = KERNEL_GHASH},
    .powers = 1,
    .extend = extend,
    .absorb = absorb,
    .absorb_polyval = absorb_polyval,
};

/* The key reversed, times x. */
void ghash_set_polyval_key(struct ghash_key *key, const uint8_t *polyval_key)
{
    ghash_forget_powers(&key->table);

    const struct wide h = load_element(polyval_key, true);

    store128(key->h, from_be64_pair(h.high >> 1 ^ (-(h.low & 1) & UINT64_C(0xe1) << 56),
                                    h.low >> 1 | h.high << 63));
    wipe_registers();
}
