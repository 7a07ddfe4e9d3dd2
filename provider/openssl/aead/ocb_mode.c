/* OCB, which holds back part of a block until the message ends. */
#include <openssl/err.h>
#include <openssl/evp.h>

#include "core/words.h"
#include "modes/aead/ocb.h"
#include "modes/overlap.h"
#include "openssl/aead/aead_params.h"

enum {
    COLD_LINES = 25,
};

static void note_init(struct aead_context *context, unsigned news)
{
    if (news == NEW_IV)
        aead_context_prefetch(context, 1, COLD_LINES);
    wipe(&context->ocb, sizeof context->ocb);
    /* A message cannot go on under another key. */
    if ((news & NEW_KEY) != 0 && context->iv_state == IV_IN_USE)
        context->iv_state = IV_SPENT;
}

/* Not inlined, since its frame would cost every update of a few bytes. */
__attribute__((noinline)) static bool try_to_start(struct aead_context *context)
{
    if (context->iv_state == IV_GIVEN && context->has_key && context->tag_bytes > 0)
        aead_context_start(context, AEAD_SIZE_UNKNOWN);
    return context->iv_state == IV_IN_USE;
}

static inline bool ensure_started(struct aead_context *context)
{
    return context->iv_state == IV_IN_USE || try_to_start(context);
}

static inline void hold(struct held_bytes *held, const uint8_t *in, size_t size)
{
    if (size == 0)
        return;
    copy_short(held->bytes + held->size, in, size);
    held->size += (uint32_t)size;
    wipe_general_registers();
}

/*
 * The output runs ahead of the input by what was held, so the input's end is read first and the
 * whole blocks are moved if they are in its way.
 */
__attribute__((noinline)) static bool take_after_held(struct aead_context *context,
                                                      struct held_bytes *held, uint8_t *out,
                                                      const uint8_t *in, size_t size)
{
    const size_t head = OCB_BLOCK_BYTES - held->size;
    const size_t extra = (size - head) % OCB_BLOCK_BYTES;
    const size_t body_bytes = size - head - extra;
    const uint8_t *body = in + head;
    uint8_t *body_out = out != NULL ? out + OCB_BLOCK_BYTES : NULL;
    struct held_bytes first;

    copy_without_trace(first.bytes, held->bytes);
    first.size = held->size;
    hold(&first, in, head);
    held->size = 0;
    hold(held, in + size - extra, extra);
    if (out != NULL && body_bytes > 0 &&
        overtakes_input(body_out, body, OCB_BLOCK_BYTES + body_bytes)) {
        body = memmove(body_out, body, body_bytes);
        wipe_registers();
    }

    const bool done = aead_context_take(context, out, first.bytes, OCB_BLOCK_BYTES) &&
                      (body_bytes == 0 || aead_context_take(context, body_out, body, body_bytes));

    wipe(&first, sizeof first);
    return done;
}

static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    struct aead_context *context = cctx;
    struct held_bytes *held = out != NULL ? &context->ocb.text : &context->ocb.aad;
    const size_t released = (held->size + inl) / OCB_BLOCK_BYTES * OCB_BLOCK_BYTES;
    bool done = true;

    if (!ensure_started(context))
        return false;
    if (outsize < released)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (in == NULL && inl > 0)
        return CONTEXT_FAIL_BECAUSE(context, PROV_R_CIPHER_OPERATION_FAILED, "a buffer is NULL");
    *outl = released;
    if (released == 0) {
        hold(held, in, inl);
    } else if (held->size > 0) {
        done = take_after_held(context, held, out, in, inl);
    } else {
        hold(held, in + released, inl - released);
        done = aead_context_take(context, out, in, released);
    }
    return done || CONTEXT_FAIL(context, PROV_R_CIPHER_OPERATION_FAILED);
}

/* As in OpenSSL, a tag that does not match leaves the message open for another. */
static int final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    struct aead_context *context = cctx;
    const struct held_bytes *text = &context->ocb.text;
    const struct held_bytes *aad = &context->ocb.aad;

    if (!ensure_started(context) || context->tag_bytes == 0)
        return false;
    if (text->size > (out != NULL ? outsize : 0))
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    *outl = text->size;

    const bool done =
        (text->size == 0 || aead_context_take(context, out, text->bytes, text->size)) &&
        (aad->size == 0 || aead_context_take(context, NULL, aad->bytes, aad->size));

    wipe(&context->ocb, sizeof context->ocb);
    if (!done || !aead_context_finish(context))
        return false;
    context->iv_state = IV_SPENT;
    return true;
}

/* Text here is never held back, so part of a block must be its last. */
static int one_shot(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                    const unsigned char *in, size_t inl)
{
    struct aead_context *context = cctx;

    if (in == NULL)
        return final(context, out, outl, outsize);
    if (out == NULL)
        return update(context, out, outl, outsize, in, inl);
    if (outsize < inl)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    *outl = inl;
    return (ensure_started(context) && (inl == 0 || aead_context_take(context, out, in, inl))) ||
           CONTEXT_FAIL(context, PROV_R_CIPHER_OPERATION_FAILED);
}

static bool get_param(struct aead_context *context, OSSL_PARAM *param)
{
    if (!param_is(param, OSSL_CIPHER_PARAM_AEAD_TAG))
        return !asks_for_iv(param) || aead_give_iv(context, param);
    if (param->data_type != OSSL_PARAM_OCTET_STRING)
        return CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
    if (context->direction != ENCRYPT || param->data_size != context->tag_bytes)
        return CONTEXT_FAIL(context, PROV_R_INVALID_TAG_LENGTH);
    return aead_give_tag(context, param, context->tag_bytes);
}

/* Its length is set first, and may be 0, with which no message starts. */
static bool set_tag(struct aead_context *context, const OSSL_PARAM *param)
{
    if (param->data_type != OSSL_PARAM_OCTET_STRING)
        return CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
    if (param->data != NULL && context->direction == ENCRYPT)
        return CONTEXT_FAIL(context, ERR_R_PASSED_INVALID_ARGUMENT);
    if (param->data != NULL ? param->data_size != context->tag_bytes
                            : param->data_size > AEAD_MAX_TAG_BYTES)
        return CONTEXT_FAIL(context, PROV_R_INVALID_TAG_LENGTH);
    if (param->data != NULL)
        aead_keep_tag(context, param);
    context->tag_bytes = (uint8_t)param->data_size;
    return true;
}

static bool set_params(struct aead_context *context, const struct aead_settings *settings)
{
    return (settings->tag == NULL || set_tag(context, settings->tag)) &&
           (settings->iv_length == NULL ||
            aead_set_iv_length(context, settings->iv_length, IV_ABSENT)) &&
           (settings->key_length == NULL || check_key_length(context->offer, settings->key_length));
}

DEFINE_CONTEXT_PARAMS(gettable, AEAD_GETTABLE_PARAMS,
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_IV, NULL, 0),
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, NULL, 0))

DEFINE_CONTEXT_PARAMS(settable, OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
                      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_IVLEN, NULL),
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, 0))

static const OSSL_DISPATCH functions[] =
    AEAD_FUNCTIONS(update, final, one_shot, gettable, settable);

const struct aead_mode ocb_mode = {
    AEAD_MODE,
    .evp_mode = EVP_CIPH_OCB_MODE,
    .aead = &ocb_aead,
    .first_iv_bytes = 12,
    .first_tag_bytes = AEAD_MAX_TAG_BYTES,
    .functions = functions,
    .note_init = note_init,
    .get_param = get_param,
    .set_params = set_params,
};
