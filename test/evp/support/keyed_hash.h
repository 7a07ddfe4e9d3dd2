/* HMAC and PBKDF2 through EVP. The query `provider=sliced` gives the module's. */
#ifndef SLICED_TEST_EVP_KEYED_HASH_H
#define SLICED_TEST_EVP_KEYED_HASH_H

#include <openssl/core_names.h>
#include <openssl/kdf.h>

#include "evp/support/setup.h"
#include "evp/support/stanza.h"
#include "modes/kdf/pbkdf2.h"

#define ONLY_OURS "provider=sliced"

static inline OSSL_PARAM text_param(const char *key, const char *text)
{
    return OSSL_PARAM_construct_utf8_string(key, (char *)text, 0);
}

static inline OSSL_PARAM octets_param(const char *key, const void *bytes, size_t size)
{
    return OSSL_PARAM_construct_octet_string(key, (void *)bytes, size);
}

/* NULL if the library has none for this query, or there is no memory. */
EVP_MAC_CTX *hmac_context_new(OSSL_LIB_CTX *library, const char *query);
EVP_KDF_CTX *pbkdf2_context_new(OSSL_LIB_CTX *library, const char *query);

bool hmac_start(EVP_MAC_CTX *context, const char *digest, const uint8_t *key, size_t size);

/* Returns the size of the tag, or 0. */
size_t hmac_complete(EVP_MAC_CTX *context, const uint8_t *text, size_t size,
                     uint8_t tag[EVP_MAX_MD_SIZE]);
bool pbkdf2_run(EVP_KDF_CTX *context, const char *digest, const struct pbkdf2_input *input,
                uint8_t *out, size_t size);

/* Empty if the code is not ours. */
const char *hmac_kernel(EVP_MAC_CTX *context);
const char *pbkdf2_kernel(EVP_KDF_CTX *context);

/* Whether OpenSSL's HMAC takes `tls-data-size` over the digest that has this first name. */
static inline bool serves_tls_records(const char *digest)
{
    return strcmp(digest, "WHIRLPOOL") != 0 && strchr(digest, '/') == NULL;
}

bool has_our_digest(const struct setup *setup, const char *name);

/* Checks stanzas with `Hmac` or `Pbkdf2`. Returns whether the setup's kernels serve them all. */
bool check_keyed_hash_answers(const struct setup *setup, const struct stanza *first, size_t count);

#endif
