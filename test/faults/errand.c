#include "faults/errand.h"

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <stdio.h>
#include <string.h>

#include "batch/algorithms.h"
#include "core/words.h"
#include "support/check.h"

#define OURS "provider=sliced"

enum {
    SECRET_COUNT = 251,
    BITWISE_TEXT_BYTES = 48, /* for the modes that take a whole block for each byte or bit */
    JOB_BYTES = 64,
};

static uint8_t material[SECRET_COUNT + ERRAND_TEXT_BYTES + JOB_BYTES];
static const uint8_t iv[EVP_MAX_IV_LENGTH] = {1, 2, 3, 4, 5, 6, 7, 8};

static const uint8_t *secret_for(const struct errand *errand, size_t turn)
{
    return material + (errand->secret + turn) % SECRET_COUNT;
}

static bool run_cipher(const struct errand *errand, uint8_t *out)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(errand->setup->library, errand->name, OURS);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
    const int size = (int)errand->text_bytes;
    int written = 0;
    bool ok = cipher != NULL && EVP_EncryptInit_ex2(context, cipher, NULL, NULL, NULL) == 1;

    for (size_t turn = 0; ok && turn < errand->keys; turn++)
        ok = EVP_EncryptInit_ex2(context, NULL, secret_for(errand, turn), iv, NULL) == 1 &&
             EVP_EncryptUpdate(context, out, &written, secret_for(errand, 0), size) == 1;
    /* What refuses a forgery at once encrypts again instead. */
    const int mode = ok ? EVP_CIPHER_get_mode(cipher) : 0;
    const bool verifies =
        mode == EVP_CIPH_CCM_MODE || mode == EVP_CIPH_SIV_MODE || mode == EVP_CIPH_WRAP_MODE;

    ok = ok && EVP_CIPHER_CTX_copy(copy, context) == 1 &&
         EVP_CipherInit_ex2(copy, NULL, secret_for(errand, 1), iv, verifies, NULL) == 1 &&
         EVP_CipherUpdate(copy, out + size, &written, out, size) == 1;
    EVP_CIPHER_CTX_free(copy);
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
    return ok;
}

/* The original is freed in the middle of its message, as is the MAC's. */
static bool run_digest(const struct errand *errand, uint8_t *out, OSSL_PARAM *report)
{
    EVP_MD *digest = EVP_MD_fetch(errand->setup->library, errand->name, OURS);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    EVP_MD_CTX *copy = EVP_MD_CTX_new();
    bool ok = digest != NULL;

    for (size_t turn = 0; ok && turn < errand->keys; turn++)
        ok = EVP_DigestInit_ex2(context, digest, NULL) == 1 &&
             EVP_DigestUpdate(context, secret_for(errand, turn), errand->text_bytes) == 1;
    ok = ok && EVP_MD_CTX_copy_ex(copy, context) == 1 && EVP_MD_CTX_get_params(copy, report) == 1 &&
         EVP_DigestFinal_ex(copy, out, NULL) == 1;
    EVP_MD_CTX_free(copy);
    EVP_MD_CTX_free(context);
    EVP_MD_free(digest);
    return ok;
}

static bool run_mac(const struct errand *errand, uint8_t *out, OSSL_PARAM *report)
{
    const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, (void *)iv, 8),
                                 OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA2-256", 8),
                                 OSSL_PARAM_END};
    EVP_MAC *mac = EVP_MAC_fetch(errand->setup->library, errand->name, OURS);
    EVP_MAC_CTX *context = mac != NULL ? EVP_MAC_CTX_new(mac) : NULL;
    const size_t key_bytes = strcmp(errand->name, "POLY1305") == 0 ? 32 : 16;
    size_t written = 0;
    bool ok = context != NULL;

    for (size_t turn = 0; ok && turn < errand->keys; turn++)
        ok = EVP_MAC_init(context, secret_for(errand, turn), key_bytes, params) == 1 &&
             EVP_MAC_update(context, secret_for(errand, 0), errand->text_bytes) == 1 &&
             EVP_MAC_update(context, secret_for(errand, 0), smaller(errand->text_bytes, 64)) == 1;
    EVP_MAC_CTX *copy = ok ? EVP_MAC_CTX_dup(context) : NULL;

    ok = copy != NULL && EVP_MAC_CTX_get_params(copy, report) == 1 &&
         EVP_MAC_final(copy, out, &written, EVP_MAX_MD_SIZE) == 1;
    EVP_MAC_CTX_free(copy);
    EVP_MAC_CTX_free(context);
    EVP_MAC_free(mac);
    return ok;
}

static struct sliced_job job_for(const struct batch_algorithm *algorithm, const uint8_t *secret,
                                 size_t blocks)
{
    struct sliced_job job = {sizeof job, .in = secret, .length = 16 * blocks,
                             .out_size = JOB_BYTES};

    if (algorithm->mode->counts_bits)
        job.length *= 8;
    if (algorithm->cipher != NULL) {
        job.key = secret;
        job.key_size = algorithm->key_bytes;
        job.iv = iv;
        job.iv_size = algorithm->cipher->block_bytes;
    }
    if (algorithm->mode->derives_keys) {
        job.key = secret;
        job.key_size = 16;
        job.out_size = 20;
        job.iterations = 2;
    }
    return job;
}

static bool run_batch(const struct errand *errand, struct errand_result *result)
{
    struct sliced_job *jobs = result->jobs;
    const struct batch_algorithm *algorithm =
        batch_algorithm_find(errand->name, strlen(errand->name));
    const size_t count = MOST_ERRAND_JOBS * errand->text_bytes / ERRAND_TEXT_BYTES;
    sliced_batch *batch = sliced_batch_new(errand->setup->library, errand->name);
    bool ok = batch != NULL;

    for (size_t turn = 0; ok && turn < errand->keys; turn++) {
        for (size_t i = 0; i < count; i++) {
            jobs[i] = job_for(algorithm, secret_for(errand, turn) + i, 1 + i % 4);
            jobs[i].out = result->bytes + i * JOB_BYTES;
        }
        ok = sliced_batch_run(batch, jobs, count) == 1;
    }
    if (ok)
        strncat(result->kernel, sliced_batch_kernel(batch), sizeof result->kernel - 1);
    sliced_batch_free(batch);
    return ok;
}

bool errand_run(const struct errand *errand, struct errand_result *result)
{
    _Static_assert(MOST_ERRAND_JOBS * JOB_BYTES <= ERRAND_RESULT_BYTES, "no room for the jobs");
    OSSL_PARAM report[] = {OSSL_PARAM_utf8_string("kernel", result->kernel, sizeof result->kernel),
                           OSSL_PARAM_END};

    memset(result->bytes, 0, ERRAND_RESULT_BYTES);
    result->kernel[0] = '\0';
    switch (errand->kind) {
    case CIPHER_ERRAND:
        return run_cipher(errand, result->bytes);
    case DIGEST_ERRAND:
        return run_digest(errand, result->bytes, report);
    case MAC_ERRAND:
        return run_mac(errand, result->bytes, report);
    default:
        return run_batch(errand, result);
    }
}

bool errand_gives(const struct errand *errand, const struct errand_result *expected,
                  struct errand_result *scratch)
{
    return errand_run(errand, scratch) &&
           memcmp(scratch->bytes, expected->bytes, ERRAND_RESULT_BYTES) == 0;
}

void errand_rehearse(const struct errand *errand, struct errand_result *expected)
{
    static const uint8_t nothing[ERRAND_RESULT_BYTES];

    REQUIRE(errand_run(errand, expected) && memcmp(expected->bytes, nothing, sizeof nothing) != 0,
            "%s [%s] fails", errand->name, errand->setup->label);
}

static struct errand errand_for(const struct setup *setup, enum errand_kind kind, const char *names)
{
    struct errand errand = {setup, kind, .text_bytes = ERRAND_TEXT_BYTES, .keys = 1};

    snprintf(errand.name, sizeof errand.name, "%.*s", (int)strcspn(names, ":"), names);
    if (strstr(errand.name, "CFB1") != NULL || strstr(errand.name, "CFB8") != NULL ||
        strstr(errand.name, "WRAP") != NULL)
        errand.text_bytes = BITWISE_TEXT_BYTES;
    return errand;
}

size_t errands_list(const struct setup *setup, struct errand errands[MOST_ERRANDS])
{
    static const int operations[] = {[CIPHER_ERRAND] = OSSL_OP_CIPHER,
                                     [DIGEST_ERRAND] = OSSL_OP_DIGEST,
                                     [MAC_ERRAND] = OSSL_OP_MAC};
    size_t count = 0;
    int no_cache = 0;

    random_fill(material, sizeof material);
    for (enum errand_kind kind = 0; kind < BATCH_ERRAND; kind++) {
        const OSSL_ALGORITHM *entry =
            OSSL_PROVIDER_query_operation(setup->sliced, operations[kind], &no_cache);

        for (; entry != NULL && entry->algorithm_names != NULL; entry++) {
            REQUIRE(count < MOST_ERRANDS, "too many names");
            errands[count] = errand_for(setup, kind, entry->algorithm_names);
            count += kind != CIPHER_ERRAND || !is_passed_on(setup, errands[count].name);
        }
    }
    for (const struct batch_algorithm *each = batch_algorithms; each->names != NULL; each++) {
        REQUIRE(count < MOST_ERRANDS, "too many batches");
        errands[count++] = errand_for(setup, BATCH_ERRAND, each->names);
    }
    return count;
}
