/* Batches, as the KDF that sliced.h calls. */
#include <openssl/err.h>

#include "batch/batch.h"
#include "batch/job.h"
#include "openssl/registry/offer.h"

struct batch_context {
    const struct offer *offer;
    struct batch *batch; /* NULL until the algorithm is set */
};

static void *new_context(const struct offer *offer)
{
    struct batch_context *context = host_allocate(offer->host, sizeof *context);

    if (context != NULL)
        *context = (struct batch_context){.offer = offer};
    return context;
}

static void free_context(void *kctx)
{
    struct batch_context *context = kctx;

    if (context == NULL)
        return;

    const struct allocator *allocator = &context->offer->host->allocator;

    batch_free(context->batch, allocator);
    release_aligned(allocator, context);
}

static bool set_algorithm(struct batch_context *context, const OSSL_PARAM *param)
{
    const struct host *host = context->offer->host;

    if (context->batch != NULL)
        return FAIL_BECAUSE(host, PROV_R_INVALID_STATE, "the algorithm is already set");
    if (param->data_type != OSSL_PARAM_UTF8_STRING || param->data == NULL)
        return FAIL_BECAUSE(host, PROV_R_FAILED_TO_GET_PARAMETER, "the algorithm is no string");

    const struct batch_algorithm *algorithm =
        batch_algorithm_find(param->data, strnlen(param->data, param->data_size));

    if (algorithm == NULL)
        return FAIL_BECAUSE(host, PROV_R_NOT_SUPPORTED,
                            "a batch takes KASUMI-F8, KASUMI-F9, SHA1 or a SHA2 name with or "
                            "without PBKDF2- before it, or the CBC name of AES, ARIA, Camellia, "
                            "DES, KASUMI, MISTY1, Serpent or SM4");
    context->batch = batch_new(algorithm, context->offer->policy, &host->allocator);
    return context->batch != NULL || FAIL(host, ERR_R_MALLOC_FAILURE);
}

static int set_params(void *kctx, const OSSL_PARAM params[])
{
    for (const OSSL_PARAM *param = params; param_exists(param); param++)
        if (param_is(param, SLICED_PARAM_ALGORITHM) && !set_algorithm(kctx, param))
            return false;
    return true;
}

static bool check_has_batch(const struct batch_context *context)
{
    return context->batch != NULL ||
           FAIL_BECAUSE(context->offer->host, PROV_R_INVALID_STATE, "no algorithm is set");
}

struct job_array {
    void *jobs;
    size_t bytes;
    size_t job_size;
};

/* Jobs hold pointers, so they come only by pointer, which no option on a command line can give. */
static bool read_job_array(struct job_array *array, const OSSL_PARAM *params)
{
    bool has_jobs = false;

    for (const OSSL_PARAM *param = params; param_exists(param); param++) {
        if (param_is(param, SLICED_PARAM_JOB_SIZE) && !param_get_size(param, &array->job_size))
            return false;
        if (param_is(param, SLICED_PARAM_JOBS)) {
            if (param->data_type != OSSL_PARAM_OCTET_PTR || param->data == NULL)
                return false;
            memcpy((void *)&array->jobs, param->data, sizeof array->jobs);
            array->bytes = param->data_size;
            has_jobs = true;
        }
    }
    return has_jobs && array->job_size >= FIRST_JOB_BYTES && array->bytes % array->job_size == 0 &&
           (array->jobs != NULL || array->bytes == 0) &&
           ((uintptr_t)array->jobs | array->job_size) % alignof(struct sliced_job) == 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is OpenSSL's */
static int derive(void *kctx, unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    struct batch_context *context = kctx;
    const struct host *host = context->offer->host;
    struct job_array array = {0};

    (void)key;
    if (keylen != 0)
        return FAIL_BECAUSE(host, PROV_R_NOT_SUPPORTED, "this derives no key; see sliced.h");
    if (!set_params(context, params) || !check_has_batch(context))
        return false;
    if (!read_job_array(&array, params))
        return FAIL_BECAUSE(host, PROV_R_FAILED_TO_GET_PARAMETER, "no array of jobs was given");
    return batch_run(context->batch, array.jobs, array.bytes / array.job_size, array.job_size) ==
               0 ||
           FAIL_BECAUSE(host, PROV_R_INVALID_DATA, "a job is bad; its status says how");
}

static bool get_param(const struct batch *batch, OSSL_PARAM *param)
{
    if (param_is(param, SLICED_PARAM_KERNEL))
        return param_set_text(param, batch->bulk_name);
    if (param_is(param, SLICED_PARAM_CONSTANT_TIME))
        return param_set_uint(param, batch->constant_time);
    return true;
}

static int get_params(void *kctx, OSSL_PARAM params[])
{
    const struct batch_context *context = kctx;

    if (!check_has_batch(context))
        return false;
    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!get_param(context->batch, param))
            return FAIL(context->offer->host, PROV_R_FAILED_TO_SET_PARAMETER);
    return true;
}

DEFINE_CONTEXT_PARAMS(gettable_params, OSSL_PARAM_utf8_string(SLICED_PARAM_KERNEL, NULL, 0),
                      OSSL_PARAM_int(SLICED_PARAM_CONSTANT_TIME, NULL))

DEFINE_CONTEXT_PARAMS(settable_params, OSSL_PARAM_utf8_string(SLICED_PARAM_ALGORITHM, NULL, 0))

static const OSSL_DISPATCH functions[] = {
    DISPATCH(OSSL_FUNC_KDF_FREECTX, free_context),
    DISPATCH(OSSL_FUNC_KDF_DERIVE, derive),
    DISPATCH(OSSL_FUNC_KDF_GET_CTX_PARAMS, get_params),
    DISPATCH(OSSL_FUNC_KDF_SET_CTX_PARAMS, set_params),
    DISPATCH(OSSL_FUNC_KDF_GETTABLE_CTX_PARAMS, gettable_params),
    DISPATCH(OSSL_FUNC_KDF_SETTABLE_CTX_PARAMS, settable_params),
    {0},
};

static void list_functions(struct offer *offer)
{
    offer_functions(offer, functions);
}

const struct mode batch_mode = {OSSL_OP_KDF, list_functions, NULL, new_context, NULL};
