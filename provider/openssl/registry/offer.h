/* What joins a mode's contexts to the registry. */
#ifndef SLICED_OPENSSL_REGISTRY_OFFER_H
#define SLICED_OPENSSL_REGISTRY_OFFER_H

#include "modes/aead/aead.h"
#include "openssl/host/host.h"
#include "openssl/host/parameters.h"
#include "openssl/registry/algorithm.h"

enum {
    MAX_DISPATCH_ENTRIES = 16,
};

/* An algorithm as one loading of the provider serves it. Its contexts point here. */
struct offer {
    const struct algorithm *algorithm;
    const struct mode *mode;
    const struct host *host;
    const struct kernel_policy *policy;
    const struct registry *registry;
    const struct cipher_plan *plan; /* if it has a cipher */
    size_t iv_bytes;
    size_t block_bytes; /* as OpenSSL is told: 1 unless the mode takes whole blocks */
    union {
        struct {
            const struct route *routes[DIRECTION_COUNT];
            const struct xts_kernel *xts;
        };
        struct aead_plan aead;
        const struct digest_kernel *digest_kernel;
        const struct chacha20_kernel *chacha20;
        const struct poly1305_kernel *poly1305;
    };
    OSSL_DISPATCH *dispatch;
};

/* What a piece of work costs us, to be held against what it costs the default provider. */
struct bid {
    const struct kernel_traits *kernel; /* of long runs; NULL for no bid */
    enum work work;
    uint64_t block_cost; /* for each block of a short run, and for LONG_RUN_BLOCKS */
    uint64_t long_cost;
};

/* A mode's own structure may start with this one. */
struct mode {
    int operation; /* an OSSL_OP_ */

    /* Fills the offer's `dispatch`, which depends on no kernel. */
    void (*list_functions)(struct offer *offer);

    /* Optional. Chooses the offer's kernels, and makes a bid for each direction or none. */
    void (*plan)(struct offer *offer, struct bid bids[DIRECTION_COUNT]);

    /* Queues an error if it returns NULL. */
    void *(*new_context)(const struct offer *offer);

    /* Optional. OpenSSL passes no provider here, so there is nowhere to queue an error. */
    bool (*describe)(const struct algorithm *algorithm, const struct mode *mode,
                     OSSL_PARAM *params);
};

static inline enum name_home home_of(const struct algorithm *algorithm, const struct host *host)
{
    return host_is_at_least(host, 3, algorithm->since_minor) ? algorithm->home : NOT_IN_OPENSSL;
}

/* Adds the entries of a list that ends in a zero one. */
static inline void offer_functions(struct offer *offer, const OSSL_DISPATCH *functions)
{
    OSSL_DISPATCH *end = offer->dispatch;

    while (end->function_id != 0)
        end++;
    do
        *end++ = *functions;
    while (functions++->function_id != 0);
}

#define CONTEXT_FAIL(context, reason) FAIL((context)->offer->host, reason)
#define CONTEXT_FAIL_BECAUSE(context, reason, detail) \
    FAIL_BECAUSE((context)->offer->host, reason, detail)

#endif
