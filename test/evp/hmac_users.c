/* What OpenSSL builds on HMAC and PBKDF2 gives the same bytes on ours, over any digest. */
#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/rand.h>

#include "evp/support/keyed_hash.h"
#include "support/check.h"

enum {
    RESULT_BYTES = 100,
};

/* Writes up to RESULT_BYTES. */
typedef bool user_fn(OSSL_LIB_CTX *library, const char *name, const char *digest, uint8_t *out);

static uint8_t secret[150];

/* Each KDF passes over the parameters that it does not know. */
static bool by_kdf(OSSL_LIB_CTX *library, const char *name, const char *digest, uint8_t *out)
{
    const bool is_for_tls = strcmp(name, "TLS1-PRF") == 0;
    unsigned cost = 16;
    const OSSL_PARAM params[] = {
        text_param(OSSL_KDF_PARAM_DIGEST, digest),
        text_param(OSSL_KDF_PARAM_MAC, "HMAC"),
        octets_param(is_for_tls ? OSSL_KDF_PARAM_SECRET : OSSL_KDF_PARAM_KEY, secret, 48),
        octets_param(OSSL_KDF_PARAM_PASSWORD, secret, sizeof secret),
        octets_param(OSSL_KDF_PARAM_SALT, secret + 1, 20),
        octets_param(is_for_tls ? OSSL_KDF_PARAM_SEED : OSSL_KDF_PARAM_INFO, secret + 2, 70),
        OSSL_PARAM_uint(OSSL_KDF_PARAM_SCRYPT_N, &cost),
        OSSL_PARAM_END,
    };
    EVP_KDF *kdf = EVP_KDF_fetch(library, name, NULL);
    EVP_KDF_CTX *context = EVP_KDF_CTX_new(kdf);
    const bool is_done = EVP_KDF_derive(context, out, RESULT_BYTES, params) == 1;

    EVP_KDF_CTX_free(context);
    EVP_KDF_free(kdf);
    return is_done;
}

/* As libssl does, which finishes a copy for each record. */
static bool by_signing(OSSL_LIB_CTX *library, const char *name, const char *digest, uint8_t *out)
{
    EVP_PKEY *key = EVP_PKEY_new_raw_private_key_ex(library, name, NULL, secret, 32);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    EVP_MD_CTX *copy = EVP_MD_CTX_new();
    size_t size = RESULT_BYTES;
    const bool is_done =
        EVP_DigestSignInit_ex(context, NULL, digest, library, NULL, key, NULL) == 1 &&
        EVP_DigestSignUpdate(context, secret, 13) == 1 && EVP_MD_CTX_copy(copy, context) == 1 &&
        EVP_DigestSignUpdate(copy, secret, sizeof secret) == 1 &&
        EVP_DigestSignFinal(copy, out, &size) == 1;

    EVP_MD_CTX_free(copy);
    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    return is_done;
}

static EVP_RAND_CTX *generator_new(OSSL_LIB_CTX *library, const char *name, EVP_RAND_CTX *parent)
{
    EVP_RAND *kind = EVP_RAND_fetch(library, name, NULL);
    EVP_RAND_CTX *generator = EVP_RAND_CTX_new(kind, parent);

    EVP_RAND_free(kind);
    return generator;
}

static bool by_generator(OSSL_LIB_CTX *library, const char *name, const char *digest, uint8_t *out)
{
    unsigned strength = 256;
    const OSSL_PARAM seed[] = {OSSL_PARAM_uint(OSSL_RAND_PARAM_STRENGTH, &strength),
                               octets_param(OSSL_RAND_PARAM_TEST_ENTROPY, secret, 64),
                               octets_param(OSSL_RAND_PARAM_TEST_NONCE, secret + 64, 32),
                               OSSL_PARAM_END};
    const OSSL_PARAM params[] = {text_param(OSSL_DRBG_PARAM_DIGEST, digest),
                                 text_param(OSSL_DRBG_PARAM_MAC, "HMAC"), OSSL_PARAM_END};
    EVP_RAND_CTX *source = generator_new(library, "TEST-RAND", NULL);
    EVP_RAND_CTX *generator = generator_new(library, name, source);
    const bool is_done = EVP_RAND_instantiate(source, 0, 0, NULL, 0, seed) == 1 &&
                         EVP_RAND_instantiate(generator, 0, 0, secret, 8, params) == 1 &&
                         EVP_RAND_generate(generator, out, RESULT_BYTES, 0, 0, NULL, 0) == 1;

    EVP_RAND_CTX_free(generator);
    EVP_RAND_CTX_free(source);
    return is_done;
}

/* PKCS#8 and PKCS#12 encrypt so, with PBES2. */
static bool by_password(OSSL_LIB_CTX *library, const char *name, const char *digest, uint8_t *out)
{
    char prf[32];
    uint8_t *text = NULL;
    int size = 0;

    (void)snprintf(prf, sizeof prf, "hmacWith%s", digest);

    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, name, NULL);
    X509_ALGOR *scheme =
        PKCS5_pbe2_set_iv_ex(cipher, 600, secret, 16, secret + 16, OBJ_ln2nid(prf), library);
    const bool is_done = scheme != NULL && PKCS12_pbe_crypt_ex(scheme, "password", -1, secret, 70,
                                                               &text, &size, 1, library, NULL);

    if (is_done)
        memcpy(out, text, (size_t)size);
    OPENSSL_free(text);
    X509_ALGOR_free(scheme);
    EVP_CIPHER_free(cipher);
    return is_done;
}

static void check_users(const struct setup *setup, const char *digest)
{
    static const struct {
        user_fn *use;
        const char *name;
    } users[] = {
        {by_kdf, "HKDF"},     {by_kdf, "TLS1-PRF"},        {by_kdf, "KBKDF"},
        {by_kdf, "SSKDF"},    {by_kdf, "SCRYPT"},          {by_kdf, "PKCS12KDF"},
        {by_signing, "HMAC"}, {by_generator, "HMAC-DRBG"}, {by_password, "AES-256-CBC"},
    };

    for (size_t i = 0; i < COUNT_OF(users); i++) {
        uint8_t results[2][RESULT_BYTES] = {0};

        CHECK(users[i].use(setup->library, users[i].name, digest, results[0]) &&
                  ERR_peek_error() == 0 &&
                  users[i].use(stock_library(), users[i].name, digest, results[1]) &&
                  memcmp(results[0], results[1], RESULT_BYTES) == 0,
              "%s over %s fails, or differs from OpenSSL's", users[i].name, digest);
        ERR_clear_error();
    }
}

/* They fetch as we do here. A generator's own fetch must not have changed the answer. */
static void check_who_served(const struct setup *setup, const char *digest, bool is_ours)
{
    const struct pbkdf2_input input = {secret, 8, secret, 8, 1};
    EVP_MAC_CTX *mac = hmac_context_new(setup->library, NULL);
    EVP_KDF_CTX *kdf = pbkdf2_context_new(setup->library, NULL);
    uint8_t key[8];

    CHECK(hmac_start(mac, digest, secret, 8) && (hmac_kernel(mac)[0] != '\0') == is_ours &&
              pbkdf2_run(kdf, digest, &input, key, sizeof key) &&
              (pbkdf2_kernel(kdf)[0] != '\0') == is_ours,
          "HMAC or PBKDF2 over %s is the wrong provider's", digest);
    EVP_MAC_CTX_free(mac);
    EVP_KDF_CTX_free(kdf);
}

int main(void)
{
    static const char *const digests[] = {"SHA1",   "SHA224",     "SHA256",     "SHA384",
                                          "SHA512", "SHA512-224", "SHA512-256", "MD5"};
    struct setup setup = setup_open((struct setup_settings){.constant_time = "required"});

    random_fill(secret, sizeof secret);
    REQUIRE(EVP_set_default_properties(setup.library, "?provider=sliced") == 1 &&
                RAND_set_DRBG_type(setup.library, "HMAC-DRBG", NULL, NULL, "SHA2-384") == 1 &&
                RAND_bytes_ex(setup.library, secret, sizeof secret, 0) == 1,
            "HMAC-DRBG does not start");
    for (size_t i = 0; i < COUNT_OF(digests); i++) {
        check_users(&setup, digests[i]);
        check_who_served(&setup, digests[i], strcmp(digests[i], "MD5") != 0);
    }
    setup_close(&setup);
    return check_summary();
}
