/* f8 over many jobs, in three passes: the IVs, the whole blocks, and the last bits. */
#include "batch/cbc.h"

enum {
    BLOCK_BITS = 8 * MISTY_BLOCK_BYTES,
};

static void place_iv_key(struct batch *batch, struct column column, const uint8_t *key)
{
    place_modified_key(batch, column, key, F8_KEY_MODIFIER);
}

static void encrypt_iv_alone(struct batch *batch, struct chain *chain)
{
    set_modified_key(&batch->keys.second, chain->key, F8_KEY_MODIFIER);
    encrypt_with_modified_key(&batch->keys.second, chain->out, chain->in);
}

static inline void gather_column(struct chain *chain, struct column column, size_t blocks)
{
    const struct f8_state state = chain->f8.state;

    /* The message is not wanted until the keystream is made, which is time enough to fetch it. */
    __builtin_prefetch(chain->in + blocks * MISTY_BLOCK_BYTES - 1);
    memcpy(column.top, state.keystream, MISTY_BLOCK_BYTES);
#pragma GCC unroll 8
    for (size_t i = 0; i < blocks; i++)
        f8_put_input(column_block(column, 1 + i), &state, i);
}

static void gather(const struct rows *rows)
{
    for_each_column(rows, MISTY_BLOCK_BYTES, gather_column);
}

static inline void scatter_column(struct chain *chain, struct column column, size_t blocks)
{
    const uint8_t *in = chain->in;
    uint8_t *out = chain->out;

#pragma GCC unroll 8
    for (size_t i = 0; i < blocks; i++)
        store_le64(out + i * MISTY_BLOCK_BYTES,
                   load_le64(in + i * MISTY_BLOCK_BYTES) ^ load_le64(column_block(column, 1 + i)));
    memcpy(chain->f8.state.keystream, column_block(column, blocks), MISTY_BLOCK_BYTES);
    chain->f8.state.block_number += blocks;
}

static void scatter(const struct rows *rows)
{
    for_each_column(rows, MISTY_BLOCK_BYTES, scatter_column);
}

static void crypt_alone(struct batch *batch, struct chain *chain)
{
    cipher_key_set(&batch->keys.first, chain->key, MISTY_KEY_BYTES);
    f8_crypt_blocks(&chain->f8.state, &batch->keys.first, chain->out, chain->in, chain->blocks);
}

static void start_iv(struct chain *chain, const struct sliced_job *job)
{
    *chain = (struct chain){.in = job->iv, .out = chain->f8.block, .blocks = 1, .key = job->key};
}

static void start_blocks(struct chain *chain, const struct sliced_job *job)
{
    chain->f8.state = f8_first_state(chain->f8.block);
    chain->in = job->in;
    chain->out = job->out;
    chain->blocks = job->length / BLOCK_BITS;
}

/* Encrypting zeroes leaves the bare keystream. */
static void start_last_bits(struct chain *chain, const struct sliced_job *job)
{
    memset(chain->f8.block, 0, sizeof chain->f8.block);
    chain->in = chain->f8.block;
    chain->out = chain->f8.block;
    chain->blocks = job->length % BLOCK_BITS != 0;
}

/* The output's bits beyond the message stay as they are. */
static void write_last_bits(const struct chain *chain, const struct sliced_job *job)
{
    const uint8_t *keystream = chain->f8.block;
    const uint8_t *in = job->in;
    uint8_t *out = job->out;
    const size_t end = job->length / 8;
    const unsigned kept = 0xffU >> job->length % 8;

    for (size_t i = end - end % MISTY_BLOCK_BYTES; i < end; i++)
        out[i] = in[i] ^ *keystream++;
    if (kept != 0xff)
        out[end] = (uint8_t)((out[end] & kept) | ((in[end] ^ *keystream) & ~kept));
}

static void run_alone(struct batch *batch, const struct sliced_job *job)
{
    struct chain chain;

    start_iv(&chain, job);
    encrypt_iv_alone(batch, &chain);
    start_blocks(&chain, job);
    crypt_alone(batch, &chain);
    start_last_bits(&chain, job);
    f8_crypt_blocks(&chain.f8.state, &batch->keys.first, chain.out, chain.in, chain.blocks);
    write_last_bits(&chain, job);
    wipe(&chain, sizeof chain);
}

static void run_together(struct batch *batch, size_t count)
{
    static const struct chaining ivs = {place_iv_key, encrypt_iv_alone, cbc_gather_64,
                                        .scatter = cbc_scatter_64};
    static const struct chaining text = {place_plain_key, crypt_alone, gather, .scatter = scatter};

    for (size_t i = 0; i < count; i++)
        start_iv(&batch->chains[i], batch->jobs[i]);
    batch_pass(batch, &ivs, count);
    for (size_t i = 0; i < count; i++)
        start_blocks(&batch->chains[i], batch->jobs[i]);
    batch_pass(batch, &text, count);
    for (size_t i = 0; i < count; i++)
        start_last_bits(&batch->chains[i], batch->jobs[i]);
    batch_pass(batch, &text, count);
    for (size_t i = 0; i < count; i++)
        write_last_bits(&batch->chains[i], batch->jobs[i]);
}

const struct batch_mode f8_batch_mode = {
    .counts_bits = true,
    .has_modified_key = true,
    .extra_blocks = 1,
    .run_alone = run_alone,
    .run_together = run_together,
};
