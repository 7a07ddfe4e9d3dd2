/* The algorithms that one loading of the provider offers, and the plans behind them. */
#ifndef SLICED_OPENSSL_REGISTRY_REGISTRY_H
#define SLICED_OPENSSL_REGISTRY_REGISTRY_H

#include "openssl/registry/offer.h"
#include "openssl/registry/provider_context.h"

/* NULL, with an error queued, if there is no memory. */
struct registry *registry_new(const struct provider *provider);
void registry_free(struct registry *registry, const struct allocator *allocator);

/* NULL if there are none. */
const OSSL_ALGORITHM *registry_algorithms(const struct registry *registry, int operation);

/* Of a row of the list that has no block cipher. NULL if it is declined, or left to OpenSSL. */
const struct offer *registry_offer(const struct registry *registry, size_t number);

/* The two functions of an algorithm that must know by themselves which one it is. */
struct slot {
    void *(*new_context)(void *provctx);
    int (*get_params)(OSSL_PARAM *params);
};

/*
 * algorithms.pl makes these. Slot n calls the functions below for row n of the list. An array of
 * slots would be relocated in every process.
 */
struct slot slot_of(size_t number);
extern const struct mode *const all_modes[MODE_COUNT];

void *registry_new_context(const struct provider *provider, size_t number);
int registry_get_params(OSSL_PARAM *params, size_t number);

#endif
