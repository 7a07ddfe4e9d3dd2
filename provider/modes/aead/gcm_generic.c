/* GCM from a cipher's CTR and a GHASH kernel, one after the other. */
#include "modes/aead/gcm.h"

enum {
    /* Text passes twice, in pieces that stay in the first-level cache. */
    PIECE_BYTES = 1024 * GCM_BLOCK_BYTES,
    MOST_HEAD_BYTES = 15 * GCM_BLOCK_BYTES,
};

static const uint8_t zero_block[GCM_BLOCK_BYTES];

void gcm_hash_bytes(struct gcm_key *key, struct gcm_message *message, size_t offset,
                    const uint8_t *in, size_t size)
{
    if (offset != 0) {
        const size_t taken = smaller(size, GCM_BLOCK_BYTES - offset);

        xor_short(message->hash + offset, message->hash + offset, in, taken);
        in += taken;
        size -= taken;
    }
    if (size > 0) {
        const size_t extra = size % GCM_BLOCK_BYTES;

        if (message->is_open)
            ghash_absorb(&key->hash, message->hash, zero_block, 1);
        if (size > extra)
            ghash_absorb(&key->hash, message->hash, in, size / GCM_BLOCK_BYTES);
        if (extra > 0)
            store128(message->hash,
                     load128(message->hash) ^ load_partial(in + size - extra, extra));
        message->is_open = extra > 0;
    }
    wipe_registers();
}

void gcm_hash_lengths(struct gcm_key *key, struct gcm_message *message, uint64_t first_bytes,
                      uint64_t second_bytes)
{
    uint8_t blocks[2][GCM_BLOCK_BYTES] = {0};
    const size_t count = message->is_open ? 2 : 1;

    store128(blocks[1], from_be64_pair(first_bytes * 8, second_bytes * 8));
    ghash_absorb(&key->hash, message->hash, blocks[2 - count], count);
    message->is_open = false;
}

/* The start of a message that no whole batch would take, if it is short. */
static size_t head_bytes(const struct gcm_key *key, size_t size)
{
    const struct kernel *bulk = key->cipher.plan->routes[OP_CTR].steps->kernel;
    const size_t odd_bytes = left_over(bulk, size / GCM_BLOCK_BYTES) * GCM_BLOCK_BYTES;

    if (size <= MOST_HEAD_BYTES)
        return size;
    return odd_bytes <= MOST_HEAD_BYTES ? odd_bytes : 0;
}

/* The tag's pad rides with those blocks, since by itself it would take as long as all of them. */
__attribute__((noinline)) static void crypt_head(struct gcm_key *key, struct gcm_message *message,
                                                 uint8_t *out, const uint8_t *in, size_t size)
{
    uint8_t blocks[1 + MOST_HEAD_BYTES / GCM_BLOCK_BYTES][GCM_BLOCK_BYTES];
    const size_t last = round_up(size, GCM_BLOCK_BYTES) / GCM_BLOCK_BYTES;
    uint8_t *start = (uint8_t *)blocks;

    store128(blocks[0], (word128){0});
    store128(blocks[last], (word128){0});
    memcpy(start + GCM_BLOCK_BYTES, in, size);
    run_blocks(&key->cipher, OP_CTR, start, start, last + 1, message->first_counter);
    store128(message->tag_pad, load128(blocks[0]));
    message->has_tag_pad = true;
    store128(message->run.keystream, load128(blocks[last])); /* beyond the text, which is enough */
    memcpy(out, start + GCM_BLOCK_BYTES, size);
    wipe(blocks, (last + 1) * GCM_BLOCK_BYTES);
}

static void crypt_pieces(struct gcm_key *key, struct gcm_message *message, uint8_t *out,
                         const uint8_t *in, size_t size, enum direction direction)
{
    for (size_t done = 0; done < size; done += PIECE_BYTES) {
        const size_t piece = smaller(size - done, PIECE_BYTES);
        const uint64_t before = message->text_bytes - size + done;
        const size_t head = before == 0 ? head_bytes(key, piece) : 0;

        if (direction == DECRYPT)
            gcm_hash_bytes(key, message, 0, in + done, piece);
        if (head > 0)
            crypt_head(key, message, out, in, head);
        if (piece > head) {
            counter_add32(message->run.counter, message->first_counter, GCM_BLOCK_BYTES,
                          (size_t)((before + head) / GCM_BLOCK_BYTES + 1));
            counter_crypt(&message->run, &key->cipher, GCM_BLOCK_BYTES, message->counter_is_public,
                          out + done + head, in + done + head, piece - head);
        }
        if (direction == ENCRYPT)
            gcm_hash_bytes(key, message, 0, out + done, piece);
    }
    wipe_registers();
}

static void encrypt_pieces(struct gcm_key *key, struct gcm_message *message, uint8_t *out,
                           const uint8_t *in, size_t size, struct counter_cache *cache)
{
    (void)cache;
    crypt_pieces(key, message, out, in, size, ENCRYPT);
}

static void decrypt_pieces(struct gcm_key *key, struct gcm_message *message, uint8_t *out,
                           const uint8_t *in, size_t size, struct counter_cache *cache)
{
    (void)cache;
    crypt_pieces(key, message, out, in, size, DECRYPT);
}

static void make_tag(struct gcm_key *key, struct gcm_message *message, uint8_t *tag)
{
    if (!message->has_tag_pad)
        run_blocks(&key->cipher, OP_ECB_ENCRYPT, message->tag_pad, message->first_counter, 1, NULL);
    gcm_hash_lengths(key, message, message->aad_bytes, message->text_bytes);
    store128(tag, load128(message->hash) ^ load128(message->tag_pad));
    wipe_registers();
}

const struct gcm_kernel gcm_generic_kernel = {.crypt = {encrypt_pieces, decrypt_pieces},
                                              .make_tag = make_tag};
