/* GCM, which makes up an IV where it lacks one, and never uses one twice. */
#include <openssl/evp.h>

#include "modes/aead/gcm.h"
#include "openssl/aead/aead_params.h"
#include "openssl/tls/gcm_nonces.h"

#define PARAM_IV_GENERATED "iv-generated" /* newer than the oldest headers that we build with */

/* Cache lines of a context. The lowest powers of H lie around the middle of their table. */
enum {
    MESSAGE_LINE = 4,
    POWERS_LINE = 12,
    MIDDLE_LINE = 20,
};

static const struct record_layout record_layout = {TLS_SEQUENCE_BYTES, AEAD_MAX_TAG_BYTES};

static void note_init(struct aead_context *context, unsigned news)
{
    aead_context_prefetch(context, MESSAGE_LINE, POWERS_LINE);
    aead_context_prefetch(context, MIDDLE_LINE - 2, MIDDLE_LINE + 1);
    if ((news & NEW_IV) != 0)
        context->gcm.iv_is_random = false;
    if ((news & NEW_KEY) == 0)
        return;
    context->gcm.records_sealed = 0;
    /* A message cannot go on under another key. */
    if (context->iv_state == IV_IN_USE || context->iv_state == IV_FORGED)
        context->iv_state = IV_SPENT;
}

/* Whoever encrypts without an IV gets a random one, if it is long enough not to repeat. */
static bool invent_iv(struct aead_context *context)
{
    if (context->direction != ENCRYPT || context->iv_bytes < GCM_USUAL_IV_BYTES ||
        !host_random(context->offer->host, context->iv, context->iv_bytes))
        return false;
    context->gcm.iv_is_random = true;
    context->iv_state = IV_GIVEN;
    return true;
}

static inline bool ensure_started(struct aead_context *context)
{
    if (context->iv_state == IV_IN_USE || context->iv_state == IV_FORGED)
        return true;
    if (!context->has_key || context->iv_state == IV_SPENT ||
        (context->iv_state == IV_ABSENT && !invent_iv(context)))
        return false;
    aead_context_start(context, AEAD_SIZE_UNKNOWN);
    return true;
}

/* As in OpenSSL, a tag that does not match queues no error; before 4.0, nor does none at all. */
static inline bool finish(struct aead_context *context)
{
    if (context->iv_state == IV_FORGED)
        return false;
    if (context->direction == ENCRYPT) {
        context->has_tag = true;
        context->tag_bytes = AEAD_MAX_TAG_BYTES;
    } else if (!context->has_tag) {
        return host_is_at_least(context->offer->host, 4, 0) &&
               CONTEXT_FAIL(context, PROV_R_TAG_NOT_SET);
    }

    const bool is_good = aead_context_finish(context);

    context->iv_state = is_good ? IV_SPENT : IV_FORGED;
    return is_good;
}

/* Without input, the message ends. */
__attribute__((always_inline)) static inline bool
step(struct aead_context *context, uint8_t *out, size_t *out_size, const uint8_t *in, size_t size)
{
    *out_size = 0;
    if (context->record_is_next) {
        context->tag_bytes = AEAD_MAX_TAG_BYTES;
        return tls_run_aead_record(context, record_layout, gcm_start_record, out, out_size, in,
                                   size);
    }
    if (!ensure_started(context))
        return false;
    if (in == NULL)
        return finish(context);
    if (size > 0 && !aead_context_take(context, out, in, size))
        return false;
    *out_size = size;
    return true;
}

__attribute__((noinline)) static int update_in_full(struct aead_context *context, uint8_t *out,
                                                    size_t *outl, size_t outsize, const uint8_t *in,
                                                    size_t inl)
{
    if (inl == 0) {
        *outl = 0;
        return true;
    }
    if (outsize < inl)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (!step(context, out, outl, in, inl))
        return CONTEXT_FAIL(context, PROV_R_CIPHER_OPERATION_FAILED);
    return true;
}

/* A short piece takes no longer than the general case's bookkeeping. */
static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    struct aead_context *context = cctx;

    if (context->iv_state != IV_IN_USE || context->record_is_next || inl - 1 >= outsize ||
        in == NULL)
        return update_in_full(context, out, outl, outsize, in, inl);
    *outl = inl;
    if (aead_context_take(context, out, in, inl))
        return true;
    *outl = 0;
    return CONTEXT_FAIL(context, PROV_R_CIPHER_OPERATION_FAILED);
}

static int final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    (void)outsize;
    return step(cctx, out, outl, NULL, 0);
}

static int one_shot(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                    const unsigned char *in, size_t inl)
{
    struct aead_context *context = cctx;

    if (outsize < inl)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (!step(context, out, outl, in, inl))
        return false;
    *outl = inl;
    return true;
}

static bool get_iv(struct aead_context *context, OSSL_PARAM *param)
{
    /* From 4.0, asking brings forward the random IV that the first update would make. */
    const bool may_invent =
        host_is_at_least(context->offer->host, 4, 0) && !context->record_is_next;

    return (context->iv_state != IV_ABSENT || (may_invent && invent_iv(context))) &&
           aead_give_iv(context, param);
}

/* The caller's size says how much of the tag it wants. */
static bool get_tag(const struct aead_context *context, OSSL_PARAM *param)
{
    const size_t size = param->data != NULL ? param->data_size : context->tag_bytes;

    if (context->direction != ENCRYPT || !context->has_tag || !aead_takes_tag(context->aead, size))
        return CONTEXT_FAIL(context, PROV_R_INVALID_TAG);
    return aead_give_tag(context, param, size);
}

static bool get_param(struct aead_context *context, OSSL_PARAM *param)
{
    if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TAG))
        return get_tag(context, param);
    if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD))
        return aead_answered(context, param_set_size(param, context->record_overhead));
    if (asks_for_iv(param))
        return get_iv(context, param);
    if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN))
        return param_octets(param) != NULL &&
               gcm_start_with_next_nonce(context, param->data, param->data_size);
    if (param_is(param, PARAM_IV_GENERATED))
        return aead_answered(context, param_set_uint(param, context->gcm.iv_is_random));
    return !param_is(param, PARAM_GHASH_KERNEL) ||
           aead_answered(context, param_set_text(param, context->offer->aead.hash->name));
}

static bool set_tag(struct aead_context *context, const OSSL_PARAM *param)
{
    if (param_octets(param) == NULL || param->data_size > AEAD_MAX_TAG_BYTES)
        return CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
    if (!aead_takes_tag(context->aead, param->data_size) || context->direction == ENCRYPT)
        return CONTEXT_FAIL(context, PROV_R_INVALID_TAG);
    aead_keep_tag(context, param);
    return true;
}

static bool set_fixed_iv(struct aead_context *context, const OSSL_PARAM *param)
{
    return (param_octets(param) != NULL &&
            gcm_set_fixed_iv(context, param->data, param->data_size)) ||
           CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
}

static bool set_nonce(struct aead_context *context, const OSSL_PARAM *param)
{
    return param_octets(param) != NULL &&
           gcm_start_with_given_nonce(context, param->data, param->data_size);
}

static bool set_params(struct aead_context *context, const struct aead_settings *settings)
{
    const enum iv_state outdated = context->iv_state == IV_ABSENT ? IV_ABSENT : IV_SPENT;

    return (settings->tag == NULL || set_tag(context, settings->tag)) &&
           (settings->iv_length == NULL ||
            aead_set_iv_length(context, settings->iv_length, outdated)) &&
           (settings->header == NULL ||
            tls_set_aead_header(context, settings->header, record_layout, PROV_R_INVALID_AAD)) &&
           (settings->fixed_iv == NULL || set_fixed_iv(context, settings->fixed_iv)) &&
           (settings->nonce == NULL || set_nonce(context, settings->nonce));
}

DEFINE_CONTEXT_PARAMS(gettable, AEAD_GETTABLE_PARAMS,
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_IV, NULL, 0),
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, NULL, 0),
                      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD, NULL),
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN, NULL, 0),
                      OSSL_PARAM_uint(PARAM_IV_GENERATED, NULL),
                      OSSL_PARAM_utf8_string(PARAM_GHASH_KERNEL, NULL, 0))

DEFINE_CONTEXT_PARAMS(settable, AEAD_SETTABLE_TLS_PARAMS,
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV, NULL, 0))

static const OSSL_DISPATCH functions[] =
    AEAD_FUNCTIONS(update, final, one_shot, gettable, settable);

const struct aead_mode gcm_mode = {
    AEAD_MODE,
    .evp_mode = EVP_CIPH_GCM_MODE,
    .aead = &gcm_aead,
    .first_iv_bytes = GCM_USUAL_IV_BYTES,
    .first_tag_bytes = AEAD_MAX_TAG_BYTES,
    .functions = functions,
    .note_init = note_init,
    .get_param = get_param,
    .set_params = set_params,
};
