/* PBKDF2 as an EVP_KDF. The parameters stay here; a passed context gets them when it is to derive.
 */
#include "batch/batch.h"
#include "modes/kdf/pbkdf2.h"
#include "openssl/digest/choice.h"

enum {
    DEFAULT_ITERATIONS = 2048,
    /* SP 800-132's bounds, which hold if `pkcs5` is 0. */
    LEAST_KEY_BYTES = 14,
    LEAST_SALT_BYTES = 16,
    LEAST_ITERATIONS = 1000,
    REASON_PASSWORD_TOO_WEAK = 254, /* new in 4.0 */
    /* Iterations of all blocks together. Fewer would not repay making a batch. */
    LEAST_WORK_FOR_LANES = 512,
};

enum bounds {
    BOUNDS_UNSET, /* which is none, but in the FIPS provider */
    BOUNDS_OFF,
    BOUNDS_ON,
};

struct octets {
    uint8_t *bytes; /* NULL until they are given */
    size_t size;
};

struct pbkdf2_context {
    struct digest_choice choice;
    bool has_chosen; /* otherwise the digest is SHA-1 */
    enum bounds bounds;
    size_t iterations;
    struct octets password;
    struct octets salt;
    const char *last_kernel; /* of a derivation in a batch, or NULL */
};

static const struct host *host_of(const struct pbkdf2_context *context)
{
    return context->choice.user->host;
}

static void forget_octets(struct octets *octets, const struct host *host)
{
    if (octets->bytes != NULL)
        wipe(octets->bytes, octets->size);
    release_aligned(&host->allocator, octets->bytes);
    *octets = (struct octets){0};
}

static bool copy_octets(struct octets *octets, const struct host *host, const uint8_t *bytes,
                        size_t size)
{
    if (size > PTRDIFF_MAX)
        return FAIL(host, PROV_R_INVALID_INPUT_LENGTH);
    octets->bytes = host_allocate(host, size);
    if (octets->bytes == NULL)
        return false;
    octets->size = size;
    if (size > 0)
        memcpy(octets->bytes, bytes, size);
    wipe_registers();
    return true;
}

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

    forget_octets(&context->password, offer->host);
    forget_octets(&context->salt, offer->host);
    passed_context_close(&context->choice.passed, offer->host);
    *context = (struct pbkdf2_context){.choice.user = offer, .iterations = DEFAULT_ITERATIONS};
}

static void free_context(void *kctx)
{
    if (kctx == NULL)
        return;
    reset(kctx);
    release_aligned(&host_of(kctx)->allocator, kctx);
}

static bool duplicate_octets(struct octets *copy, const struct host *host, struct octets octets)
{
    return octets.bytes == NULL || copy_octets(copy, host, octets.bytes, octets.size);
}

static void *duplicate_context(void *kctx)
{
    const struct pbkdf2_context *context = kctx;
    const struct host *host = host_of(context);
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

static bool choose_digest(struct pbkdf2_context *context, const struct digest_request *request)
{
    struct digest_choice *choice = &context->choice;
    const OSSL_PARAM *given[] = {request->name, request->properties, request->engine};
    OSSL_PARAM params[COUNT_OF(given) + 1] = {0};

    context->has_chosen = true;
    context->last_kernel = NULL;
    if (!digest_choice_make(choice, request))
        return false;
    if (choice->ours != NULL) {
        passed_context_close(&choice->passed, host_of(context));
        return true;
    }
    for (size_t i = 0, count = 0; i < COUNT_OF(given); i++)
        if (given[i] != NULL)
            params[count++] = *given[i];
    return digest_choice_pass_on(choice, params);
}

/* Only whether it is zero matters, so a negative number may as well be read as a large one. */
static bool set_bounds(struct pbkdf2_context *context, OSSL_PARAM pkcs5)
{
    size_t value = 0;

    if (pkcs5.data_type == OSSL_PARAM_INTEGER)
        pkcs5.data_type = OSSL_PARAM_UNSIGNED_INTEGER;
    if (!param_get_size(&pkcs5, &value))
        return FAIL(host_of(context), PROV_R_FAILED_TO_GET_PARAMETER);
    context->bounds = value == 0 ? BOUNDS_ON : BOUNDS_OFF;
    return true;
}

/* As in OpenSSL, some bytes at NULL unset them, and no bytes may be of any type. */
static bool set_octets(struct octets *octets, const struct host *host, const OSSL_PARAM *param)
{
    forget_octets(octets, host);
    if (param->data_size > 0 && param->data == NULL)
        return true;
    if (param->data_size > 0 && param_octets(param) == NULL)
        return FAIL(host, PROV_R_FAILED_TO_GET_PARAMETER);
    return copy_octets(octets, host, param->data, param->data_size);
}

static bool is_enough(const struct pbkdf2_context *context, size_t value, size_t least,
                      uint32_t reason)
{
    return context->bounds != BOUNDS_ON || value >= least || FAIL(host_of(context), reason);
}

static bool check_password(const struct pbkdf2_context *context, size_t size)
{
    return !host_is_at_least(host_of(context), 4, 0) ||
           is_enough(context, size, 1, REASON_PASSWORD_TOO_WEAK);
}

static bool check_salt(const struct pbkdf2_context *context, size_t size)
{
    return is_enough(context, size, LEAST_SALT_BYTES, PROV_R_INVALID_SALT_LENGTH);
}

static bool check_iterations(const struct pbkdf2_context *context, size_t count)
{
    return count > 0 ? is_enough(context, count, LEAST_ITERATIONS, PROV_R_INVALID_ITERATION_COUNT)
                     : FAIL(host_of(context), PROV_R_INVALID_ITERATION_COUNT);
}

static bool set_iterations(struct pbkdf2_context *context, const OSSL_PARAM *param)
{
    size_t count = 0;

    if (!param_get_size(param, &count))
        return FAIL(host_of(context), PROV_R_FAILED_TO_GET_PARAMETER);
    if (!check_iterations(context, count))
        return false;
    context->iterations = count;
    return true;
}

static int set_params(void *kctx, const OSSL_PARAM params[])
{
    struct pbkdf2_context *context = kctx;
    const struct host *host = host_of(context);
    struct digest_request digest = {0};
    const OSSL_PARAM *pkcs5 = NULL;
    const OSSL_PARAM *password = NULL;
    const OSSL_PARAM *salt = NULL;
    const OSSL_PARAM *iterations = NULL;

    for (const OSSL_PARAM *param = params; param_exists(param); param++) {
        if (param_is(param, OSSL_KDF_PARAM_PKCS5))
            keep_first(&pkcs5, param);
        else if (param_is(param, OSSL_KDF_PARAM_PASSWORD))
            keep_first(&password, param);
        else if (param_is(param, OSSL_KDF_PARAM_SALT))
            keep_first(&salt, param);
        else if (param_is(param, OSSL_KDF_PARAM_ITER))
            keep_first(&iterations, param);
        else
            digest_request_note(&digest, param);
    }
    return (!digest_request_is_made(&digest) || choose_digest(context, &digest)) &&
           (pkcs5 == NULL || set_bounds(context, *pkcs5)) &&
           (password == NULL || (check_password(context, password->data_size) &&
                                 set_octets(&context->password, host, password))) &&
           (salt == NULL ||
            (check_salt(context, salt->data_size) && set_octets(&context->salt, host, salt))) &&
           (iterations == NULL || set_iterations(context, iterations));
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
    const struct host *host = host_of(context);
    const struct offer *digest = context->choice.ours;
    const size_t blocks = pbkdf2_blocks(digest->algorithm->digest, size);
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
        algorithm = batch_algorithm_over(&pbkdf2_batch_mode, digest->algorithm->digest);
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

    if (!pbkdf2_can_give(digest->algorithm->digest, size))
        return FAIL(host_of(context), PROV_R_INVALID_KEY_LENGTH);
    if (key == NULL && size > 0)
        return FAIL(host_of(context), PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    context->last_kernel = NULL;
    if (!derive_in_batch(context, key, size))
        pbkdf2_derive(digest->algorithm->digest, digest->digest_kernel, &input, key, size);
    return true;
}

static int derive(void *kctx, unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    static const OSSL_PARAM sha1 = OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, "SHA1", 4);
    struct pbkdf2_context *context = kctx;

    if (!set_params(context, params))
        return false;
    if (context->password.bytes == NULL)
        return FAIL(host_of(context), PROV_R_MISSING_PASS);
    if (context->salt.bytes == NULL)
        return FAIL(host_of(context), PROV_R_MISSING_SALT);
    if ((!context->has_chosen &&
         !choose_digest(context, &(struct digest_request){.name = &sha1})) ||
        !check_password(context, context->password.size) ||
        !is_enough(context, keylen, LEAST_KEY_BYTES, PROV_R_KEY_SIZE_TOO_SMALL) ||
        !check_salt(context, context->salt.size) || !check_iterations(context, context->iterations))
        return false;
    if (context->choice.ours != NULL)
        return derive_here(context, key, keylen);
    if (context->choice.passed.context != NULL)
        return pass_derivation_on(context, key, keylen);
    return FAIL(host_of(context), PROV_R_MISSING_MESSAGE_DIGEST);
}

static bool get_param(const struct pbkdf2_context *context, OSSL_PARAM *param)
{
    if (param_is(param, OSSL_KDF_PARAM_SIZE))
        return param_set_size(param, SIZE_MAX);
    if (context->choice.ours == NULL)
        return true;

    const struct kernel_traits *kernel = &context->choice.ours->digest_kernel->traits;

    return param_report_kernel(param,
                               context->last_kernel != NULL ? context->last_kernel : kernel->name,
                               kernel->constant_time);
}

static int get_params(void *kctx, OSSL_PARAM params[])
{
    const struct pbkdf2_context *context = kctx;
    const struct passed_context *passed = &context->choice.passed;
    bool knows_one = host_is_at_least(host_of(context), 3, 4);

    if (passed->context != NULL)
        return OSSL_FUNC_kdf_get_ctx_params(passed_function(passed, OSSL_FUNC_KDF_GET_CTX_PARAMS))(
            passed->context, params);
    for (OSSL_PARAM *param = params; param_exists(param); param++) {
        if (!get_param(context, param))
            return FAIL(host_of(context), PROV_R_FAILED_TO_SET_PARAMETER);
        knows_one |= param_is(param, OSSL_KDF_PARAM_SIZE) || param_is(param, PARAM_KERNEL) ||
                     param_is(param, PARAM_CONSTANT_TIME);
    }
    /* That is how OpenSSL says, before 3.4, that it knows none of them. */
    return knows_one ? true : -2;
}

DEFINE_CONTEXT_PARAMS(gettable_params, OSSL_PARAM_size_t(OSSL_KDF_PARAM_SIZE, NULL),
                      OSSL_PARAM_utf8_string(PARAM_KERNEL, NULL, 0),
                      OSSL_PARAM_int(PARAM_CONSTANT_TIME, NULL))

DEFINE_CONTEXT_PARAMS(settable_params, OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_PROPERTIES, NULL, 0),
                      OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, NULL, 0),
                      OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, NULL, 0),
                      OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, NULL, 0),
                      OSSL_PARAM_uint64(OSSL_KDF_PARAM_ITER, NULL),
                      OSSL_PARAM_int(OSSL_KDF_PARAM_PKCS5, NULL))

static void list_functions(struct offer *offer)
{
    static const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_KDF_DUPCTX, duplicate_context),
        DISPATCH(OSSL_FUNC_KDF_FREECTX, free_context),
        DISPATCH(OSSL_FUNC_KDF_RESET, reset),
        DISPATCH(OSSL_FUNC_KDF_DERIVE, derive),
        DISPATCH(OSSL_FUNC_KDF_GET_CTX_PARAMS, get_params),
        DISPATCH(OSSL_FUNC_KDF_SET_CTX_PARAMS, set_params),
        DISPATCH(OSSL_FUNC_KDF_GETTABLE_CTX_PARAMS, gettable_params),
        DISPATCH(OSSL_FUNC_KDF_SETTABLE_CTX_PARAMS, settable_params),
        {0},
    };

    offer_functions(offer, functions);
}

static void plan(struct offer *offer, struct bid bids[DIRECTION_COUNT])
{
    bids[0] = digest_user_bid(offer);
}

const struct mode pbkdf2_mode = {OSSL_OP_KDF, list_functions, plan, new_context, NULL};
