#include "openssl/digest/context.h"

/* A context ends with its digest's block. */
static size_t context_bytes(const struct digest *digest)
{
    return offsetof(struct digest_context, hash.block) + digest->block_bytes;
}

_Static_assert(offsetof(struct digest_context, hash.block) % CACHE_LINE == 0,
               "a copy would pass the context's end");

static void *new_context(const struct offer *offer)
{
    const struct digest *digest = digest_of(offer->algorithm);
    struct digest_context *context = host_allocate_packed(offer->host, context_bytes(digest));

    if (context == NULL)
        return NULL;
    hash_start(&context->hash, digest, offer->digest_kernel);
    context->host = offer->host;
    context->is_open = false;
    return context;
}

static void free_context(void *dctx)
{
    struct digest_context *context = dctx;

    if (context == NULL)
        return;
    hash_wipe(&context->hash);
    release_aligned(&context->host->allocator, context);
}

static void copy_context(void *to, void *from)
{
    const struct digest_context *context = from;

    /*
     * A line at a time: compilers copy the whole with a string instruction, slow to start. The
     * first line holds no secret and goes last, so that none stays in a register.
     */
    for (size_t i = context_bytes(context->hash.digest); i > 0; i -= CACHE_LINE)
        memcpy((uint8_t *)to + opaque(i) - CACHE_LINE, (const uint8_t *)from + i - CACHE_LINE,
               CACHE_LINE);
}

static void *duplicate_context(void *dctx)
{
    const struct digest_context *context = dctx;
    struct digest_context *copy =
        host_allocate_packed(context->host, context_bytes(context->hash.digest));

    if (copy != NULL)
        copy_context(copy, dctx);
    return copy;
}

static int init(void *dctx, const OSSL_PARAM params[])
{
    struct digest_context *context = dctx;

    (void)params;
    hash_restart(&context->hash);
    context->is_open = true;
    return true;
}

static int init_with_ssl3_params(void *dctx, const OSSL_PARAM params[])
{
    return init(dctx, NULL) && (params == NULL || digest_context_set_ssl3_params(dctx, params));
}

DEFINE_CONTEXT_PARAMS(settable_ssl3_params,
                      OSSL_PARAM_octet_string(OSSL_DIGEST_PARAM_SSL3_MS, NULL, 0))

static int update(void *dctx, const unsigned char *in, size_t inl)
{
    struct digest_context *context = dctx;

    /* OpenSSL takes it, and only a further final gives garbage. That one we refuse. */
    if (!context->is_open)
        return true;
    if (in == NULL)
        return inl == 0 || FAIL_BECAUSE(context->host, PROV_R_INVALID_DATA, "the buffer is NULL");
    hash_update(&context->hash, in, inl);
    return true;
}

static int final(void *dctx, unsigned char *out, size_t *outl, size_t outsz)
{
    struct digest_context *context = dctx;

    if (!context->is_open)
        return FAIL(context->host, PROV_R_INVALID_STATE);
    if (out == NULL || outsz < context->hash.digest->digest_bytes)
        return FAIL(context->host, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    context->is_open = false;
    *outl = context->hash.digest->digest_bytes;
    hash_finish(&context->hash, out);
    return true;
}

DEFINE_CONTEXT_PARAMS(gettable_context_params, OSSL_PARAM_utf8_string(PARAM_KERNEL, NULL, 0),
                      OSSL_PARAM_int(PARAM_CONSTANT_TIME, NULL))

/*
 * OpenSSL's digests have no parameters, so a request for none of ours fails as it does there. But
 * 3.2 and 3.3 ask for the size before each final, of any digest that has some.
 */
static int get_context_params(void *dctx, OSSL_PARAM params[])
{
    const struct digest_context *context = dctx;
    const struct kernel_traits *kernel = &context->hash.kernel->traits;
    bool is_ours = false;

    for (OSSL_PARAM *param = params; param_exists(param); param++) {
        const bool is_size = param_is(param, OSSL_DIGEST_PARAM_SIZE);

        if (is_size ? !param_set_size(param, context->hash.digest->digest_bytes)
                    : !param_report_kernel(param, kernel->name, kernel->constant_time))
            return FAIL(context->host, PROV_R_FAILED_TO_SET_PARAMETER);
        is_ours |= is_size || param_is(param, PARAM_KERNEL) || param_is(param, PARAM_CONSTANT_TIME);
    }
    return is_ours || params == NULL;
}

DEFINE_PARAMS(gettable_params, OSSL_PARAM_size_t(OSSL_DIGEST_PARAM_BLOCK_SIZE, NULL),
              OSSL_PARAM_size_t(OSSL_DIGEST_PARAM_SIZE, NULL),
              OSSL_PARAM_int(OSSL_DIGEST_PARAM_XOF, NULL),
              OSSL_PARAM_int(OSSL_DIGEST_PARAM_ALGID_ABSENT, NULL))

static bool answer(const struct algorithm *algorithm, OSSL_PARAM *param)
{
    const struct digest *digest = digest_of(algorithm);

    if (param_is(param, OSSL_DIGEST_PARAM_BLOCK_SIZE))
        return param_set_size(param, digest->block_bytes);
    if (param_is(param, OSSL_DIGEST_PARAM_SIZE))
        return param_set_size(param, digest->digest_bytes);
    if (param_is(param, OSSL_DIGEST_PARAM_XOF))
        return param_set_uint(param, 0);
    if (param_is(param, OSSL_DIGEST_PARAM_ALGID_ABSENT))
        return param_set_uint(param, has_quirk(algorithm, QUIRK_BARE_ALGID));
    return true;
}

static bool describe(const struct algorithm *algorithm, const struct mode *mode, OSSL_PARAM *params)
{
    (void)mode;
    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!answer(algorithm, param))
            return false;
    return true;
}

static void list_functions(struct offer *offer)
{
    static const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_DIGEST_UPDATE, update),
        DISPATCH(OSSL_FUNC_DIGEST_FINAL, final),
        DISPATCH(OSSL_FUNC_DIGEST_FREECTX, free_context),
        DISPATCH(OSSL_FUNC_DIGEST_DUPCTX, duplicate_context),
        DISPATCH(FUNCTION_COPYCTX, copy_context),
        DISPATCH(OSSL_FUNC_DIGEST_GETTABLE_PARAMS, gettable_params),
        DISPATCH(OSSL_FUNC_DIGEST_GETTABLE_CTX_PARAMS, gettable_context_params),
        DISPATCH(OSSL_FUNC_DIGEST_GET_CTX_PARAMS, get_context_params),
        {0},
    };
    static const OSSL_DISPATCH plain_init[] = {DISPATCH(OSSL_FUNC_DIGEST_INIT, init), {0}};
    static const OSSL_DISPATCH ssl3_functions[] = {
        DISPATCH(OSSL_FUNC_DIGEST_INIT, init_with_ssl3_params),
        DISPATCH(OSSL_FUNC_DIGEST_SET_CTX_PARAMS, digest_context_set_ssl3_params),
        DISPATCH(OSSL_FUNC_DIGEST_SETTABLE_CTX_PARAMS, settable_ssl3_params),
        {0},
    };
    static const OSSL_DISPATCH saving_functions[] = {
        DISPATCH(FUNCTION_SERIALIZE, digest_context_serialize),
        DISPATCH(FUNCTION_DESERIALIZE, digest_context_deserialize),
        {0},
    };

    offer_functions(offer, has_quirk(offer->algorithm, QUIRK_SSL3) ? ssl3_functions : plain_init);
    offer_functions(offer, functions);
    if (has_quirk(offer->algorithm, QUIRK_SAVES_STATE))
        offer_functions(offer, saving_functions);
}

static void plan(struct offer *offer, struct bid bids[DIRECTION_COUNT])
{
    const struct candidate best = digest_choose(digest_of(offer->algorithm), offer->policy);

    offer->digest_kernel = (const struct digest_kernel *)(const void *)best.kernel;
    bids[0] = digest_bid(best);
}

const struct mode digest_mode = {OSSL_OP_DIGEST, list_functions, plan, new_context, describe};
