/* Poly1305 by itself, on a message that may come in pieces of any size. */
#ifndef SLICED_MODES_MAC_POLY1305_MAC_H
#define SLICED_MODES_MAC_POLY1305_MAC_H

#include "core/secret.h"
#include "primitives/polyhash/poly1305.h"

/* Most messages are short, so what only a long one needs is allocated by the first of those. */
struct poly1305_mac {
    struct poly1305 poly;
    size_t short_bytes_left; /* 0 once the message is long */
    struct poly1305_long_state *long_state;
};

static inline void poly1305_mac_init(struct poly1305_mac *mac)
{
    mac->short_bytes_left = SIZE_MAX;
    mac->long_state = NULL;
}

void poly1305_mac_start(struct poly1305_mac *mac, const uint8_t *key);

/* Takes at least one byte. Without memory it is only slower. */
void poly1305_mac_update(const struct poly1305_kernel *kernel, struct poly1305_mac *mac,
                         const uint8_t *in, size_t size, const struct allocator *allocator);

/* Wipes the key and all that came of the message. */
void poly1305_mac_finish(const struct poly1305_kernel *kernel, struct poly1305_mac *mac,
                         uint8_t *tag);

/* Into one that has just had its init. False if there is no memory. */
bool poly1305_mac_copy(struct poly1305_mac *copy, const struct poly1305_mac *mac,
                       const struct allocator *allocator);
void poly1305_mac_destroy(struct poly1305_mac *mac, const struct allocator *allocator);

#endif
