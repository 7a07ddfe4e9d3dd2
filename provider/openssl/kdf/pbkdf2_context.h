/* PBKDF2's context. The parameters stay here; a passed context gets them when it is to derive. */
#ifndef SLICED_OPENSSL_KDF_PBKDF2_CONTEXT_H
#define SLICED_OPENSSL_KDF_PBKDF2_CONTEXT_H

#include "openssl/digest/choice.h"

/* SP 800-132's, which hold if `pkcs5` is 0. */
enum {
    LEAST_DERIVED_BYTES = 14,
    LEAST_SALT_BYTES = 16,
    LEAST_ITERATIONS = 1000,
};

enum bounds {
    BOUNDS_UNSET, /* which is none, but in the FIPS provider */
    BOUNDS_OFF,
    BOUNDS_ON,
};

struct octets {
    uint8_t *bytes; /* NULL until they are given */
    size_t size;
};

struct pbkdf2_context {
    struct digest_choice choice;
    bool has_chosen; /* otherwise the digest is SHA-1 */
    enum bounds bounds;
    size_t iterations;
    struct octets password;
    struct octets salt;
    const char *last_kernel; /* of a derivation in a batch, or NULL */
};

static inline const struct host *pbkdf2_host(const struct pbkdf2_context *context)
{
    return context->choice.user->host;
}

/* pbkdf2_params.c */
void octets_forget(struct octets *octets, const struct host *host);
bool octets_copy(struct octets *octets, const struct host *host, const uint8_t *bytes, size_t size);
int pbkdf2_set_params(void *kctx, const OSSL_PARAM params[]);
extern const OSSL_DISPATCH pbkdf2_param_functions[];

/* Whether the parameters will do for a key of this size. Chooses SHA-1, if nothing else was. */
bool pbkdf2_complete_params(struct pbkdf2_context *context, size_t key_bytes);

#endif
