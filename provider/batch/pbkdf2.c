/* PBKDF2 of many passwords. Each block of each output takes a lane, and a step is an iteration. */
#include "modes/kdf/pbkdf2.h"
#include "batch/batch.h"

struct output_block {
    alignas(CACHE_LINE) struct hmac_chain chain;
    uint8_t *out;
    size_t size;
};

static struct pbkdf2_input input_of(const struct sliced_job *job)
{
    return (struct pbkdf2_input){job->key, job->key_size, job->in, job->length, job->iterations};
}

static void run_alone(struct batch *batch, const struct sliced_job *job)
{
    const struct pbkdf2_input input = input_of(job);

    pbkdf2_derive(batch->algorithm->digest, batch->digest_kernel, &input, job->out, job->out_size);
}

static void finish_alone(struct batch *batch, struct chain *chain)
{
    pbkdf2_iterate(batch->algorithm->digest, batch->digest_kernel, chain->hmac, chain->blocks);
}

static void finish_blocks(struct batch *batch, size_t count)
{
    const struct output_block *blocks = batch->scratch;
    struct hmac_padding padding;
    const struct chaining chaining = {.finish_alone = finish_alone, .padding = &padding};

    pbkdf2_make_padding(&padding, batch->algorithm->digest);
    batch_pass(batch, &chaining, count);
    for (size_t i = 0; i < count; i++)
        memcpy(blocks[i].out, blocks[i].chain.sum, blocks[i].size);
}

static void run_together(struct batch *batch, size_t count)
{
    const struct digest *digest = batch->algorithm->digest;
    struct output_block *blocks = batch->scratch;
    struct hmac salted;
    size_t started = 0;

    for (size_t i = 0; i < count; i++) {
        const struct sliced_job *job = batch->jobs[i];
        const struct pbkdf2_input input = input_of(job);

        pbkdf2_absorb_input(&salted, digest, batch->digest_kernel, &input);
        for (size_t number = 0; number < pbkdf2_blocks(digest, job->out_size); number++) {
            const size_t offset = number * digest->digest_bytes;
            struct output_block *block = &blocks[started];

            pbkdf2_start_chain(&block->chain, &salted, number);
            block->out = job->out + offset;
            block->size = smaller(job->out_size - offset, digest->digest_bytes);
            batch->chains[started++] =
                (struct chain){.blocks = input.iterations - 1, .hmac = &block->chain};
            if (started == batch->window) {
                finish_blocks(batch, started);
                started = 0;
            }
        }
        hmac_wipe(&salted);
    }
    finish_blocks(batch, started);
}

const struct batch_mode pbkdf2_batch_mode = {
    .derives_keys = true,
    .scratch_bytes = sizeof(struct output_block),
    .run_alone = run_alone,
    .run_together = run_together,
};
