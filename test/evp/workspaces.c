/*
 * The few workspaces that a process has: who gets one, taking them from others, and doing without.
 * Usage: workspaces [--every-tier], which has contexts compete on the lesser tiers too.
 */
#include <openssl/err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/bytes.h"
#include "core/lease.h"
#include "evp/peers/oracle.h"
#include "support/check.h"
#include "support/emulated.h"

enum {
    CACHED_BYTES = 65536 + 8192, /* enough to earn a counter cache in one call */
    WIDE_BYTES = 16384,          /* and any other workspace */
    IDLE_COUNT = 2000,
    MOST_SAMPLES = 256,
    THREAD_COUNT = 4,
    CONTEXTS_PER_THREAD = SHELF_COUNT,
    TURNS = 60,
};

/* Whatever is allocated or freed during an update is a workspace. */
static _Thread_local struct {
    bool is_updating;
    bool has_no_memory;
    size_t requests;
    size_t releases;
} heap;

static void *allocate(size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    heap.requests += heap.is_updating;
    /* Small ones are let through, so that an error can be queued and seen. */
    return heap.is_updating && heap.has_no_memory && size > 1024 ? NULL : malloc(size);
}

static void *reallocate(void *memory, size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    return realloc(memory, size);
}

static void release(void *memory, const char *file, int line)
{
    (void)file;
    (void)line;
    heap.releases += heap.is_updating && memory != NULL;
    free(memory);
}

/* A message that earns its context a workspace. */
struct sample {
    struct offer offer;
    struct envelope envelope;
    enum direction direction;
    size_t size;
    uint8_t *sealed;
};

static uint8_t plain[CACHED_BYTES];
static struct sample samples[MOST_SAMPLES];
static size_t sample_count;
static bool competes_on_every_tier;

static EVP_CIPHER_CTX *context_for(const struct sample *sample)
{
    return message_start(sample->offer.evp, &sample->envelope, sample->direction);
}

/* Keeps the key. Any thread may call it. */
static bool is_right(EVP_CIPHER_CTX *context, const struct sample *sample)
{
    static _Thread_local uint8_t out[CACHED_BYTES];
    const bool encrypts = sample->direction == ENCRYPT;
    struct envelope envelope = sample->envelope;
    int length = 0;
    bool works = EVP_CipherInit_ex2(context, NULL, NULL, envelope.iv_bytes > 0 ? envelope.iv : NULL,
                                    -1, NULL) == 1;

    heap.is_updating = true;
    works = works && EVP_CipherUpdate(context, out, &length, encrypts ? plain : sample->sealed,
                                      (int)sample->size) == 1;
    heap.is_updating = false;
    return works && memcmp(out, encrypts ? sample->sealed : plain, sample->size) == 0 &&
           message_finish(context, &envelope, out, out, 0, WHOLE) &&
           memcmp(envelope.tag, sample->envelope.tag, envelope.tag_bytes) == 0;
}

static void check_without_memory(const struct sample *sample)
{
    EVP_CIPHER_CTX *context = context_for(sample);

    heap.requests = 0;
    heap.has_no_memory = true;
    CHECK(is_right(context, sample) && is_right(context, sample) && heap.requests > 0,
          "%s is wrong without memory", sample->offer.label);
    CHECK(ERR_peek_error() == 0, "%s leaves an error, though it did without", sample->offer.label);
    ERR_clear_error();
    heap.has_no_memory = false;
    heap.requests = heap.releases = 0;
    CHECK(is_right(context, sample) && heap.requests > heap.releases,
          "%s does not take a workspace once there is memory", sample->offer.label);
    heap.releases = 0;
    CHECK(is_right(context, sample) && heap.releases == 0, "%s does not keep its workspace",
          sample->offer.label);
    EVP_CIPHER_CTX_free(context);
}

static bool earns_workspace(const struct sample *sample)
{
    EVP_CIPHER_CTX *context = context_for(sample);

    heap.requests = 0;
    CHECK(is_right(context, sample), "%s is wrong", sample->offer.label);
    EVP_CIPHER_CTX_free(context);
    return heap.requests > 0;
}

static void forget(struct sample *sample)
{
    EVP_CIPHER_free(sample->offer.evp);
    free(sample->sealed);
}

static void collect(const struct offer *offer)
{
    const size_t size = offer_may_cache_counters(offer) ? CACHED_BYTES
                        : offer->mode == AS_CFB8        ? WIDE_BYTES / 16
                                                        : WIDE_BYTES;

    if (offer->mode == AS_CFB1 || offer->mode == AS_F8 ||
        !offer_is_novel(offer, 4 * (uint64_t)offer->setup->features +
                                   (uint64_t)setup_constant_time(offer->setup)) ||
        !oracle_knows(offer))
        return;
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        struct sample *sample = &samples[sample_count];

        REQUIRE(sample_count < MOST_SAMPLES && EVP_CIPHER_up_ref(offer->evp) == 1, "no room");
        *sample =
            (struct sample){*offer, random_envelope(offer), direction,
                            offer->kernels[direction]->batch > 1 ? size : size / 16, malloc(size)};
        oracle_encrypt(offer, &sample->envelope, sample->sealed, plain, sample->size);
        if (!earns_workspace(sample)) {
            forget(sample);
            continue;
        }
        check_without_memory(sample);
        sample_count++;
    }
}

struct worker {
    pthread_t thread;
    uint64_t choices[CONTEXTS_PER_THREAD + TURNS]; /* drawn beforehand, by one thread */
    const struct sample *wrong;
};

/* Now and then a context is replaced by its copy, or is busy enough to take another's shelf. */
static void take_turn(struct worker *worker, EVP_CIPHER_CTX **context, const struct sample *sample,
                      uint64_t choice)
{
    EVP_CIPHER_CTX *copy = choice % 8 == 0 ? EVP_CIPHER_CTX_new() : NULL;
    const size_t calls = choice % 8 == 1 ? SHELF_PATIENCE + 2 : 2;

    if (copy != NULL && EVP_CIPHER_CTX_copy(copy, *context) == 1) {
        EVP_CIPHER_CTX_free(*context);
        *context = copy;
    }
    for (size_t i = 0; i < calls; i++)
        if (!is_right(*context, sample))
            worker->wrong = sample;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    const uint64_t *choices = worker->choices;
    EVP_CIPHER_CTX *contexts[CONTEXTS_PER_THREAD];

    for (size_t i = 0; i < CONTEXTS_PER_THREAD; i++)
        contexts[i] = context_for(&samples[choices[i] % sample_count]);
    for (size_t turn = 0; turn < TURNS; turn++) {
        const uint64_t choice = choices[CONTEXTS_PER_THREAD + turn];
        const size_t i = (choice >> 8) % CONTEXTS_PER_THREAD;

        take_turn(worker, &contexts[i], &samples[choices[i] % sample_count], choice);
    }
    for (size_t i = 0; i < CONTEXTS_PER_THREAD; i++)
        EVP_CIPHER_CTX_free(contexts[i]);
    return NULL;
}

/* There are more contexts than shelves, with keys of their own and workspaces of every size. */
static void check_threads(const struct setup *setup)
{
    struct worker workers[THREAD_COUNT] = {0};

    for (size_t i = 0; i < THREAD_COUNT; i++) {
        random_fill(workers[i].choices, sizeof workers[i].choices);
        REQUIRE(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0, "no thread");
    }
    for (size_t i = 0; i < THREAD_COUNT; i++)
        CHECK(pthread_join(workers[i].thread, NULL) == 0 && workers[i].wrong == NULL,
              "%s is wrong among threads",
              workers[i].wrong != NULL ? workers[i].wrong->offer.label : setup->label);
}

/* Returns whether it came to keep a workspace, and then needed no other. */
static bool settles_down(EVP_CIPHER_CTX *context, const struct sample *sample)
{
    size_t calls = 0;
    size_t quiet_calls = 0;

    heap.requests = 0;
    for (; calls < 2 * SHELF_PATIENCE + 4 && quiet_calls < 4; calls++) {
        const size_t before = heap.requests;

        if (!is_right(context, sample))
            return false;
        quiet_calls = before > 0 && heap.requests == before ? quiet_calls + 1 : 0;
    }
    return quiet_calls == 4;
}

/* Idle contexts hold every shelf. Each sample takes one, and the idle ones still work after it. */
static void check_among_idle(void)
{
    const size_t idle_count = 2 * SHELF_COUNT;
    EVP_CIPHER_CTX *idle[2 * SHELF_COUNT];
    const struct sample *sample_of[2 * SHELF_COUNT];
    EVP_CIPHER_CTX *lone[MOST_SAMPLES];
    bool works = true;

    heap.requests = heap.releases = 0;
    for (size_t i = 0; i < idle_count; i++) {
        sample_of[i] = &samples[random_below(sample_count)];
        idle[i] = context_for(sample_of[i]);
        works &= is_right(idle[i], sample_of[i]);
    }
    CHECK(works && heap.requests > heap.releases && heap.requests - heap.releases <= SHELF_COUNT,
          "%zu contexts are wrong, or keep %zu workspaces", idle_count,
          heap.requests - heap.releases);
    for (size_t i = 0; i < sample_count; i++) {
        lone[i] = context_for(&samples[i]);
        CHECK(settles_down(lone[i], &samples[i]), "%s gets no workspace among idle contexts",
              samples[i].offer.label);
    }
    for (size_t i = 0; i < idle_count; i++)
        CHECK(is_right(idle[i], sample_of[i]), "%s is wrong once its workspace is taken",
              sample_of[i]->offer.label);
    for (size_t i = 0; i < sample_count; i++)
        EVP_CIPHER_CTX_free(lone[i]);
    for (size_t i = 0; i < idle_count; i++)
        EVP_CIPHER_CTX_free(idle[i]);
}

/*
 * Records are too short to repay a cache within one call, so a stream has one only by taking a
 * shelf. It may ask once for every 64 KiB.
 */
static void check_stream_of_records(const struct sample *cached)
{
    enum {
        RECORD_BYTES = 16384,
        MOST_RECORDS = 2 * SHELF_PATIENCE * 65536 / RECORD_BYTES,
    };
    static EVP_CIPHER_CTX *idle[IDLE_COUNT];
    struct sample record = *cached;
    bool works = true;

    record.size = RECORD_BYTES;
    record.sealed = malloc(RECORD_BYTES);
    oracle_encrypt(&record.offer, &record.envelope, record.sealed, plain, RECORD_BYTES);
    heap.requests = heap.releases = 0;
    for (size_t i = 0; i < IDLE_COUNT; i++) {
        idle[i] = context_for(cached);
        works &= is_right(idle[i], cached);
    }
    CHECK(works && heap.requests - heap.releases == SHELF_COUNT, "%s: %d contexts keep %zu caches",
          cached->offer.label, IDLE_COUNT, heap.requests - heap.releases);

    EVP_CIPHER_CTX *lone = context_for(&record);

    heap.requests = heap.releases = 0;
    for (size_t i = 0; i < MOST_RECORDS; i++)
        works &= is_right(lone, &record);
    CHECK(works && heap.requests == 1 && heap.releases == 1,
          "%s: a lone stream makes %zu caches and frees %zu", cached->offer.label, heap.requests,
          heap.releases);
    EVP_CIPHER_CTX_free(lone);
    for (size_t i = 0; i < IDLE_COUNT; i++)
        EVP_CIPHER_CTX_free(idle[i]);
    free(record.sealed);
}

static void check_tier(const struct setup *setup)
{
    size_t cached = 0;

    for_each_offer(setup, collect);
    if (sample_count == 0) {
        if (!setup->only_if_stricter)
            skip("workspaces [%s]: no kernel takes one", setup->label);
        return;
    }
    if (setup->settings.disable == NULL || competes_on_every_tier) {
        check_among_idle();
        check_threads(setup);
    }
    for (size_t i = 0; i < sample_count && setup->settings.disable == NULL; i++) {
        if (offer_may_use_cache(&samples[i].offer) && samples[i].direction == ENCRYPT) {
            check_stream_of_records(&samples[i]);
            cached++;
        }
    }
    if (setup->settings.disable == NULL && !setup_requires_constant_time(setup))
        CHECK(cached > 0 || (setup->features & CPU_AESNI) == 0 ||
                  tested_without_emulator(CPU_AESNI | CPU_AVX),
              "nothing caches its counters");
    while (sample_count > 0)
        forget(&samples[--sample_count]);
}

int main(int argc, char **argv)
{
    competes_on_every_tier = argc == 2 && strcmp(argv[1], "--every-tier") == 0;
    REQUIRE(CRYPTO_set_mem_functions(allocate, reallocate, release) == 1,
            "cannot replace OpenSSL's allocator");
    random_fill(plain, sizeof plain);
    for_each_tier(check_tier);
    return check_summary();
}
