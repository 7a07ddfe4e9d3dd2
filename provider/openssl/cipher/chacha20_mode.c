/* ChaCha20 by itself. Its IV is the first block's number and then the nonce. */
#include "modes/overlap.h"
#include "openssl/cipher/description.h"
#include "primitives/stream/chacha20.h"

struct chacha20_context {
    struct chacha20 stream;
    const struct offer *offer;
    bool has_key;
};

static void *new_context(const struct offer *offer)
{
    struct chacha20_context *context = host_allocate(offer->host, sizeof *context);

    if (context != NULL)
        *context = (struct chacha20_context){.offer = offer};
    return context;
}

static void *copy_context(void *cctx)
{
    const struct chacha20_context *context = cctx;
    struct chacha20_context *copy = host_allocate(context->offer->host, sizeof *copy);

    if (copy != NULL)
        *copy = *context;
    wipe_registers();
    return copy;
}

static void free_context(void *cctx)
{
    struct chacha20_context *context = cctx;

    if (context == NULL)
        return;
    wipe(&context->stream, sizeof context->stream);
    release_aligned(&context->offer->host->allocator, context);
}

/* From then on OpenSSL counts a block when it begins it, and tells the count. */
static bool host_tells_counter(const struct host *host)
{
    return host_is_at_least(host, 3, 6);
}

static bool check_length(const struct chacha20_context *context, const OSSL_PARAM *params,
                         const char *name, size_t wanted, uint32_t reason)
{
    size_t size = wanted;

    while (param_exists(params) && strcmp(params->key, name) != 0)
        params++;
    if (param_exists(params) && !param_get_size(params, &size))
        return CONTEXT_FAIL(context, PROV_R_FAILED_TO_GET_PARAMETER);
    return size == wanted || CONTEXT_FAIL(context, reason);
}

static int set_params(void *cctx, const OSSL_PARAM params[])
{
    return check_length(cctx, params, OSSL_CIPHER_PARAM_KEYLEN, CHACHA20_KEY_BYTES,
                        PROV_R_INVALID_KEY_LENGTH) &&
           check_length(cctx, params, OSSL_CIPHER_PARAM_IVLEN, CHACHA20_COUNTER_BYTES,
                        PROV_R_INVALID_IV_LENGTH);
}

static bool get_param(const struct chacha20_context *context, OSSL_PARAM *param)
{
    const struct offer *offer = context->offer;

    if (param_is(param, OSSL_CIPHER_PARAM_IVLEN))
        return param_set_size(param, CHACHA20_COUNTER_BYTES);
    if (param_is(param, OSSL_CIPHER_PARAM_KEYLEN))
        return param_set_size(param, CHACHA20_KEY_BYTES);
    if (param_is(param, OSSL_CIPHER_PARAM_UPDATED_IV) && host_tells_counter(offer->host))
        return param_set_octets(param, context->stream.counter, CHACHA20_COUNTER_BYTES);
    return param_report_kernel(param, offer->chacha20->traits.name, true);
}

static int get_params(void *cctx, OSSL_PARAM params[])
{
    const struct chacha20_context *context = cctx;

    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!get_param(context, param))
            return CONTEXT_FAIL(context, PROV_R_FAILED_TO_SET_PARAMETER);
    return true;
}

#define LENGTH_PARAMS                                  \
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL), \
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL)
#define KERNEL_PARAMS \
    OSSL_PARAM_utf8_string(PARAM_KERNEL, NULL, 0), OSSL_PARAM_int(PARAM_CONSTANT_TIME, NULL)

DEFINE_CONTEXT_PARAMS(settable_params, LENGTH_PARAMS)
DEFINE_CONTEXT_PARAMS(gettable_params, LENGTH_PARAMS, KERNEL_PARAMS)
DEFINE_CONTEXT_PARAMS(gettable_params_with_counter, LENGTH_PARAMS,
                      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, NULL, 0), KERNEL_PARAMS)

/* Without an IV the count goes on, though older hosts take an unfinished block's number again. */
static void set_key(struct chacha20_context *context, const uint8_t *key)
{
    struct chacha20 *stream = &context->stream;

    if (stream->used > 0 && !host_tells_counter(context->offer->host))
        chacha20_count(stream, UINT64_MAX);
    stream->used = 0;
    wipe(stream->keystream, sizeof stream->keystream);
    chacha20_copy_key(stream->key, key);
    context->has_key = true;
}

static int init(void *cctx, const unsigned char *key, size_t keylen, const unsigned char *iv,
                size_t ivlen, const OSSL_PARAM params[])
{
    struct chacha20_context *context = cctx;

    if (iv != NULL && ivlen != CHACHA20_COUNTER_BYTES)
        return CONTEXT_FAIL(context, PROV_R_INVALID_IV_LENGTH);
    if (key != NULL && keylen != CHACHA20_KEY_BYTES)
        return CONTEXT_FAIL(context, PROV_R_INVALID_KEY_LENGTH);
    if (key != NULL)
        set_key(context, key);
    if (iv != NULL) {
        store128(context->stream.counter, load128(iv));
        context->stream.used = 0;
    }
    return !param_exists(params) || set_params(context, params);
}

static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    struct chacha20_context *context = cctx;

    if (!context->has_key)
        return CONTEXT_FAIL(context, PROV_R_NO_KEY_SET);
    if (outsize < inl)
        return CONTEXT_FAIL(context, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (inl > 0 && (out == NULL || in == NULL))
        return CONTEXT_FAIL_BECAUSE(context, PROV_R_CIPHER_OPERATION_FAILED, "a buffer is NULL");
    *outl = inl;
    if (inl > 0)
        chacha20_crypt(context->offer->chacha20, &context->stream, out, input_for(out, in, inl),
                       inl);
    return true;
}

static int final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    return update(cctx, out, outl, outsize, NULL, 0);
}

static void list_functions(struct offer *offer)
{
    static const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_CIPHER_GETTABLE_PARAMS, describable_params),
        DISPATCH(OSSL_FUNC_CIPHER_FREECTX, free_context),
        DISPATCH(OSSL_FUNC_CIPHER_DUPCTX, copy_context),
        DISPATCH(OSSL_FUNC_CIPHER_ENCRYPT_INIT, init),
        DISPATCH(OSSL_FUNC_CIPHER_DECRYPT_INIT, init),
        DISPATCH(OSSL_FUNC_CIPHER_UPDATE, update),
        DISPATCH(OSSL_FUNC_CIPHER_FINAL, final),
        DISPATCH(OSSL_FUNC_CIPHER_CIPHER, update),
        DISPATCH(OSSL_FUNC_CIPHER_GET_CTX_PARAMS, get_params),
        DISPATCH(OSSL_FUNC_CIPHER_SET_CTX_PARAMS, set_params),
        DISPATCH(OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS, settable_params),
        {0},
    };
    const OSSL_DISPATCH gettable[] = {
        DISPATCH(OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS,
                 host_tells_counter(offer->host) ? gettable_params_with_counter : gettable_params),
        {0},
    };

    offer_functions(offer, functions);
    offer_functions(offer, gettable);
}

static void plan(struct offer *offer, struct bid bids[DIRECTION_COUNT])
{
    const struct candidate chosen = chacha20_choose(offer->policy);

    offer->chacha20 = (const void *)chosen.kernel;
    bids[ENCRYPT] =
        (struct bid){chosen.kernel, WORK_PARALLEL, chosen.cost->per_pass / chosen.cost->blocks,
                     cost_of(chosen.cost, LONG_RUN_BLOCKS)};
}

static bool describe(const struct algorithm *algorithm, const struct mode *mode, OSSL_PARAM *params)
{
    static const struct cipher_description description = {
        .iv_bytes = CHACHA20_COUNTER_BYTES, .block_bytes = 1, .has_custom_iv = true};

    (void)mode;
    return describe_cipher(algorithm, description, params);
}

const struct mode chacha20_mode = {OSSL_OP_CIPHER, list_functions, plan, new_context, describe};
