/* Another provider's context of a MAC or a KDF, to which one of ours passes its calls on. */
#ifndef SLICED_OPENSSL_HOST_PASSED_CONTEXT_H
#define SLICED_OPENSSL_HOST_PASSED_CONTEXT_H

#include "openssl/host/peers.h"

struct passed_context {
    void *context; /* NULL if there is none, and then the rest means nothing */
    struct delegate delegate;
};

/* `name` is the algorithm's first. These two queue an error if they fail, and leave no context. */
bool passed_context_open(struct passed_context *passed, const struct host *host, int operation,
                         const char *name);
bool passed_context_copy(struct passed_context *copy, const struct host *host,
                         const struct passed_context *passed);

/* Takes one without a context too. */
void passed_context_close(struct passed_context *passed, const struct host *host);

/* For the OSSL_FUNC_ accessors. */
static inline const OSSL_DISPATCH *passed_function(const struct passed_context *passed, int id)
{
    return dispatch_find(passed->delegate.functions, id);
}

#endif
