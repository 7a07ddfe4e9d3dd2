/* The one libcrypto of this process, from 3.0 on: with its own providers, or with ours preferred.
 */
#ifndef BENCH_LIBRARIES_LIBCRYPTO_H
#define BENCH_LIBRARIES_LIBCRYPTO_H

#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/provider.h>

#include "libraries/symbols.h"

#define LIBCRYPTO_FUNCTIONS(X)     \
    X(OPENSSL_init_crypto)         \
    X(OpenSSL_version)             \
    X(OSSL_PARAM_locate_const)     \
    X(OSSL_PROVIDER_load)          \
    X(EVP_set_default_properties)  \
    X(EVP_CIPHER_do_all_provided)  \
    X(EVP_CIPHER_fetch)            \
    X(EVP_CIPHER_free)             \
    X(EVP_CIPHER_get0_name)        \
    X(EVP_CIPHER_get0_provider)    \
    X(EVP_CIPHER_get_block_size)   \
    X(EVP_CIPHER_get_flags)        \
    X(EVP_CIPHER_get_iv_length)    \
    X(EVP_CIPHER_get_key_length)   \
    X(EVP_CIPHER_CTX_new)          \
    X(EVP_CIPHER_CTX_copy)         \
    X(EVP_CIPHER_CTX_free)         \
    X(EVP_CIPHER_CTX_get_params)   \
    X(EVP_CIPHER_CTX_set_params)   \
    X(EVP_CIPHER_CTX_set_padding)  \
    X(EVP_CipherInit_ex2)          \
    X(EVP_CipherUpdate)            \
    X(EVP_CipherFinal_ex)          \
    X(EVP_MD_do_all_provided)      \
    X(EVP_MD_fetch)                \
    X(EVP_MD_free)                 \
    X(EVP_MD_get0_name)            \
    X(EVP_MD_get0_provider)        \
    X(EVP_MD_CTX_new)              \
    X(EVP_MD_CTX_copy_ex)          \
    X(EVP_MD_CTX_free)             \
    X(EVP_MD_CTX_get_params)       \
    X(EVP_DigestInit_ex2)          \
    X(EVP_DigestUpdate)            \
    X(EVP_DigestFinal_ex)          \
    X(EVP_MAC_do_all_provided)     \
    X(EVP_MAC_fetch)               \
    X(EVP_MAC_free)                \
    X(EVP_MAC_get0_name)           \
    X(EVP_MAC_get0_provider)       \
    X(EVP_MAC_settable_ctx_params) \
    X(EVP_MAC_CTX_new)             \
    X(EVP_MAC_CTX_dup)             \
    X(EVP_MAC_CTX_free)            \
    X(EVP_MAC_CTX_get_params)      \
    X(EVP_MAC_CTX_set_params)      \
    X(EVP_MAC_init)                \
    X(EVP_MAC_update)              \
    X(EVP_MAC_final)               \
    X(EVP_KDF_do_all_provided)     \
    X(EVP_KDF_fetch)               \
    X(EVP_KDF_free)                \
    X(EVP_KDF_get0_name)           \
    X(EVP_KDF_get0_provider)       \
    X(EVP_KDF_settable_ctx_params) \
    X(EVP_KDF_CTX_new)             \
    X(EVP_KDF_CTX_dup)             \
    X(EVP_KDF_CTX_free)            \
    X(EVP_KDF_CTX_get_params)      \
    X(EVP_KDF_CTX_set_params)      \
    X(EVP_KDF_derive)

extern struct libcrypto {
    LIBCRYPTO_FUNCTIONS(DECLARE_POINTER)
    struct library_setup setup;
    const OSSL_PROVIDER *sliced; /* NULL where we are not loaded */
} crypto;

/* Each is a library's `load`. */
bool libcrypto_load_stock(const struct library_setup *setup, char text[TEXT_SIZE]);
bool libcrypto_load_sliced(const struct library_setup *setup, char text[TEXT_SIZE]);

#endif
