#include "modes/mac/hmac.h"

#include "core/masks.h"
#include "core/words.h"

enum {
    INNER_PAD = 0x36,
    OUTER_PAD = 0x5c,
};

/* Not inlined, so that no part of the key is in a register that the kernel then saves. */
__attribute__((noinline)) static void add_to_each_byte(struct hash *hash, uint8_t pad)
{
    for (size_t i = 0; i < hash->digest->block_bytes; i += 16)
        store128(hash->block + i, load128(hash->block + i) ^ EACH_BYTE(pad));
}

static void absorb_key(struct hash *hash, union digest_state *state, uint8_t pad)
{
    add_to_each_byte(hash, pad);
    *state = hash->digest->initial;
    digest_function_for(hash->kernel, 1)(state, hash->block, 1);
}

void hmac_set_key(struct hmac *hmac, const struct digest *digest,
                  const struct digest_kernel *kernel, const uint8_t *key, size_t size)
{
    struct hash *hash = &hmac->hash;

    hash_start(hash, digest, kernel);
    if (size > digest->block_bytes) {
        hash_update(hash, key, size);
        hash_finish(hash, hash->block);
    } else {
        hash_start_block(hash, key, size);
    }
    absorb_key(hash, &hmac->pads.inner, INNER_PAD);
    absorb_key(hash, &hmac->pads.outer, INNER_PAD ^ OUTER_PAD);
    hash_wipe(hash);
    hmac_restart(hmac);
    wipe_registers();
}

/* From the inner digest, which is at the start of an otherwise empty block. */
static void finish_outer_hash(struct hmac *hmac, uint8_t *out)
{
    struct hash *hash = &hmac->hash;

    hash_resume(hash, &hmac->pads.outer);
    hash->waiting = (uint32_t)hash->digest->digest_bytes;
    hash_finish(hash, out);
}

void hmac_finish(struct hmac *hmac, uint8_t *out)
{
    hash_finish(&hmac->hash, hmac->hash.block);
    finish_outer_hash(hmac, out);
}

/* Where a message ends, counted from the start of a block. All of it is secret. */
struct hidden_end {
    uint64_t word;       /* the 8-byte word that has the padding's first bit */
    uint64_t marker;     /* that bit, in a little-endian word */
    uint64_t last_block; /* the one that ends in the length */
    uint64_t length;     /* as that block has it, read likewise */
};

/* Pads a block as if the message ended at `end`. Returns all ones if it is then the last. */
__attribute__((noinline)) static uint64_t pad_block(struct hash *hash, const struct hidden_end *end,
                                                    size_t number)
{
    const size_t words = hash->digest->block_bytes / 8;
    const uint64_t is_last = mask_equal(number, end->last_block);
    const uint64_t below_marker = (end->marker >> 7) - 1;

    for (size_t i = 0; i < words; i++) {
        const uint64_t is_text = mask_below(number * words + i, end->word);
        const uint64_t is_end = mask_equal(number * words + i, end->word);
        const uint64_t text = load_le64(hash->block + 8 * i) & (is_text | (is_end & below_marker));
        const uint64_t length = i == words - 1 ? end->length & is_last : 0;

        store_le64(hash->block + 8 * i, text | (is_end & end->marker) | length);
    }
    return is_last;
}

/* Hashes every block that the longest message would have, and keeps the state after the last. */
__attribute__((noinline)) static void absorb_hiding_size(struct hash *hash, const uint8_t *in,
                                                         size_t size, size_t most)
{
    const struct digest *digest = hash->digest;
    const int block_shift = __builtin_ctzll(digest->block_bytes);
    const size_t blocks = ((hash->waiting + most + digest->length_bytes) >> block_shift) + 1;
    const uint64_t bytes = (uint64_t)hash->waiting + size;
    const struct hidden_end end = {
        .word = bytes / 8,
        .marker = UINT64_C(0x80) << 8 * (bytes % 8),
        .last_block = (bytes + digest->length_bytes) >> block_shift,
        .length = __builtin_bswap64(hash->bits[0] + 8 * bytes),
    };
    union digest_state kept = {0};

    for (size_t number = 0; number < blocks; number++) {
        const size_t taken = smaller(most, digest->block_bytes - hash->waiting);

        memcpy(hash->block + hash->waiting, in, taken);
        in += taken;
        most -= taken;
        hash->waiting = 0;

        const uint64_t is_last = pad_block(hash, &end, number);

        digest_function_for(hash->kernel, 1)(&hash->state, hash->block, 1);
        for (size_t i = 0; i < COUNT_OF(kept.words64); i++)
            kept.words64[i] |= hash->state.words64[i] & is_last;
    }
    hash_wipe(hash);
    digest_write(digest, &kept, hash->block);
}

void hmac_finish_hiding_size(struct hmac *hmac, uint8_t *out, const uint8_t *in, size_t size,
                             size_t least, size_t most)
{
    hash_update(&hmac->hash, in, least);
    absorb_hiding_size(&hmac->hash, in + least, size - least, most - least);
    finish_outer_hash(hmac, out);
    wipe_stack();
}

void hmac_wipe(struct hmac *hmac)
{
    wipe(&hmac->pads.inner, sizeof hmac->pads.inner);
    wipe(&hmac->pads.outer, sizeof hmac->pads.outer);
    hash_wipe(&hmac->hash);
}
