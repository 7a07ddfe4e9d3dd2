/* A digest's context. */
#ifndef SLICED_OPENSSL_DIGEST_CONTEXT_H
#define SLICED_OPENSSL_DIGEST_CONTEXT_H

#include "openssl/registry/offer.h"
#include "primitives/hash/digest.h"

/* Newer than OpenSSL 3.0's headers. An older host ignores them. */
enum {
    FUNCTION_COPYCTX = 15,
    FUNCTION_SERIALIZE = 16,
    FUNCTION_DESERIALIZE = 17,
};

struct digest_context {
    const struct host *host;
    bool is_open; /* between init and final */
    struct hash hash;
};

static inline struct bid digest_bid(struct candidate best)
{
    return (struct bid){best.kernel, WORK_SERIAL, best.cost->per_pass,
                        cost_of(best.cost, LONG_RUN_BLOCKS)};
}

/* ssl3.c */
int digest_context_set_ssl3_params(void *dctx, const OSSL_PARAM params[]);

/* saved_state.c */
int digest_context_serialize(void *dctx, unsigned char *out, size_t *outl);
int digest_context_deserialize(void *dctx, const unsigned char *in, size_t inl);

#endif
