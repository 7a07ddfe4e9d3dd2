/* Poly1305 as its definition has it: whole numbers modulo 2^130 - 5, with no limbs and no folding.
 */
#ifndef SLICED_TEST_BIG_NUMBERS_H
#define SLICED_TEST_BIG_NUMBERS_H

#include <stddef.h>
#include <stdint.h>

enum {
    BIG_WORDS = 3,
};

/* The lowest word first. */
struct big {
    uint64_t words[BIG_WORDS];
};

extern const struct big big_prime;

struct big big_power_of_two(size_t exponent);

/* These two wrap at 2^192. */
struct big big_add(struct big a, struct big b);
struct big big_subtract(struct big a, struct big b);

struct big big_residue(struct big number);

/* These two take and give residues. */
struct big big_multiply(struct big a, struct big b);
struct big big_inverse(struct big number);

/* The clamped r of a key. */
struct big big_r_of(const uint8_t *key);

/* Takes a block of 1 to 16 bytes. */
struct big big_absorb(struct big sum, const uint8_t *key, const uint8_t *block, size_t size);
void big_tag(uint8_t *tag, struct big sum, const uint8_t *key);
void big_poly1305(uint8_t *tag, const uint8_t *key, const uint8_t *message, size_t size);

#endif
