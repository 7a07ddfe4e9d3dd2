/* Key wrap, in which each update is a whole key. */
#include <limits.h>
#include <openssl/evp.h>

#include "modes/wrap/key_wrap.h"
#include "openssl/cipher/classic.h"
#include "openssl/cipher/description.h"

/* Without an output, it only tells the most that it would write. */
static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    struct classic_context *context = cctx;
    struct keyed_context *common = &context->common;
    const bool wraps = common->direction == ENCRYPT;
    const struct wrapping how = {&common->keys.first, keyed_context_route(common), context->padding,
                                 context->has_iv ? context->original_iv : NULL};

    *outl = 0;
    if (inl == 0)
        return true;
    if (outsize < inl)
        return CONTEXT_FAIL(common, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (in == NULL)
        return false;
    if (inl > INT_MAX || (!wraps && inl < 2 * (size_t)WRAP_HALF_BYTES) ||
        (inl % WRAP_HALF_BYTES != 0 && !(wraps && how.pads)))
        return CONTEXT_FAIL(common, PROV_R_INVALID_INPUT_LENGTH);
    if (out == NULL) {
        *outl = wraps ? wrapped_bytes(inl) : inl - WRAP_HALF_BYTES;
        return true;
    }
    /* From 4.0, OpenSSL wants an init for each key. */
    if (context->has_had_update && host_is_at_least(common->offer->host, 4, 0))
        return CONTEXT_FAIL(common, EVP_R_UPDATE_ERROR);
    if (!classic_check_key(context) || !classic_check_direction(context))
        return false;
    context->has_had_update = true;
    *outl = (wraps ? key_wrap : key_unwrap)(&how, out, in, inl);
    return *outl > 0 || CONTEXT_FAIL(common, PROV_R_CIPHER_OPERATION_FAILED);
}

static bool set_param(struct classic_context *context, const OSSL_PARAM *param)
{
    return !param_is(param, OSSL_CIPHER_PARAM_KEYLEN) ||
           check_key_length(context->common.offer, param);
}

DEFINE_CONTEXT_PARAMS(settable, CLASSIC_SETTABLE_PARAMS,
                      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL))

static const OSSL_DISPATCH functions[] = {
    DISPATCH(OSSL_FUNC_CIPHER_UPDATE, update),
    DISPATCH(OSSL_FUNC_CIPHER_FINAL, classic_empty_final),
    {0},
};

const struct classic_mode wrap_mode = {
    CLASSIC_MODE,
    .evp_mode = EVP_CIPH_WRAP_MODE,
    .operations = {OP_ECB_ENCRYPT, OP_ECB_DECRYPT},
    .wrapping_iv_bytes = WRAP_HALF_BYTES,
    .functions = functions,
    .set_param = set_param,
    .settable = settable,
};

const struct classic_mode wrap_pad_mode = {
    CLASSIC_MODE,
    .evp_mode = EVP_CIPH_WRAP_MODE,
    .operations = {OP_ECB_ENCRYPT, OP_ECB_DECRYPT},
    .wrapping_iv_bytes = WRAP_PADDED_IV_BYTES,
    .functions = functions,
    .set_param = set_param,
    .settable = settable,
};
