/* f9 over many jobs, in four passes: the IVs, the whole blocks, the padded ends, and the sums. */
#include "batch/cbc.h"

enum {
    BLOCK_BITS = 8 * MISTY_BLOCK_BYTES,
};

static inline void scatter_column(struct chain *chain, struct column column, size_t blocks)
{
    struct f9_state *state = &chain->f9.state;
    uint64_t sum = load_le64(state->sum);

#pragma GCC unroll 8
    for (size_t i = 0; i < blocks; i++)
        sum ^= load_le64(column_block(column, 1 + i));
    store_le64(state->sum, sum);
    memcpy(state->chain, column_block(column, blocks), MISTY_BLOCK_BYTES);
}

static void scatter(const struct rows *rows)
{
    for_each_column(rows, MISTY_BLOCK_BYTES, scatter_column);
}

static void absorb_alone(struct batch *batch, struct chain *chain)
{
    cipher_key_set(&batch->keys.first, chain->key, MISTY_KEY_BYTES);
    f9_absorb(&chain->f9.state, &batch->keys.first, chain->in, chain->blocks);
}

static void place_sum_key(struct batch *batch, struct column column, const uint8_t *key)
{
    place_modified_key(batch, column, key, F9_KEY_MODIFIER);
}

static void encrypt_sum_alone(struct batch *batch, struct chain *chain)
{
    set_modified_key(&batch->keys.second, chain->key, F9_KEY_MODIFIER);
    encrypt_with_modified_key(&batch->keys.second, chain->out, chain->in);
}

/* An empty message may be NULL, to which nothing may be added. */
static const uint8_t *last_bits(const struct sliced_job *job)
{
    return job->length < BLOCK_BITS ? job->in
                                    : job->in + job->length / BLOCK_BITS * MISTY_BLOCK_BYTES;
}

static void run_alone(struct batch *batch, const struct sliced_job *job)
{
    struct f9_state state = {0};

    cipher_key_set(&batch->keys.first, job->key, MISTY_KEY_BYTES);
    set_modified_key(&batch->keys.second, job->key, F9_KEY_MODIFIER);
    f9_absorb(&state, &batch->keys.first, job->iv, 1);
    f9_absorb(&state, &batch->keys.first, job->in, job->length / BLOCK_BITS);
    f9_finish(&state, &batch->keys, job->out, last_bits(job), job->length % BLOCK_BITS,
              job->direction);
}

static void run_together(struct batch *batch, size_t count)
{
    static const struct chaining text = {place_plain_key, absorb_alone, cbc_gather_64,
                                         .scatter = scatter};
    static const struct chaining sums = {place_sum_key, encrypt_sum_alone, cbc_gather_64,
                                         .scatter = cbc_scatter_64};
    const struct sliced_job *const *jobs = batch->jobs;
    struct chain *chains = batch->chains;

    for (size_t i = 0; i < count; i++)
        chains[i] = (struct chain){.in = jobs[i]->iv, .blocks = 1, .key = jobs[i]->key};
    batch_pass(batch, &text, count);
    for (size_t i = 0; i < count; i++) {
        chains[i].in = jobs[i]->in;
        chains[i].blocks = jobs[i]->length / BLOCK_BITS;
    }
    batch_pass(batch, &text, count);
    for (size_t i = 0; i < count; i++) {
        chains[i].in = chains[i].f9.blocks;
        chains[i].blocks = f9_pad(chains[i].f9.blocks, last_bits(jobs[i]),
                                  jobs[i]->length % BLOCK_BITS, jobs[i]->direction);
    }
    batch_pass(batch, &text, count);
    for (size_t i = 0; i < count; i++) {
        memset(chains[i].f9.state.chain, 0, MISTY_BLOCK_BYTES);
        chains[i].in = chains[i].f9.state.sum;
        chains[i].out = chains[i].f9.blocks;
        chains[i].blocks = 1;
    }
    batch_pass(batch, &sums, count);
    for (size_t i = 0; i < count; i++)
        memcpy(jobs[i]->out, chains[i].f9.blocks, F9_TAG_BYTES);
}

const struct batch_mode f9_batch_mode = {
    .counts_bits = true,
    .tag_bytes = F9_TAG_BYTES,
    .takes_direction = true,
    .has_modified_key = true,
    .extra_blocks = 3,
    .run_alone = run_alone,
    .run_together = run_together,
};
