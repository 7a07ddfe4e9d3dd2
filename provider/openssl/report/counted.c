#include "openssl/report/counted.h"

#include "openssl/digest/context.h"
#include "openssl/report/context.h"

typedef void copy_fn(void *outctx, void *inctx);
typedef int serialize_fn(void *dctx, unsigned char *out, size_t *outl);

static int start_cipher(struct counted_context *context, int id, const unsigned char *key,
                        size_t keylen, const unsigned char *iv, size_t ivlen,
                        const OSSL_PARAM *params)
{
    const int result = OSSL_FUNC_cipher_encrypt_init(inner_function(context, id))(
        context->inner, key, keylen, iv, ivlen, params);

    context->decrypts = id == OSSL_FUNC_CIPHER_DECRYPT_INIT;
    return count_start(context, result, key != NULL, params);
}

static int encrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                        const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    return start_cipher(cctx, OSSL_FUNC_CIPHER_ENCRYPT_INIT, key, keylen, iv, ivlen, params);
}

static int decrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                        const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    return start_cipher(cctx, OSSL_FUNC_CIPHER_DECRYPT_INIT, key, keylen, iv, ivlen, params);
}

/* With no input, an AEAD is being finished or told a length. */
static int feed_cipher(struct counted_context *context, int id, unsigned char *out, size_t *outl,
                       size_t outsize, const unsigned char *in, size_t inl)
{
    const int result = OSSL_FUNC_cipher_update(inner_function(context, id))(context->inner, out,
                                                                            outl, outsize, in, inl);

    if (in == NULL)
        return result;
    return out != NULL ? count_text(context, result, inl)
                       : count_call(context, result, "aad", inl, 0);
}

static int cipher_update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                         const unsigned char *in, size_t inl)
{
    return feed_cipher(cctx, OSSL_FUNC_CIPHER_UPDATE, out, outl, outsize, in, inl);
}

static int cipher_one_shot(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                           const unsigned char *in, size_t inl)
{
    return feed_cipher(cctx, OSSL_FUNC_CIPHER_CIPHER, out, outl, outsize, in, inl);
}

static int finish(struct counted_context *context, int id, unsigned char *out, size_t *outl,
                  size_t outsize)
{
    context->is_in_message = false;
    return OSSL_FUNC_cipher_final(inner_function(context, id))(context->inner, out, outl, outsize);
}

static int cipher_final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    return finish(cctx, OSSL_FUNC_CIPHER_FINAL, out, outl, outsize);
}

static int digest_init(void *dctx, const OSSL_PARAM params[])
{
    struct counted_context *context = dctx;
    const OSSL_DISPATCH *function = inner_function(context, OSSL_FUNC_DIGEST_INIT);

    return count_start(context, OSSL_FUNC_digest_init(function)(context->inner, params), false,
                       params);
}

static int absorb(const struct counted_context *context, int id, const unsigned char *in,
                  size_t inl)
{
    return OSSL_FUNC_digest_update(inner_function(context, id))(context->inner, in, inl);
}

static int digest_update(void *dctx, const unsigned char *in, size_t inl)
{
    return count_text(dctx, absorb(dctx, OSSL_FUNC_DIGEST_UPDATE, in, inl), inl);
}

static int digest_final(void *dctx, unsigned char *out, size_t *outl, size_t outsize)
{
    return finish(dctx, OSSL_FUNC_DIGEST_FINAL, out, outl, outsize);
}

static void digest_copy(void *outctx, void *inctx)
{
    struct counted_context *copy = outctx;
    const struct counted_context *original = inctx;

    copy->is_in_message = false;
    ((copy_fn *)inner_function(copy, FUNCTION_COPYCTX)->function)(copy->inner, original->inner);
}

static int digest_serialize(void *dctx, unsigned char *out, size_t *outl)
{
    const struct counted_context *context = dctx;

    return ((serialize_fn *)inner_function(context, FUNCTION_SERIALIZE)->function)(context->inner,
                                                                                   out, outl);
}

static int digest_deserialize(void *dctx, const unsigned char *in, size_t inl)
{
    return absorb(dctx, FUNCTION_DESERIALIZE, in, inl);
}

static int mac_init(void *mctx, const unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    struct counted_context *context = mctx;
    const int result = OSSL_FUNC_mac_init(inner_function(context, OSSL_FUNC_MAC_INIT))(
        context->inner, key, keylen, params);

    return count_start(context, result, key != NULL, params);
}

static int mac_update(void *mctx, const unsigned char *in, size_t inl)
{
    struct counted_context *context = mctx;
    const int result = absorb(context, OSSL_FUNC_MAC_UPDATE, in, inl);

    return context->has_secret_sizes ? result : count_text(context, result, inl);
}

static int mac_final(void *mctx, unsigned char *out, size_t *outl, size_t outsize)
{
    return finish(mctx, OSSL_FUNC_MAC_FINAL, out, outl, outsize);
}

static void kdf_reset(void *kctx)
{
    struct counted_context *context = kctx;

    context->iterations = 0;
    OSSL_FUNC_kdf_reset(inner_function(context, OSSL_FUNC_KDF_RESET))(context->inner);
}

static int kdf_derive(void *kctx, unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    struct counted_context *context = kctx;
    const int result = OSSL_FUNC_kdf_derive(inner_function(context, OSSL_FUNC_KDF_DERIVE))(
        context->inner, key, keylen, params);

    count_params(context, result, params);
    return count_call(context, result, "derive", keylen, context->iterations);
}

/* For a function that takes no context, or lists parameters without a look at it. */
#define AS_IT_IS(id) \
    {                \
        id, NULL     \
    }

static const struct kind {
    int operation;
    struct common_ids ids;
    OSSL_DISPATCH others[MAX_DISPATCH_ENTRIES];
} kinds[] = {
    {OSSL_OP_CIPHER,
     {OSSL_FUNC_CIPHER_FREECTX, OSSL_FUNC_CIPHER_DUPCTX, OSSL_FUNC_CIPHER_GET_CTX_PARAMS,
      OSSL_FUNC_CIPHER_SET_CTX_PARAMS},
     {DISPATCH(OSSL_FUNC_CIPHER_ENCRYPT_INIT, encrypt_init),
      DISPATCH(OSSL_FUNC_CIPHER_DECRYPT_INIT, decrypt_init),
      DISPATCH(OSSL_FUNC_CIPHER_UPDATE, cipher_update),
      DISPATCH(OSSL_FUNC_CIPHER_CIPHER, cipher_one_shot),
      DISPATCH(OSSL_FUNC_CIPHER_FINAL, cipher_final), AS_IT_IS(OSSL_FUNC_CIPHER_NEWCTX),
      AS_IT_IS(OSSL_FUNC_CIPHER_GET_PARAMS), AS_IT_IS(OSSL_FUNC_CIPHER_GETTABLE_PARAMS),
      AS_IT_IS(OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS),
      AS_IT_IS(OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS)}},
    {OSSL_OP_DIGEST,
     {OSSL_FUNC_DIGEST_FREECTX, OSSL_FUNC_DIGEST_DUPCTX, OSSL_FUNC_DIGEST_GET_CTX_PARAMS,
      OSSL_FUNC_DIGEST_SET_CTX_PARAMS},
     {DISPATCH(OSSL_FUNC_DIGEST_INIT, digest_init),
      DISPATCH(OSSL_FUNC_DIGEST_UPDATE, digest_update),
      DISPATCH(OSSL_FUNC_DIGEST_FINAL, digest_final), DISPATCH(FUNCTION_COPYCTX, digest_copy),
      DISPATCH(FUNCTION_SERIALIZE, digest_serialize),
      DISPATCH(FUNCTION_DESERIALIZE, digest_deserialize), AS_IT_IS(OSSL_FUNC_DIGEST_NEWCTX),
      AS_IT_IS(OSSL_FUNC_DIGEST_GET_PARAMS), AS_IT_IS(OSSL_FUNC_DIGEST_GETTABLE_PARAMS),
      AS_IT_IS(OSSL_FUNC_DIGEST_GETTABLE_CTX_PARAMS),
      AS_IT_IS(OSSL_FUNC_DIGEST_SETTABLE_CTX_PARAMS)}},
    {OSSL_OP_MAC,
     {OSSL_FUNC_MAC_FREECTX, OSSL_FUNC_MAC_DUPCTX, OSSL_FUNC_MAC_GET_CTX_PARAMS,
      OSSL_FUNC_MAC_SET_CTX_PARAMS},
     {DISPATCH(OSSL_FUNC_MAC_INIT, mac_init), DISPATCH(OSSL_FUNC_MAC_UPDATE, mac_update),
      DISPATCH(OSSL_FUNC_MAC_FINAL, mac_final), AS_IT_IS(OSSL_FUNC_MAC_NEWCTX),
      AS_IT_IS(OSSL_FUNC_MAC_GET_PARAMS), AS_IT_IS(OSSL_FUNC_MAC_GETTABLE_PARAMS),
      AS_IT_IS(OSSL_FUNC_MAC_GETTABLE_CTX_PARAMS), AS_IT_IS(OSSL_FUNC_MAC_SETTABLE_CTX_PARAMS)}},
    {OSSL_OP_KDF,
     {OSSL_FUNC_KDF_FREECTX, OSSL_FUNC_KDF_DUPCTX, OSSL_FUNC_KDF_GET_CTX_PARAMS,
      OSSL_FUNC_KDF_SET_CTX_PARAMS},
     {DISPATCH(OSSL_FUNC_KDF_RESET, kdf_reset), DISPATCH(OSSL_FUNC_KDF_DERIVE, kdf_derive),
      AS_IT_IS(OSSL_FUNC_KDF_NEWCTX), AS_IT_IS(OSSL_FUNC_KDF_GETTABLE_CTX_PARAMS),
      AS_IT_IS(OSSL_FUNC_KDF_SETTABLE_CTX_PARAMS)}},
};

static const struct kind *kind_of(const struct offer *offer)
{
    const struct kind *kind = kinds;

    while (kind->operation != offer->mode->operation)
        kind++;
    return kind;
}

void *counted_context_new(const struct offer *offer)
{
    return counted_context_wrap(offer, &kind_of(offer)->ids);
}

/* A function that is unknown here is left out, since it would be given the wrong context. */
const OSSL_DISPATCH *counted_functions_make(struct counted_functions *functions,
                                            const struct offer *offer)
{
    const struct kind *kind = kind_of(offer);
    const OSSL_DISPATCH common[] = {
        DISPATCH(kind->ids.free_context, counted_context_free),
        DISPATCH(kind->ids.duplicate_context, counted_context_duplicate),
        DISPATCH(kind->ids.get_params, counted_context_get_params),
        DISPATCH(kind->ids.set_params, counted_context_set_params),
        {0},
    };
    OSSL_DISPATCH *next = functions->dispatch;

    for (const OSSL_DISPATCH *own = offer->dispatch; own->function_id != 0; own++) {
        const OSSL_DISPATCH *counted = dispatch_find(common, own->function_id);

        if (counted->function_id == 0)
            counted = dispatch_find(kind->others, own->function_id);
        if (counted->function_id != 0)
            *next++ = counted->function != NULL ? *counted : *own;
    }
    *next = (OSSL_DISPATCH){0};
    return functions->dispatch;
}
