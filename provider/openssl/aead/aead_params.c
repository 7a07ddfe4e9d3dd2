#include "openssl/aead/aead_params.h"

static inline bool get_param(struct aead_context *context, OSSL_PARAM *param)
{
    const struct offer *offer = context->offer;

    if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TAG))
        return aead_mode_of(offer->mode)->get_param(context, param);
    if (param_is(param, OSSL_CIPHER_PARAM_IVLEN))
        return aead_answered(context, param_set_size(param, context->iv_bytes));
    if (param_is(param, OSSL_CIPHER_PARAM_KEYLEN))
        return aead_answered(context, param_set_size(param, offer->algorithm->key_bytes));
    if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TAGLEN))
        return aead_answered(context, param_set_size(param, context->tag_bytes));
    if (param_is(param, PARAM_KERNEL) || param_is(param, PARAM_CONSTANT_TIME))
        return aead_answered(
            context, param_report_kernel(param, offer->aead.bulk->name, offer->aead.constant_time));
    return aead_mode_of(offer->mode)->get_param(context, param);
}

int aead_get_params(void *cctx, OSSL_PARAM params[])
{
    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!get_param(cctx, param))
            return false;
    return true;
}

/* They take effect in the mode's order, since each part of an IV depends on the one before. */
__attribute__((noinline)) static int set_in_full(struct aead_context *context,
                                                 const OSSL_PARAM *params)
{
    const struct offer *offer = context->offer;
    struct aead_settings settings = {0};

    for (const OSSL_PARAM *param = params; param_exists(param); param++) {
        /* From 3.2, OpenSSL's GCM heeds the last of a name. */
        if (param_is_repeated(params, param) &&
            !(offer->algorithm->mode == MODE_GCM && host_is_at_least(offer->host, 3, 2)))
            continue;
        if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TAG))
            settings.tag = param;
        else if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD))
            settings.header = param;
        else if (param_is(param, OSSL_CIPHER_PARAM_AEAD_IVLEN))
            settings.iv_length = param;
        else if (param_is(param, OSSL_CIPHER_PARAM_KEYLEN))
            settings.key_length = param;
        else if (param_is(param, OSSL_CIPHER_PARAM_SPEED))
            settings.speed = param;
        else if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED))
            settings.fixed_iv = param;
        else if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV))
            settings.nonce = param;
    }
    return aead_mode_of(offer->mode)->set_params(context, &settings);
}

/* Each message that is decrypted brings a whole tag by itself, which every mode just keeps. */
int aead_set_params(void *cctx, const OSSL_PARAM params[])
{
    struct aead_context *context = cctx;

    if (!param_exists(params) || param_exists(params + 1) || context->direction != DECRYPT ||
        context->tag_bytes != AEAD_MAX_TAG_BYTES || params->data_size != AEAD_MAX_TAG_BYTES ||
        param_octets(params) == NULL || !param_is(params, OSSL_CIPHER_PARAM_AEAD_TAG))
        return set_in_full(context, params);
    aead_keep_tag(context, params);
    return true;
}

bool aead_give_iv(const struct aead_context *context, OSSL_PARAM *param)
{
    if (param->data != NULL && param->data_size < context->iv_bytes)
        return CONTEXT_FAIL(context, PROV_R_INVALID_IV_LENGTH);
    return aead_answered(context,
                         param_set_octets_or_pointer(param, context->iv, context->iv_bytes));
}

bool aead_set_iv_length(struct aead_context *context, const OSSL_PARAM *param,
                        enum iv_state outdated)
{
    size_t size = 0;

    if (!param_get_size(param, &size))
        return CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
    if (!aead_takes_nonce(context->aead, size))
        return CONTEXT_FAIL(context, PROV_R_INVALID_IV_LENGTH);
    if (size != context->iv_bytes)
        context->iv_state = outdated;
    context->iv_bytes = (uint8_t)size;
    return true;
}

bool aead_set_tag_or_length(struct aead_context *context, const OSSL_PARAM *param)
{
    if (param->data_type != OSSL_PARAM_OCTET_STRING)
        return CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
    if (!aead_takes_tag(context->aead, param->data_size))
        return CONTEXT_FAIL(context, PROV_R_INVALID_TAG_LENGTH);
    if (param->data == NULL)
        context->tag_bytes = (uint8_t)param->data_size;
    else if (context->direction == ENCRYPT)
        return CONTEXT_FAIL(context, PROV_R_TAG_NOT_NEEDED);
    else
        aead_keep_tag(context, param);
    return true;
}
