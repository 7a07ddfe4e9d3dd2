#include "openssl/tls/gcm_nonces.h"

/* How EVP_CTRL_GCM_SET_IV_FIXED says that it gives the first nonce too. */
#define WHOLE_IV SIZE_MAX

bool gcm_set_fixed_iv(struct aead_context *context, const uint8_t *fixed, size_t size)
{
    if (size == WHOLE_IV) {
        memmove(context->iv, fixed, context->iv_bytes);
    } else {
        if (size < TLS_FIXED_IV_BYTES || size > context->iv_bytes ||
            context->iv_bytes - size < TLS_SEQUENCE_BYTES)
            return false;
        memmove(context->iv, fixed, size);
        if (context->direction == ENCRYPT) {
            if (!host_random(context->offer->host, context->iv + size, context->iv_bytes - size))
                return false;
            context->gcm.iv_is_random = true;
        }
    }
    context->gcm.iv_counts = true;
    context->iv_state = IV_GIVEN;
    return true;
}

/* Where the carry ends when an IV that is shorter than a nonce counts; NULL if it has run out. */
static uint8_t *last_byte_with_room(uint8_t *iv, size_t size)
{
    while (size > 0 && iv[size - 1] == UINT8_MAX)
        size--;
    return size > 0 ? iv + size - 1 : NULL;
}

bool gcm_start_with_next_nonce(struct aead_context *context, uint8_t *nonce, size_t size)
{
    uint8_t *end = context->iv + context->iv_bytes;
    const bool is_short = context->iv_bytes < TLS_SEQUENCE_BYTES;
    uint8_t *carry_end = is_short ? last_byte_with_room(context->iv, context->iv_bytes) : end;

    if (!context->gcm.iv_counts || !context->has_key || carry_end == NULL)
        return false;
    /* EVP_CTRL_GCM_IV_GEN passes 0 for the whole IV. */
    if (size == 0 || size > context->iv_bytes)
        size = context->iv_bytes;
    aead_context_start(context, AEAD_SIZE_UNKNOWN);
    memcpy(nonce, end - size, size);
    if (is_short)
        while (end > carry_end)
            ++*--end;
    else
        store_be64(end - TLS_SEQUENCE_BYTES, load_be64(end - TLS_SEQUENCE_BYTES) + 1);
    return true;
}

bool gcm_start_with_given_nonce(struct aead_context *context, const uint8_t *nonce, size_t size)
{
    if (!context->gcm.iv_counts || !context->has_key || context->direction != DECRYPT ||
        size > context->iv_bytes)
        return false;
    memcpy(context->iv + context->iv_bytes - size, nonce, size);
    aead_context_start(context, AEAD_SIZE_UNKNOWN);
    return true;
}

bool gcm_start_record(struct aead_context *context, uint8_t *nonce, size_t payload_bytes)
{
    (void)payload_bytes;
    if (context->direction == DECRYPT)
        return gcm_start_with_given_nonce(context, nonce, TLS_SEQUENCE_BYTES);
    /* One more would repeat a nonce. */
    if (context->gcm.records_sealed == UINT64_MAX)
        return CONTEXT_FAIL(context, PROV_R_TOO_MANY_RECORDS);
    context->gcm.records_sealed++;
    return gcm_start_with_next_nonce(context, nonce, TLS_SEQUENCE_BYTES);
}
