/* When a key earns a workspace or a counter cache, and what it does on losing one. */
#include "host/heap.h"
#include "host/keys.h"
#include "host/mock.h"
#include "modes/classic/stream.h"
#include "support/check.h"

enum {
    BATCH = 32,
    PASS_COST = 22,                  /* so that a batch saves 10 blocks */
    GENERATOR_REQUEST_BYTES = 65536, /* the most that OpenSSL 3.0's takes under one key */
    LONG_RUN_BYTES = 16 * COUNTER_CACHE_LEAST_BLOCKS,
};

static uint8_t text[2 * GENERATOR_REQUEST_BYTES];

static void open_random_key(struct cipher_key *key)
{
    uint8_t bytes[16];

    random_fill(bytes, sizeof bytes);
    open_key(key, &mock.plan, bytes, sizeof bytes);
}

/* Checks the answer against the portable kernel's, and returns whether the wide one ran. */
static bool runs_wide(struct cipher_key *key, enum operation ecb, size_t blocks)
{
    const size_t before = mock.calls;
    uint8_t *out = text + 16 * blocks;

    random_fill(text, 16 * blocks);
    run_blocks(key, ecb, out, text, blocks, NULL);
    mock.kernels[1].code_for(ecb)(key->storage, text, text, blocks, NULL, NULL);
    CHECK(memcmp(out, text, 16 * blocks) == 0, "%zu blocks come out wrong", blocks);
    CHECK(key->workspace.memory == NULL, "the workspace stays open");
    return mock.calls > before;
}

/* Returns how many lean runs of a batch repay a workspace. */
static size_t make_large_mock(void)
{
    make_mock(&aes_cipher, (struct shape){BATCH, TAIL_PADDED, true, PASS_COST, .form_bytes = 4096});
    mock.policy.named_count = 0;
    set_toy_cost(&mock.costs, (struct toy_cost){"wide", WORK_PARALLEL, BATCH, 0,
                                                PASS_COST * MOCK_BLOCK_COST, 50 * MOCK_BLOCK_COST});
    plan_mock();

    const size_t gain = (BATCH - PASS_COST) * MOCK_BLOCK_COST;

    return round_up(mock.plan.routes[OP_ECB_ENCRYPT].workspace_cost, gain) / gain;
}

static size_t runs_until_wide(struct cipher_key *key)
{
    size_t runs = 1;

    while (!runs_wide(key, OP_ECB_ENCRYPT, BATCH))
        REQUIRE(++runs < 10000, "a busy key never gets a workspace");
    return runs;
}

static void test_earning(void)
{
    const size_t price = make_large_mock();
    struct cipher_key key;
    struct cipher_key copy;

    open_random_key(&key);
    for (size_t i = 0; i < 100; i++)
        CHECK(!runs_wide(&key, OP_ECB_ENCRYPT, PASS_COST - 1),
              "a run that gains nothing goes wide");
    CHECK(price > 5 && runs_until_wide(&key) == price, "a workspace is not earned when repaid");
    CHECK(runs_wide(&key, OP_ECB_ENCRYPT, PASS_COST) && mock.preparations == 1 && heap.live == 1,
          "the workspace or its keys are not kept");
    CHECK(runs_wide(&key, OP_ECB_DECRYPT, BATCH) && runs_wide(&key, OP_ECB_ENCRYPT, BATCH) &&
              mock.preparations == 3,
          "the two directions do not take turns");

    open_copy(&copy, &key);
    CHECK(runs_until_wide(&copy) == price && heap.live == 2, "a copy shares its original's");
    close_key(&copy);

    cipher_key_set(&key, text, 16);
    CHECK(heap.live == 0, "a workspace outlives its key");
    CHECK(runs_until_wide(&key) == price, "a new key inherits the old one's credit");
    cipher_key_set(&key, text, 16);
    CHECK(runs_wide(&key, OP_ECB_ENCRYPT, price * BATCH), "a long run does not earn it at once");
    close_key(&key);
}

static void test_contention(void)
{
    const size_t price = make_large_mock();
    struct cipher_key idle[SHELF_COUNT];
    struct cipher_key busy;
    size_t robbed = 0;

    for (size_t i = 0; i < SHELF_COUNT; i++) {
        open_random_key(&idle[i]);
        runs_until_wide(&idle[i]);
    }
    open_random_key(&busy);
    mock.preparations = 0;
    for (size_t i = 0; i < 2; i++)
        CHECK(runs_wide(&busy, OP_ECB_ENCRYPT, price * BATCH) && heap.live == SHELF_COUNT &&
                  mock.preparations == i + 1,
              "a long run gets no workspace for one call, or trusts the last one's keys");
    CHECK(runs_until_wide(&busy) == price * (SHELF_PATIENCE - 2) && heap.live == SHELF_COUNT,
          "a lone busy key does not win a shelf in its time");
    for (size_t i = 0; i < SHELF_COUNT; i++) {
        if (runs_wide(&idle[i], OP_ECB_ENCRYPT, BATCH))
            continue;
        robbed++;
        CHECK(runs_wide(&idle[i], OP_ECB_ENCRYPT, price * BATCH), "a robbed key stays lean");
    }
    CHECK(robbed == 1, "%zu keys were robbed", robbed);
    for (size_t i = 0; i < SHELF_COUNT; i++)
        close_key(&idle[i]);
    close_key(&busy);
}

static void test_no_memory(void)
{
    const size_t price = make_large_mock();
    struct cipher_key key;

    open_random_key(&key);
    heap.refuses = true;
    CHECK(!runs_wide(&key, OP_ECB_ENCRYPT, 2 * price * BATCH),
          "a kernel ran without its workspace");
    heap.refuses = false;
    CHECK(runs_until_wide(&key) == price, "one failure is for ever");
    close_key(&key);
}

/* Returns how many blocks went through the cache. */
static size_t count_bytes(struct cipher_key *key, size_t size, size_t piece)
{
    struct stream stream = {.block_bytes = 16};

    mock.cached_blocks = 0;
    for (size_t done = 0; done < size; done += piece)
        ctr_crypt(&stream, text, text, smaller(piece, size - done), key);
    return mock.cached_blocks;
}

/* The generator's counter is secret. It keeps one context, and sets a key after each request. */
static void test_generator_is_not_cached(void)
{
    static const size_t pieces[] = {GENERATOR_REQUEST_BYTES, LONG_RUN_BYTES + 1,
                                    2 * LONG_RUN_BYTES};
    struct cipher_key key;

    open_random_key(&key);
    CHECK(count_bytes(&key, GENERATOR_REQUEST_BYTES + 16, SIZE_MAX / 2) == COUNTER_CACHE_DELAY,
          "a longer run is not cached");
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        cipher_key_set(&key, text, 16);
        CHECK(count_bytes(&key, GENERATOR_REQUEST_BYTES, pieces[i]) == 0 && heap.live == 0,
              "cached within a request of OpenSSL's random generator");
    }
    close_key(&key);
}

/* Another mode's workspace is no licence to cache. */
static void test_workspace_is_no_cache(void)
{
    struct cipher_key key;

    open_random_key(&key);
    REQUIRE(cipher_key_open_workspace(&key, &mock.plan.routes[OP_CTR], 1), "there is no workspace");
    cipher_key_close_workspace(&key);
    CHECK(count_bytes(&key, LONG_RUN_BYTES, LONG_RUN_BYTES) == 0, "a young key is cached");
    close_key(&key);
}

static void test_caches_are_bounded(void)
{
    struct cipher_key keys[SHELF_COUNT + 1];
    struct cipher_key *last = &keys[SHELF_COUNT];
    size_t blocks = 0;

    for (struct cipher_key *key = keys; key <= last; key++) {
        open_random_key(key);
        if (cipher_key_open_cache(key, COUNTER_CACHE_DELAY) != NULL)
            cipher_key_close_workspace(key);
    }
    CHECK(heap.live == SHELF_COUNT, "%zu caches are kept", heap.live);
    CHECK(count_bytes(keys, LONG_RUN_BYTES - 16, LONG_RUN_BYTES) == 0, "a short run is cached");
    while (cipher_key_open_cache(last, COUNTER_CACHE_LEAST_BLOCKS) == NULL)
        REQUIRE((blocks += COUNTER_CACHE_LEAST_BLOCKS) < SHELF_PATIENCE * COUNTER_CACHE_DELAY,
                "a lone stream does not win a cache");
    cipher_key_close_workspace(last);
    CHECK(count_bytes(last, LONG_RUN_BYTES, LONG_RUN_BYTES) > 0 && heap.live == SHELF_COUNT,
          "it does not keep the cache that it won");
    for (struct cipher_key *key = keys; key <= last; key++)
        close_key(key);
}

int main(void)
{
    test_earning();
    test_contention();
    test_no_memory();
    make_mock(&aes_cipher, (struct shape){8, TAIL_SCALED, true, .cost = 2});
    test_generator_is_not_cached();
    test_workspace_is_no_cache();
    test_caches_are_bounded();
    CHECK(heap.live == 0 && heap.unwiped == 0,
          "%zu workspaces are left, and %zu were freed unwiped", heap.live, heap.unwiped);
    return check_summary();
}
