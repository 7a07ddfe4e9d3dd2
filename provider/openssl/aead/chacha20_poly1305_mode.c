/* ChaCha20-Poly1305, whose nonce is zeros until it is given, and serves until it is replaced. */
#include "modes/aead/chacha20_poly1305.h"
#include "openssl/aead/aead_params.h"
#include "openssl/tls/aead_records.h"

#define PARAM_POLY1305_KERNEL "poly1305-kernel"

enum {
    NONCE_BYTES = 12,
};

static const struct record_layout record_layout = {0, AEAD_MAX_TAG_BYTES};

static void note_init(struct aead_context *context, unsigned news)
{
    if (news == 0)
        return;
    context->iv_state = IV_GIVEN;
    context->record_is_next = false;
    if ((news & NEW_IV) != 0)
        context->chacha.iv_is_finished = false;
}

/* RFC 7905 adds the record's number to the IV. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the type is start_record_fn */
static bool start_record(struct aead_context *context, uint8_t *unsent, size_t payload_bytes)
{
    uint8_t nonce[NONCE_BYTES];
    const struct aead_terms terms = {nonce, NONCE_BYTES, AEAD_MAX_TAG_BYTES, payload_bytes};

    (void)unsent;
    if (payload_bytes != tls_announced_bytes(context))
        return false;
    memcpy(nonce, context->iv, TLS_FIXED_IV_BYTES);
    store_le64(nonce + TLS_FIXED_IV_BYTES,
               load_le64(context->iv + TLS_FIXED_IV_BYTES) ^ load_le64(context->record_header));
    context->aead->start(context->key, context->message, &terms);
    return true;
}

static inline bool ensure_started(struct aead_context *context)
{
    if (context->iv_state == IV_IN_USE)
        return true;
    if (context->iv_state == IV_SPENT)
        return false;
    aead_context_start(context, AEAD_SIZE_UNKNOWN);
    return true;
}

/* Before 4.0, a program that gives no tag gets no check. Some have stored data without one. */
static bool finish(struct aead_context *context)
{
    if (context->direction == DECRYPT && context->tag_bytes == 0 &&
        host_is_at_least(context->offer->host, 4, 0))
        return CONTEXT_FAIL(context, PROV_R_TAG_NOT_SET);
    if (!ensure_started(context))
        return false;
    context->iv_state = IV_GIVEN;
    return aead_context_finish(context);
}

/* To some releases this call ends the message, and to others it is nothing. This suits both. */
__attribute__((noinline)) static bool finish_and_stay_open(struct aead_context *context)
{
    uint8_t saved[CHACHA20_POLY1305_MESSAGE_ROOM];
    const size_t size = context->aead->message_state_bytes;

    memcpy(saved, context->message, size);

    const bool is_good = finish(context);

    memcpy(context->message, saved, size);
    context->iv_state = IV_IN_USE;
    wipe(saved, sizeof saved);
    wipe_registers();
    return is_good;
}

/* Without input, the message ends. */
__attribute__((always_inline)) static inline bool step(struct aead_context *context, uint8_t *out,
                                                       size_t *out_size, size_t room,
                                                       const uint8_t *in, size_t size)
{
    if (room < size)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (!context->has_key)
        return CONTEXT_FAIL(context, PROV_R_NO_KEY_SET);
    if (context->record_is_next) {
        context->chacha.record_was_good =
            tls_run_aead_record(context, record_layout, start_record, out, out_size, in, size);
        return context->chacha.record_was_good;
    }
    *out_size = size;
    if (in == NULL)
        return finish(context);
    return ensure_started(context) && aead_context_take(context, out, in, size);
}

static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    struct aead_context *context = cctx;

    *outl = 0;
    return !context->chacha.iv_is_finished &&
           (inl == 0 || step(context, out, outl, outsize, in, inl));
}

static int final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    struct aead_context *context = cctx;

    /* A record needs no final, but may have one. */
    *outl = 0;
    if (context->iv_state == IV_SPENT && !context->record_is_next)
        return context->chacha.record_was_good;
    if (!step(context, out, outl, outsize, NULL, 0))
        return false;
    context->chacha.iv_is_finished = host_is_at_least(context->offer->host, 4, 0);
    return true;
}

static int one_shot(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                    const unsigned char *in, size_t inl)
{
    struct aead_context *context = cctx;

    *outl = 0;
    if (inl == 0 && in == NULL && context->iv_state == IV_IN_USE && !context->record_is_next)
        return finish_and_stay_open(context);
    return (inl == 0 && in != NULL) || step(cctx, out, outl, outsize, in, inl);
}

static bool get_tag(const struct aead_context *context, OSSL_PARAM *param)
{
    if (param->data_type != OSSL_PARAM_OCTET_STRING)
        return aead_answered(context, false);
    if (context->direction != ENCRYPT)
        return CONTEXT_FAIL(context, PROV_R_TAG_NOT_SET);
    if (!aead_takes_tag(context->aead, param->data_size))
        return CONTEXT_FAIL(context, PROV_R_INVALID_TAG_LENGTH);
    return aead_give_tag(context, param, param->data_size);
}

static bool get_param(struct aead_context *context, OSSL_PARAM *param)
{
    if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TAG))
        return get_tag(context, param);
    if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD))
        return aead_answered(context, param_set_size(param, context->record_overhead));
    return !param_is(param, PARAM_POLY1305_KERNEL) ||
           aead_answered(context, param_set_text(param, context->offer->aead.hash->name));
}

static bool set_iv_length(struct aead_context *context, const OSSL_PARAM *param)
{
    if (!aead_set_iv_length(context, param, context->iv_state))
        return false;
    context->chacha.iv_is_finished = false;
    return true;
}

static bool set_fixed_iv(struct aead_context *context, const OSSL_PARAM *param)
{
    if (!tls_set_fixed_iv(context, param, NONCE_BYTES))
        return false;
    context->iv_state = context->iv_state == IV_IN_USE ? IV_SPENT : IV_GIVEN;
    context->chacha.record_was_good = false;
    return true;
}

static bool set_params(struct aead_context *context, const struct aead_settings *settings)
{
    return (settings->key_length == NULL ||
            check_key_length(context->offer, settings->key_length)) &&
           (settings->iv_length == NULL || set_iv_length(context, settings->iv_length)) &&
           (settings->tag == NULL || aead_set_tag_or_length(context, settings->tag)) &&
           (settings->header == NULL ||
            tls_set_aead_header(context, settings->header, record_layout, PROV_R_INVALID_DATA)) &&
           (settings->fixed_iv == NULL || set_fixed_iv(context, settings->fixed_iv));
}

DEFINE_CONTEXT_PARAMS(gettable, AEAD_GETTABLE_PARAMS,
                      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD, NULL),
                      OSSL_PARAM_utf8_string(PARAM_POLY1305_KERNEL, NULL, 0))

DEFINE_CONTEXT_PARAMS(settable, AEAD_SETTABLE_TLS_PARAMS,
                      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL))

static const OSSL_DISPATCH functions[] =
    AEAD_FUNCTIONS(update, final, one_shot, gettable, settable);

const struct aead_mode chacha20_poly1305_mode = {
    AEAD_MODE,
    .aead = &chacha20_poly1305_aead,
    .first_iv_bytes = NONCE_BYTES,
    .functions = functions,
    .note_init = note_init,
    .get_param = get_param,
    .set_params = set_params,
};
