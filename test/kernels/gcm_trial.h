/* One call of a fused GCM kernel, on some bytes of a worked example. */
#ifndef SLICED_TEST_GCM_TRIAL_H
#define SLICED_TEST_GCM_TRIAL_H

#include "kernels/trial.h"

enum gcm_call {
    GCM_TEXT,
    GCM_TEXT_FRAGMENT,
    GCM_AAD_FRAGMENT, /* of the stream's ciphertext, in place */
};

struct gcm_trial {
    const struct keyed_kernel *keyed;
    const struct stream *stream; /* CTR, with its hashes */
    size_t first;                /* block of the stream */
    size_t size;                 /* in bytes */
    enum placement placement;
    struct counter_cache *cache; /* NULL but for a caching function */
    /* In the message. With none, the hash so far is the AAD's. */
    uint64_t blocks_before;
    bool is_open; /* the block before is not yet multiplied */
    enum gcm_call call;
    size_t offset; /* a fragment's, into its first block */
};

/* The trial of these whole blocks, often with a tail, from anywhere in a message. */
struct gcm_trial gcm_trial_around(const struct trial *trial);

struct gcm_places {
    struct gcm_key *key; /* has only the schedule, and a table for so many blocks */
    struct gcm_message *message;
};

/* Each is against a guard page, and lasts until the next call. */
struct gcm_places gcm_places_for(const struct keyed_kernel *keyed, const uint8_t *h, size_t blocks,
                                 enum edge edge);

/* As for a block kernel. */
const char *gcm_trial_run(const struct gcm_trial *trial);
bool gcm_trial_check(const struct gcm_trial *trial);

#endif
