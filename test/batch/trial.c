#include "batch/trial.h"

#include <stdio.h>

#include "batch/job.h"
#include "support/check.h"
#include "support/guard.h"

enum {
    MARGIN = 32,       /* bytes watched on the side of the output that has no guard page */
    GUARDED_KEYS = 40, /* jobs whose key and IV are against guard pages too */
    MOST_KEY_BYTES = 32,
    MOST_PASSWORD_BYTES = 300,
};

struct slot {
    struct guarded in, out, secrets;
    uint8_t key[MOST_KEY_BYTES];
    uint8_t iv[MAX_BLOCK_BYTES];
    uint8_t *watched;
    size_t watched_bytes;
    uint8_t expected[MOST_JOB_BYTES + 2 * MARGIN];
};

static struct slot slots[MOST_JOBS];

void first_name(const struct batch_algorithm *algorithm, char name[32])
{
    snprintf(name, 32, "%.*s", (int)strcspn(algorithm->names, ":"), algorithm->names);
}

static uint8_t *at_either_end(struct guarded *memory, size_t size)
{
    if (memory->start == NULL)
        *memory = guarded_new(MOST_JOB_BYTES);
    return place_at(*memory, one_in(2) ? AT_START : AT_END, size);
}

static size_t random_length(const struct batch_algorithm *algorithm, size_t most_bytes)
{
    const size_t length = random_below((algorithm->mode->counts_bits ? 8 : 1) * most_bytes + 1);

    return algorithm->mode->takes_whole_blocks ? length - length % batch_block_bytes(algorithm)
                                               : length;
}

static void add_key_and_iv(struct sliced_job *job, const struct batch_algorithm *algorithm,
                           size_t index)
{
    struct slot *slot = &slots[index];
    uint8_t *key = slot->key;
    uint8_t *iv = slot->iv;

    job->key_size = algorithm->key_bytes;
    job->iv_size = algorithm->cipher->block_bytes;
    if (index < GUARDED_KEYS) {
        key = at_either_end(&slot->secrets, job->key_size);
        iv = key == slot->secrets.start ? slot->secrets.end - job->iv_size : slot->secrets.start;
    }
    random_fill(key, job->key_size);
    random_fill(iv, job->iv_size);
    job->key = key;
    job->iv = iv;
    job->direction = algorithm->mode->takes_direction ? (unsigned)random_below(2) : 0;
}

static void add_password(struct sliced_job *job, size_t index, size_t iterations)
{
    struct slot *slot = &slots[index];
    const bool is_guarded = index < GUARDED_KEYS;

    job->key_size = random_size(is_guarded ? MOST_PASSWORD_BYTES : MOST_KEY_BYTES);

    uint8_t *password = is_guarded ? at_either_end(&slot->secrets, job->key_size) : slot->key;

    random_fill(password, job->key_size);
    job->key = job->key_size > 0 ? password : NULL;
    job->iterations = iterations;
}

static struct sliced_job random_job(const struct batch_algorithm *algorithm, size_t index,
                                    size_t length)
{
    struct slot *slot = &slots[index];
    struct sliced_job job = {.size = sizeof job, .length = length};
    const size_t in_bytes = job_bytes(algorithm, &job);

    job.out_size = batch_tag_bytes(algorithm) > 0 ? batch_tag_bytes(algorithm) : in_bytes;
    if (algorithm->mode->derives_keys)
        job.out_size = 1 + random_size(3 * algorithm->digest->digest_bytes);
    job.out = at_either_end(&slot->out, job.out_size);

    const size_t before = job.out - slot->out.start < MARGIN ? 0 : MARGIN;
    const size_t after = slot->out.end - (job.out + job.out_size) < MARGIN ? 0 : MARGIN;

    slot->watched = job.out - before;
    slot->watched_bytes = before + job.out_size + after;
    random_fill(slot->watched, slot->watched_bytes);
    job.in = job.out;
    if (in_bytes > job.out_size || one_in(2)) {
        uint8_t *in = at_either_end(&slot->in, in_bytes);

        random_fill(in, in_bytes);
        job.in = in_bytes > 0 ? in : NULL;
    }
    if (algorithm->cipher != NULL)
        add_key_and_iv(&job, algorithm, index);
    if (algorithm->mode->derives_keys)
        add_password(&job, index, 1 + length / batch_block_bytes(algorithm));
    return job;
}

struct trial trial_new(const struct batch_algorithm *algorithm, size_t count, size_t most_bytes,
                       enum lengths lengths)
{
    static struct guarded array;

    if (array.start == NULL)
        array = guarded_new(MOST_JOBS * sizeof(struct sliced_job));

    struct trial trial = {algorithm, .jobs = (struct sliced_job *)(void *)array.end - count,
                          .count = count};
    size_t length = random_length(algorithm, most_bytes);

    first_name(algorithm, trial.name);
    for (size_t i = 0; i < count; i++) {
        const bool is_long = lengths == A_FEW_LONG && random_below(count) < 3;

        if (lengths != EQUAL_LENGTHS)
            length = random_length(algorithm, is_long ? MOST_JOB_BYTES : most_bytes);
        trial.jobs[i] = random_job(algorithm, i, length);
    }
    return trial;
}

void trial_expect_untouched(size_t index)
{
    memcpy(slots[index].expected, slots[index].watched, slots[index].watched_bytes);
}

void trial_expect(const struct trial *trial, answer_fn *answer, void *context)
{
    const struct batch_algorithm *algorithm = trial->algorithm;
    const bool ends_within_bytes = algorithm->mode->counts_bits && batch_tag_bytes(algorithm) == 0;

    for (size_t i = 0; i < trial->count; i++) {
        struct sliced_job job = trial->jobs[i];
        const uint8_t *old = job.out;

        trial_expect_untouched(i);
        job.out = slots[i].expected + (old - slots[i].watched);
        if (answer != NULL)
            answer(trial, &job, context);
        if (ends_within_bytes && job.length % 8 != 0) {
            const size_t last = job.length / 8;

            job.out[last] ^= (job.out[last] ^ old[last]) & 0xff >> job.length % 8;
        }
    }
}

void trial_check(const struct trial *trial, const char *label)
{
    for (size_t i = 0; i < trial->count; i++)
        if (!CHECK(memcmp(slots[i].watched, slots[i].expected, slots[i].watched_bytes) == 0,
                   "%s [%s]: job %zu of %zu, of length %zu, is wrong", trial->name, label, i,
                   trial->count, trial->jobs[i].length))
            return;
}
