/* KASUMI-F9 as an EVP_MAC. The key, IV and direction last; `bits` is for one message. */
#include "modes/mac/f9.h"
#include "openssl/cipher/keyed.h"

#define PARAM_DIRECTION "direction"
#define PARAM_BITS "bits"

enum phase {
    BEFORE_MESSAGE,
    IN_MESSAGE,
    AFTER_TAG,
};

struct f9_context {
    struct keyed_context common;
    uint8_t iv[MISTY_BLOCK_BYTES];
    bool has_iv;
    struct f9_state state;
    /* The latest block waits even when it is whole, since `bits` may cut it short. */
    uint8_t waiting[MISTY_BLOCK_BYTES];
    size_t waiting_bytes;
    uint64_t message_bytes;
    size_t bits;
    bool has_bits;
    bool has_used_bits; /* an update or a final has come since they were set */
    unsigned direction;
    enum phase phase;
};

static void *new_context(const struct offer *offer)
{
    return keyed_context_new(offer, sizeof(struct f9_context), true);
}

/* After a refusal the old key or IV is not used in its stead. */
static bool set_key(struct f9_context *context, const uint8_t *key, size_t size)
{
    struct keyed_context *common = &context->common;

    common->has_key = key != NULL && size == MISTY_KEY_BYTES;
    if (!common->has_key)
        return CONTEXT_FAIL(common, PROV_R_INVALID_KEY_LENGTH);
    cipher_key_set(&common->keys.first, key, size);
    set_modified_key(&common->keys.second, key, F9_KEY_MODIFIER);
    return true;
}

static bool set_iv(struct f9_context *context, const uint8_t *iv, size_t size)
{
    context->has_iv = iv != NULL && size == sizeof context->iv;
    if (!context->has_iv)
        return CONTEXT_FAIL(&context->common, PROV_R_INVALID_IV_LENGTH);
    memmove(context->iv, iv, sizeof context->iv);
    return true;
}

/* `bits` outlives an init that comes before its use, which is the order that `openssl mac` has. */
static void end_message(struct f9_context *context, enum phase next)
{
    if (context->has_used_bits)
        context->has_bits = false;
    wipe(&context->state, sizeof context->state);
    wipe(context->waiting, sizeof context->waiting);
    context->waiting_bytes = 0;
    context->message_bytes = 0;
    context->phase = next;
}

static bool set_param(struct f9_context *context, const OSSL_PARAM *param)
{
    struct keyed_context *common = &context->common;
    const bool is_key = param_is(param, OSSL_MAC_PARAM_KEY);
    unsigned direction = 0;

    if (is_key || param_is(param, OSSL_MAC_PARAM_IV)) {
        if (context->phase == IN_MESSAGE)
            return CONTEXT_FAIL_BECAUSE(common, PROV_R_INVALID_STATE, "a message is under way");
        return (is_key ? set_key : set_iv)(context, param_octets(param), param->data_size);
    }
    if (param_is(param, PARAM_DIRECTION)) {
        if (!param_get_uint(param, &direction) || direction > 1)
            return CONTEXT_FAIL_BECAUSE(common, PROV_R_FAILED_TO_GET_PARAMETER,
                                        "direction is 0 or 1");
        context->direction = direction;
    } else if (param_is(param, PARAM_BITS)) {
        if (!param_get_size(param, &context->bits))
            return CONTEXT_FAIL_BECAUSE(common, PROV_R_FAILED_TO_GET_PARAMETER, "bits is a count");
        context->has_bits = true;
        context->has_used_bits = false;
    }
    return true;
}

static int set_params(void *mctx, const OSSL_PARAM params[])
{
    for (const OSSL_PARAM *param = params; param_exists(param); param++)
        if (!set_param(mctx, param))
            return false;
    return true;
}

static int init(void *mctx, const unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    struct f9_context *context = mctx;

    end_message(context, BEFORE_MESSAGE);
    return set_params(context, params) && (key == NULL || set_key(context, key, keylen));
}

static bool enter_message(struct f9_context *context)
{
    struct keyed_context *common = &context->common;

    if (!common->has_key)
        return CONTEXT_FAIL(common, PROV_R_NO_KEY_SET);
    if (!context->has_iv)
        return CONTEXT_FAIL_BECAUSE(common, PROV_R_INVALID_IV_LENGTH,
                                    "no IV is set; it has 8 bytes");
    if (context->phase == AFTER_TAG)
        return CONTEXT_FAIL_BECAUSE(common, PROV_R_INVALID_STATE, "a new message needs an init");
    if (context->phase == BEFORE_MESSAGE)
        f9_absorb(&context->state, &common->keys.first, context->iv, 1);
    context->phase = IN_MESSAGE;
    context->has_used_bits = true;
    return true;
}

static int update(void *mctx, const unsigned char *in, size_t size)
{
    struct f9_context *context = mctx;
    struct cipher_key *key = &context->common.keys.first;

    if (size > 0 && in == NULL)
        return CONTEXT_FAIL_BECAUSE(&context->common, PROV_R_INVALID_DATA, "the input is NULL");
    if (!enter_message(context))
        return false;
    context->message_bytes += size;
    for (; size > 0 && context->waiting_bytes < MISTY_BLOCK_BYTES; size--)
        context->waiting[context->waiting_bytes++] = *in++;
    if (size > 0) {
        const size_t blocks = (size - 1) / MISTY_BLOCK_BYTES;

        f9_absorb(&context->state, key, context->waiting, 1);
        f9_absorb(&context->state, key, in, blocks);
        context->waiting_bytes = size - blocks * MISTY_BLOCK_BYTES;
        memcpy(context->waiting, in + blocks * MISTY_BLOCK_BYTES, context->waiting_bytes);
    }
    wipe_stack();
    return true;
}

static int final(void *mctx, unsigned char *out, size_t *outl, size_t outsize)
{
    struct f9_context *context = mctx;
    const struct host *host = context->common.offer->host;
    const size_t spare_bits = context->has_bits ? -context->bits % 8 : 0;

    if (out == NULL || outsize < F9_TAG_BYTES)
        return FAIL(host, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (!enter_message(context))
        return false;
    if (context->has_bits && context->bits / 8 + (spare_bits != 0) != context->message_bytes)
        return FAIL_BECAUSE(host, PROV_R_INVALID_INPUT_LENGTH,
                            "bits does not end in the message's last byte");
    f9_finish(&context->state, &context->common.keys, out, context->waiting,
              8 * context->waiting_bytes - spare_bits, context->direction);
    end_message(context, AFTER_TAG);
    *outl = F9_TAG_BYTES;
    return true;
}

static bool answer_size(OSSL_PARAM *param)
{
    return !param_is(param, OSSL_MAC_PARAM_SIZE) || param_set_size(param, F9_TAG_BYTES);
}

static bool describe(const struct algorithm *algorithm, const struct mode *mode, OSSL_PARAM *params)
{
    (void)algorithm;
    (void)mode;
    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!answer_size(param))
            return false;
    return true;
}

static int get_context_params(void *mctx, OSSL_PARAM params[])
{
    const struct keyed_context *context = mctx;
    const struct route *route = keyed_context_route(context);

    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!answer_size(param) ||
            !param_report_kernel(param, route->steps->kernel->traits.name, route->constant_time))
            return CONTEXT_FAIL(context, PROV_R_FAILED_TO_SET_PARAMETER);
    return true;
}

DEFINE_PARAMS(gettable_params, OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, NULL))

DEFINE_CONTEXT_PARAMS(gettable_context_params, OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, NULL),
                      OSSL_PARAM_utf8_string(PARAM_KERNEL, NULL, 0),
                      OSSL_PARAM_int(PARAM_CONSTANT_TIME, NULL))

DEFINE_CONTEXT_PARAMS(settable_params, OSSL_PARAM_octet_string(OSSL_MAC_PARAM_KEY, NULL, 0),
                      OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, NULL, 0),
                      OSSL_PARAM_uint(PARAM_DIRECTION, NULL), OSSL_PARAM_size_t(PARAM_BITS, NULL))

static const OSSL_DISPATCH functions[] = {
    DISPATCH(OSSL_FUNC_MAC_DUPCTX, keyed_context_copy),
    DISPATCH(OSSL_FUNC_MAC_FREECTX, keyed_context_free),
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

static void list_functions(struct offer *offer)
{
    offer_functions(offer, functions);
}

static void plan(struct offer *offer, struct bid bids[DIRECTION_COUNT])
{
    (void)bids;
    offer->routes[ENCRYPT] = offer->routes[DECRYPT] = &offer->plan->routes[OP_CBC_ENCRYPT];
}

const struct mode f9_mode = {OSSL_OP_MAC, list_functions, plan, new_context, describe};
