/*
 * OpenSSL 3.0 runs its CTR-DRBG on our AES, and must get the same bytes as on its own. Later
 * versions keep to their own, which must not decide what the program gets. No version may take its
 * secret counter to our counter cache.
 */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/support/arena.h"
#include "evp/support/offer.h"
#include "primitives/block/key.h"
#include "support/check.h"

enum {
    STRENGTH = 256,
    OUTPUT_BYTES = 150000,
    MOST_UNCACHED_BYTES = 16 * (COUNTER_CACHE_DELAY - 1),
};

static uint8_t entropy[48];
static uint8_t nonce[16];

static EVP_RAND_CTX *new_generator(OSSL_LIB_CTX *library, const char *name, EVP_RAND_CTX *parent,
                                   const OSSL_PARAM *params)
{
    EVP_RAND *kind = EVP_RAND_fetch(library, name, "provider=default");
    EVP_RAND_CTX *generator = kind != NULL ? EVP_RAND_CTX_new(kind, parent) : NULL;

    EVP_RAND_free(kind);
    if (generator != NULL && EVP_RAND_CTX_set_params(generator, params) == 1 &&
        EVP_RAND_instantiate(generator, STRENGTH, 0, NULL, 0, NULL) == 1)
        return generator;
    EVP_RAND_CTX_free(generator);
    return NULL;
}

/* The requests include the longest that OpenSSL makes under one key, and one that it must split. */
static bool generate(OSSL_LIB_CTX *library, const char *query, uint8_t *out)
{
    static const size_t requests[] = {1, 15, 16, 17, 4099, 65536, 80316};
    unsigned strength = STRENGTH;
    const OSSL_PARAM source_params[] = {
        OSSL_PARAM_uint(OSSL_RAND_PARAM_STRENGTH, &strength),
        OSSL_PARAM_octet_string(OSSL_RAND_PARAM_TEST_ENTROPY, entropy, sizeof entropy),
        OSSL_PARAM_octet_string(OSSL_RAND_PARAM_TEST_NONCE, nonce, sizeof nonce), OSSL_PARAM_END};
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_DRBG_PARAM_CIPHER, "AES-256-CTR", 0),
        OSSL_PARAM_construct_utf8_string(OSSL_DRBG_PARAM_PROPERTIES, (char *)query, 0),
        OSSL_PARAM_END};
    EVP_RAND_CTX *source = new_generator(library, "TEST-RAND", NULL, source_params);
    EVP_RAND_CTX *generator = new_generator(library, "CTR-DRBG", source, params);
    bool ok = source != NULL && generator != NULL;

    for (size_t i = 0; ok && i < COUNT_OF(requests); out += requests[i++])
        ok = EVP_RAND_generate(generator, out, requests[i], STRENGTH, 0, nonce, i) == 1;
    EVP_RAND_CTX_free(generator);
    EVP_RAND_CTX_free(source);
    ERR_clear_error();
    return ok;
}

static uint8_t expected[OUTPUT_BYTES];
static uint8_t actual[OUTPUT_BYTES];

static void check_tier(const struct setup *setup)
{
    struct offer ctr = {0};
    struct offer ecb = {0};

    if (offer_open(&ctr, setup, "AES-256-CTR") && offer_open(&ecb, setup, "AES-256-ECB")) {
        memset(actual, 0, sizeof actual);
        CHECK(generate(setup->library, "provider=sliced", actual) &&
                  memcmp(actual, expected, sizeof actual) == 0,
              "the generator gives other bytes on %s", ctr.label);
    }
    offer_close(&ctr);
    offer_close(&ecb);

    /* The library's own generators start up on whichever AES is preferred, without recursion. */
    CHECK(EVP_set_default_properties(setup->library, "?provider=sliced") == 1 &&
              RAND_bytes_ex(setup->library, actual, 32, 0) == 1 &&
              RAND_priv_bytes_ex(setup->library, actual + 32, 32, 0) == 1 &&
              memcmp(actual, actual + 32, 32) != 0,
          "no random bytes with [%s]", setup->label);
}

/* Where a kernel caches, a key takes a workspace for that, and nothing else here is as large. */
static bool took_a_cache(void)
{
    arena.active = false;
    return arena.largest >= sizeof(struct counter_cache);
}

static void check_generator_rekeys(EVP_RAND_CTX *generator, bool may_cache)
{
    size_t most_bytes = SIZE_MAX;
    OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_RAND_PARAM_MAX_REQUEST, &most_bytes),
                           OSSL_PARAM_END};

    REQUIRE(generator != NULL && EVP_RAND_is_a(EVP_RAND_CTX_get0_rand(generator), "CTR-DRBG"),
            "the library's generator is not CTR-DRBG");
    CHECK(EVP_RAND_CTX_get_params(generator, params) == 1 && most_bytes <= MOST_UNCACHED_BYTES,
          "the generator takes %zu bytes under one key", most_bytes);
    arena_start(0);
    for (size_t size = OUTPUT_BYTES; size > OUTPUT_BYTES / 32; size = size * 7 / 8)
        CHECK(EVP_RAND_generate(generator, actual, size, 0, 0, NULL, 0) == 1, "no random bytes");
    CHECK(!took_a_cache() || !may_cache, "the generator's secret counter reaches the cache");
}

/* The control is a generator's longest request and one block more, under one key. */
static void check_generators_are_not_cached(void)
{
    struct setup setup = setup_open((struct setup_settings){0});
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    struct offer ctr;
    int written = 0;

    REQUIRE(EVP_set_default_properties(setup.library, "?provider=sliced") == 1 &&
                offer_open(&ctr, &setup, "AES-256-CTR") &&
                EVP_EncryptInit_ex2(context, ctr.evp, entropy, nonce, NULL) == 1,
            "AES-256-CTR is not ours");
    check_generator_rekeys(RAND_get0_primary(setup.library), offer_may_use_cache(&ctr));
    check_generator_rekeys(RAND_get0_public(setup.library), offer_may_use_cache(&ctr));
    check_generator_rekeys(RAND_get0_private(setup.library), offer_may_use_cache(&ctr));
    arena_start(0);
    CHECK(EVP_EncryptUpdate(context, actual, &written, actual, MOST_UNCACHED_BYTES + 16) == 1,
          "%s fails", ctr.label);
    if (offer_may_use_cache(&ctr))
        CHECK(took_a_cache(), "%s: a cache went unseen", ctr.label);
    else
        skip("the generator's counter and the cache: %s has none", ctr.label);
    arena.active = false;
    EVP_CIPHER_CTX_free(context);
    offer_close(&ctr);
    setup_close(&setup);
}

static void expect_ours(OSSL_LIB_CTX *library, const char *algorithm, const char *when)
{
    EVP_CIPHER *cipher = try_fetch_cipher(library, algorithm, NULL);
    EVP_MD *digest = EVP_MD_fetch(library, algorithm, NULL);

    CHECK(has_kernel(cipher) ||
              (digest != NULL && is_provider(EVP_MD_get0_provider(digest), "sliced")),
          "%s is not ours once a generator has started on it %s", algorithm, when);
    ERR_clear_error();
    EVP_MD_free(digest);
    EVP_CIPHER_free(cipher);
}

/* `also` is what else the generator fetches. Loading a provider empties libcrypto's cache. */
static void check_fetch_after_start(const char *kind, const char *algorithm, const char *also)
{
    struct setup setup = setup_open((struct setup_settings){.constant_time = "required"});
    const bool on_cipher = strcmp(kind, "CTR-DRBG") == 0;

    REQUIRE(EVP_set_default_properties(setup.library, "?provider=sliced") == 1 &&
                RAND_set_DRBG_type(setup.library, kind, NULL, on_cipher ? algorithm : NULL,
                                   on_cipher ? NULL : algorithm) == 1,
            "cannot choose %s", kind);
    expect_ours(setup.library, "AES-128-CBC", "(not yet)");
    expect_ours(setup.library, "WHIRLPOOL", "(not yet)");
    CHECK(RAND_bytes_ex(setup.library, actual, 32, 0) == 1 && ERR_peek_error() == 0,
          "%s fails on %s", kind, algorithm);
    expect_ours(setup.library, algorithm, "first");
    expect_ours(setup.library, also, "first");

    OSSL_PROVIDER *base = OSSL_PROVIDER_load(setup.library, "base");

    CHECK(RAND_priv_bytes_ex(setup.library, actual, 32, 0) == 1, "%s fails again", kind);
    expect_ours(setup.library, algorithm, "again");
    OSSL_PROVIDER_unload(base);
    setup_close(&setup);
}

int main(void)
{
    arena_install();
    random_fill(entropy, sizeof entropy);
    random_fill(nonce, sizeof nonce);
    REQUIRE(generate(stock_library(), "provider=default", expected), "OpenSSL's generator fails");

    /* If the generator works where the query cannot be met, it is not heeding the query. */
    if (generate(stock_library(), "provider=sliced", actual))
        skip("the random generator on our AES: this OpenSSL keeps it to its own");
    else
        for_each_tier(check_tier);
    check_generators_are_not_cached();
    check_fetch_after_start("CTR-DRBG", "AES-256-CTR", "AES-256-ECB");
    check_fetch_after_start("CTR-DRBG", "AES-128-CTR", "AES-128-ECB");
    check_fetch_after_start("HASH-DRBG", "SHA2-256", "SHA256");
    check_fetch_after_start("HASH-DRBG", "SHA1", "SHA-1");
    check_fetch_after_start("HMAC-DRBG", "SHA2-384", "SHA384");
    check_fetch_after_start("HASH-DRBG", "SHA2-512", "SHA512");
    return check_summary();
}
