/* SHA-1's one parameter, with which SSL 3 signs a handshake (RFC 6101, section 5.6.8). */
#include "openssl/digest/context.h"

enum {
    MASTER_SECRET_BYTES = 48,
    PAD_BYTES = 40,
    PAD_1 = 0x36,
    PAD_2 = 0x5c,
};

static void absorb_secret(struct hash *hash, const uint8_t *secret, uint8_t pad_byte)
{
    uint8_t pad[PAD_BYTES];

    memset(pad, pad_byte, sizeof pad);
    hash_update(hash, secret, MASTER_SECRET_BYTES);
    hash_update(hash, pad, sizeof pad);
}

/* The next final then gives the hash that is signed. */
static void nest_message(struct hash *hash, const uint8_t *secret)
{
    uint8_t inner[MAX_DIGEST_BYTES];

    absorb_secret(hash, secret, PAD_1);
    hash_finish(hash, inner);
    hash_restart(hash);
    absorb_secret(hash, secret, PAD_2);
    hash_update(hash, inner, hash->digest->digest_bytes);
    wipe(inner, sizeof inner);
}

int digest_context_set_ssl3_params(void *dctx, const OSSL_PARAM params[])
{
    struct digest_context *context = dctx;
    const OSSL_PARAM *param = params;

    while (param_exists(param) && !param_is(param, OSSL_DIGEST_PARAM_SSL3_MS))
        param++;
    if (!param_exists(param) || param->data_type != OSSL_PARAM_OCTET_STRING)
        return true;
    if (param->data == NULL || param->data_size != MASTER_SECRET_BYTES)
        return false;
    if (context->is_open)
        nest_message(&context->hash, param->data);
    return true;
}
