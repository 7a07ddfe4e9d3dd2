/*
 * HMAC's context. As in OpenSSL, a digest takes effect with the next key, so a message may go on
 * here while a passed context has the next digest, or the reverse.
 */
#ifndef SLICED_OPENSSL_MAC_HMAC_CONTEXT_H
#define SLICED_OPENSSL_MAC_HMAC_CONTEXT_H

#include "openssl/digest/choice.h"
#include "openssl/tls/hmac_records.h"

enum hmac_phase {
    WITHOUT_KEY,
    IN_MESSAGE,
    AFTER_TAG,
    PASSED_ON,
};

struct hmac_context {
    alignas(CACHE_LINE) struct digest_choice choice;
    enum hmac_phase phase;
    OSSL_FUNC_mac_update_fn *passed_update; /* while it is passed on */
    size_t passed_tag_bytes;                /* likewise, once that context has told */
    struct hmac_record record;
    struct hmac hmac; /* only while the key is here */
};

static inline bool hmac_has_key(const struct hmac_context *context)
{
    return context->phase == IN_MESSAGE || context->phase == AFTER_TAG;
}

static inline const struct host *hmac_host(const struct hmac_context *context)
{
    return context->choice.user->host;
}

static inline void hmac_drop_key(struct hmac_context *context, enum hmac_phase next)
{
    if (hmac_has_key(context))
        hmac_wipe(&context->hmac);
    context->phase = next;
}

static inline bool hmac_start_message(struct hmac_context *context)
{
    hmac_restart(&context->hmac);
    context->phase = IN_MESSAGE;
    return true;
}

/* The digest is ours. */
static inline bool hmac_take_key(struct hmac_context *context, const uint8_t *key, size_t size)
{
    const struct offer *digest = context->choice.ours;

    if (size > PTRDIFF_MAX) /* as HMAC() makes of a negative length */
        return FAIL(hmac_host(context), PROV_R_INVALID_KEY_LENGTH);
    passed_context_close(&context->choice.passed, hmac_host(context));
    hmac_drop_key(context, IN_MESSAGE);
    hmac_set_key(&context->hmac, digest_of(digest->algorithm), digest->digest_kernel, key, size);
    return true;
}

/* The passed context is about to get a key. */
static inline void hmac_pass_key_on(struct hmac_context *context)
{
    hmac_drop_key(context, PASSED_ON);
    context->passed_update =
        OSSL_FUNC_mac_update(passed_function(&context->choice.passed, OSSL_FUNC_MAC_UPDATE));
    context->passed_tag_bytes = 0;
}

/* hmac_params.c */
int hmac_set_params(void *mctx, const OSSL_PARAM params[]);
void hmac_offer_params(struct offer *offer);

#endif
