/* Under a report, each algorithm has the same functions and right answers, and counts its calls. */
#include <openssl/core_names.h>
#include <stdlib.h>
#include <string.h>

#include "common/known_answers.h"
#include "common/text.h"
#include "core/bytes.h"
#include "report/rows.h"
#include "support/check.h"

enum {
    CALL_BYTES = 48,
    ITERATIONS = 7,
};

static uint8_t text[2 * CALL_BYTES];

static uint64_t ids_of(const OSSL_DISPATCH *functions)
{
    uint64_t ids = 0;

    for (; functions->function_id != 0; functions++)
        ids |= UINT64_C(1) << functions->function_id;
    return ids;
}

static void compare_functions(const OSSL_PROVIDER *counted, const OSSL_PROVIDER *plain)
{
    static const int operations[] = {OSSL_OP_CIPHER, OSSL_OP_DIGEST, OSSL_OP_MAC, OSSL_OP_KDF};
    int no_cache = 0;

    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        const OSSL_ALGORITHM *with =
            OSSL_PROVIDER_query_operation(counted, operations[i], &no_cache);
        const OSSL_ALGORITHM *without =
            OSSL_PROVIDER_query_operation(plain, operations[i], &no_cache);

        for (size_t j = 0; without[j].algorithm_names != NULL; j++)
            CHECK(ids_of(with[j].implementation) == ids_of(without[j].implementation),
                  "%s has a function that openssl/report/counted.c lacks",
                  without[j].algorithm_names);
        OSSL_PROVIDER_unquery_operation(counted, operations[i], with);
        OSSL_PROVIDER_unquery_operation(plain, operations[i], without);
    }
}

/* On a copy, where the kind has a context that can be copied. Returns the action, or NULL. */
static const char *make_call(const struct algorithm *algorithm)
{
    size_t iterations = ITERATIONS;
    const OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_KDF_PARAM_ITER, &iterations),
                                 OSSL_PARAM_END};
    int written = 0;
    bool works = false;

    if (algorithm->cipher != NULL) {
        EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();

        works = EVP_CIPHER_CTX_copy(copy, algorithm->cipher_context) == 1 &&
                EVP_EncryptUpdate(copy, text, &written, text, CALL_BYTES) == 1;
        EVP_CIPHER_CTX_free(copy);
        return works ? "encrypt" : NULL;
    }
    if (algorithm->kdf != NULL)
        return EVP_KDF_derive(algorithm->kdf_context, text, CALL_BYTES, params) == 1 ? "derive"
                                                                                     : NULL;
    if (algorithm->digest != NULL) {
        EVP_MD_CTX *copy = EVP_MD_CTX_new();

        works = EVP_MD_CTX_copy_ex(copy, algorithm->digest_context) == 1 &&
                EVP_DigestUpdate(copy, text, CALL_BYTES) == 1;
        EVP_MD_CTX_free(copy);
    } else {
        EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(algorithm->mac_context);

        works = copy != NULL && EVP_MAC_update(copy, text, CALL_BYTES) == 1;
        EVP_MAC_CTX_free(copy);
    }
    return works ? "hash" : NULL;
}

static void count_one_call(const char *name, void *library)
{
    struct algorithm algorithm;

    if (strcmp(name, "SLICED-BATCH") == 0)
        return;
    REQUIRE(algorithm_open(&algorithm, library, name, NULL), "%s does not open", name);

    const struct kernel kernel = algorithm_kernel(&algorithm);
    const char *action = make_call(&algorithm);
    const struct sums sums = sums_of(name, action);
    const bool has_key = algorithm.cipher != NULL || algorithm.mac != NULL;

    CHECK(action != NULL && sums.calls == 1 && sums.bytes == CALL_BYTES &&
              sums.messages == (algorithm.kdf != NULL ? ITERATIONS : 1) &&
              strcmp(sums.kernel, kernel.name) == 0 && sums_of(name, "key").calls == has_key,
          "%s: %zu calls of %zu bytes on \"%s\"", name, (size_t)sums.calls, (size_t)sums.bytes,
          sums.kernel);
    algorithm_close(&algorithm);
}

static void test_known_answers(OSSL_LIB_CTX *counted, OSSL_LIB_CTX *plain)
{
    char *wrong = text_empty();
    const uint64_t calls_before = sums_of("AES-128-ECB", NULL).calls;
    const size_t right = run_known_answers(plain, &wrong);

    CHECK(sums_of("AES-128-ECB", NULL).calls == calls_before, "a load without the setting counts");
    CHECK(right > 0 && run_known_answers(counted, &wrong) == right && wrong[0] == '\0', "wrong: %s",
          wrong);
    CHECK(sums_of("AES-128-ECB", "decrypt").calls > 0 && sums_of("AES-128-GCM", "aad").bytes > 0,
          "decryption and AAD have rows of their own");
    free(wrong);
}

/* In a CBC record, the text's length tells of its padding. */
static void test_secret_sizes(OSSL_LIB_CTX *library)
{
    size_t padded_bytes = sizeof text;
    const OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_MAC_PARAM_TLS_DATA_SIZE, &padded_bytes),
                                 OSSL_PARAM_END};
    const uint64_t before = sums_of("HMAC", NULL).bytes;
    struct algorithm hmac;

    REQUIRE(algorithm_open(&hmac, library, "HMAC", NULL), "HMAC does not open");
    CHECK(algorithm_start(&hmac) && EVP_MAC_CTX_set_params(hmac.mac_context, params) == 1 &&
              EVP_MAC_update(hmac.mac_context, text, 13) == 1 &&
              EVP_MAC_update(hmac.mac_context, text, 5) == 1 &&
              sums_of("HMAC", NULL).bytes == before + padded_bytes,
          "a record's secret size is counted");
    algorithm_close(&hmac);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2, "usage: %s sliced.so", argv[0]);

    struct private_library counted = load_module_with_report(argv[1]);
    struct private_library plain = load_module(argv[1]);

    compare_functions(counted.providers[0], plain.providers[0]);
    for_each_algorithm(counted.providers[0], count_one_call, counted.context);
    test_secret_sizes(counted.context);
    test_known_answers(counted.context, plain.context);
    close_library(&plain);
    close_library(&counted);
    return check_summary();
}
