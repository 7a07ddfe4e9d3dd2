#include "kernels/big_numbers.h"

#include <stdbool.h>

#include "core/words.h"

enum {
    PRIME_BITS = 130,
    BLOCK_BYTES = 16,
};

const struct big big_prime = {{UINT64_MAX - 4, UINT64_MAX, 3}};

static const struct big one = {{1}};

struct big big_power_of_two(size_t exponent)
{
    struct big power = {{0}};

    power.words[exponent / 64] = UINT64_C(1) << exponent % 64;
    return power;
}

struct big big_add(struct big a, struct big b)
{
    bool carry = false;

    for (size_t i = 0; i < BIG_WORDS; i++) {
        a.words[i] += b.words[i] + carry;
        carry = carry ? a.words[i] <= b.words[i] : a.words[i] < b.words[i];
    }
    return a;
}

struct big big_subtract(struct big a, struct big b)
{
    for (size_t i = 0; i < BIG_WORDS; i++)
        b.words[i] = ~b.words[i];
    return big_add(big_add(a, b), one);
}

static bool has_bit(struct big number, size_t bit)
{
    return (number.words[bit / 64] >> bit % 64 & 1) != 0;
}

static struct big add_residues(struct big a, struct big b)
{
    const struct big sum = big_add(a, b);

    for (size_t i = BIG_WORDS; i-- > 0;)
        if (sum.words[i] != big_prime.words[i])
            return sum.words[i] < big_prime.words[i] ? sum : big_subtract(sum, big_prime);
    return (struct big){{0}};
}

/* By doubling and adding, over so many of a number's bits. */
static struct big times(struct big residue, struct big number, size_t bits)
{
    struct big product = {{0}};

    while (bits-- > 0) {
        product = add_residues(product, product);
        if (has_bit(number, bits))
            product = add_residues(product, residue);
    }
    return product;
}

struct big big_residue(struct big number)
{
    return times(one, number, (size_t)64 * BIG_WORDS);
}

struct big big_multiply(struct big a, struct big b)
{
    return times(a, b, PRIME_BITS);
}

/* By Fermat's little theorem. */
struct big big_inverse(struct big number)
{
    const struct big exponent = big_subtract(big_prime, (struct big){{2}});
    struct big power = one;

    for (size_t bit = PRIME_BITS; bit-- > 0;) {
        power = big_multiply(power, power);
        if (has_bit(exponent, bit))
            power = big_multiply(power, number);
    }
    return power;
}

static struct big from_bytes(const uint8_t *bytes, size_t size)
{
    struct big number = {{0}};

    for (size_t i = 0; i < size; i++)
        number.words[i / 8] |= (uint64_t)bytes[i] << 8 * (i % 8);
    return number;
}

struct big big_r_of(const uint8_t *key)
{
    uint8_t r[BLOCK_BYTES];

    for (size_t i = 0; i < BLOCK_BYTES; i++)
        r[i] = key[i] & (i % 4 == 3 ? 15 : i % 4 == 0 && i > 0 ? 252 : 255);
    return from_bytes(r, sizeof r);
}

struct big big_absorb(struct big sum, const uint8_t *key, const uint8_t *block, size_t size)
{
    const struct big number = big_add(from_bytes(block, size), big_power_of_two(8 * size));

    return big_multiply(add_residues(sum, number), big_r_of(key));
}

void big_tag(uint8_t *tag, struct big sum, const uint8_t *key)
{
    const struct big total = big_add(sum, from_bytes(key + BLOCK_BYTES, BLOCK_BYTES));

    store_le64(tag, total.words[0]);
    store_le64(tag + 8, total.words[1]);
}

void big_poly1305(uint8_t *tag, const uint8_t *key, const uint8_t *message, size_t size)
{
    struct big sum = {{0}};

    for (size_t done = 0; done < size; done += BLOCK_BYTES)
        sum = big_absorb(sum, key, message + done, smaller(BLOCK_BYTES, size - done));
    big_tag(tag, sum, key);
}
