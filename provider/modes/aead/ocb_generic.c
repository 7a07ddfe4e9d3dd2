/* OCB's whole blocks from a cipher's ECB, with a pass over the offsets before and after. */
#include "core/words.h"
#include "modes/aead/ocb.h"
#include "modes/run.h"

enum {
    HASHED_BLOCKS = 8, /* at once, on the stack */
};

/* Leaves the last offset in `offset`. Not inlined, so that no kernel saves its registers. */
__attribute__((noinline)) static void add_offsets(const struct ocb_key *key, uint8_t *offset,
                                                  uint64_t before, uint8_t *out, const uint8_t *in,
                                                  size_t blocks)
{
    word128 mask = load128(offset);

    for (size_t i = 0; i < blocks; i++) {
        mask ^= load128(ocb_level_for(key, before + i + 1));
        store128(out + i * OCB_BLOCK_BYTES, load128(in + i * OCB_BLOCK_BYTES) ^ mask);
    }
    store128(offset, mask);
    wipe_registers();
}

__attribute__((noinline)) static void add_to_sum(struct ocb_run *run, const uint8_t *in,
                                                 size_t blocks)
{
    word128 sum = load128(run->sum);

    for (size_t i = 0; i < blocks; i++)
        sum ^= load128(in + i * OCB_BLOCK_BYTES);
    store128(run->sum, sum);
    wipe_registers();
}

static void crypt_blocks(struct ocb_key *key, struct ocb_run *run, enum operation ecb, uint8_t *out,
                         const uint8_t *in, size_t blocks)
{
    uint8_t offset[OCB_BLOCK_BYTES];

    copy_without_trace(offset, run->base);
    add_offsets(key, offset, run->blocks, out, in, blocks);
    wipe(offset, sizeof offset);
    run_blocks(&key->cipher, ecb, out, out, blocks, NULL);
    add_offsets(key, run->base, run->blocks, out, out, blocks);
}

static void encrypt_blocks(struct ocb_key *key, struct ocb_run *run, uint8_t *out,
                           const uint8_t *in, size_t blocks, const void *keys)
{
    (void)keys;
    add_to_sum(run, in, blocks);
    crypt_blocks(key, run, OP_ECB_ENCRYPT, out, in, blocks);
}

static void decrypt_blocks(struct ocb_key *key, struct ocb_run *run, uint8_t *out,
                           const uint8_t *in, size_t blocks, const void *keys)
{
    (void)keys;
    crypt_blocks(key, run, OP_ECB_DECRYPT, out, in, blocks);
    add_to_sum(run, out, blocks);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is ocb_fn */
static void hash_blocks(struct ocb_key *key, struct ocb_run *run, uint8_t *out, const uint8_t *in,
                        size_t blocks, const void *keys)
{
    uint8_t buffer[HASHED_BLOCKS * OCB_BLOCK_BYTES];

    (void)out;
    (void)keys;
    for (size_t done = 0; done < blocks; done += HASHED_BLOCKS) {
        const size_t count = smaller(blocks - done, HASHED_BLOCKS);

        add_offsets(key, run->base, run->blocks + done, buffer, in + done * OCB_BLOCK_BYTES, count);
        run_blocks(&key->cipher, OP_ECB_ENCRYPT, buffer, buffer, count, NULL);
        add_to_sum(run, buffer, count);
    }
    wipe(buffer, sizeof buffer);
}

const struct ocb_kernel ocb_generic_kernel = {
    .batch = 1,
    .run = {encrypt_blocks, decrypt_blocks, hash_blocks},
};
