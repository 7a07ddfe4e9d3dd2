/* GCM (NIST SP 800-38D) for any cipher with 16-byte blocks. */
#ifndef SLICED_MODES_AEAD_GCM_H
#define SLICED_MODES_AEAD_GCM_H

#include "modes/aead/aead.h"
#include "modes/counter.h"
#include "primitives/polyhash/ghash.h"

enum {
    GCM_BLOCK_BYTES = 16,
    GCM_USUAL_IV_BYTES = 12,
};

#define GCM_MAX_TEXT_BYTES ((UINT64_C(1) << 36) - 32)
#define GCM_MAX_AAD_BYTES ((UINT64_C(1) << 61) - 1)

/* The cipher's storage and then the table of powers follow it. */
struct gcm_key {
    alignas(CACHE_LINE) struct ghash_key hash;
    const struct gcm_kernel *kernel;
    struct cipher_key cipher;
};

struct gcm_message {
    uint8_t first_counter[GCM_BLOCK_BYTES]; /* the standard's J0, which may be secret */
    uint8_t hash[GCM_BLOCK_BYTES];          /* as for a ghash_fn, but see `is_open` */
    struct counter_run run; /* the keystream of an unfinished block, and a block for the kernel */
    uint64_t aad_bytes;
    uint64_t text_bytes;
    /* The hash's last block, whole or not, has been added to it but not yet multiplied by H. */
    uint64_t is_open;
    bool counter_is_public;
    bool has_tag_pad; /* the generic kernel's */
    uint8_t tag_pad[GCM_BLOCK_BYTES];
};

/*
 * Encrypts or decrypts, and hashes, the last `size` of the message's `text_bytes`: at least one,
 * from the start of a block. Only a caching kernel reads `cache`.
 */
typedef void gcm_fn(struct gcm_key *key, struct gcm_message *message, uint8_t *out,
                    const uint8_t *in, size_t size, struct counter_cache *cache);

/* Needs a table of two powers. */
typedef void gcm_tag_fn(struct gcm_key *key, struct gcm_message *message, uint8_t *tag);

/* A generated one reads the schedule, and is chosen with the block kernel that it is built on. */
struct gcm_kernel {
    struct kernel_traits traits;
    size_t powers; /* the most that it uses; the caller extends the table. 0 if it does so itself */
    gcm_fn *crypt[DIRECTION_COUNT];
    gcm_fn *crypt_caching[DIRECTION_COUNT]; /* for a public counter, unless `powers` is 0 */
    gcm_tag_fn *make_tag;

    /*
     * Optional: see modes/fragment.h. They read all before they write, so buffers may overlap in
     * any way. The second takes the last of `aad_bytes`, and no `out`.
     */
    gcm_fn *crypt_fragment[DIRECTION_COUNT];
    gcm_fn *hash_fragment;
};

/* For any cipher, from its CTR and a GHASH kernel. */
extern const struct gcm_kernel gcm_generic_kernel;

/* Hashes at least one byte, from `offset` into a block. At 0 it pads the block before. */
void gcm_hash_bytes(struct gcm_key *key, struct gcm_message *message, size_t offset,
                    const uint8_t *in, size_t size);

/* Hashes the block of two lengths with which every use of GHASH ends. */
void gcm_hash_lengths(struct gcm_key *key, struct gcm_message *message, uint64_t first_bytes,
                      uint64_t second_bytes);

extern const struct aead gcm_aead;

#endif
