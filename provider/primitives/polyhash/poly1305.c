#include "primitives/polyhash/poly1305.h"

#include "core/multiplier.h"

enum {
    /* What a change of MXCSR and back, with its fences, is taken to cost in scalar blocks. */
    FENCE_BLOCKS = 16,
};

const struct primitive poly1305_primitive = {"Poly1305", POLY1305_BLOCK_BYTES};

void poly1305_absorb_many(const struct poly1305_kernel *kernel, struct poly1305 *poly,
                          const uint8_t *in, size_t blocks)
{
    if (multiplier_is_even()) {
        kernel->absorb_in_lanes(poly, in, blocks);
    } else if (blocks < kernel->least_blocks + FENCE_BLOCKS) {
        kernel->absorb(poly, in, blocks);
    } else {
        const uint32_t saved = multiplier_make_even();

        kernel->absorb_in_lanes(poly, in, blocks);
        multiplier_restore(saved);
    }
}

/* Not inlined, since it could leave the bytes in a register that later calls save on the stack. */
__attribute__((noinline)) static void keep_waiting(struct poly1305 *poly, const uint8_t *in,
                                                   size_t size)
{
    const size_t before = poly->waiting_bytes;

    poly->waiting_bytes += size;
    if (before == 0) {
        store128(poly->waiting, load_partial(in, size));
        wipe_registers();
    } else {
        copy_short(poly->waiting + before, in, size);
        wipe_general_registers();
    }
}

void poly1305_update_unevenly(const struct poly1305_kernel *kernel, struct poly1305 *poly,
                              const uint8_t *in, size_t size)
{
    const size_t head = smaller(size, -poly->waiting_bytes % POLY1305_BLOCK_BYTES);
    const size_t tail = (size - head) % POLY1305_BLOCK_BYTES;

    if (head > 0)
        keep_waiting(poly, in, head);
    if (poly->waiting_bytes == POLY1305_BLOCK_BYTES)
        poly1305_pad(kernel, poly);
    poly1305_absorb(kernel, poly, in + head, (size - head) / POLY1305_BLOCK_BYTES);
    if (tail > 0)
        keep_waiting(poly, in + size - tail, tail);
}

void poly1305_wipe(struct poly1305 *poly)
{
    if (poly->has_powers)
        wipe(poly->powers, (size_t)opaque(sizeof poly->powers));
    wipe(poly, offsetof(struct poly1305, has_powers));
    poly->has_powers = false;
}

void poly1305_finish(const struct poly1305_kernel *kernel, struct poly1305 *poly, uint8_t *tag)
{
    poly->waiting[poly->waiting_bytes] = 1;
    kernel->finish(poly, tag, poly->waiting_bytes > 0 ? poly->waiting : NULL, 0);
    poly1305_wipe(poly);
}
