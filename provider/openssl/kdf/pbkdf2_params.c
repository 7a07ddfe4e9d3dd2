/* PBKDF2's parameters and their bounds, in the order in which OpenSSL takes them. */
#include "openssl/kdf/pbkdf2_context.h"
#include "primitives/hash/digest.h"

enum {
    REASON_PASSWORD_TOO_WEAK = 254, /* new in 4.0 */
};

void octets_forget(struct octets *octets, const struct host *host)
{
    if (octets->bytes != NULL)
        wipe(octets->bytes, octets->size);
    release_aligned(&host->allocator, octets->bytes);
    *octets = (struct octets){0};
}

bool octets_copy(struct octets *octets, const struct host *host, const uint8_t *bytes, size_t size)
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
        passed_context_close(&choice->passed, pbkdf2_host(context));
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
        return FAIL(pbkdf2_host(context), PROV_R_FAILED_TO_GET_PARAMETER);
    context->bounds = value == 0 ? BOUNDS_ON : BOUNDS_OFF;
    return true;
}

/* As in OpenSSL, some bytes at NULL unset them, and no bytes may be of any type. */
static bool set_octets(struct octets *octets, const struct host *host, const OSSL_PARAM *param)
{
    octets_forget(octets, host);
    if (param->data_size > 0 && param->data == NULL)
        return true;
    if (param->data_size > 0 && param_octets(param) == NULL)
        return FAIL(host, PROV_R_FAILED_TO_GET_PARAMETER);
    return octets_copy(octets, host, param->data, param->data_size);
}

static bool is_enough(const struct pbkdf2_context *context, size_t value, size_t least,
                      uint32_t reason)
{
    return context->bounds != BOUNDS_ON || value >= least || FAIL(pbkdf2_host(context), reason);
}

static bool check_password(const struct pbkdf2_context *context, size_t size)
{
    return !host_is_at_least(pbkdf2_host(context), 4, 0) ||
           is_enough(context, size, 1, REASON_PASSWORD_TOO_WEAK);
}

static bool check_salt(const struct pbkdf2_context *context, size_t size)
{
    return is_enough(context, size, LEAST_SALT_BYTES, PROV_R_INVALID_SALT_LENGTH);
}

static bool check_iterations(const struct pbkdf2_context *context, size_t count)
{
    return count > 0 ? is_enough(context, count, LEAST_ITERATIONS, PROV_R_INVALID_ITERATION_COUNT)
                     : FAIL(pbkdf2_host(context), PROV_R_INVALID_ITERATION_COUNT);
}

static bool set_iterations(struct pbkdf2_context *context, const OSSL_PARAM *param)
{
    size_t count = 0;

    if (!param_get_size(param, &count))
        return FAIL(pbkdf2_host(context), PROV_R_FAILED_TO_GET_PARAMETER);
    if (!check_iterations(context, count))
        return false;
    context->iterations = count;
    return true;
}

int pbkdf2_set_params(void *kctx, const OSSL_PARAM params[])
{
    struct pbkdf2_context *context = kctx;
    const struct host *host = pbkdf2_host(context);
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

bool pbkdf2_complete_params(struct pbkdf2_context *context, size_t key_bytes)
{
    static const OSSL_PARAM sha1 = OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, "SHA1", 4);

    if (context->password.bytes == NULL)
        return FAIL(pbkdf2_host(context), PROV_R_MISSING_PASS);
    if (context->salt.bytes == NULL)
        return FAIL(pbkdf2_host(context), PROV_R_MISSING_SALT);
    return (context->has_chosen ||
            choose_digest(context, &(struct digest_request){.name = &sha1})) &&
           check_password(context, context->password.size) &&
           is_enough(context, key_bytes, LEAST_DERIVED_BYTES, PROV_R_KEY_SIZE_TOO_SMALL) &&
           check_salt(context, context->salt.size) &&
           check_iterations(context, context->iterations);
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
    bool knows_one = host_is_at_least(pbkdf2_host(context), 3, 4);

    if (passed->context != NULL)
        return OSSL_FUNC_kdf_get_ctx_params(passed_function(passed, OSSL_FUNC_KDF_GET_CTX_PARAMS))(
            passed->context, params);
    for (OSSL_PARAM *param = params; param_exists(param); param++) {
        if (!get_param(context, param))
            return FAIL(pbkdf2_host(context), PROV_R_FAILED_TO_SET_PARAMETER);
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

const OSSL_DISPATCH pbkdf2_param_functions[] = {
    DISPATCH(OSSL_FUNC_KDF_GET_CTX_PARAMS, get_params),
    DISPATCH(OSSL_FUNC_KDF_SET_CTX_PARAMS, pbkdf2_set_params),
    DISPATCH(OSSL_FUNC_KDF_GETTABLE_CTX_PARAMS, gettable_params),
    DISPATCH(OSSL_FUNC_KDF_SETTABLE_CTX_PARAMS, settable_params),
    {0},
};
