#include "openssl/report/context.h"

#include "openssl/report/tally.h"

/* A cipher's accessors serve here, since every kind has the same types for these functions. */
void counted_context_free(void *context)
{
    struct counted_context *counted = context;

    if (counted == NULL)
        return;
    if (counted->inner != NULL)
        OSSL_FUNC_cipher_freectx(inner_function(counted, counted->ids->free_context))(
            counted->inner);
    release_aligned(&counted->offer->host->allocator, counted);
}

/* Frees it if it has nothing inside. */
static void *if_filled(struct counted_context *context)
{
    if (context->inner != NULL)
        return context;
    counted_context_free(context);
    return NULL;
}

void *counted_context_wrap(const struct offer *offer, const struct common_ids *ids)
{
    struct counted_context *context = host_allocate(offer->host, sizeof *context);

    if (context == NULL)
        return NULL;
    *context = (struct counted_context){offer->mode->new_context(offer), offer, .ids = ids};
    return if_filled(context);
}

void *counted_context_duplicate(void *context)
{
    const struct counted_context *original = context;
    struct counted_context *copy = host_allocate(original->offer->host, sizeof *copy);

    if (copy == NULL)
        return NULL;
    *copy = *original;
    copy->is_in_message = false; /* a copy is made to be finished by itself */
    copy->inner = OSSL_FUNC_cipher_dupctx(inner_function(copy, copy->ids->duplicate_context))(
        original->inner);
    return if_filled(copy);
}

static int get_params(const struct counted_context *context, OSSL_PARAM *params)
{
    return OSSL_FUNC_cipher_get_ctx_params(inner_function(context, context->ids->get_params))(
        context->inner, params);
}

int counted_context_get_params(void *context, OSSL_PARAM params[])
{
    struct counted_context *counted = context;

    /* OpenSSH starts each packet so. */
    for (const OSSL_PARAM *param = params; param_exists(param); param++)
        if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN))
            counted->is_in_message = false;
    return get_params(counted, params);
}

int counted_context_set_params(void *context, const OSSL_PARAM params[])
{
    struct counted_context *counted = context;
    const OSSL_DISPATCH *function = inner_function(counted, counted->ids->set_params);

    return count_params(counted, OSSL_FUNC_cipher_set_ctx_params(function)(counted->inner, params),
                        params);
}

int count_call(const struct counted_context *context, int result, const char *action, size_t bytes,
               uint64_t messages)
{
    const char *kernel = "-"; /* for a call that was passed on to OpenSSL's own code */
    OSSL_PARAM question[] = {OSSL_PARAM_utf8_ptr(PARAM_KERNEL, (void *)&kernel, 0), OSSL_PARAM_END};

    if (result > 0) {
        get_params(context, question);
        tally_add((struct deed){context->offer->algorithm->names,
                                kernel != NULL && kernel[0] != '\0' ? kernel : "-", action},
                  bytes, messages);
    }
    return result;
}

int count_text(struct counted_context *context, int result, size_t bytes)
{
    const bool begins_message = !context->is_in_message;
    const char *action = context->decrypts ? "decrypt" : "encrypt";

    context->is_in_message |= result > 0;
    return count_call(context, result,
                      context->offer->mode->operation == OSSL_OP_CIPHER ? action : "hash", bytes,
                      begins_message);
}

/* Even a key's length is left out. */
static void count_key(const struct counted_context *context)
{
    count_call(context, true, "key", 0, 0);
}

/* In a CBC record, only the length with the padding is public. */
static void count_padded_record(struct counted_context *context, const OSSL_PARAM *param)
{
    size_t bytes = 0;

    context->has_secret_sizes = param_get_size(param, &bytes) && bytes > 0;
    count_text(context, context->has_secret_sizes, bytes);
}

int count_params(struct counted_context *context, int result, const OSSL_PARAM *params)
{
    const int operation = context->offer->mode->operation;

    for (const OSSL_PARAM *param = params; result > 0 && param_exists(param); param++) {
        if (param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD) ||
            param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV))
            context->is_in_message = false;
        else if (operation == OSSL_OP_MAC && param_is(param, OSSL_MAC_PARAM_KEY))
            count_key(context);
        else if (operation == OSSL_OP_MAC && param_is(param, OSSL_MAC_PARAM_TLS_DATA_SIZE))
            count_padded_record(context, param);
        else if (operation == OSSL_OP_KDF && param_is(param, OSSL_KDF_PARAM_ITER))
            param_get_size(param, &context->iterations);
    }
    return result;
}

int count_start(struct counted_context *context, int result, bool has_key, const OSSL_PARAM *params)
{
    context->is_in_message = false;
    if (result > 0 && has_key)
        count_key(context);
    return count_params(context, result, params);
}
