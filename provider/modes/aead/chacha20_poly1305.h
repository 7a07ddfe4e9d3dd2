/* ChaCha20-Poly1305 (RFC 8439). */
#ifndef SLICED_MODES_AEAD_CHACHA20_POLY1305_H
#define SLICED_MODES_AEAD_CHACHA20_POLY1305_H

#include "modes/aead/aead.h"

enum {
    CHACHA20_POLY1305_NONCE_BYTES = 12,
    CHACHA20_POLY1305_MESSAGE_ROOM = 768, /* for a copy of a message's state */
};

#define CHACHA20_POLY1305_MAX_TEXT_BYTES ((UINT64_C(1) << 38) - 64)

extern const struct aead chacha20_poly1305_aead;

#endif
