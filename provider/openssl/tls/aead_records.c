#include "openssl/tls/aead_records.h"

/* libssl's length counts the nonce, and when opening the tag; the one that is hashed does not. */
bool tls_set_aead_header(struct aead_context *context, const OSSL_PARAM *param,
                         struct record_layout layout, uint32_t reason)
{
    const size_t excess =
        layout.nonce_bytes + (context->direction == DECRYPT ? layout.tag_bytes : 0);

    if (param_octets(param) == NULL)
        return CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
    if (param->data_size != TLS_HEADER_BYTES)
        return CONTEXT_FAIL(context, reason);
    /* Even if the header is refused below, what comes next must not pass for a plain message. */
    context->record_is_next = true;
    memcpy(context->record_header, param->data, TLS_HEADER_BYTES);

    const size_t length = tls_announced_bytes(context);

    if (length < excess)
        return CONTEXT_FAIL(context, reason);
    store_le16(context->record_header + TLS_HEADER_BYTES - 2,
               __builtin_bswap16((uint16_t)(length - excess)));
    context->record_overhead = (uint8_t)layout.tag_bytes;
    return true;
}

bool tls_set_fixed_iv(struct aead_context *context, const OSSL_PARAM *param, size_t size)
{
    if (param_octets(param) == NULL)
        return CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
    if (param->data_size != size)
        return CONTEXT_FAIL(context, PROV_R_INVALID_IV_LENGTH);
    memmove(context->iv, param->data, size);
    return true;
}

static inline bool crypt_payload(struct aead_context *context, uint8_t *out, const uint8_t *in,
                                 size_t size)
{
    return aead_context_take(context, NULL, context->record_header, TLS_HEADER_BYTES) &&
           ((size == 0 && context->aead->intake != AEAD_ONE_CALL) ||
            aead_context_take(context, out, in, size));
}

static bool seal_payload(struct aead_context *context, uint8_t *out, const uint8_t *in, size_t size,
                         size_t tag_bytes)
{
    if (!crypt_payload(context, out, in, size))
        return false;
    context->aead->finish(context->key, context->message, context->tag);
    copy_short(out + size, context->tag, tag_bytes);
    wipe_general_registers();
    return true;
}

static bool open_payload(struct aead_context *context, uint8_t *out, const uint8_t *in, size_t size,
                         size_t tag_bytes)
{
    /* The output may overwrite it. */
    copy_short(context->tag, in + size, tag_bytes);
    if (!crypt_payload(context, out, in, size))
        return false;

    const bool authentic =
        aead_verify(context->aead, context->key, context->message, context->tag, tag_bytes);

    if (!authentic)
        wipe(out, size);
    return authentic;
}

bool tls_run_aead_record(struct aead_context *context, struct record_layout layout,
                         start_record_fn *start, uint8_t *out, size_t *out_size, const uint8_t *in,
                         size_t size)
{
    const bool sealing = context->direction == ENCRYPT;
    const size_t payload_bytes = size - layout.nonce_bytes - layout.tag_bytes;
    const bool done = out != NULL && in != NULL && (out == in || layout.nonce_bytes == 0) &&
                      size >= layout.nonce_bytes + layout.tag_bytes &&
                      start(context, out, payload_bytes) &&
                      (sealing ? seal_payload : open_payload)(context, out + layout.nonce_bytes,
                                                              in + layout.nonce_bytes,
                                                              payload_bytes, layout.tag_bytes);

    context->record_is_next = false;
    context->iv_state = IV_SPENT;
    context->has_tag = false;
    if (done)
        *out_size = sealing ? size : payload_bytes;
    return done;
}
