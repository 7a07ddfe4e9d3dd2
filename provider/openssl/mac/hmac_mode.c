/* HMAC as an EVP_MAC. As in OpenSSL, a call that comes before a key fails without an error. */
#include <openssl/err.h>
#include <openssl/evperr.h>

#include "openssl/mac/hmac_context.h"

static void *new_context(const struct offer *offer)
{
    struct hmac_context *context = host_allocate(offer->host, sizeof *context);

    if (context == NULL)
        return NULL;
    context->choice = (struct digest_choice){.user = offer};
    context->phase = WITHOUT_KEY;
    context->passed_update = NULL;
    context->passed_tag_bytes = 0;
    context->record.padded_bytes = 0;
    context->record.has_header = false;
    context->record.tag_bytes = 0;
    return context;
}

static void free_context(void *mctx)
{
    struct hmac_context *context = mctx;

    if (context == NULL)
        return;
    hmac_drop_key(context, WITHOUT_KEY);
    if (context->record.has_header)
        wipe(&context->record, sizeof context->record);
    passed_context_close(&context->choice.passed, hmac_host(context));
    release_aligned(&hmac_host(context)->allocator, context);
}

static void *duplicate_context(void *mctx)
{
    const struct hmac_context *context = mctx;
    struct hmac_context *copy = new_context(context->choice.user);

    if (copy == NULL)
        return NULL;
    if (!passed_context_copy(&copy->choice.passed, hmac_host(context), &context->choice.passed)) {
        free_context(copy);
        return NULL;
    }
    copy->choice.ours = context->choice.ours;
    copy->phase = context->phase;
    copy->passed_update = context->passed_update;
    copy->passed_tag_bytes = context->passed_tag_bytes;
    if (context->record.padded_bytes > 0 || context->record.has_header)
        copy->record = context->record;
    if (hmac_has_key(context))
        memcpy(&copy->hmac, &context->hmac, (size_t)opaque(sizeof copy->hmac));
    wipe_registers();
    return copy;
}

static int pass_init_on(struct hmac_context *context, const uint8_t *key, size_t size)
{
    const struct passed_context *passed = &context->choice.passed;

    if (key != NULL)
        hmac_pass_key_on(context);
    return OSSL_FUNC_mac_init(passed_function(passed, OSSL_FUNC_MAC_INIT))(passed->context, key,
                                                                           size, NULL);
}

/* OpenSSL did until 3.0.3. */
static bool takes_init_without_key(const struct host *host)
{
    return !host_is_at_least(host, 3, 1) && host->patch_version < 3;
}

static int init(void *mctx, const unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    struct hmac_context *context = mctx;

    if (params != NULL && !hmac_set_params(context, params))
        return false;
    if (key == NULL && context->phase != PASSED_ON)
        return hmac_has_key(context) ? hmac_start_message(context)
                                     : takes_init_without_key(hmac_host(context));
    if (key != NULL && context->choice.ours != NULL)
        return hmac_take_key(context, key, keylen);
    return context->choice.passed.context != NULL && pass_init_on(context, key, keylen);
}

__attribute__((noinline)) static int update_otherwise(struct hmac_context *context,
                                                      const uint8_t *in, size_t size)
{
    if (context->phase == WITHOUT_KEY)
        return false;
    if (context->record.padded_bytes > 0)
        return hmac_record_update(&context->record, &context->hmac, in, size);
    if (size == 0)
        return true;
    if (context->phase == IN_MESSAGE)
        return FAIL_BECAUSE(hmac_host(context), PROV_R_INVALID_DATA, "the buffer is NULL");
    /* Before 3.2 OpenSSL takes it, and only a further final gives garbage. That one we refuse. */
    return !host_is_at_least(hmac_host(context), 3, 2) ||
           FAIL(hmac_host(context), ERR_PACK(ERR_LIB_EVP, 0, EVP_R_UPDATE_ERROR));
}

static int update(void *mctx, const unsigned char *in, size_t size)
{
    struct hmac_context *context = mctx;

    if (context->phase == PASSED_ON)
        return context->passed_update(context->choice.passed.context, in, size);
    if (context->phase != IN_MESSAGE || context->record.padded_bytes > 0 || in == NULL)
        return update_otherwise(context, in, size);
    hash_update(&context->hmac.hash, in, size);
    return true;
}

static int final(void *mctx, unsigned char *out, size_t *outl, size_t outsize)
{
    struct hmac_context *context = mctx;
    const struct passed_context *passed = &context->choice.passed;

    if (context->phase == PASSED_ON)
        return OSSL_FUNC_mac_final(passed_function(passed, OSSL_FUNC_MAC_FINAL))(
            passed->context, out, outl, outsize);
    *outl = 0;
    if (context->phase == WITHOUT_KEY)
        return false;

    const size_t size = context->hmac.hash.digest->digest_bytes;

    if (out == NULL || outsize < size)
        return FAIL(hmac_host(context), PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (context->record.padded_bytes > 0) {
        *outl = hmac_record_tag(&context->record, out, size);
        return *outl > 0;
    }
    if (context->phase == AFTER_TAG)
        return FAIL(hmac_host(context), ERR_PACK(ERR_LIB_EVP, 0, EVP_R_FINAL_ERROR));
    context->phase = AFTER_TAG;
    *outl = size;
    hmac_finish(&context->hmac, out);
    return true;
}

static void list_functions(struct offer *offer)
{
    static const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_MAC_DUPCTX, duplicate_context),
        DISPATCH(OSSL_FUNC_MAC_FREECTX, free_context),
        DISPATCH(OSSL_FUNC_MAC_INIT, init),
        DISPATCH(OSSL_FUNC_MAC_UPDATE, update),
        DISPATCH(OSSL_FUNC_MAC_FINAL, final),
        {0},
    };

    offer_functions(offer, functions);
    hmac_offer_params(offer);
}

static void plan(struct offer *offer, struct bid bids[DIRECTION_COUNT])
{
    bids[0] = digest_user_bid(offer);
}

const struct mode hmac_mode = {OSSL_OP_MAC, list_functions, plan, new_context, NULL};
