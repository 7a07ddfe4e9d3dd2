/* What the contexts over a block cipher have in common, AEADs aside. */
#ifndef SLICED_OPENSSL_CIPHER_KEYED_H
#define SLICED_OPENSSL_CIPHER_KEYED_H

#include "modes/key_pair.h"
#include "openssl/registry/offer.h"

/*
 * A context's first member. The context is one allocation: its structure, any second key's storage,
 * and then the first key's, so that one copy or wipe reaches all that is in use.
 */
struct keyed_context {
    const struct offer *offer;
    uint32_t first_storage_at;
    bool has_key;
    bool has_two_keys;
    enum direction direction;
    union {
        struct key_pair keys;
        struct { /* unless it has two keys */
            struct cipher_key only_key;
            uint8_t spare_room[CACHE_LINE];
        };
    };
};

/* The structure comes back zeroed. NULL if there is no memory. */
void *keyed_context_new(const struct offer *offer, size_t size, bool has_two_keys);

/* These have the types that OpenSSL gives a cipher's and a MAC's. */
void *keyed_context_copy(void *context);
void keyed_context_free(void *context);

/* The route that the mode's text takes in the present direction. */
static inline const struct route *keyed_context_route(const struct keyed_context *context)
{
    return context->offer->routes[context->direction];
}

/* Among thousands of contexts, a second schedule in each would cost a short message a tenth. */
static inline bool keeps_one_schedule(const struct offer *offer)
{
    return offer->plan->inverse != 0 && has_quirk(offer->algorithm, QUIRK_ONE_WAY_KEY);
}

/* Sets the first key, for the present direction. */
static inline void keyed_context_set_key(struct keyed_context *context, const uint8_t *key,
                                         size_t size)
{
    if (keyed_context_route(context)->direction == DECRYPT && keeps_one_schedule(context->offer))
        cipher_key_set_inverse(&context->keys.first, key, size);
    else
        cipher_key_set(&context->keys.first, key, size);
}

#endif
