/* One face on EVP's ciphers, digests, MACs and KDFs. */
#ifndef SLICED_CHECK_ALGORITHM_H
#define SLICED_CHECK_ALGORITHM_H

#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_NAME_BYTES = 64,
};

/* A fetched algorithm and a context for it. Only the members of its own kind are set. */
struct algorithm {
    const OSSL_PROVIDER *provider;
    EVP_CIPHER *cipher;
    EVP_CIPHER_CTX *cipher_context;
    EVP_MD *digest;
    EVP_MD_CTX *digest_context;
    EVP_MAC *mac;
    EVP_MAC_CTX *mac_context;
    EVP_KDF *kdf;
    EVP_KDF_CTX *kdf_context;

    /* These may be changed before it is started. */
    bool decrypts;
    const char *inner_digest; /* for HMAC and PBKDF2 */
};

/* False if nothing answers the name and the query, and then there is nothing to close. */
bool algorithm_open(struct algorithm *algorithm, OSSL_LIB_CTX *library, const char *name,
                    const char *query);
void algorithm_close(struct algorithm *algorithm);

/* Sets a key that is no secret. */
bool algorithm_start(const struct algorithm *algorithm);

/* Sets that key again, in a cipher or a MAC that has started. */
bool algorithm_set_key(const struct algorithm *algorithm);

struct kernel {
    char name[MAX_NAME_BYTES]; /* empty if the code is not ours, even under our provider */
    bool constant_time;
};

/* Starts the algorithm, and asks what it runs on. */
struct kernel algorithm_kernel(const struct algorithm *algorithm);

/* Visits the first name of each of a provider's ciphers, digests, MACs and KDFs. */
typedef void name_visitor(const char *name, void *state);
void for_each_algorithm(const OSSL_PROVIDER *provider, name_visitor *visit, void *state);

#endif
