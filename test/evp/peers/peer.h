/* An independent library that can encrypt. */
#ifndef SLICED_TEST_EVP_PEER_H
#define SLICED_TEST_EVP_PEER_H

#include "evp/support/sealing.h"

struct peer {
    const char *name;
    /* The offer's cipher in `mode`, with the envelope's key and IV; NULL if the peer lacks it. */
    void *(*open)(const struct offer *offer, enum offer_mode mode, const struct envelope *envelope);
    /* A whole message and its tag. Only ECB may be called again, or in place. */
    bool (*encrypt)(void *handle, struct envelope *envelope, uint8_t *out, const uint8_t *in,
                    size_t size);
    void (*close)(void *handle);
    /* Optional: a message in a sealing mode, and its tag. False if the peer cannot make it. */
    bool (*seal)(const struct sealing *sealing, uint8_t *out, const uint8_t *in, size_t size);
};

extern const struct peer openssl_peer;
extern const struct peer gcrypt_peer;
extern const struct peer botan_peer;

#endif
