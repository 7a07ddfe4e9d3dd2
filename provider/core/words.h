/* The arithmetic that the modes do on blocks: XOR, counting and doubling. */
#ifndef SLICED_CORE_WORDS_H
#define SLICED_CORE_WORDS_H

#include <stddef.h>

#include "core/short_bytes.h"

/*
 * Sixteen bytes that move as one. A kernel loads its state with one instruction, which stalls
 * unless one instruction stored it.
 */
typedef uint64_t word128 __attribute__((vector_size(16)));

static inline word128 load128(const uint8_t *bytes)
{
    word128 word;

    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline void store128(uint8_t *bytes, word128 word)
{
    memcpy(bytes, &word, sizeof word);
}

static inline word128 from_le64_pair(uint64_t first, uint64_t second)
{
    return HOST_IS_BIG_ENDIAN ? (word128){__builtin_bswap64(first), __builtin_bswap64(second)}
                              : (word128){first, second};
}

static inline word128 from_be64_pair(uint64_t first, uint64_t second)
{
    return from_le64_pair(__builtin_bswap64(first), __builtin_bswap64(second));
}

/* From 1 to 15 bytes and then zeros, put together in registers for the same reason. */
static inline word128 load_partial(const uint8_t *bytes, size_t size)
{
    if (size > 8)
        return from_le64_pair(load_le64(bytes), load_le64(bytes + size - 8) >> 8 * (16 - size));
    if (size >= 4)
        return from_le64_pair(
            load_le32(bytes) | (uint64_t)load_le32(bytes + size - 4) << 8 * (size - 4), 0);
    return from_le64_pair(bytes[0] | (uint64_t)bytes[size / 2] << 8 * (size / 2) |
                              (uint64_t)bytes[size - 1] << 8 * (size - 1),
                          0);
}

/* From 0 to 15 bytes, a one bit, and zeros. */
static inline word128 load_with_end_mark(const uint8_t *bytes, size_t size)
{
    static const uint8_t window[32] = {[16] = 0x80};
    const word128 mark = load128(window + 16 - size);

    return size > 0 ? load_partial(bytes, size) | mark : mark;
}

/* Zeroes the first 0 to 16 bytes. */
static inline word128 without_first_bytes(word128 block, size_t size)
{
    static const uint64_t window[4] = {0, 0, UINT64_MAX, UINT64_MAX};

    return block & load128((const uint8_t *)window + 16 - size);
}

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* A block has 8 or 16 bytes, which spares a division here and a call to memcpy below. */
static inline size_t whole_blocks(size_t size, size_t block_bytes)
{
    return block_bytes == 16 ? size / 16 : size / 8;
}

static inline void copy_block(uint8_t *out, const uint8_t *in, size_t block_bytes)
{
    if (block_bytes == 16)
        store128(out, load128(in));
    else
        store_le64(out, load_le64(in));
}

/* `out` may be either input, or lie before it. */
static inline void xor_bytes(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t size)
{
    size_t i = 0;

    for (; size - i >= 16; i += 16)
        store128(out + i, load128(a + i) ^ load128(b + i));
    if (size - i >= 8) {
        store_le64(out + i, load_le64(a + i) ^ load_le64(b + i));
        i += 8;
    }
    if (size - i >= 4) {
        store_le32(out + i, load_le32(a + i) ^ load_le32(b + i));
        i += 4;
    }
    for (; i < size; i++)
        out[i] = a[i] ^ b[i];
}

static inline uint64_t add_to_low32(uint64_t word, size_t count)
{
    return (word & ~(uint64_t)UINT32_MAX) | (uint32_t)(word + count);
}

/* Counts as the kernels and GCM do, in the last 32 bits alone. */
static inline void counter_add32(uint8_t *out, const uint8_t *counter, size_t block_bytes,
                                 size_t count)
{
    const uint64_t low = add_to_low32(load_be64(counter + block_bytes - 8), count);

    if (block_bytes == 16)
        store128(out, from_be64_pair(load_be64(counter), low));
    else
        store_be64(out, low);
}

/* An XTS tweak: an element of GF(2^128), least significant byte first. */
struct tweak {
    uint64_t low;
    uint64_t high;
};

static inline struct tweak load_tweak(const uint8_t *bytes)
{
    return (struct tweak){load_le64(bytes), load_le64(bytes + 8)};
}

static inline word128 tweak_word(struct tweak tweak)
{
    return from_le64_pair(tweak.low, tweak.high);
}

/* Multiplies by x, modulo x^128 + x^7 + x^2 + x + 1. */
static inline struct tweak next_tweak(struct tweak tweak)
{
    return (struct tweak){tweak.low << 1 ^ (-(tweak.high >> 63) & 0x87),
                          tweak.high << 1 | tweak.low >> 63};
}

/* The same doubling, most significant byte first, as CMAC, SIV and OCB have it. */
static inline word128 load_doubled(const uint8_t *bytes)
{
    const struct tweak doubled = next_tweak((struct tweak){load_be64(bytes + 8), load_be64(bytes)});

    return from_be64_pair(doubled.high, doubled.low);
}

/* Shifts `size` bytes of ciphertext into CFB8's register. */
static inline void shift_in(uint8_t *shift_register, size_t block_bytes, const uint8_t *bytes,
                            size_t size)
{
    const size_t fresh = smaller(size, block_bytes);

    memmove(shift_register, shift_register + fresh, block_bytes - fresh);
    memcpy(shift_register + block_bytes - fresh, bytes + size - fresh, fresh);
}

#endif
