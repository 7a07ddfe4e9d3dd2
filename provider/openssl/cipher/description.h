/* What OpenSSL asks of a cipher's name, before there is any context. */
#ifndef SLICED_OPENSSL_CIPHER_DESCRIPTION_H
#define SLICED_OPENSSL_CIPHER_DESCRIPTION_H

#include "openssl/registry/offer.h"

struct cipher_description {
    unsigned evp_mode;
    size_t iv_bytes;
    size_t block_bytes;
    bool is_aead;
    bool has_custom_iv;
    bool steals_ciphertext;
};

bool describe_cipher(const struct algorithm *algorithm, struct cipher_description description,
                     OSSL_PARAM *params);

/* The parameter keylen, where only the name's own will do. Queues its own errors. */
bool check_key_length(const struct offer *offer, const OSSL_PARAM *param);

OSSL_FUNC_cipher_gettable_params_fn describable_params;

#endif
