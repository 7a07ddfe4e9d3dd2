/* XTS, in which each call is a whole data unit under the same tweak. */
#include <openssl/evp.h>

#include "core/text.h"
#include "modes/overlap.h"
#include "openssl/cipher/classic.h"

static bool has_two_standards(const struct classic_context *context)
{
    return has_quirk(context->common.offer->algorithm, QUIRK_GB_XTS);
}

static bool set_keys(struct classic_context *context, const uint8_t *key, size_t size)
{
    struct keyed_context *common = &context->common;
    const size_t half = size / 2;

    if (common->direction == ENCRYPT && !has_two_standards(context) &&
        secrets_equal(key, key + half, half))
        return CONTEXT_FAIL(common, PROV_R_XTS_DUPLICATED_KEYS);
    keyed_context_set_key(common, key, half);
    cipher_key_set(&common->keys.second, key + half, half);
    context->xts.prepared = xts_prepare(common->offer->xts, &common->keys, common->direction);
    return true;
}

static inline void crypt_unit(struct classic_context *context, uint8_t *out, const uint8_t *in,
                              size_t size)
{
    struct keyed_context *common = &context->common;
    const struct xts_kernel *kernel = context->has_gb_tweaks ? &xts_gb_kernel : common->offer->xts;

    kernel->crypt[common->direction](&common->keys, out, in, size, &context->xts.tweak,
                                     context->xts.prepared);
}

static int one_shot(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                    const unsigned char *in, size_t inl)
{
    struct classic_context *context = cctx;
    struct keyed_context *common = &context->common;

    if (!common->has_key || !context->has_iv || out == NULL || in == NULL || inl < XTS_BLOCK_BYTES)
        return false;
    if (inl > XTS_MAX_UNIT_BYTES)
        return CONTEXT_FAIL(common, PROV_R_XTS_DATA_UNIT_IS_TOO_LARGE);
    if (outsize < inl)
        return CONTEXT_FAIL(common, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (!classic_check_direction(context))
        return false;
    *outl = inl;
    crypt_unit(context, out, input_for(out, in, inl), inl);
    return true;
}

__attribute__((noinline)) static int update_in_full(struct classic_context *context, uint8_t *out,
                                                    size_t *out_size, size_t room,
                                                    const uint8_t *in, size_t size)
{
    if (room < size)
        return CONTEXT_FAIL(&context->common, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    return one_shot(context, out, out_size, room, in, size) ||
           CONTEXT_FAIL(&context->common, PROV_R_CIPHER_OPERATION_FAILED);
}

/* A sector takes little longer than the general case's bookkeeping. */
static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    struct classic_context *context = cctx;

    if (!context->is_plain || !context->has_iv || inl < XTS_BLOCK_BYTES ||
        inl > XTS_MAX_UNIT_BYTES || outsize < inl || out == NULL || in == NULL ||
        overtakes_input(out, in, inl))
        return update_in_full(context, out, outl, outsize, in, inl);
    *outl = inl;
    crypt_unit(context, out, in, inl);
    return true;
}

/* OpenSSL ignores the size, so programs may leave it at 0. */
static bool set_standard(struct classic_context *context, const OSSL_PARAM *param)
{
    if (param->data_type != OSSL_PARAM_UTF8_STRING)
        return false;

    const char *text = param->data != NULL ? param->data : "";
    const struct word standard = {text, param->data_size > 0 ? strnlen(text, param->data_size)
                                                             : strlen(text)};
    const bool is_gb = words_match(standard, word_of("GB"));

    if (!is_gb && !words_match(standard, word_of("IEEE")))
        return CONTEXT_FAIL(&context->common, PROV_R_FAILED_TO_SET_PARAMETER);
    context->has_gb_tweaks = is_gb;
    return true;
}

/* It takes only the key length that it already has. */
static bool set_key_length(const struct classic_context *context, const OSSL_PARAM *param)
{
    size_t size = 0;

    if (!param_get_size(param, &size))
        return CONTEXT_FAIL(&context->common, PROV_R_FAILED_TO_GET_PARAMETER);
    return size == context->key_bytes;
}

static bool set_param(struct classic_context *context, const OSSL_PARAM *param)
{
    if (has_two_standards(context))
        return !param_is(param, PARAM_XTS_STANDARD) || set_standard(context, param);
    return !param_is(param, OSSL_CIPHER_PARAM_KEYLEN) || set_key_length(context, param);
}

DEFINE_CONTEXT_PARAMS(settable, OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL))

static const OSSL_DISPATCH functions[] = {
    DISPATCH(OSSL_FUNC_CIPHER_UPDATE, update),
    DISPATCH(OSSL_FUNC_CIPHER_FINAL, classic_empty_final),
    DISPATCH(OSSL_FUNC_CIPHER_CIPHER, one_shot),
    {0},
};

const struct classic_mode xts_mode = {
    CLASSIC_MODE,
    .evp_mode = EVP_CIPH_XTS_MODE,
    .operations = {OP_XTS_ENCRYPT, OP_XTS_DECRYPT},
    .other_operations = OP_BIT(OP_ECB_ENCRYPT) | OP_BIT(OP_ECB_DECRYPT),
    .functions = functions,
    .set_keys = set_keys,
    .set_param = set_param,
    .settable = settable,
};
