/* CBC-MAC on 16-byte blocks, on which CCM and SIV build. */
#ifndef SLICED_MODES_MAC_CBC_MAC_H
#define SLICED_MODES_MAC_CBC_MAC_H

#include "primitives/block/key.h"

/* Takes any number of blocks, or none. */
void cbc_mac_absorb(struct cipher_key *key, uint8_t *chain, const uint8_t *in, size_t blocks);

#endif
