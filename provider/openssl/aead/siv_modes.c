/* SIV and GCM-SIV, which need the whole text, and to decrypt it the tag. */
#include <openssl/evp.h>

#include "modes/aead/gcm_siv.h"
#include "modes/aead/siv.h"
#include "openssl/aead/aead_params.h"

/* Newer than the oldest headers that we build with. */
#define GCM_SIV_MODE 0x10005

static void await_text(struct aead_context *context)
{
    context->one_call.text = TEXT_AWAITED;
    context->one_call.has_had_turn = false;
}

/* Only a key begins a message. */
static void siv_note_init(struct aead_context *context, unsigned news)
{
    if ((news & NEW_KEY) == 0)
        return;
    await_text(context);
    context->one_call.repeats = false;
    aead_context_start(context, AEAD_SIZE_UNKNOWN);
}

/* An init that brings nothing keeps the AAD of a message that has had no text. */
static void gcm_siv_note_init(struct aead_context *context, unsigned news)
{
    if (news != 0)
        aead_context_lose_aad(context);
    if (news != 0 || context->one_call.has_had_turn)
        context->iv_state = IV_GIVEN;
    await_text(context);
}

static bool admit_text(struct aead_context *context, size_t size)
{
    if (!context->one_call.has_had_turn || context->one_call.repeats)
        return true;
    if (size > 0)
        context->one_call.text = TEXT_REFUSED;
    return false;
}

/* Fails on a forgery too. */
static bool take_text(struct aead_context *context, uint8_t *out, const uint8_t *in, size_t size)
{
    context->one_call.has_had_turn = true;
    context->one_call.text = TEXT_AWAITED;
    if (!aead_context_take_whole(context, out, in, size))
        return CONTEXT_FAIL(context, PROV_R_CIPHER_OPERATION_FAILED);
    return context->one_call.text == TEXT_DONE;
}

static int siv_update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                      const unsigned char *in, size_t inl)
{
    struct aead_context *context = cctx;

    if (out != NULL && outsize < inl)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    *outl = inl;
    /* Before 3.5 OpenSSL passes over empty text, so other text may follow it. */
    if (out != NULL && inl == 0 && !host_is_at_least(context->offer->host, 3, 5)) {
        if (context->has_key && !context->one_call.has_had_turn)
            aead_context_take_whole(context, out, in, 0);
        return true;
    }
    if (in == NULL)
        return aead_context_ended_well(context);
    if (out == NULL && !context->one_call.has_had_turn)
        context->one_call.text = TEXT_AWAITED;
    return context->has_key &&
           (out == NULL ? aead_context_take(context, NULL, in, inl)
                        : admit_text(context, inl) && take_text(context, out, in, inl));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is OpenSSL's */
static int siv_final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    (void)out;
    (void)outsize;
    *outl = 0;
    return aead_context_ended_well(cctx);
}

/*
 * Without input the message ends, and is empty if it has had no text. Empty AAD takes back all
 * before it. Only the end tells of a forgery, whose output is zeros.
 */
static int gcm_siv_step(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                        const unsigned char *in, size_t inl)
{
    struct aead_context *context = cctx;
    const bool had_turn = context->one_call.has_had_turn;

    if (outsize < inl)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (!context->has_key)
        return CONTEXT_FAIL(context, PROV_R_NO_KEY_SET);
    *outl = inl;
    if (in != NULL && out == NULL && inl == 0) {
        context->iv_state = IV_GIVEN;
        context->one_call.aad = AAD_NONE;
        return true;
    }
    if (context->iv_state != IV_IN_USE && (in != NULL || !had_turn))
        aead_context_start(context, AEAD_SIZE_UNKNOWN);
    if (in == NULL)
        return (had_turn || take_text(context, NULL, NULL, 0)) &&
               (context->direction == ENCRYPT || context->has_tag) &&
               aead_context_ended_well(context);
    if (out == NULL && !had_turn)
        aead_context_note_aad(context);
    if (out == NULL)
        return aead_context_take(context, NULL, in, inl);
    return admit_text(context, inl) &&
           (take_text(context, out, in, inl) || context->one_call.text == TEXT_FORGED);
}

/* Before 3.5 OpenSSL passes over any empty update. */
static int gcm_siv_update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                          const unsigned char *in, size_t inl)
{
    const struct aead_context *context = cctx;
    const bool is_absent_aad = in == NULL && out == NULL && !context->one_call.has_had_turn;

    *outl = 0;
    return (inl == 0 && (is_absent_aad || !host_is_at_least(context->offer->host, 3, 5))) ||
           gcm_siv_step(cctx, out, outl, outsize, in, inl);
}

static int gcm_siv_final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    return gcm_siv_step(cctx, out, outl, outsize, NULL, 0);
}

static bool get_param(struct aead_context *context, OSSL_PARAM *param)
{
    const struct kernel_traits *hash = context->offer->aead.hash;

    if (param_is(param, PARAM_GHASH_KERNEL) && hash != NULL)
        return aead_answered(context, param_set_text(param, hash->name));
    if (!param_is(param, OSSL_CIPHER_PARAM_AEAD_TAG) || param->data_type != OSSL_PARAM_OCTET_STRING)
        return true;
    return aead_answered(context, context->direction == ENCRYPT &&
                                      context->one_call.text == TEXT_DONE &&
                                      param->data_size == AEAD_MAX_TAG_BYTES) &&
           aead_give_tag(context, param, AEAD_MAX_TAG_BYTES);
}

/* Encryption passes over it, though GCM-SIV's minds its form. */
static bool set_tag(struct aead_context *context, const OSSL_PARAM *param)
{
    if (context->direction == ENCRYPT && context->aead == &siv_aead)
        return true;
    if (param_octets(param) == NULL || param->data_size != AEAD_MAX_TAG_BYTES)
        return CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
    if (context->direction == DECRYPT)
        aead_keep_tag(context, param);
    return true;
}

static bool set_speed(struct aead_context *context, const OSSL_PARAM *param)
{
    unsigned speed = 0;

    if (!param_get_uint(param, &speed))
        return CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
    context->one_call.repeats = speed != 0;
    if (context->aead == &siv_aead)
        context->one_call.has_had_turn = false;
    return true;
}

static bool set_params(struct aead_context *context, const struct aead_settings *settings)
{
    return (settings->tag == NULL || set_tag(context, settings->tag)) &&
           (settings->speed == NULL || set_speed(context, settings->speed)) &&
           (settings->key_length == NULL || check_key_length(context->offer, settings->key_length));
}

DEFINE_CONTEXT_PARAMS(siv_gettable, AEAD_GETTABLE_PARAMS)

DEFINE_CONTEXT_PARAMS(gcm_siv_gettable, AEAD_GETTABLE_PARAMS,
                      OSSL_PARAM_utf8_string(PARAM_GHASH_KERNEL, NULL, 0))

DEFINE_CONTEXT_PARAMS(settable, OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
                      OSSL_PARAM_uint(OSSL_CIPHER_PARAM_SPEED, NULL),
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, 0))

static const OSSL_DISPATCH siv_functions[] =
    AEAD_FUNCTIONS(siv_update, siv_final, siv_update, siv_gettable, settable);

static const OSSL_DISPATCH gcm_siv_functions[] =
    AEAD_FUNCTIONS(gcm_siv_update, gcm_siv_final, gcm_siv_step, gcm_siv_gettable, settable);

const struct aead_mode siv_mode = {
    AEAD_MODE,
    .evp_mode = EVP_CIPH_SIV_MODE,
    .aead = &siv_aead,
    .first_tag_bytes = AEAD_MAX_TAG_BYTES,
    .functions = siv_functions,
    .note_init = siv_note_init,
    .get_param = get_param,
    .set_params = set_params,
};

const struct aead_mode gcm_siv_mode = {
    AEAD_MODE,
    .evp_mode = GCM_SIV_MODE,
    .aead = &gcm_siv_aead,
    .first_iv_bytes = 12,
    .first_tag_bytes = AEAD_MAX_TAG_BYTES,
    .functions = gcm_siv_functions,
    .note_init = gcm_siv_note_init,
    .get_param = get_param,
    .set_params = set_params,
};
