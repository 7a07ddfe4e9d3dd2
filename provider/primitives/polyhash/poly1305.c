#include "primitives/polyhash/poly1305.h"

#include "core/multiplier.h"

enum {
    /* So many blocks more in lanes repay the powers, or a change of MXCSR and back. */
    POWERS_BLOCKS = 14,
    FENCE_BLOCKS = 16,
};

const struct primitive poly1305_primitive = {"Poly1305", POLY1305_BLOCK_BYTES};

void poly1305_absorb_many(const struct poly1305_kernel *kernel, struct poly1305 *poly,
                          struct poly1305_powers *powers, const uint8_t *in, size_t blocks)
{
    const bool is_even = multiplier_is_even();
    const size_t least = kernel->least_blocks + (is_even ? 0 : FENCE_BLOCKS);

    poly->blocks_for_lanes += blocks;
    if (powers == NULL || blocks < least || poly->blocks_for_lanes < least + POWERS_BLOCKS) {
        kernel->absorb(poly, in, blocks);
    } else if (is_even) {
        kernel->absorb_in_lanes(poly, in, blocks, powers);
    } else {
        const uint32_t saved = multiplier_make_even();

        kernel->absorb_in_lanes(poly, in, blocks, powers);
        multiplier_restore(saved);
    }
}

/* From 1 to 15 bytes as two numbers: the first eight, and the rest. */
__attribute__((always_inline)) static inline uint64_t first_word(const uint8_t *in, size_t size)
{
    const struct short_bytes pieces = load_short(in, size);
    const size_t piece_bytes = size >= 4 ? 4 : 2;

    return size >= 8 || size < 2 ? pieces.first
                                 : pieces.first | pieces.last << 8 * (size - piece_bytes);
}

static inline uint64_t second_word(const uint8_t *in, size_t size)
{
    return size > 8 ? load_le64(in + size - 8) >> 8 * (16 - size) : 0;
}

/* The waiting block is written in whole words, since a kernel would stall on reading any others. */
__attribute__((always_inline)) static inline void add_to_block(struct poly1305 *poly,
                                                               const uint8_t *in, size_t size)
{
    const size_t before = poly->waiting_bytes;
    const unsigned shift = before % 8 * 8;
    uint8_t *word = poly->waiting + before / 8 * 8;
    const uint64_t first = first_word(in, size);

    store_le64(word, load_le64(word) | first << shift);
    if (before < 8)
        store_le64(word + 8, first >> 1 >> (63 - shift) | second_word(in, size) << shift);
}

/* Not inlined, lest it leave the bytes in a register that the kernel saves. */
__attribute__((noinline)) static void complete_block(const struct poly1305_kernel *kernel,
                                                     struct poly1305 *poly, const uint8_t *in)
{
    add_to_block(poly, in, POLY1305_BLOCK_BYTES - poly->waiting_bytes);
    kernel->absorb(poly, poly->waiting, 1);
}

void poly1305_update_unevenly(const struct poly1305_kernel *kernel, struct poly1305 *poly,
                              struct poly1305_powers *powers, const uint8_t *in, size_t size)
{
    const size_t room = -poly->waiting_bytes % POLY1305_BLOCK_BYTES;
    const size_t tail = (size - room) % POLY1305_BLOCK_BYTES;

    if (room > 0)
        complete_block(kernel, poly, in);
    poly1305_absorb(kernel, poly, powers, in + room, (size - room) / POLY1305_BLOCK_BYTES);
    poly->waiting_bytes = tail;
    if (tail > 0) {
        store_le64(poly->waiting, first_word(in + size - tail, tail));
        store_le64(poly->waiting + opaque(8), second_word(in + size - tail, tail));
    }
    wipe_general_registers();
}

void poly1305_add_to_block(struct poly1305 *poly, const uint8_t *in, size_t size)
{
    add_to_block(poly, in, size);
    poly->waiting_bytes += size;
    wipe_general_registers();
}
