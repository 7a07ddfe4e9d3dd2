#include "openssl/aead/context.h"

#include "core/bytes.h"
#include "openssl/aead/aead_params.h"
#include "openssl/cipher/description.h"

enum {
    USUAL_IV_BYTES = 12,
};

static size_t message_offset(const struct aead *aead)
{
    return round_up(offsetof(struct aead_context, iv) + aead->max_nonce_bytes, 16);
}

/* All that comes before the key's state. */
static size_t context_bytes(const struct aead *aead)
{
    return round_up(message_offset(aead) + aead->message_state_bytes, CACHE_LINE);
}

static void place_states(struct aead_context *context)
{
    context->message = (uint8_t *)context + message_offset(context->aead);
    context->key = (uint8_t *)context + context_bytes(context->aead);
}

void *aead_new_context(const struct offer *offer)
{
    const struct aead_mode *mode = aead_mode_of(offer->mode);
    const size_t size = context_bytes(mode->aead);
    struct aead_context *context = host_allocate(offer->host, size + offer->aead.key_state_bytes);

    if (context == NULL)
        return NULL;
    memset(context, 0, size);
    context->offer = offer;
    context->aead = mode->aead;
    context->iv_bytes = mode->first_iv_bytes;
    context->tag_bytes = mode->first_tag_bytes;
    place_states(context);
    mode->aead->init_key(context->key, &offer->aead);
    return context;
}

static void *copy_context(void *cctx)
{
    const struct aead_context *context = cctx;
    const struct offer *offer = context->offer;
    const size_t size = context_bytes(context->aead);
    struct aead_context *copy = host_allocate(offer->host, size + offer->aead.key_state_bytes);

    if (copy == NULL)
        return NULL;
    memcpy(copy, context, size);
    place_states(copy);
    copy->aead->copy_key(copy->key, context->key, &offer->aead);
    wipe_registers();
    return copy;
}

static void free_context(void *cctx)
{
    struct aead_context *context = cctx;

    if (context == NULL)
        return;

    const struct allocator *allocator = &context->offer->host->allocator;

    context->aead->destroy_key(context->key);
    wipe(context, context_bytes(context->aead));
    release_aligned(allocator, context);
}

/* A load that spans two of memmove's stores would wait for both to retire. */
static inline void copy_usual_iv(struct aead_context *context, const uint8_t *iv)
{
    const uint32_t last = load_le32(iv + 8);

    store_le64(context->iv, load_le64(iv));
    store_le32(context->iv + 8, last);
}

static inline bool set_iv(struct aead_context *context, const uint8_t *iv, size_t size)
{
    if (!aead_takes_nonce(context->aead, size))
        return CONTEXT_FAIL(context, PROV_R_INVALID_IV_LENGTH);
    if (size == USUAL_IV_BYTES)
        copy_usual_iv(context, iv);
    else
        memmove(context->iv, iv, size);
    context->iv_bytes = (uint8_t)size;
    context->iv_state = IV_GIVEN;
    return true;
}

static bool set_key(struct aead_context *context, const uint8_t *key, size_t size)
{
    if (size != context->offer->algorithm->key_bytes)
        return CONTEXT_FAIL(context, PROV_R_INVALID_KEY_LENGTH);
    wipe(context->message, context->aead->message_state_bytes);
    context->aead->set_key(context->key, key, size);
    context->has_key = true;
    return true;
}

__attribute__((noinline)) static int init_in_full(struct aead_context *context, const uint8_t *key,
                                                  size_t key_bytes, const uint8_t *iv,
                                                  size_t iv_bytes, const OSSL_PARAM *params)
{
    if (iv != NULL && !set_iv(context, iv, iv_bytes))
        return false;

    const bool key_is_good = key == NULL || set_key(context, key, key_bytes);

    aead_mode_of(context->offer->mode)
        ->note_init(context,
                    (key != NULL && key_is_good ? NEW_KEY : 0U) | (iv != NULL ? NEW_IV : 0U));
    return key_is_good && (!param_exists(params) || aead_set_params(context, params));
}

/* Most messages bring only a new IV of the usual length. */
__attribute__((always_inline)) static inline int init(struct aead_context *context,
                                                      enum direction direction, const uint8_t *key,
                                                      size_t key_bytes, const uint8_t *iv,
                                                      size_t iv_bytes, const OSSL_PARAM *params)
{
    context->direction = direction;
    if (key != NULL || params != NULL || iv == NULL || iv_bytes != USUAL_IV_BYTES ||
        context->iv_bytes != USUAL_IV_BYTES)
        return init_in_full(context, key, key_bytes, iv, iv_bytes, params);
    copy_usual_iv(context, iv);
    context->iv_state = IV_GIVEN;
    aead_mode_of(context->offer->mode)->note_init(context, NEW_IV);
    return true;
}

static int encrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                        const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    return init(cctx, ENCRYPT, key, keylen, iv, ivlen, params);
}

static int decrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                        const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    return init(cctx, DECRYPT, key, keylen, iv, ivlen, params);
}

bool aead_context_take_whole(struct aead_context *context, uint8_t *out, const uint8_t *in,
                             size_t size)
{
    const struct aead *aead = context->aead;
    const enum aad_state aad = context->one_call.aad;

    context->one_call.aad = AAD_NONE;
    if (aad == AAD_LOST) {
        context->iv_state = IV_SPENT;
        return CONTEXT_FAIL_BECAUSE(context, PROV_R_INVALID_AAD, "it came before the key or nonce");
    }
    if (context->direction == DECRYPT && aead->expect_tag != NULL)
        aead->expect_tag(context->message, context->tag);
    if (!aead->crypt[context->direction](context->key, context->message, out, in, size))
        return false;
    context->one_call.text = aead_context_finish(context) ? TEXT_DONE : TEXT_FORGED;
    if (context->one_call.text == TEXT_FORGED && size > 0)
        wipe(out, size);
    return true;
}

void aead_list_functions(struct offer *offer)
{
    static const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_CIPHER_GETTABLE_PARAMS, describable_params),
        DISPATCH(OSSL_FUNC_CIPHER_FREECTX, free_context),
        DISPATCH(OSSL_FUNC_CIPHER_DUPCTX, copy_context),
        DISPATCH(OSSL_FUNC_CIPHER_ENCRYPT_INIT, encrypt_init),
        DISPATCH(OSSL_FUNC_CIPHER_DECRYPT_INIT, decrypt_init),
        DISPATCH(OSSL_FUNC_CIPHER_GET_CTX_PARAMS, aead_get_params),
        DISPATCH(OSSL_FUNC_CIPHER_SET_CTX_PARAMS, aead_set_params),
        {0},
    };

    offer_functions(offer, functions);
    offer_functions(offer, aead_mode_of(offer->mode)->functions);
}

void aead_plan(struct offer *offer, struct bid bids[DIRECTION_COUNT])
{
    const struct aead_mode *mode = aead_mode_of(offer->mode);
    struct aead_plan *plan = &offer->aead;

    *plan = (struct aead_plan){.cipher = offer->plan};
    mode->aead->plan(plan, offer->policy);
    bids[ENCRYPT] = (struct bid){plan->bulk, plan->work, plan->block_cost, plan->long_cost};
}

bool aead_describe(const struct algorithm *algorithm, const struct mode *mode, OSSL_PARAM *params)
{
    const struct cipher_description description = {
        .evp_mode = aead_mode_of(mode)->evp_mode,
        .iv_bytes = aead_mode_of(mode)->aead->usual_nonce_bytes,
        .block_bytes = aead_mode_of(mode)->aead->intake == AEAD_WHOLE_BLOCKS ? MAX_BLOCK_BYTES : 1,
        .is_aead = true,
        .has_custom_iv = true,
    };

    return describe_cipher(algorithm, description, params);
}
