#include "known_answers.h"

#include <openssl/core_names.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"

enum {
    /* Over two of the widest kernel's batches, and a tail. */
    ECB_COPIES = 1031,
};

static bool control(EVP_CIPHER_CTX *context, int type, size_t size, uint8_t *bytes)
{
    return EVP_CIPHER_CTX_ctrl(context, type, (int)size, bytes) == 1;
}

/* All that must come before the key. */
static bool shape_cipher(const struct algorithm *algorithm, const struct known_answer *answer)
{
    EVP_CIPHER_CTX *context = algorithm->cipher_context;
    const int mode = EVP_CIPHER_get_mode(algorithm->cipher);
    const OSSL_PARAM stealing[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_CIPHER_PARAM_CTS_MODE, answer->stealing, 0),
        OSSL_PARAM_END};

    return EVP_CIPHER_CTX_set_key_length(context, (int)answer->key.size) == 1 &&
           (answer->stealing == NULL || EVP_CIPHER_CTX_set_params(context, stealing) == 1) &&
           (answer->tag.size == 0 || answer->iv.size == 0 ||
            control(context, EVP_CTRL_AEAD_SET_IVLEN, answer->iv.size, NULL)) &&
           ((mode != EVP_CIPH_CCM_MODE && mode != EVP_CIPH_OCB_MODE) ||
            control(context, EVP_CTRL_AEAD_SET_TAG, answer->tag.size, NULL));
}

/* All that must come between the key and the text. */
static bool start_sealed_message(const struct algorithm *algorithm,
                                 const struct known_answer *answer, bool encrypting)
{
    EVP_CIPHER_CTX *context = algorithm->cipher_context;
    int written = 0;
    bool works = (encrypting ||
                  control(context, EVP_CTRL_AEAD_SET_TAG, answer->tag.size, answer->tag.data)) &&
                 (EVP_CIPHER_get_mode(algorithm->cipher) != EVP_CIPH_CCM_MODE ||
                  EVP_CipherUpdate(context, NULL, &written, NULL, (int)answer->input.size) == 1);

    for (size_t i = 0; works && i < MOST_AAD_PARTS && answer->aad[i].size > 0; i++)
        works = EVP_CipherUpdate(context, NULL, &written, answer->aad[i].data,
                                 (int)answer->aad[i].size) == 1;
    return works;
}

static bool start_cipher(const struct algorithm *algorithm, const struct known_answer *answer,
                         bool encrypting)
{
    EVP_CIPHER_CTX *context = algorithm->cipher_context;

    return EVP_CipherInit_ex2(context, algorithm->cipher, NULL, NULL, encrypting, NULL) == 1 &&
           shape_cipher(algorithm, answer) &&
           EVP_CipherInit_ex2(context, NULL, answer->key.data, answer->iv.data, -1, NULL) == 1 &&
           EVP_CIPHER_CTX_set_padding(context, 0) == 1 &&
           (answer->tag.size == 0 || start_sealed_message(algorithm, answer, encrypting));
}

static bool has_tag(EVP_CIPHER_CTX *context, struct bytes expected)
{
    uint8_t tag[EVP_MAX_BLOCK_LENGTH];

    return control(context, EVP_CTRL_AEAD_GET_TAG, expected.size, tag) &&
           memcmp(tag, expected.data, expected.size) == 0;
}

/* Published vectors are too short to reach the wide kernels, but ECB's can be repeated. */
static bool cipher_agrees(const struct algorithm *algorithm, const struct known_answer *answer,
                          bool encrypting)
{
    const struct bytes from = encrypting ? answer->input : answer->output;
    const struct bytes to = encrypting ? answer->output : answer->input;
    const bool is_ecb = EVP_CIPHER_get_mode(algorithm->cipher) == EVP_CIPH_ECB_MODE;
    const size_t copies = is_ecb ? ECB_COPIES : 1;
    const size_t size = copies * from.size;
    EVP_CIPHER_CTX *context = algorithm->cipher_context;
    uint8_t *text = or_out_of_memory(malloc(size + EVP_MAX_BLOCK_LENGTH)); /* key wrap adds some */
    int written = 0;
    int last = 0;

    for (size_t at = 0; at < size; at += from.size)
        memcpy(text + at, from.data, from.size);
    bool agrees = start_cipher(algorithm, answer, encrypting) &&
                  EVP_CipherUpdate(context, text, &written, text, (int)size) == 1 &&
                  EVP_CipherFinal_ex(context, text + written, &last) == 1 &&
                  written + last == (int)(copies * to.size) &&
                  (answer->tag.size == 0 || !encrypting || has_tag(context, answer->tag));

    for (size_t at = 0; at < copies * to.size; at += to.size)
        agrees = agrees && memcmp(text + at, to.data, to.size) == 0;
    free(text);
    return agrees;
}

static bool digest_agrees(const struct algorithm *algorithm, const struct known_answer *answer)
{
    uint8_t digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;

    return EVP_Digest(answer->input.data, answer->input.size, digest, &size, algorithm->digest,
                      NULL) == 1 &&
           size == answer->output.size && memcmp(digest, answer->output.data, size) == 0;
}

static bool mac_agrees(const struct algorithm *algorithm, const struct known_answer *answer)
{
    EVP_MAC_CTX *context = algorithm->mac_context;
    uint8_t tag[EVP_MAX_MD_SIZE];
    unsigned direction = answer->direction;
    size_t bits = answer->bits;
    size_t size = 0;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, answer->iv.data, answer->iv.size),
        OSSL_PARAM_uint("direction", &direction),
        OSSL_PARAM_size_t("bits", &bits),
        OSSL_PARAM_END,
    };
    const OSSL_PARAM hmac_params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, answer->digest, 0), OSSL_PARAM_END};

    return EVP_MAC_init(context, answer->key.data, answer->key.size,
                        answer->digest != NULL ? hmac_params : params) == 1 &&
           EVP_MAC_update(context, answer->input.data, answer->input.size) == 1 &&
           EVP_MAC_final(context, tag, &size, sizeof tag) == 1 && size == answer->output.size &&
           memcmp(tag, answer->output.data, size) == 0;
}

static bool kdf_agrees(const struct algorithm *algorithm, const struct known_answer *answer)
{
    uint8_t *key = or_out_of_memory(malloc(answer->output.size));
    size_t iterations = answer->iterations;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, answer->digest, 0),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, answer->key.data, answer->key.size),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, answer->input.data, answer->input.size),
        OSSL_PARAM_size_t(OSSL_KDF_PARAM_ITER, &iterations),
        OSSL_PARAM_END,
    };
    const bool agrees =
        EVP_KDF_derive(algorithm->kdf_context, key, answer->output.size, params) == 1 &&
        memcmp(key, answer->output.data, answer->output.size) == 0;

    free(key);
    return agrees;
}

/* A policy may have shut it out. */
static bool has_digest(OSSL_LIB_CTX *library, const char *name)
{
    struct algorithm digest;
    const bool is_there = algorithm_open(&digest, library, name, NULL);

    algorithm_close(&digest);
    return is_there;
}

static bool agrees(const struct algorithm *algorithm, const struct known_answer *answer)
{
    if (algorithm->cipher != NULL)
        return cipher_agrees(algorithm, answer, true) && cipher_agrees(algorithm, answer, false);
    if (algorithm->digest != NULL)
        return digest_agrees(algorithm, answer);
    return algorithm->mac != NULL ? mac_agrees(algorithm, answer) : kdf_agrees(algorithm, answer);
}

size_t run_known_answers(OSSL_LIB_CTX *library, char **wrong)
{
    const char *last_wrong = "";
    size_t right = 0;

    for (const struct known_answer *answer = known_answers; answer->name != NULL; answer++) {
        struct algorithm algorithm;

        if ((answer->digest != NULL && !has_digest(library, answer->digest)) ||
            !algorithm_open(&algorithm, library, answer->name, "provider=sliced"))
            continue;
        if (agrees(&algorithm, answer)) {
            right++;
        } else if (strcmp(answer->name, last_wrong) != 0) {
            text_append(wrong, "%s\n", answer->name);
            last_wrong = answer->name;
        }
        algorithm_close(&algorithm);
    }
    return right;
}
