/*
 * HMAC as an EVP_MAC. As in OpenSSL, a digest takes effect with the next key, so a message may go
 * on here while a passed context has the next digest, or the reverse. Calls that come too early
 * fail without an error, also as there.
 */
#include <openssl/err.h>
#include <openssl/evperr.h>

#include "openssl/digest/choice.h"
#include "openssl/tls/hmac_records.h"

/* OpenSSL 4.0 has dropped them. */
#define PARAM_DIGEST_NOINIT "digest-noinit"
#define PARAM_DIGEST_ONESHOT "digest-oneshot"

enum phase {
    WITHOUT_KEY,
    IN_MESSAGE,
    AFTER_TAG,
    PASSED_ON,
};

struct hmac_context {
    alignas(CACHE_LINE) struct digest_choice choice;
    enum phase phase;
    struct hmac_record record;
    struct hmac hmac; /* only while the key is here */
};

static bool has_key_here(const struct hmac_context *context)
{
    return context->phase == IN_MESSAGE || context->phase == AFTER_TAG;
}

static const struct host *host_of(const struct hmac_context *context)
{
    return context->choice.user->host;
}

static void *new_context(const struct offer *offer)
{
    struct hmac_context *context = host_allocate(offer->host, sizeof *context);

    if (context == NULL)
        return NULL;
    context->choice = (struct digest_choice){.user = offer};
    context->phase = WITHOUT_KEY;
    context->record.padded_bytes = 0;
    context->record.has_header = false;
    context->record.tag_bytes = 0;
    return context;
}

static void drop_key(struct hmac_context *context, enum phase next)
{
    if (has_key_here(context))
        hmac_wipe(&context->hmac);
    context->phase = next;
}

static void free_context(void *mctx)
{
    struct hmac_context *context = mctx;

    if (context == NULL)
        return;
    drop_key(context, WITHOUT_KEY);
    if (context->record.has_header)
        wipe(&context->record, sizeof context->record);
    passed_context_close(&context->choice.passed, host_of(context));
    release_aligned(&host_of(context)->allocator, context);
}

static void *duplicate_context(void *mctx)
{
    const struct hmac_context *context = mctx;
    struct hmac_context *copy = new_context(context->choice.user);

    if (copy == NULL)
        return NULL;
    if (!passed_context_copy(&copy->choice.passed, host_of(context), &context->choice.passed)) {
        free_context(copy);
        return NULL;
    }
    copy->choice.ours = context->choice.ours;
    copy->phase = context->phase;
    if (context->record.padded_bytes > 0 || context->record.has_header)
        copy->record = context->record;
    if (has_key_here(context))
        memcpy(&copy->hmac, &context->hmac, (size_t)opaque(sizeof copy->hmac));
    wipe_registers();
    return copy;
}

static bool restart(struct hmac_context *context)
{
    hmac_restart(&context->hmac);
    context->phase = IN_MESSAGE;
    return true;
}

/* The digest is ours. */
static bool set_key(struct hmac_context *context, const uint8_t *key, size_t size)
{
    const struct offer *digest = context->choice.ours;

    passed_context_close(&context->choice.passed, host_of(context));
    drop_key(context, IN_MESSAGE);
    hmac_set_key(&context->hmac, digest->algorithm->digest, digest->digest_kernel, key, size);
    return true;
}

/* To OpenSSL a key of no bytes at NULL means the one before. */
static bool take_key_param(struct hmac_context *context, const OSSL_PARAM *key)
{
    const struct offer *digest = context->choice.ours;

    if (key->data_type != OSSL_PARAM_OCTET_STRING || (key->data == NULL && key->data_size > 0))
        return FAIL(host_of(context), PROV_R_FAILED_TO_GET_PARAMETER);
    if (key->data != NULL)
        return digest != NULL && set_key(context, key->data, key->data_size);
    return digest == NULL || context->record.padded_bytes > 0 ||
           (has_key_here(context) && context->hmac.hash.digest == digest->algorithm->digest &&
            restart(context));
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
        passed_context_close(&choice->passed, host_of(context));
    return choice->ours != NULL || context->record.padded_bytes == 0 ||
           digest_choice_pass_on(choice, earlier);
}

static int set_params(void *mctx, const OSSL_PARAM params[])
{
    struct hmac_context *context = mctx;
    struct digest_choice *choice = &context->choice;
    const struct request request = read_request(params);
    const bool has_new_key = request.key != NULL && param_octets(request.key) != NULL;

    if (digest_request_is_made(&request.digest) && !choose_digest(context, &request.digest))
        return false;
    if (choice->passed.context != NULL && !(has_new_key && choice->ours != NULL)) {
        if (has_new_key)
            drop_key(context, PASSED_ON);
        if (!digest_choice_pass_on(choice, params))
            return false;
    } else if (request.key != NULL && !take_key_param(context, request.key)) {
        return false;
    }
    return request.padded_bytes == NULL ||
           param_get_size(request.padded_bytes, &context->record.padded_bytes) ||
           FAIL(host_of(context), PROV_R_FAILED_TO_GET_PARAMETER);
}

static int pass_init_on(struct hmac_context *context, const uint8_t *key, size_t size,
                        const OSSL_PARAM *params)
{
    const struct passed_context *passed = &context->choice.passed;

    drop_key(context, PASSED_ON);
    return OSSL_FUNC_mac_init(passed_function(passed, OSSL_FUNC_MAC_INIT))(passed->context, key,
                                                                           size, params);
}

static bool takes_init_without_key(const struct host *host)
{
    return !host_is_at_least(host, 3, 1) && host->patch_version < 3;
}

static int init(void *mctx, const unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    struct hmac_context *context = mctx;

    if (params != NULL && !set_params(context, params))
        return false;
    if (key == NULL && context->phase != PASSED_ON)
        return has_key_here(context) ? restart(context) : takes_init_without_key(host_of(context));
    if (key != NULL && context->choice.ours != NULL)
        return set_key(context, key, keylen);
    return context->choice.passed.context != NULL && pass_init_on(context, key, keylen, NULL);
}

__attribute__((noinline)) static int update_otherwise(struct hmac_context *context,
                                                      const uint8_t *in, size_t size)
{
    const struct passed_context *passed = &context->choice.passed;

    if (context->phase == PASSED_ON)
        return OSSL_FUNC_mac_update(passed_function(passed, OSSL_FUNC_MAC_UPDATE))(passed->context,
                                                                                   in, size);
    if (context->phase == WITHOUT_KEY)
        return false;
    if (context->record.padded_bytes > 0)
        return hmac_record_update(&context->record, &context->hmac, in, size);
    if (size == 0)
        return true;
    if (context->phase == IN_MESSAGE)
        return FAIL_BECAUSE(host_of(context), PROV_R_INVALID_DATA, "the buffer is NULL");
    /* Before 3.2 OpenSSL takes it, and only a further final gives garbage. That one we refuse. */
    return !host_is_at_least(host_of(context), 3, 2) ||
           FAIL(host_of(context), ERR_PACK(ERR_LIB_EVP, 0, EVP_R_UPDATE_ERROR));
}

static int update(void *mctx, const unsigned char *in, size_t size)
{
    struct hmac_context *context = mctx;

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
        return FAIL(host_of(context), PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (context->record.padded_bytes > 0) {
        *outl = hmac_record_tag(&context->record, out, size);
        return *outl > 0;
    }
    if (context->phase == AFTER_TAG)
        return FAIL(host_of(context), ERR_PACK(ERR_LIB_EVP, 0, EVP_R_FINAL_ERROR));
    context->phase = AFTER_TAG;
    *outl = size;
    hmac_finish(&context->hmac, out);
    return true;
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
                                         ? (unsigned)choice->ours->algorithm->digest->block_bytes
                                         : 0);

    const bool is_answered = pass_get_on(&choice->passed, alone) > 0;

    *param = alone[0];
    return is_answered;
}

static bool get_param(const struct hmac_context *context, OSSL_PARAM *param)
{
    const struct hash *hash = has_key_here(context) ? &context->hmac.hash : NULL;

    if (param_is(param, OSSL_MAC_PARAM_SIZE))
        return param_set_size(param, hash != NULL ? hash->digest->digest_bytes : 0);
    if (param_is(param, OSSL_MAC_PARAM_BLOCK_SIZE))
        return get_block_size(&context->choice, param);
    return hash == NULL || param_report_kernel(param, hash->kernel->traits.name,
                                               hash->kernel->traits.constant_time);
}

static int get_params(void *mctx, OSSL_PARAM params[])
{
    const struct hmac_context *context = mctx;

    if (context->phase == PASSED_ON)
        return pass_get_on(&context->choice.passed, params);
    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!get_param(context, param))
            return FAIL(host_of(context), PROV_R_FAILED_TO_SET_PARAMETER);
    return true;
}

DEFINE_CONTEXT_PARAMS(gettable_params, OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, NULL),
                      OSSL_PARAM_size_t(OSSL_MAC_PARAM_BLOCK_SIZE, NULL),
                      OSSL_PARAM_utf8_string(PARAM_KERNEL, NULL, 0),
                      OSSL_PARAM_int(PARAM_CONSTANT_TIME, NULL))

DEFINE_CONTEXT_PARAMS(settable_params, OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, NULL, 0),
                      OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_PROPERTIES, NULL, 0),
                      OSSL_PARAM_octet_string(OSSL_MAC_PARAM_KEY, NULL, 0),
                      OSSL_PARAM_int(PARAM_DIGEST_NOINIT, NULL),
                      OSSL_PARAM_int(PARAM_DIGEST_ONESHOT, NULL),
                      OSSL_PARAM_size_t(OSSL_MAC_PARAM_TLS_DATA_SIZE, NULL))

static void list_functions(struct offer *offer)
{
    static const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_MAC_DUPCTX, duplicate_context),
        DISPATCH(OSSL_FUNC_MAC_FREECTX, free_context),
        DISPATCH(OSSL_FUNC_MAC_INIT, init),
        DISPATCH(OSSL_FUNC_MAC_UPDATE, update),
        DISPATCH(OSSL_FUNC_MAC_FINAL, final),
        DISPATCH(OSSL_FUNC_MAC_GET_CTX_PARAMS, get_params),
        DISPATCH(OSSL_FUNC_MAC_SET_CTX_PARAMS, set_params),
        DISPATCH(OSSL_FUNC_MAC_GETTABLE_CTX_PARAMS, gettable_params),
        DISPATCH(OSSL_FUNC_MAC_SETTABLE_CTX_PARAMS, settable_params),
        {0},
    };

    offer_functions(offer, functions);
}

static void plan(struct offer *offer, struct bid bids[DIRECTION_COUNT])
{
    bids[0] = digest_user_bid(offer);
}

const struct mode hmac_mode = {OSSL_OP_MAC, list_functions, plan, new_context, NULL};
