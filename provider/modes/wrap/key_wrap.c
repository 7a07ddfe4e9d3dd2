#include "modes/wrap/key_wrap.h"

#include "core/masks.h"
#include "core/words.h"
#include "modes/run.h"

enum {
    HALF = WRAP_HALF_BYTES,
    PASSES = 6,
};

#define MAX_BYTES (UINT64_C(1) << 31) /* as in OpenSSL, which is within both RFCs' limits */

/* With padding, the caller adds the length. */
static uint64_t initial_value(const struct wrapping *how)
{
    if (how->pads)
        return (uint64_t)(how->iv != NULL ? load_be32(how->iv) : 0xa65959a6) << 32;
    return how->iv != NULL ? load_be64(how->iv) : EACH_BYTE(0xa6);
}

/* Only memory holds secrets across the cipher, whose kernel saves registers on the stack. */
static inline void step(const struct wrapping *how, uint8_t *block, uint64_t count, uint8_t *half)
{
    store128(block, from_le64_pair(load_le64(block) ^ __builtin_bswap64(count), load_le64(half)));
    run_route(how->key, how->route, block, block, 1, NULL);
    store_le64(half, load_le64(block + HALF));
}

/* The standard adds each step's number after the cipher; here the next step does. */
size_t key_wrap(const struct wrapping *how, uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t padded = round_up(size, HALF);
    uint8_t block[2 * HALF];
    uint64_t count = 0;

    if (size == 0 || size >= MAX_BYTES || (!how->pads && (size != padded || size == HALF)))
        return 0;
    store_be64(block, initial_value(how) | (how->pads ? size : 0));
    memmove(out + HALF, in, size);
    memset(out + HALF + size, 0, padded - size);
    wipe_registers();
    for (size_t pass = 0; pass < (padded == HALF ? 1 : PASSES); pass++)
        for (size_t at = 0; at < padded; at += HALF)
            step(how, block, count++, out + HALF + at);
    store_be64(out, load_be64(block) ^ (padded == HALF ? 0 : count));
    wipe(block, sizeof block);
    wipe_registers();
    return HALF + padded;
}

__attribute__((noinline)) size_t unwrapped_length(const struct wrapping *how, const uint8_t *block,
                                                  const uint8_t *text, size_t size)
{
    const uint64_t found = load_be64(block) ^ initial_value(how);
    const uint64_t length = how->pads ? (uint32_t)found : size;
    const uint64_t padding = size - length;
    uint64_t fault = how->pads ? found >> 32 | padding / HALF : found;

    for (size_t i = 0; how->pads && i < HALF; i++)
        fault |= text[size - 1 - i] & mask_below(i, padding % HALF);
    return (size_t)(length & mask_equal((uint32_t)(fault | fault >> 32), 0));
}

size_t key_unwrap(const struct wrapping *how, uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t padded = size - HALF;
    uint8_t block[2 * HALF];
    uint64_t count = padded == HALF ? 0 : PASSES * (padded / HALF);

    if (size < (how->pads ? 2 : 3) * (size_t)HALF || size >= MAX_BYTES || size % HALF != 0)
        return 0;
    memcpy(block, in, HALF);
    memmove(out, in + HALF, padded);
    for (size_t pass = 0; pass < (padded == HALF ? 1 : PASSES); pass++)
        for (size_t at = padded; at > 0; at -= HALF)
            step(how, block, count--, out + at - HALF);

    const size_t length = unwrapped_length(how, block, out, padded);

    if (length == 0)
        wipe(out, padded);
    wipe(block, sizeof block);
    wipe_registers();
    return length;
}
