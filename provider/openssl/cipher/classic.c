/* A classic context's life: planning, making and initialising it. */
#include "openssl/cipher/classic.h"

#include "openssl/cipher/description.h"

static struct cipher_description description_of(const struct algorithm *algorithm,
                                                const struct classic_mode *mode)
{
    const size_t block_bytes = cipher_of(algorithm)->block_bytes;

    if (mode->wrapping_iv_bytes > 0)
        return (struct cipher_description){mode->evp_mode, mode->wrapping_iv_bytes, block_bytes / 2,
                                           .has_custom_iv = true};
    return (struct cipher_description){
        .evp_mode = mode->evp_mode,
        .steals_ciphertext = algorithm->mode == MODE_CTS,
        .iv_bytes = algorithm->mode == MODE_ECB ? 0 : block_bytes,
        .block_bytes = mode->takes_whole_blocks ? block_bytes : 1,
        .has_custom_iv = algorithm->mode == MODE_XTS,
    };
}

bool classic_describe(const struct algorithm *algorithm, const struct mode *mode,
                      OSSL_PARAM *params)
{
    return describe_cipher(algorithm, description_of(algorithm, classic_mode_of(mode)), params);
}

void *classic_new_context(const struct offer *offer)
{
    const struct classic_mode *mode = classic_mode_of(offer->mode);
    struct classic_context *context =
        keyed_context_new(offer, sizeof *context, mode->set_keys != NULL);

    if (context == NULL)
        return NULL;
    context->padding = offer->algorithm->mode != MODE_WRAP;
    context->has_gb_tweaks = has_quirk(offer->algorithm, QUIRK_GB_XTS);
    context->key_bytes = offer->algorithm->key_bytes;
    context->stream.block_bytes = cipher_of(offer->algorithm)->block_bytes;
    return context;
}

static void *copy_context(void *cctx)
{
    struct classic_context *copy = keyed_context_copy(cctx);

    if (copy != NULL && copy->common.offer->xts != NULL && copy->common.has_key)
        copy->xts.prepared =
            xts_prepare(copy->common.offer->xts, &copy->common.keys, copy->keyed_direction);
    return copy;
}

__attribute__((noinline)) static bool set_key(struct classic_context *context, const uint8_t *key,
                                              size_t size)
{
    struct keyed_context *common = &context->common;
    const struct algorithm *algorithm = common->offer->algorithm;
    const struct classic_mode *mode = classic_mode_of(common->offer->mode);

    if (has_quirk(algorithm, QUIRK_ANY_KEY_LENGTH) ? size < cipher_of(algorithm)->min_key_bytes
                                                   : size != algorithm->key_bytes)
        return CONTEXT_FAIL(common, PROV_R_INVALID_KEY_LENGTH);
    /* OpenSSL's Blowfish takes a key of any length, and ignores what it has no room for. */
    if (mode->set_keys == NULL)
        keyed_context_set_key(common, key, smaller(size, cipher_of(algorithm)->max_key_bytes));
    else if (!mode->set_keys(context, key, size))
        return false;
    cipher_key_prepare(&common->keys.first, keyed_context_route(common));
    wipe(&context->stream.run, sizeof context->stream.run);
    context->key_bytes = size;
    context->keyed_direction = common->direction;
    common->has_key = true;
    return true;
}

static inline void set_iv(struct classic_context *context, const uint8_t *iv, size_t size)
{
    const word128 block =
        size == 16 ? load128(iv) : from_le64_pair(size == 8 ? load_le64(iv) : load_le32(iv), 0);

    store128(context->original_iv, block);
    store128(context->stream.iv, block);
    context->has_iv = true;
}

static inline void start_message(struct classic_context *context)
{
    if (context->common.offer->xts != NULL) {
        store128(context->xts.tweak.block, load128(context->original_iv));
        context->xts.tweak.is_encrypted = false;
    } else {
        wipe(&context->buffer, sizeof context->buffer);
    }
    context->stream.offset = 0;
}

__attribute__((noinline)) static int init_in_full(struct classic_context *context,
                                                  const uint8_t *key, size_t key_bytes,
                                                  const uint8_t *iv, size_t iv_bytes,
                                                  const OSSL_PARAM *params)
{
    struct keyed_context *common = &context->common;
    const struct offer *offer = common->offer;
    /* ECB ignores an IV, though DES still minds its length. */
    const bool has_wrong_iv = iv != NULL && iv_bytes != offer->iv_bytes &&
                              (offer->iv_bytes > 0 || has_quirk(offer->algorithm, QUIRK_DES));

    context->crypt = classic_mode_of(offer->mode)->stream[common->direction];
    if (iv != NULL && !has_wrong_iv && offer->iv_bytes > 0)
        set_iv(context, iv, iv_bytes);
    /* Without a new IV, OpenSSL rewinds every mode but CTR. */
    if (iv == NULL && context->has_iv && offer->algorithm->mode != MODE_CTR)
        store128(context->stream.iv, load128(context->original_iv));
    start_message(context);

    const bool is_set = has_wrong_iv ? CONTEXT_FAIL(common, PROV_R_INVALID_IV_LENGTH)
                                     : key == NULL || set_key(context, key, key_bytes);

    classic_note_state(context);
    return is_set && (!param_exists(params) || classic_set_params(context, params));
}

/* A packet brings nothing new but its IV. */
__attribute__((always_inline)) static inline int init(struct classic_context *context,
                                                      enum direction direction, const uint8_t *key,
                                                      size_t key_bytes, const uint8_t *iv,
                                                      size_t iv_bytes, const OSSL_PARAM *params)
{
    classic_prefetch_keys(context);
    if (key != NULL || !context->is_plain || direction != context->common.direction ||
        iv_bytes != context->common.offer->iv_bytes || (iv == NULL && iv_bytes > 0) ||
        param_exists(params)) {
        context->common.direction = direction;
        return init_in_full(context, key, key_bytes, iv, iv_bytes, params);
    }
    if (iv_bytes > 0)
        set_iv(context, iv, iv_bytes);
    start_message(context);
    return true;
}

_Static_assert(sizeof(struct block_buffer) > sizeof(struct f8_stream), "an init wipes either");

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

bool classic_check_key(const struct classic_context *context)
{
    return context->common.has_key || CONTEXT_FAIL(&context->common, PROV_R_NO_KEY_SET);
}

/*
 * Where OpenSSL keys a cipher for one direction, it makes garbage in the other. Code that does that
 * is at fault, and would break wherever this provider is absent.
 */
bool classic_check_direction(const struct classic_context *context)
{
    const struct keyed_context *common = &context->common;

    return context->keyed_direction == common->direction ||
           !has_quirk(common->offer->algorithm, QUIRK_ONE_WAY_KEY) ||
           CONTEXT_FAIL_BECAUSE(common, PROV_R_NO_KEY_SET,
                                "the key was given for the other direction");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is OpenSSL's */
int classic_empty_final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    (void)cctx;
    (void)out;
    (void)outsize;
    *outl = 0;
    return true;
}

void classic_list_functions(struct offer *offer)
{
    static const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_CIPHER_GETTABLE_PARAMS, describable_params),
        DISPATCH(OSSL_FUNC_CIPHER_FREECTX, keyed_context_free),
        DISPATCH(OSSL_FUNC_CIPHER_DUPCTX, copy_context),
        DISPATCH(OSSL_FUNC_CIPHER_ENCRYPT_INIT, encrypt_init),
        DISPATCH(OSSL_FUNC_CIPHER_DECRYPT_INIT, decrypt_init),
        {0},
    };

    offer_functions(offer, functions);
    offer_functions(offer, classic_mode_of(offer->mode)->functions);
    classic_offer_params(offer);
}

void classic_plan(struct offer *offer, struct bid bids[DIRECTION_COUNT])
{
    const struct classic_mode *mode = classic_mode_of(offer->mode);
    const struct cipher_description description = description_of(offer->algorithm, mode);

    offer->iv_bytes = description.iv_bytes;
    offer->block_bytes = description.block_bytes;
    offer->xts = offer->algorithm->mode == MODE_XTS ? xts_choose(offer->plan) : NULL;
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        const bool is_inverse = has_quirk(offer->algorithm, QUIRK_INVERSE);
        const struct route *route = &offer->plan->routes[mode->operations[direction != is_inverse]];

        offer->routes[direction] = route;
        bids[direction] =
            (struct bid){&route->steps->kernel->traits, work_of(route->operation),
                         short_block_cost(route), route_cost(route->steps, LONG_RUN_BLOCKS)};
    }
}
