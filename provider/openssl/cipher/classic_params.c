/* The parameters of a classic_context. */
#include "openssl/cipher/classic.h"

#include <limits.h>

/*
 * DES keys have odd parity in each byte. CMS gives its buffer's size as 0, which is taken on trust.
 */
static bool make_random_key(const struct classic_context *context, const OSSL_PARAM *param)
{
    uint8_t *key = param->data;

    if (param->data_type == OSSL_PARAM_OCTET_PTR || param->data_type == OSSL_PARAM_UTF8_PTR ||
        (param->data_size != 0 && param->data_size < context->key_bytes))
        return CONTEXT_FAIL(&context->common, PROV_R_FAILED_TO_SET_PARAMETER);
    if (key == NULL || !host_random_des_key(context->common.offer->host, key, context->key_bytes))
        return CONTEXT_FAIL(&context->common, PROV_R_FAILED_TO_GENERATE_KEY);
    for (size_t i = 0; i < context->key_bytes; i++)
        key[i] ^= (uint8_t)(__builtin_parity(key[i]) ^ 1);
    wipe_registers();
    return true;
}

/* In CFB and OFB it holds keystream. */
static bool give_updated_iv(const struct classic_context *context, OSSL_PARAM *param)
{
    const size_t size = context->common.offer->iv_bytes;
    const bool given = param_set_octets_or_pointer(param, context->stream.iv, size);

    wipe_registers();
    return given;
}

/* Of every path that the mode can take in the present direction, key setup included. */
static bool is_constant_time(const struct keyed_context *context)
{
    return runs_in_constant_time(context->offer->plan,
                                 OP_BIT(keyed_context_route(context)->operation) |
                                     classic_mode_of(context->offer->mode)->other_operations);
}

static const uint8_t *last_mac(const struct classic_context *context)
{
    if (context->crypt != NULL)
        return context->mac_in_record;
    return context->tls.has_mac ? context->common.spare_room : NULL;
}

static bool get_param(const struct classic_context *context, OSSL_PARAM *param)
{
    const struct keyed_context *common = &context->common;
    const struct offer *offer = common->offer;
    bool answered = true;

    if (param_is(param, OSSL_CIPHER_PARAM_IVLEN))
        answered = param_set_size(param, offer->iv_bytes);
    else if (param_is(param, OSSL_CIPHER_PARAM_KEYLEN))
        answered = param_set_size(param, context->key_bytes);
    else if (param_is(param, OSSL_CIPHER_PARAM_TLS_MAC))
        answered = param_set_octet_pointer(param, last_mac(context), context->tls.mac_bytes);
    else if (param_is(param, OSSL_CIPHER_PARAM_IV))
        answered = param_set_octets_or_pointer(param, context->original_iv, offer->iv_bytes);
    else if (param_is(param, OSSL_CIPHER_PARAM_UPDATED_IV))
        answered = give_updated_iv(context, param);
    else if (param_is(param, OSSL_CIPHER_PARAM_PADDING))
        answered = param_set_uint(param, context->padding);
    else if (param_is(param, OSSL_CIPHER_PARAM_NUM))
        answered = param_set_uint(param, (unsigned)context->stream.offset);
    else if (param_is(param, OSSL_CIPHER_PARAM_RANDOM_KEY))
        return !has_quirk(offer->algorithm, QUIRK_DES) || make_random_key(context, param);
    else if (param_is(param, OSSL_CIPHER_PARAM_CTS_MODE) && offer->algorithm->mode == MODE_CTS)
        answered = param_set_text(param, cts_variant_names[context->cts_variant]);
    else if (param_is(param, PARAM_KERNEL))
        answered = param_set_text(param, keyed_context_route(common)->steps->kernel->traits.name);
    else if (param_is(param, PARAM_CONSTANT_TIME))
        answered = param_set_uint(param, is_constant_time(common));
    return answered || CONTEXT_FAIL(common, PROV_R_FAILED_TO_SET_PARAMETER);
}

static int get_params(void *cctx, OSSL_PARAM params[])
{
    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!get_param(cctx, param))
            return false;
    return true;
}

static bool set_padding(struct classic_context *context, const OSSL_PARAM *param)
{
    unsigned padding = 0;

    if (!param_get_uint(param, &padding))
        return false;
    context->padding = padding != 0;
    return true;
}

static bool set_use_bits(struct classic_context *context, const OSSL_PARAM *param)
{
    unsigned use_bits = 0;

    if (!param_get_uint(param, &use_bits))
        return false;
    context->counts_bits = use_bits != 0 && context->common.offer->algorithm->mode == MODE_CFB1;
    return true;
}

/* From April 2026, OpenSSL holds `num` under the block size that it reports: 1 for a stream. */
static bool host_bounds_offsets(const struct host *host)
{
    static const unsigned long first_patch[] = {20, ULONG_MAX, ULONG_MAX, 7, 5, 6, 2};

    return host_is_at_least(host, 3, COUNT_OF(first_patch)) ||
           host->patch_version >= first_patch[host->minor_version];
}

/* Even where OpenSSL takes any offset, we refuse one that would lead it outside its block. */
static bool set_offset(struct classic_context *context, const OSSL_PARAM *param)
{
    struct keyed_context *common = &context->common;
    const enum mode_id mode = common->offer->algorithm->mode;
    const bool uses_offset = mode == MODE_CTR || mode == MODE_CFB || mode == MODE_OFB;
    unsigned offset = 0;

    if (!param_get_uint(param, &offset) || (uses_offset && offset >= context->stream.block_bytes) ||
        (offset >= common->offer->block_bytes && host_bounds_offsets(common->offer->host)))
        return false;
    context->stream.offset = offset;
    if (mode == MODE_CTR && offset > 0 && common->has_key)
        ctr_resume(&context->stream, &common->keys.first);
    return true;
}

/* The last record's MAC is forgotten if the new size would lead a reader past it. */
static bool set_mac_size(struct classic_context *context, const OSSL_PARAM *param)
{
    if (!param_get_size(param, &context->tls.mac_bytes))
        return false;
    context->tls.has_mac &= context->tls.mac_bytes <= TLS_MAX_MAC_BYTES;
    return true;
}

static bool set_key_length(struct classic_context *context, const OSSL_PARAM *param)
{
    size_t size = 0;

    if (!param_get_size(param, &size))
        return false;
    if (size != context->key_bytes)
        context->common.has_key = false;
    context->key_bytes = size;
    return true;
}

static bool set_param(struct classic_context *context, const OSSL_PARAM *param)
{
    if (param_is(param, OSSL_CIPHER_PARAM_PADDING))
        return set_padding(context, param);
    if (param_is(param, OSSL_CIPHER_PARAM_USE_BITS))
        return set_use_bits(context, param);
    if (param_is(param, OSSL_CIPHER_PARAM_TLS_VERSION))
        return param_get_uint(param, &context->tls.version);
    if (param_is(param, OSSL_CIPHER_PARAM_TLS_MAC_SIZE))
        return set_mac_size(context, param);
    if (param_is(param, OSSL_CIPHER_PARAM_NUM))
        return set_offset(context, param);
    if (param_is(param, OSSL_CIPHER_PARAM_KEYLEN) &&
        has_quirk(context->common.offer->algorithm, QUIRK_ANY_KEY_LENGTH))
        return set_key_length(context, param);
    return true;
}

bool classic_set_usual_param(struct classic_context *context, const OSSL_PARAM *param)
{
    return set_param(context, param) ||
           CONTEXT_FAIL(&context->common, PROV_R_FAILED_TO_GET_PARAMETER);
}

int classic_set_params(void *cctx, const OSSL_PARAM params[])
{
    struct classic_context *context = cctx;
    const struct classic_mode *mode = classic_mode_of(context->common.offer->mode);
    bool is_set = true;

    for (const OSSL_PARAM *param = params; is_set && param_exists(param); param++)
        if (!param_is_repeated(params, param))
            is_set = mode->set_param != NULL ? mode->set_param(context, param)
                                             : classic_set_usual_param(context, param);
    classic_note_state(context);
    return is_set;
}

DEFINE_CONTEXT_PARAMS(usual_gettable, CLASSIC_GETTABLE_PARAMS)
DEFINE_CONTEXT_PARAMS(usual_settable, CLASSIC_SETTABLE_PARAMS)

DEFINE_CONTEXT_PARAMS(gettable_with_random_key, CLASSIC_GETTABLE_PARAMS,
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_RANDOM_KEY, NULL, 0))

DEFINE_CONTEXT_PARAMS(settable_with_key_length, CLASSIC_SETTABLE_PARAMS,
                      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL))

DEFINE_CONTEXT_PARAMS(settable_xts_standard, OSSL_PARAM_utf8_string(PARAM_XTS_STANDARD, NULL, 0))

static OSSL_FUNC_cipher_settable_ctx_params_fn *settable_of(const struct offer *offer)
{
    const struct classic_mode *mode = classic_mode_of(offer->mode);

    if (has_quirk(offer->algorithm, QUIRK_GB_XTS))
        return settable_xts_standard;
    if (has_quirk(offer->algorithm, QUIRK_ANY_KEY_LENGTH))
        return settable_with_key_length;
    return mode->settable != NULL ? mode->settable : usual_settable;
}

void classic_offer_params(struct offer *offer)
{
    const struct algorithm *algorithm = offer->algorithm;
    const struct classic_mode *mode = classic_mode_of(offer->mode);
    OSSL_FUNC_cipher_gettable_ctx_params_fn *gettable =
        has_quirk(algorithm, QUIRK_DES) ? gettable_with_random_key : usual_gettable;
    const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_CIPHER_GET_CTX_PARAMS, get_params),
        DISPATCH(OSSL_FUNC_CIPHER_SET_CTX_PARAMS, classic_set_params),
        DISPATCH(OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS,
                 mode->gettable != NULL ? mode->gettable : gettable),
        DISPATCH(OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS, settable_of(offer)),
        {0},
    };

    offer_functions(offer, functions);
}
