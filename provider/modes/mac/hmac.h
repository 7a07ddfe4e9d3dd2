/* HMAC (RFC 2104), over any digest. A message goes to `hash`, by hash_update. */
#ifndef SLICED_MODES_MAC_HMAC_H
#define SLICED_MODES_MAC_HMAC_H

#include "primitives/hash/digest.h"

struct hmac {
    struct hmac_pads pads;
    struct hash hash;
};

/* Also starts a message. Any earlier key must have been wiped. */
void hmac_set_key(struct hmac *hmac, const struct digest *digest,
                  const struct digest_kernel *kernel, const uint8_t *key, size_t size);

static inline void hmac_restart(struct hmac *hmac)
{
    hash_resume(&hmac->hash, &hmac->pads.inner);
}

/* Writes the tag, and wipes all that came of the message. */
void hmac_finish(struct hmac *hmac, uint8_t *out);

/*
 * Absorbs `size` more bytes and finishes, where `size` is a secret from `least` to `most`, and `in`
 * has `most`. Any other size gives garbage.
 */
void hmac_finish_hiding_size(struct hmac *hmac, uint8_t *out, const uint8_t *in, size_t size,
                             size_t least, size_t most);

void hmac_wipe(struct hmac *hmac);

#endif
