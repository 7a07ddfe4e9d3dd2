/* CBC with ciphertext stealing, which takes one update for each init. */
#include <openssl/evp.h>

#include "openssl/cipher/classic.h"

const char *const cts_variant_names[CTS_VARIANT_COUNT] = {
    OSSL_CIPHER_CTS_MODE_CS1, OSSL_CIPHER_CTS_MODE_CS2, OSSL_CIPHER_CTS_MODE_CS3};

/* Without an output, it only tells the size. */
static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    struct classic_context *context = cctx;
    struct keyed_context *common = &context->common;

    if (inl < CTS_BLOCK_BYTES || outsize < inl)
        return false;
    *outl = inl;
    if (out == NULL)
        return true;
    if (context->has_had_update || in == NULL ||
        (!context->is_plain && !(classic_check_key(context) && classic_check_direction(context))))
        return false;
    context->has_had_update = true;
    cts_crypt(&common->keys.first, common->direction, context->cts_variant, context->stream.iv, out,
              in, inl);
    return true;
}

static bool set_param(struct classic_context *context, const OSSL_PARAM *param)
{
    if (!param_is(param, OSSL_CIPHER_PARAM_CTS_MODE))
        return classic_set_usual_param(context, param);
    for (uint8_t variant = 0; variant < (uint8_t)CTS_VARIANT_COUNT; variant++) {
        if (param_spells(param, cts_variant_names[variant])) {
            context->cts_variant = variant;
            return true;
        }
    }
    return CONTEXT_FAIL(&context->common, PROV_R_FAILED_TO_SET_PARAMETER);
}

DEFINE_CONTEXT_PARAMS(gettable, CLASSIC_GETTABLE_PARAMS,
                      OSSL_PARAM_utf8_string(OSSL_CIPHER_PARAM_CTS_MODE, NULL, 0))

DEFINE_CONTEXT_PARAMS(settable, CLASSIC_SETTABLE_PARAMS,
                      OSSL_PARAM_utf8_string(OSSL_CIPHER_PARAM_CTS_MODE, NULL, 0))

static const OSSL_DISPATCH functions[] = {
    DISPATCH(OSSL_FUNC_CIPHER_UPDATE, update),
    DISPATCH(OSSL_FUNC_CIPHER_FINAL, classic_empty_final),
    DISPATCH(OSSL_FUNC_CIPHER_CIPHER, classic_run_whole_blocks),
    {0},
};

const struct classic_mode cts_mode = {
    CLASSIC_MODE,
    .evp_mode = EVP_CIPH_CBC_MODE,
    .operations = {OP_CBC_ENCRYPT, OP_CBC_DECRYPT},
    .other_operations = OP_BIT(OP_ECB_DECRYPT),
    .takes_whole_blocks = true,
    .functions = functions,
    .set_param = set_param,
    .settable = settable,
    .gettable = gettable,
};
