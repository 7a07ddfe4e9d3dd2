/* The parameters of an aead_context, as far as several modes agree on them. */
#ifndef SLICED_OPENSSL_AEAD_AEAD_PARAMS_H
#define SLICED_OPENSSL_AEAD_AEAD_PARAMS_H

#include "openssl/aead/context.h"
#include "openssl/cipher/description.h"

#define PARAM_GHASH_KERNEL "ghash-kernel"

/* What every mode's list of gettable parameters has. */
#define AEAD_GETTABLE_PARAMS                                          \
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),                \
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),             \
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_TAGLEN, NULL),       \
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, 0), \
        OSSL_PARAM_utf8_string(PARAM_KERNEL, NULL, 0), OSSL_PARAM_int(PARAM_CONSTANT_TIME, NULL)

/* The settable ones of a mode that TLS uses. */
#define AEAD_SETTABLE_TLS_PARAMS                                           \
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_IVLEN, NULL),                 \
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, 0),      \
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD, NULL, 0), \
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED, NULL, 0)

OSSL_FUNC_cipher_get_ctx_params_fn aead_get_params;
OSSL_FUNC_cipher_set_ctx_params_fn aead_set_params;

static inline bool aead_answered(const struct aead_context *context, bool answered)
{
    return answered || CONTEXT_FAIL(context, PROV_R_FAILED_TO_SET_PARAMETER);
}

static inline bool asks_for_iv(const OSSL_PARAM *param)
{
    return param_is(param, OSSL_CIPHER_PARAM_IV) || param_is(param, OSSL_CIPHER_PARAM_UPDATED_IV);
}

/* The first `size` bytes of the tag. The usual request is spelled out so that it needs no call. */
static inline bool aead_give_tag(const struct aead_context *context, OSSL_PARAM *param, size_t size)
{
    if (size != AEAD_MAX_TAG_BYTES || param_octets(param) == NULL)
        return aead_answered(context, param_set_octets(param, context->tag, size));
    memcpy(param->data, context->tag, AEAD_MAX_TAG_BYTES);
    param->return_size = AEAD_MAX_TAG_BYTES;
    return true;
}

/* From an octet string of 1 to 16 bytes. */
static inline void aead_keep_tag(struct aead_context *context, const OSSL_PARAM *param)
{
    if (param->data_size == AEAD_MAX_TAG_BYTES)
        memcpy(context->tag, param->data, AEAD_MAX_TAG_BYTES);
    else
        memcpy(context->tag, param->data, param->data_size);
    context->tag_bytes = (uint8_t)param->data_size;
    context->has_tag = true;
}

/* These queue their own errors. */
bool aead_give_iv(const struct aead_context *context, OSSL_PARAM *param);

/* A new length outdates the IV, whose state becomes `outdated`. */
bool aead_set_iv_length(struct aead_context *context, const OSSL_PARAM *param,
                        enum iv_state outdated);

/* A tag without data gives only its length. */
bool aead_set_tag_or_length(struct aead_context *context, const OSSL_PARAM *param);

#endif
