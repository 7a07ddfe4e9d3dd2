/* GCM-SIV (RFC 8452) for any cipher with 16-byte blocks. */
#ifndef SLICED_MODES_AEAD_GCM_SIV_H
#define SLICED_MODES_AEAD_GCM_SIV_H

#include "modes/aead/aead.h"
#include "primitives/block/key.h"
#include "primitives/polyhash/ghash.h"

enum {
    GCM_SIV_BLOCK_BYTES = 16,
};

/* `hash` and `cipher` have the present message's keys. Two storages and the powers follow. */
struct gcm_siv_key {
    alignas(CACHE_LINE) struct ghash_key hash;
    const struct gcm_siv_kernel *kernel;
    size_t key_bytes;
    struct cipher_key cipher;
    struct cipher_key deriving;
};

/*
 * Counts at least one block, in the first 32 bits of `counter`, which is left alone. Decryption
 * also absorbs its output into `hash`.
 */
typedef void gcm_siv_fn(struct gcm_siv_key *key, const uint8_t *counter, uint8_t *out,
                        const uint8_t *in, size_t blocks, uint8_t *hash);

/* A generated one reads the schedule, and is chosen with the block kernel that it is built on. */
struct gcm_siv_kernel {
    struct kernel_traits traits;
    size_t powers; /* the most that it uses; the caller extends the table. 0 if it does so itself */
    gcm_siv_fn *crypt[DIRECTION_COUNT];
};

/* For any cipher, from its ECB and a GHASH kernel. */
extern const struct gcm_siv_kernel gcm_siv_generic_kernel;

/* AAD may come in pieces, and text again under the same AAD. */
extern const struct aead gcm_siv_aead;

#endif
