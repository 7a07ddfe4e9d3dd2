#include "algorithm.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <string.h>

enum {
    F9_KEY_BYTES = 16,
    F9_IV_BYTES = 8,
    MAC_KEY_BYTES = 32,
    SALT_BYTES = 16,
};

/* Long enough for XTS, whose halves must differ. */
static const uint8_t public_key[EVP_MAX_KEY_LENGTH] =
    "Any key will do, so long as its two halves are not the same ones";
static const uint8_t public_iv[EVP_MAX_IV_LENGTH];

static bool open_cipher(struct algorithm *algorithm)
{
    algorithm->provider = EVP_CIPHER_get0_provider(algorithm->cipher);
    algorithm->cipher_context = EVP_CIPHER_CTX_new();
    return algorithm->cipher_context != NULL;
}

static bool open_digest(struct algorithm *algorithm)
{
    algorithm->provider = EVP_MD_get0_provider(algorithm->digest);
    algorithm->digest_context = EVP_MD_CTX_new();
    return algorithm->digest_context != NULL;
}

static bool open_mac(struct algorithm *algorithm)
{
    algorithm->provider = EVP_MAC_get0_provider(algorithm->mac);
    algorithm->mac_context = EVP_MAC_CTX_new(algorithm->mac);
    return algorithm->mac_context != NULL;
}

static bool open_kdf(struct algorithm *algorithm)
{
    algorithm->provider = EVP_KDF_get0_provider(algorithm->kdf);
    algorithm->kdf_context = EVP_KDF_CTX_new(algorithm->kdf);
    return algorithm->kdf_context != NULL;
}

static bool open_any_kind(struct algorithm *algorithm, OSSL_LIB_CTX *library, const char *name,
                          const char *query)
{
    algorithm->cipher = EVP_CIPHER_fetch(library, name, query);
    if (algorithm->cipher != NULL)
        return open_cipher(algorithm);
    algorithm->digest = EVP_MD_fetch(library, name, query);
    if (algorithm->digest != NULL)
        return open_digest(algorithm);
    algorithm->mac = EVP_MAC_fetch(library, name, query);
    if (algorithm->mac != NULL)
        return open_mac(algorithm);
    algorithm->kdf = EVP_KDF_fetch(library, name, query);
    return algorithm->kdf != NULL && open_kdf(algorithm);
}

bool algorithm_open(struct algorithm *algorithm, OSSL_LIB_CTX *library, const char *name,
                    const char *query)
{
    *algorithm = (struct algorithm){.inner_digest = "SHA2-256"};
    const bool opened = open_any_kind(algorithm, library, name, query);

    ERR_clear_error();
    if (!opened)
        algorithm_close(algorithm);
    return opened;
}

void algorithm_close(struct algorithm *algorithm)
{
    EVP_CIPHER_CTX_free(algorithm->cipher_context);
    EVP_CIPHER_free(algorithm->cipher);
    EVP_MD_CTX_free(algorithm->digest_context);
    EVP_MD_free(algorithm->digest);
    EVP_MAC_CTX_free(algorithm->mac_context);
    EVP_MAC_free(algorithm->mac);
    EVP_KDF_CTX_free(algorithm->kdf_context);
    EVP_KDF_free(algorithm->kdf);
    *algorithm = (struct algorithm){0};
}

bool algorithm_start(const struct algorithm *algorithm)
{
    char *digest = (char *)algorithm->inner_digest;
    unsigned direction = 0;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string(OSSL_ALG_PARAM_DIGEST, digest, strlen(digest)),
        OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, (void *)public_iv, F9_IV_BYTES),
        OSSL_PARAM_uint("direction", &direction),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, (void *)public_key, MAC_KEY_BYTES),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, (void *)public_iv, SALT_BYTES),
        OSSL_PARAM_END,
    };

    if (algorithm->cipher != NULL)
        return EVP_CipherInit_ex2(algorithm->cipher_context, algorithm->cipher, NULL, NULL,
                                  !algorithm->decrypts, NULL) == 1 &&
               algorithm_set_key(algorithm);
    if (algorithm->digest != NULL)
        return EVP_DigestInit_ex2(algorithm->digest_context, algorithm->digest, NULL) == 1;
    if (algorithm->kdf != NULL)
        return EVP_KDF_CTX_set_params(algorithm->kdf_context, params) == 1;
    return EVP_MAC_CTX_set_params(algorithm->mac_context, params) == 1 &&
           algorithm_set_key(algorithm);
}

bool algorithm_set_key(const struct algorithm *algorithm)
{
    if (algorithm->cipher != NULL)
        return EVP_CipherInit_ex2(algorithm->cipher_context, NULL, public_key, public_iv, -1,
                                  NULL) == 1;
    return algorithm->mac != NULL &&
           EVP_MAC_init(algorithm->mac_context, public_key,
                        EVP_MAC_is_a(algorithm->mac, "KASUMI-F9") ? F9_KEY_BYTES : MAC_KEY_BYTES,
                        NULL) == 1;
}

static bool get_params(const struct algorithm *algorithm, OSSL_PARAM params[])
{
    if (algorithm->cipher != NULL)
        return EVP_CIPHER_CTX_get_params(algorithm->cipher_context, params) == 1;
    if (algorithm->digest != NULL)
        return EVP_MD_CTX_get_params(algorithm->digest_context, params) == 1;
    if (algorithm->kdf != NULL)
        return EVP_KDF_CTX_get_params(algorithm->kdf_context, params) == 1;
    return EVP_MAC_CTX_get_params(algorithm->mac_context, params) == 1;
}

struct kernel algorithm_kernel(const struct algorithm *algorithm)
{
    struct kernel kernel = {0};
    int constant_time = 0;
    OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string("kernel", kernel.name, sizeof kernel.name - 1),
        OSSL_PARAM_int("constant-time", &constant_time),
        OSSL_PARAM_END,
    };

    if (algorithm_start(algorithm) && get_params(algorithm, params))
        kernel.constant_time = constant_time == 1;
    ERR_clear_error();
    return kernel;
}

void for_each_algorithm(const OSSL_PROVIDER *provider, name_visitor *visit, void *state)
{
    static const int operations[] = {OSSL_OP_CIPHER, OSSL_OP_DIGEST, OSSL_OP_MAC, OSSL_OP_KDF};

    for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++) {
        int no_cache = 0;
        const OSSL_ALGORITHM *table =
            OSSL_PROVIDER_query_operation(provider, operations[i], &no_cache);

        for (size_t j = 0; table != NULL && table[j].algorithm_names != NULL; j++) {
            const char *names = table[j].algorithm_names;
            char name[MAX_NAME_BYTES];

            snprintf(name, sizeof name, "%.*s", (int)strcspn(names, ":"), names);
            visit(name, state);
        }
        OSSL_PROVIDER_unquery_operation(provider, operations[i], table);
    }
}
