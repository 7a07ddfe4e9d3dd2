/* CCM (NIST SP 800-38C) for any cipher with 16-byte blocks. */
#ifndef SLICED_MODES_AEAD_CCM_H
#define SLICED_MODES_AEAD_CCM_H

#include "modes/aead/aead.h"
#include "modes/counter.h"

enum {
    CCM_BLOCK_BYTES = 16,
};

struct ccm_message {
    /* The CBC-MAC, with its latest block added but not yet encrypted. After the text, the tag. */
    uint8_t mac[CCM_BLOCK_BYTES];
    uint8_t first_block[CCM_BLOCK_BYTES];   /* the standard's B0, without AAD's flag */
    uint8_t first_counter[CCM_BLOCK_BYTES]; /* Ctr0, which masks the tag */
    struct counter_run run;
    uint64_t text_bytes;
    bool awaits_text;
};

/* All of the text, which may be empty, and then the tag. */
typedef void ccm_fn(struct cipher_key *key, struct ccm_message *message, uint8_t *out,
                    const uint8_t *in, size_t size);

/* A generated one reads the schedule, and is chosen with the block kernel that it is built on. */
struct ccm_kernel {
    struct kernel_traits traits;
    ccm_fn *crypt[DIRECTION_COUNT];
};

/* For any cipher, from its CBC and CTR. */
extern const struct ccm_kernel ccm_generic_kernel;

/* AAD comes in one call: a second takes the place of the first. */
extern const struct aead ccm_aead;

#endif
