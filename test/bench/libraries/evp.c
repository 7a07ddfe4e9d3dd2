#include "libraries/evp.h"

#include <stdio.h>
#include <string.h>

#include <openssl/core_names.h>

bool evp_fetch(struct evp_method *method, const struct algorithm *algorithm)
{
    const char *name = algorithm->fetched_as;
    const OSSL_PROVIDER *provider = NULL;
    void *fetched = NULL;

    if (algorithm->kind == KIND_CIPHER) {
        fetched = crypto.EVP_CIPHER_fetch(NULL, name, NULL);
        provider = fetched != NULL ? crypto.EVP_CIPHER_get0_provider(fetched) : NULL;
    } else if (algorithm->kind == KIND_MAC) {
        fetched = crypto.EVP_MAC_fetch(NULL, name, NULL);
        provider = fetched != NULL ? crypto.EVP_MAC_get0_provider(fetched) : NULL;
    } else if (algorithm->kind == KIND_KDF) {
        fetched = crypto.EVP_KDF_fetch(NULL, name, NULL);
        provider = fetched != NULL ? crypto.EVP_KDF_get0_provider(fetched) : NULL;
    } else {
        fetched = crypto.EVP_MD_fetch(NULL, name, NULL);
        provider = fetched != NULL ? crypto.EVP_MD_get0_provider(fetched) : NULL;
    }
    *method = (struct evp_method){algorithm, fetched};
    return provider != NULL && (crypto.sliced == NULL || provider == crypto.sliced);
}

void evp_release(struct evp_method *method)
{
    if (method->fetched == NULL)
        return;
    if (method->algorithm->kind == KIND_CIPHER)
        crypto.EVP_CIPHER_free(method->fetched);
    else if (method->algorithm->kind == KIND_MAC)
        crypto.EVP_MAC_free(method->fetched);
    else if (method->algorithm->kind == KIND_KDF)
        crypto.EVP_KDF_free(method->fetched);
    else
        crypto.EVP_MD_free(method->fetched);
    method->fetched = NULL;
}

/* A MAC or KDF ignores the parameters that it does not know. */
static bool name_primitive(const struct evp_context *context)
{
    const struct algorithm *algorithm = context->method.algorithm;
    char *name = (char *)algorithm->primitive;
    unsigned int iterations = algorithm->iterations;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string(OSSL_ALG_PARAM_DIGEST, name, strlen(name)),
        OSSL_PARAM_utf8_string(OSSL_ALG_PARAM_CIPHER, name, strlen(name)),
        OSSL_PARAM_uint(OSSL_KDF_PARAM_ITER, &iterations),
        OSSL_PARAM_END,
    };

    if (algorithm->kind == KIND_KDF)
        return crypto.EVP_KDF_CTX_set_params(context->handle, params);
    return name[0] == '\0' || crypto.EVP_MAC_CTX_set_params(context->handle, params);
}

bool evp_new(struct evp_context *context, const struct evp_method *method, bool decrypt)
{
    *context = (struct evp_context){.method = *method, .decrypt = decrypt};
    switch (method->algorithm->kind) {
    case KIND_CIPHER:
        context->handle = crypto.EVP_CIPHER_CTX_new();
        return context->handle != NULL;
    case KIND_MAC:
        context->handle = crypto.EVP_MAC_CTX_new(method->fetched);
        return context->handle != NULL && name_primitive(context);
    case KIND_KDF:
        context->handle = crypto.EVP_KDF_CTX_new(method->fetched);
        return context->handle != NULL && name_primitive(context);
    default:
        context->handle = crypto.EVP_MD_CTX_new();
        return context->handle != NULL;
    }
}

bool evp_copy(struct evp_context *copy, const struct evp_context *context)
{
    *copy = *context;
    switch (context->method.algorithm->kind) {
    case KIND_CIPHER:
        copy->handle = crypto.EVP_CIPHER_CTX_new();
        return copy->handle != NULL && crypto.EVP_CIPHER_CTX_copy(copy->handle, context->handle);
    case KIND_MAC:
        copy->handle = crypto.EVP_MAC_CTX_dup(context->handle);
        return copy->handle != NULL;
    case KIND_KDF:
        copy->handle = crypto.EVP_KDF_CTX_dup(context->handle);
        return copy->handle != NULL;
    default:
        copy->handle = crypto.EVP_MD_CTX_new();
        return copy->handle != NULL && crypto.EVP_MD_CTX_copy_ex(copy->handle, context->handle);
    }
}

void evp_free(struct evp_context *context)
{
    if (context->handle == NULL)
        return;
    if (context->method.algorithm->kind == KIND_CIPHER)
        crypto.EVP_CIPHER_CTX_free(context->handle);
    else if (context->method.algorithm->kind == KIND_MAC)
        crypto.EVP_MAC_CTX_free(context->handle);
    else if (context->method.algorithm->kind == KIND_KDF)
        crypto.EVP_KDF_CTX_free(context->handle);
    else
        crypto.EVP_MD_CTX_free(context->handle);
    context->handle = NULL;
}

/* CCM must know these before its key. */
static bool set_ccm_lengths(const struct evp_context *context)
{
    size_t iv_bytes = context->method.algorithm->iv_bytes;
    const OSSL_PARAM lengths[] = {
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_IVLEN, &iv_bytes),
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, AEAD_TAG_SIZE),
        OSSL_PARAM_END,
    };

    return crypto.EVP_CipherInit_ex2(context->handle, context->method.fetched, NULL, NULL,
                                     !context->decrypt, lengths);
}

static bool start_cipher(const struct evp_context *context, const EVP_CIPHER *first,
                         const uint8_t *key, const uint8_t *iv)
{
    const enum chaining chaining = context->method.algorithm->chaining;

    if (first != NULL && chaining == CHAIN_CCM)
        return set_ccm_lengths(context) &&
               crypto.EVP_CipherInit_ex2(context->handle, NULL, key, iv, -1, NULL);
    /* OpenSSL's SIV takes one message for each time that it gets its key. */
    return crypto.EVP_CipherInit_ex2(context->handle, first,
                                     chaining == CHAIN_SIV ? context->key : key, iv,
                                     first != NULL ? !context->decrypt : -1, NULL);
}

static bool start_mac(const struct evp_context *context, const uint8_t *key, const uint8_t *iv)
{
    const struct algorithm *algorithm = context->method.algorithm;
    unsigned int direction = 0; /* for f9 */
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, (void *)iv, algorithm->iv_bytes),
        OSSL_PARAM_uint("direction", &direction),
        OSSL_PARAM_END,
    };

    /* Its key serves one message. */
    if (algorithm->chaining == CHAIN_POLY1305)
        key = context->key;
    return crypto.EVP_MAC_init(context->handle, key, key != NULL ? algorithm->key_bytes : 0,
                               algorithm->iv_bytes > 0 ? params : NULL);
}

static bool start_kdf(const struct evp_context *context, const uint8_t *salt)
{
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, (void *)salt,
                                context->method.algorithm->iv_bytes),
        OSSL_PARAM_END,
    };

    return crypto.EVP_KDF_CTX_set_params(context->handle, params);
}

bool evp_start(struct evp_context *context, const uint8_t *key, const uint8_t *iv)
{
    const void *first = context->has_started ? NULL : context->method.fetched;

    context->has_started = true;
    if (key != NULL)
        context->key = key;
    switch (context->method.algorithm->kind) {
    case KIND_CIPHER:
        return start_cipher(context, first, key, iv);
    case KIND_MAC:
        return start_mac(context, key, iv);
    case KIND_KDF:
        return start_kdf(context, iv);
    default:
        return crypto.EVP_DigestInit_ex2(context->handle, first, NULL);
    }
}

bool evp_stop_padding(const struct evp_context *context)
{
    const enum chaining chaining = context->method.algorithm->chaining;

    return (chaining != CHAIN_ECB && chaining != CHAIN_CBC) ||
           crypto.EVP_CIPHER_CTX_set_padding(context->handle, 0);
}

bool evp_update(const struct evp_context *context, const struct evp_message *message, size_t count,
                size_t *written)
{
    const enum kind kind = context->method.algorithm->kind;
    void *handle = context->handle;
    const uint8_t *in = message->in;
    const size_t bytes = message->in_bytes;
    int out_bytes = 0;

    /* A loop for each kind, as an update of one byte takes only some nanoseconds. */
    if (kind == KIND_CIPHER)
        while (count > 0 &&
               crypto.EVP_CipherUpdate(handle, message->out, &out_bytes, in, (int)bytes))
            count--;
    else if (kind == KIND_MAC)
        while (count > 0 && crypto.EVP_MAC_update(handle, in, bytes))
            count--;
    else if (kind == KIND_DIGEST)
        while (count > 0 && crypto.EVP_DigestUpdate(handle, in, bytes))
            count--;
    *written = (size_t)out_bytes;
    return count == 0;
}

static bool add_aad(const struct evp_context *context, const struct evp_message *message)
{
    const enum chaining chaining = context->method.algorithm->chaining;
    const struct evp_message aad = {.in = message->aad, .in_bytes = message->aad_bytes};
    const struct evp_message length = {.in_bytes = message->in_bytes};
    size_t written = 0;

    if (chaining == CHAIN_CCM && !evp_update(context, &length, 1, &written))
        return false;
    /* OpenSSL's GCM-SIV keeps the last message's until it gets an empty one. */
    if (chaining == CHAIN_GCM_SIV &&
        !evp_update(context, &(struct evp_message){.in = aad.in}, 1, &written))
        return false;
    return evp_update(context, &aad, message->aad_updates, &written);
}

static bool complete_cipher(const struct evp_context *context, const struct evp_message *message,
                            size_t *written)
{
    const bool is_aead = context->method.algorithm->is_aead;
    OSSL_PARAM tag[] = {
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, message->tag, AEAD_TAG_SIZE),
        OSSL_PARAM_END,
    };
    int out_bytes = 0;
    int final_bytes = 0;

    if (is_aead && context->decrypt && !crypto.EVP_CIPHER_CTX_set_params(context->handle, tag))
        return false;
    if (message->aad_updates > 0 && !add_aad(context, message))
        return false;
    if (!crypto.EVP_CipherUpdate(context->handle, message->out, &out_bytes, message->in,
                                 (int)message->in_bytes) ||
        !crypto.EVP_CipherFinal_ex(context->handle, message->out + out_bytes, &final_bytes))
        return false;
    *written = (size_t)out_bytes + (size_t)final_bytes;
    return !is_aead || context->decrypt || crypto.EVP_CIPHER_CTX_get_params(context->handle, tag);
}

static bool derive(const struct evp_context *context, const struct evp_message *message)
{
    const OSSL_PARAM secret[] = {
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, (void *)message->in, message->in_bytes),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, (void *)message->in, message->in_bytes),
        OSSL_PARAM_END,
    };

    return crypto.EVP_KDF_derive(context->handle, message->tag, PBKDF2_OUTPUT_SIZE, secret) > 0;
}

bool evp_complete(const struct evp_context *context, const struct evp_message *message,
                  size_t *written)
{
    size_t tag_bytes = 0;

    *written = 0;
    switch (context->method.algorithm->kind) {
    case KIND_CIPHER:
        return complete_cipher(context, message, written);
    case KIND_MAC:
        return crypto.EVP_MAC_update(context->handle, message->in, message->in_bytes) &&
               crypto.EVP_MAC_final(context->handle, message->tag, &tag_bytes, MAX_OUTPUT_SIZE);
    case KIND_KDF:
        return derive(context, message);
    default:
        return crypto.EVP_DigestUpdate(context->handle, message->in, message->in_bytes) &&
               crypto.EVP_DigestFinal_ex(context->handle, message->tag, NULL);
    }
}

bool evp_process(struct evp_context *context, const struct evp_message *message, size_t *written)
{
    return evp_start(context, message->key, message->iv) && evp_complete(context, message, written);
}

bool evp_name_kernel(const struct evp_context *context, char text[TEXT_SIZE], bool *constant_time)
{
    const enum kind kind = context->method.algorithm->kind;
    unsigned int answer = 0;
    OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string("kernel", text, TEXT_SIZE - 1),
        OSSL_PARAM_uint("constant-time", &answer),
        OSSL_PARAM_END,
    };
    const char *fault = NULL;

    memset(text, 0, TEXT_SIZE);
    if (kind == KIND_CIPHER)
        crypto.EVP_CIPHER_CTX_get_params(context->handle, params);
    else if (kind == KIND_MAC)
        crypto.EVP_MAC_CTX_get_params(context->handle, params);
    else if (kind == KIND_KDF)
        crypto.EVP_KDF_CTX_get_params(context->handle, params);
    else
        crypto.EVP_MD_CTX_get_params(context->handle, params);

    if (constant_time != NULL)
        *constant_time = answer == 1;
    if (text[0] == '\0')
        fault = NAMES_NO_KERNEL;
    else if (promises_constant_time(&crypto.setup) && answer != 1)
        fault = "the context is not constant-time";
    if (fault != NULL)
        snprintf(text, TEXT_SIZE, "%s", fault);
    return fault == NULL;
}
