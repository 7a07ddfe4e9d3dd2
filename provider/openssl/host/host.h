/* What the provider gets from the program that loads it: memory, a queue for errors, randomness. */
#ifndef SLICED_OPENSSL_HOST_HOST_H
#define SLICED_OPENSSL_HOST_HOST_H

#include <openssl/core_dispatch.h>
#include <openssl/proverr.h>

#include "core/secret.h"

struct host {
    const OSSL_CORE_HANDLE *handle;
    struct allocator allocator;
    unsigned long major_version; /* for the few answers that OpenSSL has changed */
    unsigned long minor_version;
    unsigned long patch_version;
    bool uses_sm4_instructions; /* its default provider has code for them, and this CPU has them */
    struct peers *peers;
    OSSL_FUNC_core_get_params_fn *get_params;
    OSSL_FUNC_core_new_error_fn *new_error;
    OSSL_FUNC_core_set_error_debug_fn *set_error_debug;
    OSSL_FUNC_core_vset_error_fn *vset_error;
    OSSL_FUNC_core_set_error_mark_fn *set_error_mark;
    OSSL_FUNC_core_pop_error_to_mark_fn *pop_error_to_mark;
    OSSL_FUNC_provider_up_ref_fn *hold_provider;
    OSSL_FUNC_provider_free_fn *release_provider;
};

/* An entry of a dispatch table. The cast is OpenSSL's convention. */
#define DISPATCH(id, function)         \
    {                                  \
        id, (void (*)(void))(function) \
    }

/* Fails if there is no memory. */
bool host_bind(struct host *host, const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *upcalls);
void host_unbind(const struct host *host);

static inline bool host_is_at_least(const struct host *host, unsigned major, unsigned minor)
{
    return host->major_version != major ? host->major_version > major
                                        : host->minor_version >= minor;
}

/* A line of our section in openssl.cnf, or a fact about the core; NULL if there is none. */
const char *host_text(const struct host *host, const char *key);

__attribute__((cold)) void host_raise(const struct host *host, uint32_t reason, const char *detail,
                                      const char *file, int line, const char *function);

/* Queues one of OpenSSL's own PROV_R_ reasons, or a whole code from ERR_PACK, and yields false. */
#define FAIL(host, reason) FAIL_BECAUSE(host, reason, NULL)
#define FAIL_BECAUSE(host, reason, detail) \
    (host_raise(host, reason, detail, __FILE__, __LINE__, __func__), false)

/* allocate_aligned and allocate_packed, which queue an error if they fail. */
void *host_allocate(const struct host *host, size_t size);
void *host_allocate_packed(const struct host *host, size_t size);

/*
 * What RAND_bytes_ex gives in the library context that loaded us. On 3.0 that runs on our AES-CTR
 * and AES-ECB, so those must never come here.
 */
bool host_random(const struct host *host, uint8_t *bytes, size_t size);

/* Up to 24 bytes from the private generator, as RAND_priv_bytes_ex. The caller sets the parity. */
bool host_random_des_key(const struct host *host, uint8_t *key, size_t size);

#endif
