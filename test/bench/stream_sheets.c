/* The sheets of ChaCha20 and Poly1305. */
#include "kernel_sheets.h"

#include "primitives/stream/chacha20.h"

struct stream_call {
    struct chacha20 stream;
    struct poly1305 poly;
    struct poly1305_powers powers;
    const struct chacha20_kernel *cipher;
    const struct poly1305_kernel *hash;
};

static void call_crypt(const struct entry_point *entry, void *data, size_t units)
{
    struct stream_call *call = entry->context;
    const size_t size = units * CHACHA20_BLOCK_BYTES;

    chacha20_function_for(call->cipher, size, false)(&call->stream, data, data, size, NULL);
}

/* As decryption calls it. */
static void call_crypt_hashing(const struct entry_point *entry, void *data, size_t units)
{
    struct stream_call *call = entry->context;
    const size_t size = units * CHACHA20_BLOCK_BYTES;
    struct text_to_hash text = {data, size / POLY1305_BLOCK_BYTES,
                                call->cipher->hashing_pass_bytes / POLY1305_BLOCK_BYTES};

    call->cipher->crypt_hashing(&call->stream, data, data, size, &call->poly, &text);
}

static void call_absorb(const struct entry_point *entry, void *data, size_t units)
{
    struct stream_call *call = entry->context;
    const struct poly1305_kernel *kernel = call->hash;

    if (units >= kernel->least_blocks)
        kernel->absorb_in_lanes(&call->poly, data, units, &call->powers);
    else
        kernel->absorb(&call->poly, data, units);
}

static bool visit_chacha20(const struct sheet_visitor *visitor,
                           const struct chacha20_kernel *kernel)
{
    struct stream_call call = {.cipher = kernel};
    struct kernel_sheet sheet = {&kernel->traits, "ChaCha20",
                                 .batch = kernel->pass_bytes / CHACHA20_BLOCK_BYTES};

    sheet_add(&sheet, (struct entry_point){"crypt", "", call_crypt, &call, 0, CHACHA20_BLOCK_BYTES,
                                           sheet.traits, WORK_PARALLEL});
    if (kernel->crypt_hashing != NULL)
        sheet_add(&sheet, (struct entry_point){"crypt_hashing", "", call_crypt_hashing, &call, 0,
                                               CHACHA20_BLOCK_BYTES, sheet.traits, WORK_GCM});
    return visitor->visit(visitor->context, &sheet);
}

static bool visit_poly1305(const struct sheet_visitor *visitor,
                           const struct poly1305_kernel *kernel)
{
    struct stream_call call = {.hash = kernel};
    /* Long enough for the lanes to take their groups in pairs. */
    struct kernel_sheet sheet = {&kernel->traits, "Poly1305", .batch = 16 * kernel->lanes};

    sheet_add(&sheet, (struct entry_point){"absorb", "", call_absorb, &call, 0,
                                           POLY1305_BLOCK_BYTES, sheet.traits, WORK_PARALLEL});
    return visitor->visit(visitor->context, &sheet);
}

bool visit_stream_sheets(const struct sheet_visitor *visitor)
{
    bool done = true;

    for (struct kernel_walk walk = chacha20_kernels(); done && kernel_next(&walk);)
        if (visitor->wants(visitor->context, walk.traits))
            done = visit_chacha20(visitor, walk.entry);
    for (struct kernel_walk walk = poly1305_kernels(); done && kernel_next(&walk);)
        if (visitor->wants(visitor->context, walk.traits))
            done = visit_poly1305(visitor, walk.entry);
    return done;
}
