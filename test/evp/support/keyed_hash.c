#include "evp/support/keyed_hash.h"

#include <openssl/err.h>

#include "support/check.h"

EVP_MAC_CTX *hmac_context_new(OSSL_LIB_CTX *library, const char *query)
{
    EVP_MAC *mac = EVP_MAC_fetch(library, "HMAC", query);
    EVP_MAC_CTX *context = mac != NULL ? EVP_MAC_CTX_new(mac) : NULL;

    EVP_MAC_free(mac);
    return context;
}

EVP_KDF_CTX *pbkdf2_context_new(OSSL_LIB_CTX *library, const char *query)
{
    EVP_KDF *kdf = EVP_KDF_fetch(library, "PBKDF2", query);
    EVP_KDF_CTX *context = kdf != NULL ? EVP_KDF_CTX_new(kdf) : NULL;

    EVP_KDF_free(kdf);
    return context;
}

bool hmac_start(EVP_MAC_CTX *context, const char *digest, const uint8_t *key, size_t size)
{
    const OSSL_PARAM params[] = {text_param(OSSL_MAC_PARAM_DIGEST, digest), OSSL_PARAM_END};

    return context != NULL && EVP_MAC_init(context, key, size, params) == 1;
}

size_t hmac_complete(EVP_MAC_CTX *context, const uint8_t *text, size_t size,
                     uint8_t tag[EVP_MAX_MD_SIZE])
{
    size_t written = 0;

    return EVP_MAC_update(context, text, size) == 1 &&
                   EVP_MAC_final(context, tag, &written, EVP_MAX_MD_SIZE) == 1
               ? written
               : 0;
}

bool pbkdf2_run(EVP_KDF_CTX *context, const char *digest, const struct pbkdf2_input *input,
                uint8_t *out, size_t size)
{
    size_t iterations = input->iterations;
    const OSSL_PARAM params[] = {
        text_param(OSSL_KDF_PARAM_DIGEST, digest),
        octets_param(OSSL_KDF_PARAM_PASSWORD, input->password, input->password_bytes),
        octets_param(OSSL_KDF_PARAM_SALT, input->salt, input->salt_bytes),
        OSSL_PARAM_size_t(OSSL_KDF_PARAM_ITER, &iterations),
        OSSL_PARAM_END,
    };

    return context != NULL && EVP_KDF_derive(context, out, size, params) == 1;
}

const char *hmac_kernel(EVP_MAC_CTX *context)
{
    const char *name = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr("kernel", (void *)&name, 0), OSSL_PARAM_END};

    (void)EVP_MAC_CTX_get_params(context, params);
    return name;
}

const char *pbkdf2_kernel(EVP_KDF_CTX *context)
{
    const char *name = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr("kernel", (void *)&name, 0), OSSL_PARAM_END};

    (void)EVP_KDF_CTX_get_params(context, params);
    return name;
}

bool has_our_digest(const struct setup *setup, const char *name)
{
    ERR_set_mark();

    EVP_MD *digest = EVP_MD_fetch(setup->library, name, ONLY_OURS);
    const bool is_there = digest != NULL;

    ERR_pop_to_mark();
    EVP_MD_free(digest);
    return is_there;
}

static void check_hmac_answer(const struct setup *setup, const struct stanza *stanza)
{
    const struct stanza_field *key = stanza_hex(stanza, "Key");
    const struct stanza_field *input = stanza_hex(stanza, "Input");
    const struct stanza_field *expected = stanza_hex(stanza, "Output");
    EVP_MAC_CTX *context = hmac_context_new(setup->library, ONLY_OURS);
    uint8_t tag[EVP_MAX_MD_SIZE];

    CHECK(hmac_start(context, stanza_text(stanza, "Hmac"), key->bytes, key->size) &&
              hmac_complete(context, input->bytes, input->size, tag) == expected->size &&
              memcmp(tag, expected->bytes, expected->size) == 0 && hmac_kernel(context)[0] != '\0',
          "%s: HMAC [%s] is wrong, or not ours", stanza->place, setup->label);
    EVP_MAC_CTX_free(context);
}

static void check_pbkdf2_answer(const struct setup *setup, const struct stanza *stanza)
{
    const struct stanza_field *password = stanza_hex(stanza, "Password");
    const struct stanza_field *salt = stanza_hex(stanza, "Salt");
    const struct stanza_field *expected = stanza_hex(stanza, "Output");
    const struct pbkdf2_input input = {password->bytes, password->size, salt->bytes, salt->size,
                                       stanza_number(stanza, "Iterations")};
    EVP_KDF_CTX *context = pbkdf2_context_new(setup->library, ONLY_OURS);
    uint8_t key[128];

    REQUIRE(expected->size <= sizeof key, "%s: too long", stanza->place);
    CHECK(pbkdf2_run(context, stanza_text(stanza, "Pbkdf2"), &input, key, expected->size) &&
              memcmp(key, expected->bytes, expected->size) == 0 &&
              pbkdf2_kernel(context)[0] != '\0',
          "%s: PBKDF2 [%s] is wrong, or not ours", stanza->place, setup->label);
    EVP_KDF_CTX_free(context);
}

bool check_keyed_hash_answers(const struct setup *setup, const struct stanza *first, size_t count)
{
    /* Both are left to OpenSSL where SHA2-256 is. */
    if (setup->only_gcm || !has_our_digest(setup, "SHA2-256"))
        return false;

    size_t served = 0;

    for (const struct stanza *stanza = first; stanza < first + count; stanza++) {
        const bool is_hmac = stanza_text(stanza, "Hmac") != NULL;

        if (has_our_digest(setup, stanza_text(stanza, is_hmac ? "Hmac" : "Pbkdf2"))) {
            (is_hmac ? check_hmac_answer : check_pbkdf2_answer)(setup, stanza);
            served++;
        }
    }
    return served == count;
}
