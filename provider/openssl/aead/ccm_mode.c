/* CCM, which must know the text's length before any AAD. */
#include <openssl/evp.h>

#include "modes/aead/ccm.h"
#include "openssl/aead/aead_params.h"
#include "openssl/tls/aead_records.h"

enum {
    COLD_LINES = 9,
};

/* OpenSSL formats its blocks by the lengths that it had with the key, and data is stored so. */
static void note_init(struct aead_context *context, unsigned news)
{
    const bool has_unread_tag =
        context->direction == ENCRYPT && context->has_tag && context->one_call.text == TEXT_DONE;

    if (news == 0)
        return;
    aead_context_lose_aad(context);
    if (!has_unread_tag)
        context->one_call.text = TEXT_AWAITED;
    if (news == NEW_IV) {
        aead_context_prefetch(context, 1, COLD_LINES);
        return;
    }
    context->one_call.keyed_iv_bytes = context->iv_bytes;
    context->one_call.keyed_tag_bytes = context->tag_bytes;
    if (context->iv_state == IV_IN_USE)
        context->iv_state = IV_GIVEN;
}

static inline bool start(struct aead_context *context, size_t text_bytes)
{
    const struct aead_terms terms = {context->iv, context->one_call.keyed_iv_bytes,
                                     context->one_call.keyed_tag_bytes, text_bytes};

    if (context->iv_bytes < terms.nonce_bytes)
        return false;
    context->iv_state = IV_IN_USE;
    context->one_call.text = TEXT_AWAITED;
    ccm_aead.start(context->key, context->message, &terms);
    return true;
}

static bool has_keyed_tag_length(const struct aead_context *context)
{
    return context->tag_bytes == context->one_call.keyed_tag_bytes;
}

/* The nonce that is sent is the record's number. */
static bool start_record(struct aead_context *context, uint8_t *nonce, size_t payload_bytes)
{
    if (context->direction == ENCRYPT)
        memcpy(nonce, context->record_header, TLS_SEQUENCE_BYTES);
    memcpy(context->iv + TLS_FIXED_IV_BYTES, nonce, TLS_SEQUENCE_BYTES);
    return has_keyed_tag_length(context) && start(context, payload_bytes);
}

static struct record_layout record_layout(const struct aead_context *context)
{
    return (struct record_layout){TLS_SEQUENCE_BYTES, context->tag_bytes};
}

static bool has_iv(const struct aead_context *context)
{
    return context->iv_state == IV_GIVEN || context->iv_state == IV_IN_USE;
}

static inline bool take_text(struct aead_context *context, uint8_t *out, const uint8_t *in,
                             size_t size)
{
    const bool decrypts = context->direction == DECRYPT;

    if (context->iv_state == IV_GIVEN && !start(context, size))
        return false;
    if (decrypts && !context->has_tag)
        return host_is_at_least(context->offer->host, 4, 0) &&
               CONTEXT_FAIL(context, PROV_R_TAG_NOT_SET);
    if ((decrypts && !has_keyed_tag_length(context)) ||
        !aead_context_take_whole(context, out, in, size) || context->one_call.text == TEXT_FORGED)
        return false;
    context->has_tag = !decrypts;
    if (decrypts)
        context->iv_state = IV_SPENT;
    return true;
}

/* A message that has had no text is an empty one, whose tag must be right too. */
static bool finish(struct aead_context *context)
{
    const enum iv_state before = context->iv_state;

    if (context->one_call.text == TEXT_AWAITED && has_iv(context) &&
        (context->direction == ENCRYPT || context->has_tag)) {
        if (!take_text(context, NULL, NULL, 0) && context->iv_state == IV_SPENT)
            return false;
        if (before == IV_GIVEN && context->iv_state == IV_IN_USE)
            context->iv_state = IV_GIVEN;
    }
    return context->direction == ENCRYPT || aead_context_ended_well(context);
}

/* Empty text in NULL buffers looks the same, and must not undo the AAD. */
static bool announce(struct aead_context *context, size_t text_bytes)
{
    const struct ccm_message *message = context->message;

    if (text_bytes == 0 && context->one_call.aad == AAD_AWAITS_TEXT && message->text_bytes == 0)
        return true;
    context->one_call.aad = AAD_NONE;
    return start(context, text_bytes);
}

/* Encryption's final always succeeds, as in OpenSSL, so only the tag can tell of lost text. */
static bool refuse_text(struct aead_context *context, size_t size)
{
    if (context->direction == ENCRYPT && size > 0) {
        context->one_call.text = TEXT_REFUSED;
        context->has_tag = false;
    }
    return false;
}

/* With neither buffer, the size is that of the text to come. */
static inline bool step(struct aead_context *context, uint8_t *out, size_t *out_size,
                        const uint8_t *in, size_t size)
{
    if (context->record_is_next)
        return tls_run_aead_record(context, record_layout(context), start_record, out, out_size, in,
                                   size);
    *out_size = in == NULL && out != NULL ? 0 : size;
    if (in == NULL)
        return out != NULL || (has_iv(context) && announce(context, size));
    if (!has_iv(context))
        return false;
    if (out != NULL)
        return take_text(context, out, in, size) || refuse_text(context, size);
    if (size == 0)
        return true;
    if (context->iv_state != IV_IN_USE || context->one_call.text != TEXT_AWAITED)
        return false;
    aead_context_note_aad(context);
    return aead_context_take(context, NULL, in, size);
}

static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    struct aead_context *context = cctx;

    if (outsize < inl)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    return (context->has_key && step(context, out, outl, in, inl)) ||
           CONTEXT_FAIL(context, PROV_R_CIPHER_OPERATION_FAILED);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is OpenSSL's */
static int final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    struct aead_context *context = cctx;

    (void)out;
    (void)outsize;
    *outl = 0;
    return context->has_key && !context->record_is_next && finish(context);
}

static int one_shot(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                    const unsigned char *in, size_t inl)
{
    struct aead_context *context = cctx;

    if (outsize < inl)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (in == NULL && out != NULL ? !final(context, out, outl, 0)
                                  : !context->has_key || !step(context, out, outl, in, inl))
        return false;
    *outl = inl;
    return true;
}

/* Reading the tag ends the message. */
static bool get_tag(struct aead_context *context, OSSL_PARAM *param)
{
    if (context->direction != ENCRYPT || !context->has_tag)
        return CONTEXT_FAIL(context, PROV_R_TAG_NOT_SET);
    if (param_octets(param) == NULL)
        return aead_answered(context, false);
    if (param->data_size != context->one_call.keyed_tag_bytes)
        return false;
    context->has_tag = false;
    context->iv_state = IV_SPENT;
    return aead_give_tag(context, param, param->data_size);
}

static bool get_param(struct aead_context *context, OSSL_PARAM *param)
{
    if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TAG))
        return get_tag(context, param);
    if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD))
        return aead_answered(context, param_set_size(param, context->record_overhead));
    return !asks_for_iv(param) || aead_give_iv(context, param);
}

static bool set_params(struct aead_context *context, const struct aead_settings *settings)
{
    return (settings->tag == NULL || aead_set_tag_or_length(context, settings->tag)) &&
           (settings->iv_length == NULL ||
            aead_set_iv_length(context, settings->iv_length, IV_ABSENT)) &&
           (settings->header == NULL ||
            tls_set_aead_header(context, settings->header, record_layout(context),
                                PROV_R_INVALID_DATA)) &&
           (settings->fixed_iv == NULL ||
            tls_set_fixed_iv(context, settings->fixed_iv, TLS_FIXED_IV_BYTES));
}

DEFINE_CONTEXT_PARAMS(gettable, AEAD_GETTABLE_PARAMS,
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_IV, NULL, 0),
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, NULL, 0),
                      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD, NULL))

DEFINE_CONTEXT_PARAMS(settable, AEAD_SETTABLE_TLS_PARAMS)

static const OSSL_DISPATCH functions[] =
    AEAD_FUNCTIONS(update, final, one_shot, gettable, settable);

/* OpenSSL's name reports an IV of 12 bytes, and its contexts start with 7. */
const struct aead_mode ccm_mode = {
    AEAD_MODE,
    .evp_mode = EVP_CIPH_CCM_MODE,
    .aead = &ccm_aead,
    .first_iv_bytes = 7,
    .first_tag_bytes = 12,
    .functions = functions,
    .note_init = note_init,
    .get_param = get_param,
    .set_params = set_params,
};
