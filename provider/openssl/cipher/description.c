#include "openssl/cipher/description.h"

/* Newer than the oldest headers that we build with. */
#define PARAM_ENCRYPT_THEN_MAC "encrypt-then-mac"
#define PARAM_DECRYPT_ONLY "decrypt-only"

static bool answer(const struct algorithm *algorithm, struct cipher_description description,
                   OSSL_PARAM *param)
{
    if (param_is(param, OSSL_CIPHER_PARAM_MODE))
        return param_set_uint(param, description.evp_mode);
    if (param_is(param, OSSL_CIPHER_PARAM_KEYLEN))
        return param_set_size(param, algorithm->key_bytes);
    if (param_is(param, OSSL_CIPHER_PARAM_IVLEN))
        return param_set_size(param, description.iv_bytes);
    if (param_is(param, OSSL_CIPHER_PARAM_BLOCK_SIZE))
        return param_set_size(param, description.block_bytes);
    if (param_is(param, OSSL_CIPHER_PARAM_AEAD))
        return param_set_uint(param, description.is_aead);
    if (param_is(param, OSSL_CIPHER_PARAM_CUSTOM_IV))
        return param_set_uint(param, description.has_custom_iv);
    if (param_is(param, OSSL_CIPHER_PARAM_HAS_RAND_KEY))
        return param_set_uint(param, has_quirk(algorithm, QUIRK_DES));
    if (param_is(param, OSSL_CIPHER_PARAM_CTS))
        return param_set_uint(param, description.steals_ciphertext);
    if (param_is(param, OSSL_CIPHER_PARAM_TLS1_MULTIBLOCK) ||
        param_is(param, PARAM_ENCRYPT_THEN_MAC) ||
        (param_is(param, PARAM_DECRYPT_ONLY) && has_quirk(algorithm, QUIRK_TRIPLE_DES)))
        return param_set_uint(param, 0);
    return true;
}

bool describe_cipher(const struct algorithm *algorithm, struct cipher_description description,
                     OSSL_PARAM *params)
{
    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!answer(algorithm, description, param))
            return false;
    return true;
}

bool check_key_length(const struct offer *offer, const OSSL_PARAM *param)
{
    size_t size = 0;

    if (!param_get_size(param, &size))
        return FAIL(offer->host, PROV_R_FAILED_TO_GET_PARAMETER);
    return size == offer->algorithm->key_bytes || FAIL(offer->host, PROV_R_INVALID_KEY_LENGTH);
}

const OSSL_PARAM *describable_params(void *provctx)
{
    static const OSSL_PARAM gettable[] = {
        OSSL_PARAM_uint(OSSL_CIPHER_PARAM_MODE, NULL),
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_BLOCK_SIZE, NULL),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_AEAD, NULL),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_CUSTOM_IV, NULL),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_CTS, NULL),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_TLS1_MULTIBLOCK, NULL),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_HAS_RAND_KEY, NULL),
        OSSL_PARAM_int(PARAM_ENCRYPT_THEN_MAC, NULL),
        OSSL_PARAM_END,
    };

    (void)provctx;
    return gettable;
}
