/*
 * From 3.5, a generator may fetch its cipher or digest from its own provider alone. libcrypto
 * caches that answer for a fetch from any provider too, unless it has one for such a fetch already
 * (ossl_method_store_cache_set). So we have it fetch those names first, as a program would. The
 * generator's own fetch has an entry of its own, and gets what it always did.
 */
#include "openssl/host/fetch_cache.h"

#include "core/bytes.h"
#include "openssl/host/parameters.h"
#include "openssl/host/peers.h"

/* We cannot call libcrypto, but a KDF fetches whatever its parameters name. */
static void fetch_through(const struct host *host, const char *kdf_name, const char *key,
                          const char *const *names, size_t count)
{
    struct delegate kdf;

    if (!delegate_find(host, OSSL_OP_KDF, kdf_name, &kdf))
        return;

    OSSL_FUNC_kdf_set_ctx_params_fn *set =
        OSSL_FUNC_kdf_set_ctx_params(dispatch_find(kdf.functions, OSSL_FUNC_KDF_SET_CTX_PARAMS));
    void *context =
        OSSL_FUNC_kdf_newctx(dispatch_find(kdf.functions, OSSL_FUNC_KDF_NEWCTX))(kdf.provctx);

    if (context == NULL)
        return;
    for (size_t i = 0; i < count; i++) {
        const OSSL_PARAM params[] = {
            OSSL_PARAM_utf8_string(key, (char *)names[i], strlen(names[i])), OSSL_PARAM_END};

        (void)set(context, params);
    }
    OSSL_FUNC_kdf_freectx(dispatch_find(kdf.functions, OSSL_FUNC_KDF_FREECTX))(context);
}

void fetch_ahead_of_generator(const struct host *host)
{
    static const char *const ciphers[] = {"AES-128-CTR", "AES-128-ECB", "AES-192-CTR",
                                          "AES-192-ECB", "AES-256-CTR", "AES-256-ECB"};
    static const char *const digests[] = {"SHA1",     "SHA2-224",     "SHA2-256",    "SHA2-384",
                                          "SHA2-512", "SHA2-512/224", "SHA2-512/256"};

    if (!host_is_at_least(host, 3, 5))
        return;
    host->set_error_mark(host->handle);
    fetch_through(host, "KRB5KDF", OSSL_KDF_PARAM_CIPHER, ciphers, COUNT_OF(ciphers));
    fetch_through(host, "HKDF", OSSL_KDF_PARAM_DIGEST, digests, COUNT_OF(digests));
    host->pop_error_to_mark(host->handle);
}
