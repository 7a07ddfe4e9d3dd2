/* CBC with ciphertext stealing (the addendum to NIST SP 800-38A), on 16-byte blocks. */
#ifndef SLICED_MODES_CLASSIC_CTS_H
#define SLICED_MODES_CLASSIC_CTS_H

#include "primitives/block/key.h"

enum {
    CTS_BLOCK_BYTES = 16,
};

/* When the last two blocks change places. */
enum cts_variant {
    CTS_CS1, /* never */
    CTS_CS2, /* if the last is partial */
    CTS_CS3, /* always, as in Kerberos */
    CTS_VARIANT_COUNT,
};

/* A whole message of at least a block. `iv` is updated. The buffers may overlap in any way. */
void cts_crypt(struct cipher_key *key, enum direction direction, enum cts_variant variant,
               uint8_t *iv, uint8_t *out, const uint8_t *in, size_t size);

#endif
