/* Poly1305 as an EVP_MAC. A key serves one message. */
#include <openssl/err.h>

#include "modes/mac/poly1305_mac.h"
#include "openssl/registry/offer.h"

struct poly1305_context {
    const struct offer *offer;
    bool has_key;
    bool key_is_used; /* an update or a final has come since it was set */
    struct poly1305_mac mac;
};

static void *new_context(const struct offer *offer)
{
    struct poly1305_context *context = host_allocate(offer->host, sizeof *context);

    if (context == NULL)
        return NULL;
    context->offer = offer;
    context->has_key = false;
    context->key_is_used = false;
    poly1305_mac_init(&context->mac);
    return context;
}

static void free_context(void *mctx)
{
    struct poly1305_context *context = mctx;

    if (context == NULL)
        return;
    poly1305_mac_destroy(&context->mac, &context->offer->host->allocator);
    release_aligned(&context->offer->host->allocator, context);
}

static void *copy_context(void *mctx)
{
    const struct poly1305_context *context = mctx;
    struct poly1305_context *copy = new_context(context->offer);

    if (copy == NULL)
        return NULL;
    copy->has_key = context->has_key;
    copy->key_is_used = context->key_is_used;
    if (!context->has_key ||
        poly1305_mac_copy(&copy->mac, &context->mac, &context->offer->host->allocator))
        return copy;
    free_context(copy);
    host_raise(context->offer->host, ERR_R_MALLOC_FAILURE, NULL, __FILE__, __LINE__, __func__);
    return NULL;
}

static bool set_key(struct poly1305_context *context, const uint8_t *key, size_t size)
{
    if (key == NULL || size != POLY1305_KEY_BYTES)
        return CONTEXT_FAIL(context, PROV_R_INVALID_KEY_LENGTH);
    poly1305_mac_start(&context->mac, key);
    context->has_key = true;
    context->key_is_used = false;
    return true;
}

/* Before 3.6, OpenSSL does not look at the key's type. */
static int set_params(void *mctx, const OSSL_PARAM params[])
{
    struct poly1305_context *context = mctx;

    for (const OSSL_PARAM *param = params; param_exists(param); param++) {
        if (!param_is(param, OSSL_MAC_PARAM_KEY))
            continue;
        if (param->data_type != OSSL_PARAM_OCTET_STRING &&
            host_is_at_least(context->offer->host, 3, 6))
            return false;
        return set_key(context, param->data, param->data_size);
    }
    return true;
}

/* As in OpenSSL, a refusal to use the key again queues no error. */
static int init(void *mctx, const unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    struct poly1305_context *context = mctx;

    if (!set_params(context, params))
        return false;
    return key != NULL ? set_key(context, key, keylen) : !context->key_is_used;
}

static int update(void *mctx, const unsigned char *in, size_t size)
{
    struct poly1305_context *context = mctx;

    if (size > 0 && !context->has_key)
        return CONTEXT_FAIL(context, PROV_R_NO_KEY_SET);
    if (size > 0 && in == NULL)
        return CONTEXT_FAIL_BECAUSE(context, PROV_R_INVALID_DATA, "the input is NULL");
    context->key_is_used = true;
    if (size > 0)
        poly1305_mac_update(context->offer->poly1305, &context->mac, in, size,
                            &context->offer->host->allocator);
    return true;
}

static int final(void *mctx, unsigned char *out, size_t *outl, size_t outsize)
{
    struct poly1305_context *context = mctx;

    if (!context->has_key)
        return CONTEXT_FAIL(context, PROV_R_NO_KEY_SET);
    if (out == NULL || outsize < POLY1305_TAG_BYTES)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    context->has_key = false;
    context->key_is_used = true;
    poly1305_mac_finish(context->offer->poly1305, &context->mac, out);
    *outl = POLY1305_TAG_BYTES;
    return true;
}

static bool describe(const struct algorithm *algorithm, const struct mode *mode, OSSL_PARAM *params)
{
    (void)algorithm;
    (void)mode;
    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (param_is(param, OSSL_MAC_PARAM_SIZE) && !param_set_size(param, POLY1305_TAG_BYTES))
            return false;
    return true;
}

/* Since this exists, libcrypto asks it for the size too. */
static int get_context_params(void *mctx, OSSL_PARAM params[])
{
    const struct poly1305_context *context = mctx;

    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (param_is(param, OSSL_MAC_PARAM_SIZE)) {
            if (!param_set_size(param, POLY1305_TAG_BYTES))
                return false;
        } else if (!param_report_kernel(param, context->offer->poly1305->traits.name, true)) {
            return CONTEXT_FAIL(context, PROV_R_FAILED_TO_SET_PARAMETER);
        }
    return true;
}

DEFINE_PARAMS(gettable_params, OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, NULL))

DEFINE_CONTEXT_PARAMS(gettable_context_params, OSSL_PARAM_utf8_string(PARAM_KERNEL, NULL, 0),
                      OSSL_PARAM_int(PARAM_CONSTANT_TIME, NULL))

DEFINE_CONTEXT_PARAMS(settable_params, OSSL_PARAM_octet_string(OSSL_MAC_PARAM_KEY, NULL, 0))

static void list_functions(struct offer *offer)
{
    static const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_MAC_DUPCTX, copy_context),
        DISPATCH(OSSL_FUNC_MAC_FREECTX, free_context),
        DISPATCH(OSSL_FUNC_MAC_INIT, init),
        DISPATCH(OSSL_FUNC_MAC_UPDATE, update),
        DISPATCH(OSSL_FUNC_MAC_FINAL, final),
        DISPATCH(OSSL_FUNC_MAC_GETTABLE_PARAMS, gettable_params),
        DISPATCH(OSSL_FUNC_MAC_GET_CTX_PARAMS, get_context_params),
        DISPATCH(OSSL_FUNC_MAC_SET_CTX_PARAMS, set_params),
        DISPATCH(OSSL_FUNC_MAC_GETTABLE_CTX_PARAMS, gettable_context_params),
        DISPATCH(OSSL_FUNC_MAC_SETTABLE_CTX_PARAMS, settable_params),
        {0},
    };

    offer_functions(offer, functions);
}

static void plan(struct offer *offer, struct bid bids[DIRECTION_COUNT])
{
    const struct candidate chosen = poly1305_choose(offer->policy);

    offer->poly1305 = (const void *)chosen.kernel;
    bids[ENCRYPT] =
        (struct bid){chosen.kernel, WORK_PARALLEL, chosen.cost->per_pass / chosen.cost->blocks,
                     cost_of(chosen.cost, LONG_RUN_BLOCKS)};
}

const struct mode poly1305_mode = {OSSL_OP_MAC, list_functions, plan, new_context, describe};
