/* ECB and CBC on input of any length: the block that waits between calls, and PKCS#7 padding. */
#ifndef SLICED_MODES_CLASSIC_BLOCKS_H
#define SLICED_MODES_CLASSIC_BLOCKS_H

#include "core/words.h"
#include "primitives/block/key.h"

struct block_buffer {
    uint8_t blocks[2][MAX_BLOCK_BYTES]; /* in turn, so that one can fill before the other is run */
    uint32_t turn;
    uint32_t size;
};

static inline uint8_t *waiting_block(struct block_buffer *buffer)
{
    return buffer->blocks[buffer->turn];
}

/*
 * How many bytes `size` more will release. When decrypting with padding, `hold_last` keeps a
 * whole block back, since it may turn out to be the padded one.
 */
static inline size_t blocks_released(const struct block_buffer *buffer, size_t block_bytes,
                                     size_t size, bool hold_last)
{
    const size_t total = buffer->size + size;

    return (hold_last && total > 0 ? total - 1 : total) & ~(block_bytes - 1);
}

/* Decryption holds whole blocks, which go in one store, for the kernel's one load. */
static inline void copy_to_hold(uint8_t *place, const uint8_t *in, size_t size)
{
    if (size == MAX_BLOCK_BYTES)
        copy_without_trace(place, in);
    else
        copy_short(place, in, size);
}

/* Takes at least one byte, where that releases none. */
static inline void blocks_hold(struct block_buffer *buffer, const uint8_t *in, size_t size)
{
    uint8_t *end = waiting_block(buffer) + buffer->size;

    buffer->size += (uint32_t)size;
    copy_to_hold(end, in, size);
    wipe_general_registers();
}

/*
 * Takes `size` bytes and writes `released`, which is at least a block. The two may overlap in any
 * way. `iv` is CBC's, and is updated.
 */
void blocks_crypt(struct block_buffer *buffer, struct cipher_key *key, const struct route *route,
                  uint8_t *iv, uint8_t *out, size_t released, const uint8_t *in, size_t size);

/* Fills the buffer up to a block. */
void pkcs7_pad(struct block_buffer *buffer, size_t block_bytes);

/*
 * The length of a block's padding, or 0 if it is malformed. Only the result depends on the block.
 */
size_t pkcs7_padding_bytes(const uint8_t *block, size_t block_bytes);

#endif
