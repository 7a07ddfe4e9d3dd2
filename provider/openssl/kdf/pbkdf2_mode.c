/* PBKDF2 as an EVP_KDF. A long key is one job for a batch, which has the lanes. */
#include "batch/batch.h"
#include "modes/kdf/pbkdf2.h"
#include "openssl/kdf/pbkdf2_context.h"

enum {
    DEFAULT_ITERATIONS = 2048,
    /* Iterations of all blocks together. Fewer would not repay making a batch. */
    LEAST_WORK_FOR_LANES = 512,
};

static void *new_context(const struct offer *offer)
{
    struct pbkdf2_context *context = host_allocate(offer->host, sizeof *context);

    if (context != NULL)
        *context = (struct pbkdf2_context){.choice.user = offer, .iterations = DEFAULT_ITERATIONS};
    return context;
}

static void reset(void *kctx)
{
    struct pbkdf2_context *context = kctx;
    const struct offer *offer = context->choice.user;

    octets_forget(&context->password, offer->host);
    octets_forget(&context->salt, offer->host);
    passed_context_close(&context->choice.passed, offer->host);
    *context = (struct pbkdf2_context){.choice.user = offer, .iterations = DEFAULT_ITERATIONS};
}

static void free_context(void *kctx)
{
    if (kctx == NULL)
        return;
    reset(kctx);
    release_aligned(&pbkdf2_host(kctx)->allocator, kctx);
}

static bool duplicate_octets(struct octets *copy, const struct host *host, struct octets octets)
{
    return octets.bytes == NULL || octets_copy(copy, host, octets.bytes, octets.size);
}

static void *duplicate_context(void *kctx)
{
    const struct pbkdf2_context *context = kctx;
    const struct host *host = pbkdf2_host(context);
    struct pbkdf2_context *copy = host_allocate(host, sizeof *copy);

    if (copy == NULL)
        return NULL;
    *copy = *context;
    copy->password = copy->salt = (struct octets){0};
    if (passed_context_copy(&copy->choice.passed, host, &context->choice.passed) &&
        duplicate_octets(&copy->password, host, context->password) &&
        duplicate_octets(&copy->salt, host, context->salt))
        return copy;
    free_context(copy);
    return NULL;
}

/* Not inlined, so that its list is not on the stack beneath a wide kernel. */
__attribute__((noinline)) static int pass_derivation_on(struct pbkdf2_context *context,
                                                        uint8_t *key, size_t size)
{
    /* Its copies would outlive a new password, and it cannot be copied while it has empty ones. */
    static const OSSL_PARAM unset[] = {
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, NULL, LEAST_SALT_BYTES),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, NULL, LEAST_SALT_BYTES), OSSL_PARAM_END};
    const struct passed_context *passed = &context->choice.passed;
    int pkcs5 = context->bounds == BOUNDS_OFF;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_int(OSSL_KDF_PARAM_PKCS5, &pkcs5),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, context->password.bytes,
                                context->password.size),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, context->salt.bytes, context->salt.size),
        OSSL_PARAM_size_t(OSSL_KDF_PARAM_ITER, &context->iterations),
        OSSL_PARAM_END,
    };

    const int status = OSSL_FUNC_kdf_derive(passed_function(passed, OSSL_FUNC_KDF_DERIVE))(
        passed->context, key, size, context->bounds == BOUNDS_UNSET ? params + 1 : params);

    (void)digest_choice_pass_on(&context->choice, unset);
    return status;
}

/* False, with no error, if the blocks are to go one after another. */
static bool derive_in_batch(struct pbkdf2_context *context, uint8_t *key, size_t size)
{
    const struct host *host = pbkdf2_host(context);
    const struct offer *digest = context->choice.ours;
    const size_t blocks = pbkdf2_blocks(digest_of(digest->algorithm), size);
    const struct batch_algorithm *algorithm = NULL;
    struct sliced_job job = {
        .size = sizeof job,
        .key = context->password.bytes,
        .key_size = context->password.size,
        .in = context->salt.bytes,
        .length = context->salt.size,
        .out_size = size,
        .iterations = context->iterations,
    };

    job.out = key;
    if (blocks > 1 && context->iterations - 1 > LEAST_WORK_FOR_LANES / blocks)
        algorithm = batch_algorithm_over(&pbkdf2_batch_mode, digest_of(digest->algorithm));
    if (algorithm == NULL)
        return false;
    host->set_error_mark(host->handle);

    struct batch *batch = batch_new(algorithm, digest->policy, &host->allocator);
    const bool is_done = batch != NULL && batch_run(batch, &job, 1, sizeof job) == 0;

    host->pop_error_to_mark(host->handle);
    context->last_kernel = is_done ? batch->bulk_name : NULL;
    batch_free(batch, &host->allocator);
    return is_done;
}

static bool derive_here(struct pbkdf2_context *context, uint8_t *key, size_t size)
{
    const struct offer *digest = context->choice.ours;
    const struct pbkdf2_input input = {context->password.bytes, context->password.size,
                                       context->salt.bytes, context->salt.size,
                                       context->iterations};

    if (!pbkdf2_can_give(digest_of(digest->algorithm), size))
        return FAIL(pbkdf2_host(context), PROV_R_INVALID_KEY_LENGTH);
    if (key == NULL && size > 0)
        return FAIL(pbkdf2_host(context), PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    context->last_kernel = NULL;
    if (!derive_in_batch(context, key, size))
        pbkdf2_derive(digest_of(digest->algorithm), digest->digest_kernel, &input, key, size);
    return true;
}

static int derive(void *kctx, unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    struct pbkdf2_context *context = kctx;

    if (!pbkdf2_set_params(context, params) || !pbkdf2_complete_params(context, keylen))
        return false;
    if (context->choice.ours != NULL)
        return derive_here(context, key, keylen);
    if (context->choice.passed.context != NULL)
        return pass_derivation_on(context, key, keylen);
    return FAIL(pbkdf2_host(context), PROV_R_MISSING_MESSAGE_DIGEST);
}

static void list_functions(struct offer *offer)
{
    static const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_KDF_DUPCTX, duplicate_context),
        DISPATCH(OSSL_FUNC_KDF_FREECTX, free_context),
        DISPATCH(OSSL_FUNC_KDF_RESET, reset),
        DISPATCH(OSSL_FUNC_KDF_DERIVE, derive),
        {0},
    };

    offer_functions(offer, functions);
    offer_functions(offer, pbkdf2_param_functions);
}

static void plan(struct offer *offer, struct bid bids[DIRECTION_COUNT])
{
    bids[0] = digest_user_bid(offer);
}

const struct mode pbkdf2_mode = {OSSL_OP_KDF, list_functions, plan, new_context, NULL};
