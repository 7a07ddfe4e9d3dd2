#include "workload.h"

#include <stdlib.h>

#include "primitives/block/key.h"

enum {
    PAGE_BYTES = 4096,
    MOST_CHECKED_CALLS = 256,
    /* Enough to reach the code that takes over once a stream has grown long. */
    CHECKED_BYTES = COUNTER_CACHE_DELAY * MAX_BLOCK_BYTES + BULK_BYTES,
};

void fill_bytes(uint8_t *bytes, size_t size, uint64_t seed)
{
    for (size_t i = 0; i < size; i++) {
        seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        bytes[i] = (uint8_t)(seed >> 56);
    }
}

/* Each step can be undone, so one wrong word always shows. */
uint64_t absorb_bytes(uint64_t sum, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof sum) {
        uint64_t word = 0;

        memcpy(&word, bytes + i, size - i < sizeof word ? size - i : sizeof word);
        sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        sum ^= sum >> 32;
    }
    return sum;
}

/* Two keys and two IVs take turns, so nothing derived from the last one can be kept. */
static void plan_calls(struct workload *workload)
{
    const struct job *job = &workload->job;
    static const uint8_t first_count[] = {0, 0, 0, 1};
    static const uint8_t first_chacha_count[] = {1, 0, 0, 0}; /* all that intel-ipsec-mb takes */

    fill_bytes(workload->keys[0], MAX_KEY_SIZE, 1);
    fill_bytes(workload->keys[1], MAX_KEY_SIZE, 2);
    for (size_t i = 0; i < 2; i++) {
        fill_bytes(workload->ivs[i], MAX_IV_SIZE, 3 + i);
        if (job->algorithm.chaining == CHAIN_CTR)
            memcpy(workload->ivs[i] + job->algorithm.iv_bytes - sizeof first_count, first_count,
                   sizeof first_count);
        if (job->algorithm.chaining == CHAIN_CHACHA20)
            memcpy(workload->ivs[i], first_chacha_count, sizeof first_chacha_count);
    }
    for (size_t i = 0; i < CALL_CYCLE; i++)
        workload->calls[i] = (struct call){
            .key = job->new_key ? workload->keys[i % 2] : NULL,
            .iv = job->new_iv ? workload->ivs[i % 2] : NULL,
            .data = workload->data,
            .tag = workload->tags[i],
        };
}

bool workload_open(struct workload *workload, const struct library *library, const struct job *job)
{
    *workload = (struct workload){.library = library, .job = *job};
    workload->data = aligned_alloc(PAGE_BYTES, round_up(job->bytes, PAGE_BYTES));
    if (workload->data == NULL)
        return false;
    fill_bytes(workload->data, job->bytes, 0);
    plan_calls(workload);
    workload->session = library->open(&workload->job);
    return workload->session != NULL;
}

/* A session's first call needs a key and an IV, whatever the later ones do. */
static struct call as_first_call(const struct workload *workload, struct call call)
{
    if (call.key == NULL)
        call.key = workload->keys[0];
    if (call.iv == NULL && workload->job.algorithm.iv_bytes > 0)
        call.iv = workload->ivs[0];
    return call;
}

/*
 * Decryption must meet true tags. Two keystreams that take turns in place restore the data after
 * four calls, so encrypting through that cycle backwards gives every tag that will be needed.
 */
static bool make_tags(struct workload *workload)
{
    struct job encryption = workload->job;

    encryption.decrypt = false;

    void *session = workload->library->open(&encryption);
    bool made = session != NULL;

    for (size_t i = CALL_CYCLE; made && i-- > 0;) {
        const struct call call = as_first_call(workload, workload->calls[i]);

        made = workload->library->run(session, &call);
    }
    if (session != NULL)
        workload->library->close(session);
    return made;
}

static size_t calls_to_check(const struct job *job)
{
    const size_t for_long_stream = CHECKED_BYTES / job->bytes + 2;
    const bool may_cache =
        job->algorithm.chaining == CHAIN_CTR || job->algorithm.chaining == CHAIN_GCM;

    return may_cache && !job->new_key && for_long_stream <= MOST_CHECKED_CALLS ? for_long_stream
                                                                               : 2;
}

bool workload_start(struct workload *workload, uint64_t *fingerprint)
{
    const struct job *job = &workload->job;

    if (job->algorithm.is_aead && job->decrypt && !make_tags(workload))
        return false;
    *fingerprint = 0;
    for (; workload->calls_made < calls_to_check(job); workload->calls_made++) {
        struct call call = workload->calls[workload->calls_made % CALL_CYCLE];

        if (workload->calls_made == 0)
            call = as_first_call(workload, call);
        if (!workload->library->run(workload->session, &call))
            return false;
        *fingerprint = absorb_bytes(*fingerprint, call.data, job->bytes);
        *fingerprint = absorb_bytes(*fingerprint, call.tag, MAX_OUTPUT_SIZE);
    }
    return true;
}

bool workload_run(void *context, size_t calls)
{
    struct workload *workload = context;
    const size_t end = workload->calls_made + calls;

    for (size_t i = workload->calls_made; i < end; i++)
        if (!workload->library->run(workload->session, &workload->calls[i % CALL_CYCLE]))
            return false;
    workload->calls_made = end;
    return true;
}

void workload_close(struct workload *workload)
{
    if (workload->session != NULL)
        workload->library->close(workload->session);
    free(workload->data);
    *workload = (struct workload){0};
}
