/*
 * The digests through EVP, against OpenSSL's default and legacy providers.
 *
 *     digests [--huge]
 */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/bytes.h"
#include "evp/support/setup.h"
#include "support/check.h"
#include "support/digest_list.h"
#include "support/this_cpu.h"

enum {
    LONGEST_SPLIT = 300,
};

/* One digest, as we and as stock OpenSSL provide it. */
struct pair {
    const struct setup *setup;
    EVP_MD *ours;
    EVP_MD *theirs;
    size_t size;
    const struct digest *digest;
    char label[256];
};

static uint8_t message[2048];

static EVP_MD_CTX *started(const EVP_MD *digest)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();

    REQUIRE(context != NULL && EVP_DigestInit_ex2(context, digest, NULL) == 1, "cannot start");
    return context;
}

/* Whether the context finishes as OpenSSL's digest of the message's first `size` bytes. */
static bool finishes_as(const struct pair *pair, EVP_MD_CTX *context, size_t size)
{
    uint8_t expected[EVP_MAX_MD_SIZE];
    uint8_t found[EVP_MAX_MD_SIZE];
    unsigned found_size = 0;

    return EVP_Digest(message, size, expected, NULL, pair->theirs, NULL) == 1 &&
           EVP_DigestFinal_ex(context, found, &found_size) == 1 && found_size == pair->size &&
           memcmp(found, expected, pair->size) == 0;
}

static void check_splits(const struct pair *pair, size_t stride)
{
    EVP_MD_CTX *context = started(pair->ours);
    bool ok = true;

    for (size_t size = 0; ok && size <= LONGEST_SPLIT; size++)
        for (size_t cut = size % stride; ok && cut <= size; cut += stride)
            ok = CHECK(EVP_DigestInit_ex2(context, NULL, NULL) == 1 &&
                           EVP_DigestUpdate(context, message, cut) == 1 &&
                           EVP_DigestUpdate(context, NULL, 0) == 1 &&
                           EVP_DigestUpdate(context, message + cut, size - cut) == 1 &&
                           finishes_as(pair, context, size),
                       "%s: %zu bytes cut at %zu", pair->label, size, cut);
    EVP_MD_CTX_free(context);
}

/* The copy goes on after the original is freed; `reused` is copied into again and again. */
static void check_copies(const struct pair *pair)
{
    EVP_MD_CTX *reused = started(pair->ours);

    for (size_t cut = 0; cut <= LONGEST_SPLIT; cut += 1 + random_below(7)) {
        const size_t size = cut + random_below(sizeof message - cut);
        EVP_MD_CTX *original = started(pair->ours);
        bool ok = EVP_DigestUpdate(original, message, cut) == 1 &&
                  EVP_MD_CTX_copy_ex(reused, original) == 1 && finishes_as(pair, original, cut);

        EVP_MD_CTX_free(original);
        ok = ok && EVP_DigestUpdate(reused, message + cut, size - cut) == 1;
        CHECK(ok && finishes_as(pair, reused, size), "%s: copied at %zu", pair->label, cut);
    }
    EVP_MD_CTX_free(reused);
}

static void check_calls_after_final(const struct pair *pair)
{
    EVP_MD_CTX *context = started(pair->ours);
    EVP_MD_CTX *stock = started(pair->theirs);
    uint8_t scratch[EVP_MAX_MD_SIZE];
    uint8_t untouched[EVP_MAX_MD_SIZE] = {0};
    static const uint8_t zeroes[EVP_MAX_MD_SIZE];

    CHECK(EVP_DigestUpdate(context, message, 70) == 1 && finishes_as(pair, context, 70), "%s",
          pair->label);
    CHECK(EVP_DigestFinal_ex(stock, scratch, NULL) == 1 &&
              EVP_DigestUpdate(context, message, sizeof message) ==
                  EVP_DigestUpdate(stock, message, sizeof message),
          "%s and OpenSSL differ on an update after final", pair->label);
    EVP_MD_CTX_free(stock);
    CHECK(EVP_DigestFinal_ex(context, untouched, NULL) == 0 &&
              memcmp(untouched, zeroes, sizeof zeroes) == 0,
          "%s finishes twice", pair->label);
    ERR_clear_error();
    CHECK(EVP_DigestInit_ex2(context, NULL, NULL) == 1 &&
              EVP_DigestUpdate(context, message, 3) == 1 && finishes_as(pair, context, 3),
          "%s does not start again", pair->label);
    EVP_MD_CTX_free(context);
}

/* OpenSSL 3.2 and 3.3 ask this before each final, and give up if it fails. */
static void check_size_of_context(const struct pair *pair)
{
    EVP_MD_CTX *context = started(pair->ours);
    size_t size = 0;
    OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_DIGEST_PARAM_SIZE, &size), OSSL_PARAM_END};

    CHECK(EVP_MD_CTX_get_params(context, params) == 1 && size == pair->size,
          "%s does not give its size", pair->label);
    EVP_MD_CTX_free(context);
}

/* Only SHA-1 takes it, at an init or later, and only 48 bytes. */
static void check_ssl3_secret(const struct pair *pair, size_t size)
{
    const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_DIGEST_PARAM_SSL3_MS, message, size),
                                 OSSL_PARAM_END};
    uint8_t digests[2][EVP_MAX_MD_SIZE] = {0};
    int answers[2][3];

    for (size_t side = 0; side < 2; side++) {
        EVP_MD_CTX *context = started(side == 0 ? pair->ours : pair->theirs);

        answers[side][0] = EVP_DigestInit_ex2(context, NULL, params);
        CHECK(EVP_DigestUpdate(context, message, 100) == 1, "%s fails", pair->label);
        answers[side][1] = EVP_MD_CTX_set_params(context, params);
        answers[side][2] = EVP_MD_CTX_settable_params(context) != NULL;
        CHECK(EVP_DigestFinal_ex(context, digests[side], NULL) == 1, "%s fails", pair->label);
        EVP_MD_CTX_free(context);
    }
    CHECK(memcmp(answers[0], answers[1], sizeof answers[0]) == 0 &&
              memcmp(digests[0], digests[1], sizeof digests[0]) == 0,
          "%s and OpenSSL differ on %zu bytes of SSL 3's secret", pair->label, size);
    ERR_clear_error();
}

static bool saves_states(const struct pair *pair)
{
    return pair->digest != &whirlpool_digest && pair->digest != &sha1_digest;
}

/* New in OpenSSL 4.0. Weak, since this file is compiled once and linked with every version. */
__attribute__((weak)) int EVP_MD_CTX_serialize(EVP_MD_CTX *ctx, unsigned char *out, size_t *outlen);
__attribute__((weak)) int EVP_MD_CTX_deserialize(EVP_MD_CTX *ctx, const unsigned char *in,
                                                 size_t inlen);

/* Each provider goes on from the state that the other saved, and both refuse the same damage. */
static void check_saved_states(const struct pair *pair)
{
    for (size_t cut = 0; cut <= LONGEST_SPLIT; cut += 13) {
        EVP_MD_CTX *contexts[2] = {started(pair->ours), started(pair->theirs)};
        uint8_t saved[2][256];
        size_t sizes[2] = {0};
        bool can_save[2];

        for (size_t i = 0; i < 2; i++)
            can_save[i] = EVP_DigestUpdate(contexts[i], message, cut) == 1 &&
                          EVP_MD_CTX_serialize(contexts[i], NULL, &sizes[i]) == 1 &&
                          sizes[i] <= sizeof saved[i] &&
                          EVP_MD_CTX_serialize(contexts[i], saved[i], &sizes[i]) == 1;
        CHECK(can_save[0] == saves_states(pair) && can_save[0] == can_save[1] &&
                  sizes[0] == sizes[1],
              "%s saves differently", pair->label);
        for (size_t i = 0; can_save[0] && i < 2; i++) {
            CHECK(EVP_DigestInit_ex2(contexts[i], NULL, NULL) == 1 &&
                      EVP_MD_CTX_deserialize(contexts[i], saved[1 - i], sizes[i] - 1) == 0 &&
                      EVP_MD_CTX_deserialize(contexts[i], saved[1 - i], sizes[i]) == 1 &&
                      EVP_DigestUpdate(contexts[i], message + cut, 500) == 1 &&
                      finishes_as(pair, contexts[i], cut + 500),
                  "%s: a state saved at %zu", pair->label, cut);
            saved[1 - i][cut % 16] ^= 0x80;
            CHECK(EVP_DigestInit_ex2(contexts[i], NULL, NULL) == 1 &&
                      EVP_MD_CTX_deserialize(contexts[i], saved[1 - i], sizes[i]) == 0,
                  "%s takes a damaged state", pair->label);
        }
        EVP_MD_CTX_free(contexts[0]);
        EVP_MD_CTX_free(contexts[1]);
        ERR_clear_error();
    }
}

/* No real message is long enough to carry out of 64 bits of its count, but a saved state can be. */
static void check_longest_counts(const struct pair *pair)
{
    const struct digest *digest = pair->digest;
    EVP_MD_CTX *contexts[2] = {started(pair->ours), started(pair->theirs)};
    uint8_t digests[2][EVP_MAX_MD_SIZE] = {0};
    uint8_t saved[256];
    size_t size = sizeof saved;

    REQUIRE(EVP_MD_CTX_serialize(contexts[1], saved, &size) == 1, "OpenSSL saves no state");
    store_le64(saved + size - digest->block_bytes - digest->length_bytes,
               -(uint64_t)(8 * digest->block_bytes));
    for (size_t i = 0; i < 2; i++) {
        CHECK(EVP_MD_CTX_deserialize(contexts[i], saved, size) == 1 &&
                  EVP_DigestUpdate(contexts[i], message, 500) == 1 &&
                  EVP_DigestFinal_ex(contexts[i], digests[i], NULL) == 1,
              "%s: side %zu refuses a long count", pair->label, i);
        EVP_MD_CTX_free(contexts[i]);
    }
    CHECK(memcmp(digests[0], digests[1], pair->size) == 0, "%s loses a carry in its count",
          pair->label);
}

/* Asserts the provider and the kernel. False, with a skip, if stock OpenSSL lacks the digest. */
static bool pair_open(struct pair *pair, const struct setup *setup, const struct digest *digest,
                      const struct kernel_traits *expected)
{
    char kernel[64] = "";
    int constant_time = -1;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("kernel", kernel, sizeof kernel),
                           OSSL_PARAM_int("constant-time", &constant_time), OSSL_PARAM_END};

    *pair = (struct pair){setup, EVP_MD_fetch(setup->library, digest->name, "provider=sliced"),
                          EVP_MD_fetch(stock_library(), digest->name, NULL),
                          .size = digest->digest_bytes, .digest = digest};
    (void)snprintf(pair->label, sizeof pair->label, "%s [%s]", digest->name, setup->label);
    REQUIRE(pair->ours != NULL && EVP_MD_get0_provider(pair->ours) == setup->sliced,
            "%s is not ours", pair->label);

    EVP_MD_CTX *context = started(pair->ours);

    CHECK(EVP_MD_CTX_get_params(context, params) == 1 && strcmp(kernel, expected->name) == 0 &&
              constant_time == expected->constant_time,
          "%s runs on %s, not %s", pair->label, kernel, expected->name);
    EVP_MD_CTX_free(context);
    ERR_clear_error();
    if (pair->theirs == NULL) {
        skip("%s: stock OpenSSL lacks it", pair->label);
        EVP_MD_free(pair->ours);
        return false;
    }
    CHECK(EVP_MD_get_size(pair->ours) == EVP_MD_get_size(pair->theirs) &&
              EVP_MD_get_block_size(pair->ours) == EVP_MD_get_block_size(pair->theirs) &&
              EVP_MD_get_flags(pair->ours) == EVP_MD_get_flags(pair->theirs) &&
              EVP_MD_get_type(pair->ours) == EVP_MD_get_type(pair->theirs),
          "%s describes itself differently", pair->label);
    return true;
}

static void check_short_messages(const struct pair *pair, bool is_first)
{
    /* The buffering is the same on every kernel, so one of them takes every cut. */
    check_splits(pair, is_first && !is_truncated(pair->digest) ? 1 : 127);
    check_copies(pair);
    check_calls_after_final(pair);
    check_size_of_context(pair);
    check_ssl3_secret(pair, 48);
    check_ssl3_secret(pair, 47);
    if (OPENSSL_version_major() < 4)
        return;
    check_saved_states(pair);
    if (saves_states(pair))
        check_longest_counts(pair);
}

/* One update of more than 4 GiB, of pages that are never written, against OpenSSL's in pieces. */
static void check_huge_message(const struct pair *pair)
{
    const size_t size = ((size_t)1 << 32) + 17;
    const size_t piece = (size_t)1 << 20;
    uint8_t *zeroes = calloc(size, 1);
    EVP_MD_CTX *theirs = started(pair->theirs);
    uint8_t expected[EVP_MAX_MD_SIZE];
    uint8_t found[EVP_MAX_MD_SIZE];
    bool ok = zeroes != NULL;

    for (size_t done = 0; ok && done < size; done += piece)
        ok = EVP_DigestUpdate(theirs, zeroes, size - done < piece ? size - done : piece) == 1;
    CHECK(ok && EVP_DigestFinal_ex(theirs, expected, NULL) == 1 &&
              EVP_Digest(zeroes, size, found, NULL, pair->ours, NULL) == 1 &&
              memcmp(found, expected, pair->size) == 0,
          "%s is wrong past 4 GiB", pair->label);
    EVP_MD_CTX_free(theirs);
    free(zeroes);
}

static void check_kernels_of(const struct digest *digest, bool huge)
{
    bool is_first = true;

    for (struct kernel_walk walk = digest_kernels(digest);
         (is_first || !huge) && kernel_next(&walk);) {
        const struct kernel_traits *kernel = walk.traits;
        struct pair pair;

        if ((kernel->needs & ~this_cpu_features()) != 0) {
            skip("%s through EVP: this CPU cannot run it", kernel->name);
            continue;
        }
        struct setup setup = setup_open((struct setup_settings){.kernels = kernel->name});

        if (pair_open(&pair, &setup, digest, kernel)) {
            if (huge)
                check_huge_message(&pair);
            else
                check_short_messages(&pair, is_first);
            EVP_MD_free(pair.ours);
            EVP_MD_free(pair.theirs);
        }
        setup_close(&setup);
        is_first = false;
    }
}

static void check_served_by(struct setup_settings settings, const char *name, const char *provider)
{
    struct setup setup = setup_open(settings);
    EVP_MD *digest = EVP_MD_fetch(setup.library, name, "?provider=sliced");

    CHECK(digest == NULL ? provider == NULL
                         : provider != NULL && is_provider(EVP_MD_get0_provider(digest), provider),
          "%s [%s] comes from the wrong provider", name, setup.label);
    EVP_MD_free(digest);
    setup_close(&setup);
    ERR_clear_error();
}

static void check_fallback(void)
{
    check_served_by((struct setup_settings){.disable = "all"}, "SHA256", "default");
    check_served_by((struct setup_settings){.disable = "all"}, "SHA512", "default");
    check_served_by((struct setup_settings){.disable = "all"}, "SHA1", "default");
    check_served_by((struct setup_settings){.disable = "all"}, "WHIRLPOOL", "sliced");
    check_served_by((struct setup_settings){.disable = "all", .constant_time = "required"},
                    "SHA256", "sliced");
    check_served_by((struct setup_settings){.decline = "sha2", .constant_time = "required"},
                    "SHA512", "default");
    check_served_by((struct setup_settings){.decline = "whirlpool"}, "WHIRLPOOL", NULL);
}

int main(int argc, char **argv)
{
    const bool huge = argc > 1 && strcmp(argv[1], "--huge") == 0;

    random_fill(message, sizeof message);
    for (size_t i = 0; digest_at(i) != NULL; i++)
        if (!huge || !is_truncated(digest_at(i)))
            check_kernels_of(digest_at(i), huge);
    check_fallback();
    if (OPENSSL_version_major() < 4)
        skip("saved states: they take OpenSSL 4.0");
    return check_summary();
}
