/* SIV (RFC 5297) for any cipher with 16-byte blocks. */
#ifndef SLICED_MODES_AEAD_SIV_H
#define SLICED_MODES_AEAD_SIV_H

#include "modes/aead/aead.h"

/*
 * It has no nonce of its own: each call of add_aad is a string by itself, even an empty one. Text
 * may come again, under the same strings.
 */
extern const struct aead siv_aead;

#endif
