/* HMAC's parameters, in the order in which OpenSSL takes them. */
#include "openssl/mac/hmac_context.h"

/* OpenSSL 4.0 has dropped them. */
#define PARAM_DIGEST_NOINIT "digest-noinit"
#define PARAM_DIGEST_ONESHOT "digest-oneshot"

/* To OpenSSL a key of no bytes at NULL means the one before. */
static bool take_key_param(struct hmac_context *context, const OSSL_PARAM *key)
{
    const struct offer *digest = context->choice.ours;

    if (key->data_type != OSSL_PARAM_OCTET_STRING || (key->data == NULL && key->data_size > 0))
        return FAIL(hmac_host(context), PROV_R_FAILED_TO_GET_PARAMETER);
    if (key->data != NULL)
        return digest != NULL && hmac_take_key(context, key->data, key->data_size);
    return digest == NULL || context->record.padded_bytes > 0 ||
           (hmac_has_key(context) && context->hmac.hash.digest == digest_of(digest->algorithm) &&
            hmac_start_message(context));
}

struct request {
    struct digest_request digest;
    const OSSL_PARAM *key;
    const OSSL_PARAM *padded_bytes;
};

static struct request read_request(const OSSL_PARAM *params)
{
    struct request request = {0};

    for (const OSSL_PARAM *param = params; param_exists(param); param++) {
        if (param_is(param, OSSL_MAC_PARAM_KEY))
            keep_first(&request.key, param);
        else if (param_is(param, OSSL_MAC_PARAM_TLS_DATA_SIZE))
            keep_first(&request.padded_bytes, param);
        else if (param_is(param, PARAM_DIGEST_NOINIT) || param_is(param, PARAM_DIGEST_ONESHOT))
            keep_first(&request.digest.engine, param);
        else
            digest_request_note(&request.digest, param);
    }
    return request;
}

/* Afterwards there is a passed context only if it has the key or the digest. */
static bool choose_digest(struct hmac_context *context, const struct digest_request *request)
{
    struct digest_choice *choice = &context->choice;
    const OSSL_PARAM earlier[] = {
        OSSL_PARAM_size_t(OSSL_MAC_PARAM_TLS_DATA_SIZE, &context->record.padded_bytes),
        OSSL_PARAM_END};

    if (!digest_choice_make(choice, request))
        return false;
    if (choice->ours != NULL && context->phase != PASSED_ON)
        passed_context_close(&choice->passed, hmac_host(context));
    return choice->ours != NULL || context->record.padded_bytes == 0 ||
           digest_choice_pass_on(choice, earlier);
}

int hmac_set_params(void *mctx, const OSSL_PARAM params[])
{
    struct hmac_context *context = mctx;
    struct digest_choice *choice = &context->choice;
    const struct request request = read_request(params);
    const bool has_new_key = request.key != NULL && param_octets(request.key) != NULL;

    if (digest_request_is_made(&request.digest) && !choose_digest(context, &request.digest))
        return false;
    if (choice->passed.context != NULL && !(has_new_key && choice->ours != NULL)) {
        if (has_new_key)
            hmac_pass_key_on(context);
        if (!digest_choice_pass_on(choice, params))
            return false;
    } else if (request.key != NULL && !take_key_param(context, request.key)) {
        return false;
    }
    return request.padded_bytes == NULL ||
           param_get_size(request.padded_bytes, &context->record.padded_bytes) ||
           FAIL(hmac_host(context), PROV_R_FAILED_TO_GET_PARAMETER);
}

static int pass_get_on(const struct passed_context *passed, OSSL_PARAM *params)
{
    return OSSL_FUNC_mac_get_ctx_params(passed_function(passed, OSSL_FUNC_MAC_GET_CTX_PARAMS))(
        passed->context, params);
}

/* Unlike the size, it is that of the digest named last. */
static bool get_block_size(const struct digest_choice *choice, OSSL_PARAM *param)
{
    OSSL_PARAM alone[] = {*param, OSSL_PARAM_END};

    if (choice->passed.context == NULL)
        return param_set_uint(param, choice->ours != NULL
                                         ? (unsigned)digest_of(choice->ours->algorithm)->block_bytes
                                         : 0);

    const bool is_answered = pass_get_on(&choice->passed, alone) > 0;

    *param = alone[0];
    return is_answered;
}

static bool get_param(const struct hmac_context *context, OSSL_PARAM *param)
{
    const struct hash *hash = hmac_has_key(context) ? &context->hmac.hash : NULL;

    if (param_is(param, OSSL_MAC_PARAM_SIZE))
        return param_set_size(param, hash != NULL ? hash->digest->digest_bytes : 0);
    if (param_is(param, OSSL_MAC_PARAM_BLOCK_SIZE))
        return get_block_size(&context->choice, param);
    return hash == NULL || param_report_kernel(param, hash->kernel->traits.name,
                                               hash->kernel->traits.constant_time);
}

/* EVP asks for the size before every final. Remembering it pays for passing a message on. */
static int get_passed_params(struct hmac_context *context, OSSL_PARAM *params)
{
    OSSL_PARAM size[] = {OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, &context->passed_tag_bytes),
                         OSSL_PARAM_END};

    if (!param_exists(params) || !param_is(params, OSSL_MAC_PARAM_SIZE) || param_exists(params + 1))
        return pass_get_on(&context->choice.passed, params);
    return (context->passed_tag_bytes > 0 || pass_get_on(&context->choice.passed, size) > 0) &&
           param_set_size(params, context->passed_tag_bytes);
}

static int get_params(void *mctx, OSSL_PARAM params[])
{
    struct hmac_context *context = mctx;

    if (context->phase == PASSED_ON)
        return get_passed_params(context, params);
    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!get_param(context, param))
            return FAIL(hmac_host(context), PROV_R_FAILED_TO_SET_PARAMETER);
    return true;
}

DEFINE_CONTEXT_PARAMS(gettable_params, OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, NULL),
                      OSSL_PARAM_size_t(OSSL_MAC_PARAM_BLOCK_SIZE, NULL),
                      OSSL_PARAM_utf8_string(PARAM_KERNEL, NULL, 0),
                      OSSL_PARAM_int(PARAM_CONSTANT_TIME, NULL))

#define SETTABLE_PARAMS                                             \
    OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, NULL, 0),         \
        OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_PROPERTIES, NULL, 0), \
        OSSL_PARAM_octet_string(OSSL_MAC_PARAM_KEY, NULL, 0),       \
        OSSL_PARAM_size_t(OSSL_MAC_PARAM_TLS_DATA_SIZE, NULL)

DEFINE_CONTEXT_PARAMS(settable_params, SETTABLE_PARAMS)

DEFINE_CONTEXT_PARAMS(settable_before_4, SETTABLE_PARAMS, OSSL_PARAM_int(PARAM_DIGEST_NOINIT, NULL),
                      OSSL_PARAM_int(PARAM_DIGEST_ONESHOT, NULL))

void hmac_offer_params(struct offer *offer)
{
    const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_MAC_GET_CTX_PARAMS, get_params),
        DISPATCH(OSSL_FUNC_MAC_SET_CTX_PARAMS, hmac_set_params),
        DISPATCH(OSSL_FUNC_MAC_GETTABLE_CTX_PARAMS, gettable_params),
        DISPATCH(OSSL_FUNC_MAC_SETTABLE_CTX_PARAMS,
                 host_is_at_least(offer->host, 4, 0) ? settable_params : settable_before_4),
        {0},
    };

    offer_functions(offer, functions);
}
