#include "modes/classic/blocks.h"

#include "core/masks.h"
#include "modes/overlap.h"
#include "modes/run.h"

/* All the input is read, or moved out of the way, before any output can overwrite it. */
void blocks_crypt(struct block_buffer *buffer, struct cipher_key *key, const struct route *route,
                  uint8_t *iv, uint8_t *out, size_t released, const uint8_t *in, size_t size)
{
    const size_t block_bytes = key->plan->cipher->block_bytes;
    const size_t lead = buffer->size > 0 ? block_bytes : 0;
    const size_t completing = lead - buffer->size;
    const size_t middle = released - lead;
    const size_t kept = size - completing - middle;
    uint8_t *const waiting = buffer->blocks[buffer->turn];

    if (completing > 0)
        copy_short(waiting + buffer->size, in, completing);
    buffer->turn ^= 1;
    buffer->size = (uint32_t)kept;
    if (kept > 0)
        copy_to_hold(buffer->blocks[buffer->turn], in + size - kept, kept);
    wipe_general_registers();
    in += completing;
    if (middle > 0 && overtakes_input(out + lead, in, middle + lead)) {
        in = memmove(out + lead, in, middle);
        wipe_registers();
    }
    if (lead > 0)
        run_route(key, route, out, waiting, 1, iv);
    if (middle > 0)
        run_route(key, route, out + lead, in, whole_blocks(middle, block_bytes), iv);
}

void pkcs7_pad(struct block_buffer *buffer, size_t block_bytes)
{
    const size_t padding = block_bytes - buffer->size;
    const uint64_t pattern = EACH_BYTE(padding);

    if (buffer->size == 0) /* in one store, for the kernel's one load */
        store128(waiting_block(buffer), (word128){pattern, pattern});
    else
        store_short(waiting_block(buffer) + buffer->size, (struct short_bytes){pattern, pattern},
                    padding);
    buffer->size = (uint32_t)block_bytes;
}

/* Eight bytes at a time, from the end. */
size_t pkcs7_padding_bytes(const uint8_t *block, size_t block_bytes)
{
    const uint64_t padding = block[block_bytes - 1];
    const uint64_t pattern = EACH_BYTE(padding);
    uint64_t places = UINT64_C(0x0807060504030201);
    uint64_t wrong = mask_below(block_bytes, padding);

    for (size_t end = block_bytes; end > 0; end -= 8, places += EACH_BYTE(8)) {
        const uint64_t in_padding = ((pattern | EACH_BYTE(0x80)) - places) >> 7 & EACH_BYTE(1);

        wrong = opaque(wrong | ((load_be64(block + end - 8) ^ pattern) & in_padding * 0xff));
    }
    return (size_t)(padding & mask_equal(wrong >> 32 | (uint32_t)wrong, 0));
}
