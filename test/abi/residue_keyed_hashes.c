/* The calls of HMAC and PBKDF2, through EVP, whose own functions touch no secret. */
#include "abi/remains.h"
#include "abi/residue.h"
#include "evp/support/keyed_hash.h"
#include "support/check.h"

enum {
    SECRET_BYTES = 3 * MAX_DIGEST_BLOCK_BYTES,
    HEADER_BYTES = 13,
};

static struct {
    const char *digest;
    EVP_MAC_CTX *mac;
    EVP_KDF_CTX *kdf;
    uint8_t secrets[SECRET_SETS][SECRET_BYTES];
    uint8_t secret[SECRET_BYTES];
    uint8_t out[4 * MAX_DIGEST_BYTES];
    size_t written;
} subject;

static bool finishes(EVP_MAC_CTX *context, size_t size)
{
    return (int)WATCH(EVP_MAC_update, context, subject.secret, size) == 1 &&
           (int)WATCH(EVP_MAC_final, context, subject.out, &subject.written, MAX_DIGEST_BYTES) == 1;
}

static void hmac_script(size_t set)
{
    static const size_t key_sizes[] = {SECRET_BYTES, 64, 7, 20};
    static size_t padded_bytes = SECRET_BYTES;
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_size_t(OSSL_MAC_PARAM_TLS_DATA_SIZE, &padded_bytes), OSSL_PARAM_END};
    bool done = true;

    memcpy(subject.secret, subject.secrets[set], SECRET_BYTES);
    for (size_t i = 0; i < COUNT_OF(key_sizes); i++)
        done &= (int)WATCH(EVP_MAC_init, subject.mac, subject.secret, key_sizes[i], NULL) == 1 &&
                finishes(subject.mac, 61 * i) &&
                (int)WATCH(EVP_MAC_init, subject.mac, NULL, 0, NULL) == 1;

    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a watched call yields rax */
    EVP_MAC_CTX *copy = (EVP_MAC_CTX *)WATCH(EVP_MAC_CTX_dup, subject.mac);

    done &= EVP_MAC_CTX_set_params(copy, params) == 1 &&
            EVP_MAC_update(copy, subject.secret, HEADER_BYTES) == 1 &&
            finishes(copy, 200) == serves_tls_records(subject.digest);
    (void)WATCH(EVP_MAC_CTX_free, copy);
    REQUIRE(done, "HMAC refuses a message");
}

static void pbkdf2_script(size_t set)
{
    static size_t iterations;
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, subject.secret, 30),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, subject.secret + 30, 150),
        OSSL_PARAM_size_t(OSSL_KDF_PARAM_ITER, &iterations), OSSL_PARAM_END};

    memcpy(subject.secret, subject.secrets[set], SECRET_BYTES);
    for (iterations = 1; iterations <= 3; iterations += 2)
        REQUIRE((int)WATCH(EVP_KDF_CTX_set_params, subject.kdf, params) == 1 &&
                    (int)WATCH(EVP_KDF_derive, subject.kdf, subject.out, 70, NULL) == 1,
                "PBKDF2 refuses a password");
}

void check_keyed_hash_residue(const struct setup *setup, const char *digest, const char *kernel)
{
    const struct pbkdf2_input input = {subject.secret, 1, subject.secret, 1, 1};

    if (!has_our_digest(setup, "SHA2-256"))
        return;
    subject.digest = digest;
    subject.mac = hmac_context_new(setup->library, ONLY_OURS);
    subject.kdf = pbkdf2_context_new(setup->library, ONLY_OURS);
    random_fill(subject.secrets, sizeof subject.secrets);
    REQUIRE(hmac_start(subject.mac, digest, subject.secret, 1) &&
                pbkdf2_run(subject.kdf, digest, &input, subject.out, 1) &&
                strcmp(hmac_kernel(subject.mac), kernel) == 0 &&
                strcmp(pbkdf2_kernel(subject.kdf), kernel) == 0,
            "HMAC or PBKDF2 does not run on %s", kernel);

    const char *fault = secret_left_by(hmac_script);

    CHECK(fault == NULL, "HMAC-%s on %s: %s", digest, kernel, fault);
    fault = secret_left_by(pbkdf2_script);
    CHECK(fault == NULL, "PBKDF2-%s on %s: %s", digest, kernel, fault);
    EVP_MAC_CTX_free(subject.mac);
    EVP_KDF_CTX_free(subject.kdf);
}
