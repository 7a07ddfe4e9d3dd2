#include "batch/singly.h"

#include <openssl/core_names.h>

#include "batch/job.h"
#include "evp/support/keyed_hash.h"
#include "support/check.h"

static struct setup ours;

static void by_cipher(const struct trial *trial, const struct sliced_job *job, void *cipher)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    const int size = (int)job_bytes(trial->algorithm, job);
    int written = 0;

    REQUIRE(EVP_EncryptInit_ex2(context, cipher, job->key, job->iv, NULL) == 1 &&
                (size == 0 || EVP_EncryptUpdate(context, job->out, &written, job->in, size) == 1) &&
                written == size,
            "%s fails singly", trial->name);
    EVP_CIPHER_CTX_free(context);
}

static void by_digest(const struct trial *trial, const struct sliced_job *job, void *digest)
{
    REQUIRE(EVP_Digest(job->in, job->length, job->out, NULL, digest, NULL) == 1, "%s fails singly",
            trial->name);
}

static void by_kdf(const struct trial *trial, const struct sliced_job *job, void *context)
{
    const struct pbkdf2_input input = {job->key, job->key_size, job->in, job->length,
                                       job->iterations};

    REQUIRE(pbkdf2_run(context, trial->algorithm->digest->name, &input, job->out, job->out_size),
            "%s fails singly", trial->name);
}

static void by_mac(const struct trial *trial, const struct sliced_job *job, void *context)
{
    unsigned direction = job->direction;
    size_t bits = job->length;
    size_t written = 0;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, (void *)job->iv, job->iv_size),
        OSSL_PARAM_uint("direction", &direction), OSSL_PARAM_size_t("bits", &bits), OSSL_PARAM_END};

    REQUIRE(EVP_MAC_init(context, job->key, job->key_size, params) == 1 &&
                EVP_MAC_update(context, job->in, job_bytes(trial->algorithm, job)) == 1 &&
                EVP_MAC_final(context, job->out, &written, job->out_size) == 1,
            "%s fails singly", trial->name);
}

void expect_single_calls(const struct trial *trial)
{
    if (ours.library == NULL)
        ours = setup_open((struct setup_settings){.constant_time = "preferred"});
    if (trial->algorithm->mode->derives_keys) {
        EVP_KDF_CTX *context = pbkdf2_context_new(stock_library(), NULL);

        trial_expect(trial, by_kdf, context);
        EVP_KDF_CTX_free(context);
    } else if (trial->algorithm->digest != NULL) {
        EVP_MD *digest = EVP_MD_fetch(stock_library(), trial->name, NULL);

        trial_expect(trial, by_digest, digest);
        EVP_MD_free(digest);
    } else if (batch_tag_bytes(trial->algorithm) > 0) {
        EVP_MAC *mac = EVP_MAC_fetch(ours.library, trial->name, "provider=sliced");
        EVP_MAC_CTX *context = EVP_MAC_CTX_new(mac);

        trial_expect(trial, by_mac, context);
        EVP_MAC_CTX_free(context);
        EVP_MAC_free(mac);
    } else {
        EVP_CIPHER *cipher = try_fetch_cipher(stock_library(), trial->name, NULL);

        if (cipher == NULL)
            cipher = try_fetch_cipher(ours.library, trial->name, "provider=sliced");
        trial_expect(trial, by_cipher, cipher);
        EVP_CIPHER_free(cipher);
    }
}

void singly_close(void)
{
    setup_close(&ours);
}
