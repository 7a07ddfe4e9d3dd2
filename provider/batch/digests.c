/* SHA-1 or SHA-2 over many messages, in two passes: the whole blocks, and the padded ends. */
#include "batch/batch.h"

/* All zero before a window. */
struct hash_scratch {
    union digest_state state;
    uint8_t end[2 * MAX_DIGEST_BLOCK_BYTES];
};

static void finish_alone(struct batch *batch, struct chain *chain)
{
    batch->digest_kernel->compress(chain->digest, chain->in, chain->blocks);
}

/* Returns the number of blocks. */
static size_t pad(const struct digest *digest, uint8_t *end, const struct sliced_job *job)
{
    const size_t rest = job->length & (digest->block_bytes - 1);
    const size_t blocks = rest < digest->block_bytes - digest->length_bytes ? 1 : 2;
    uint8_t *limit = end + blocks * digest->block_bytes;

    if (rest > 0)
        memcpy(end, job->in + job->length - rest, rest);
    end[rest] = 0x80;
    if (digest->length_bytes > 8)
        store_be64(limit - 16, (uint64_t)job->length >> 61);
    store_be64(limit - 8, (uint64_t)job->length << 3);
    return blocks;
}

static void run_alone(struct batch *batch, const struct sliced_job *job)
{
    struct hash hash;

    hash_start(&hash, batch->algorithm->digest, batch->digest_kernel);
    if (job->length > 0)
        hash_update(&hash, job->in, job->length);
    hash_finish(&hash, job->out);
}

static void run_together(struct batch *batch, size_t count)
{
    static const struct chaining chaining = {.finish_alone = finish_alone};
    const struct digest *digest = batch->algorithm->digest;
    const struct sliced_job *const *jobs = batch->jobs;
    struct chain *chains = batch->chains;
    struct hash_scratch *scratch = batch->scratch;

    for (size_t i = 0; i < count; i++) {
        scratch[i].state = digest->initial;
        chains[i] = (struct chain){.in = jobs[i]->in,
                                   .blocks = jobs[i]->length / digest->block_bytes,
                                   .digest = &scratch[i].state};
    }
    batch_pass(batch, &chaining, count);
    for (size_t i = 0; i < count; i++) {
        chains[i].in = scratch[i].end;
        chains[i].blocks = pad(digest, scratch[i].end, jobs[i]);
    }
    batch_pass(batch, &chaining, count);
    for (size_t i = 0; i < count; i++)
        digest_write(digest, &scratch[i].state, jobs[i]->out);
}

const struct batch_mode digest_batch_mode = {
    .extra_blocks = 1,
    .scratch_bytes = sizeof(struct hash_scratch),
    .run_alone = run_alone,
    .run_together = run_together,
};
