#include "libraries/catalogue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/core_names.h>

#include "libraries/evp.h"

enum {
    /* EVP tells the key and IV lengths of a MAC or KDF to nobody. */
    MAC_KEY_BYTES = 16,
    POLY1305_KEY_BYTES = 32,
    F9_IV_BYTES = 8,
    GMAC_IV_BYTES = 12,
    SALT_BYTES = 16,
    FEW_ITERATIONS = 4, /* so that a pattern shows the cost of the calls */
};

static struct algorithm *algorithms;
static size_t algorithm_count;

/* If the fetch goes astray, the algorithm stays in, so that a report tells of it. */
static bool is_passed_on(const struct algorithm *algorithm)
{
    static const uint8_t key_and_iv[EVP_MAX_KEY_LENGTH] = {1, 2, 3};
    struct evp_method method;
    struct evp_context context = {0};
    char text[TEXT_SIZE] = "";

    if (evp_fetch(&method, algorithm)) {
        if (evp_new(&context, &method, false))
            evp_start(&context, key_and_iv, key_and_iv);
        if (context.handle != NULL)
            evp_name_kernel(&context, text, NULL);
    }
    evp_free(&context);
    evp_release(&method);
    return strcmp(text, NAMES_NO_KERNEL) == 0;
}

static void add(const OSSL_PROVIDER *provider, const struct algorithm *algorithm)
{
    if (provider != crypto.sliced)
        return;

    struct algorithm *grown = reallocarray(algorithms, algorithm_count + 1, sizeof *grown);

    if (grown == NULL) {
        perror("bench");
        exit(EXIT_FAILURE);
    }
    algorithms = grown;
    algorithms[algorithm_count++] = *algorithm;
}

static void add_cipher(EVP_CIPHER *cipher, void *unused)
{
    struct algorithm algorithm = algorithm_named(crypto.EVP_CIPHER_get0_name(cipher), KIND_CIPHER);

    (void)unused;
    algorithm.is_aead = (crypto.EVP_CIPHER_get_flags(cipher) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0;
    algorithm.key_bytes = (size_t)crypto.EVP_CIPHER_get_key_length(cipher);
    algorithm.iv_bytes = (size_t)crypto.EVP_CIPHER_get_iv_length(cipher);
    algorithm.block_bytes = (size_t)crypto.EVP_CIPHER_get_block_size(cipher);
    add(crypto.EVP_CIPHER_get0_provider(cipher), &algorithm);
}

static void add_digest(EVP_MD *md, void *unused)
{
    const struct algorithm algorithm = algorithm_named(crypto.EVP_MD_get0_name(md), KIND_DIGEST);

    (void)unused;
    add(crypto.EVP_MD_get0_provider(md), &algorithm);
}

static void add_over_each_digest(const OSSL_PROVIDER *provider, struct algorithm algorithm)
{
    for (size_t i = 0; i < algorithm_count; i++) {
        if (algorithms[i].kind == KIND_DIGEST) {
            memcpy(algorithm.primitive, algorithms[i].name, NAME_SIZE);
            snprintf(algorithm.name, NAME_SIZE, "%.23s-%.23s", algorithm.fetched_as,
                     algorithm.primitive);
            add(provider, &algorithm);
        }
    }
}

static bool takes(const OSSL_PARAM *settable, const char *name)
{
    return crypto.OSSL_PARAM_locate_const(settable, name) != NULL;
}

static void add_mac(EVP_MAC *mac, void *unused)
{
    const OSSL_PARAM *settable = crypto.EVP_MAC_settable_ctx_params(mac);
    const bool has_iv = takes(settable, OSSL_MAC_PARAM_IV);
    struct algorithm algorithm = algorithm_named(crypto.EVP_MAC_get0_name(mac), KIND_MAC);

    (void)unused;
    algorithm.key_bytes = MAC_KEY_BYTES;
    algorithm.iv_bytes = has_iv ? F9_IV_BYTES : 0;
    algorithm.primitive[0] = '\0';
    if (strcmp(algorithm.name, "POLY1305") == 0) {
        algorithm.chaining = CHAIN_POLY1305;
        algorithm.key_bytes = POLY1305_KEY_BYTES;
    } else if (takes(settable, OSSL_MAC_PARAM_CIPHER)) {
        snprintf(algorithm.primitive, NAME_SIZE, "AES-128-%s", has_iv ? "GCM" : "CBC");
        algorithm.iv_bytes = has_iv ? GMAC_IV_BYTES : 0;
    }
    if (takes(settable, OSSL_MAC_PARAM_DIGEST))
        add_over_each_digest(crypto.EVP_MAC_get0_provider(mac), algorithm);
    else
        add(crypto.EVP_MAC_get0_provider(mac), &algorithm);
}

static void add_kdf(EVP_KDF *kdf, void *unused)
{
    struct algorithm algorithm = algorithm_named(crypto.EVP_KDF_get0_name(kdf), KIND_KDF);

    (void)unused;
    algorithm.iv_bytes = SALT_BYTES;
    algorithm.iterations = FEW_ITERATIONS;
    if (takes(crypto.EVP_KDF_settable_ctx_params(kdf), OSSL_KDF_PARAM_DIGEST))
        add_over_each_digest(crypto.EVP_KDF_get0_provider(kdf), algorithm);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct algorithm *)a)->name, ((const struct algorithm *)b)->name);
}

static void ask_provider(void)
{
    size_t kept = 0;

    crypto.EVP_CIPHER_do_all_provided(NULL, add_cipher, NULL);
    crypto.EVP_MD_do_all_provided(NULL, add_digest, NULL);
    crypto.EVP_MAC_do_all_provided(NULL, add_mac, NULL);
    crypto.EVP_KDF_do_all_provided(NULL, add_kdf, NULL);
    for (size_t i = 0; i < algorithm_count; i++)
        if (!is_passed_on(&algorithms[i]))
            algorithms[kept++] = algorithms[i];
    algorithm_count = kept;
    if (kept > 0)
        qsort(algorithms, kept, sizeof algorithms[0], compare_names);
}

const struct algorithm *catalogue_at(size_t index)
{
    if (algorithms == NULL)
        ask_provider();
    return index < algorithm_count ? &algorithms[index] : NULL;
}
