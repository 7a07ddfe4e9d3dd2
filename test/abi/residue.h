/* Each fails a check for any secret that a call of the setup's algorithms leaves behind. */
#ifndef SLICED_TEST_ABI_RESIDUE_H
#define SLICED_TEST_ABI_RESIDUE_H

#include "evp/support/offer.h"

void check_cipher_residue(const struct setup *setup);
void check_piece_residue(const struct offer *offer, enum direction direction, bool may_cache);
void check_sealing_residue(const struct setup *setup);
void check_record_residue(const struct setup *setup);
void check_digest_residue(const struct setup *setup);
void check_keyed_hash_residue(const struct setup *setup, const char *digest, const char *kernel);
void check_f9_residue(const struct setup *setup);
void check_chacha20_residue(void); /* on every kernel */
void check_batch_residue(const struct setup *setup);

#endif
