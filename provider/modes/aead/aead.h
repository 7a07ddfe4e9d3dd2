/*
 * What an authenticated mode gives its callers, which keep the order of calls: a key, and under it
 * for each message a start, AAD, text and a finish. What belongs to the key is apart from what
 * belongs to the message, and each is in memory of the caller's.
 */
#ifndef SLICED_MODES_AEAD_AEAD_H
#define SLICED_MODES_AEAD_AEAD_H

#include "primitives/block/plan.h"

enum {
    AEAD_MAX_NONCE_BYTES = 128,
    AEAD_MAX_TAG_BYTES = 16,
};

/* One mode over one primitive, on this CPU and under these settings. */
struct aead_plan {
    const struct cipher_plan *cipher; /* given, if the mode is built on a block cipher */
    const void *kernel;               /* of the mode's own kind */
    const struct kernel_traits *bulk; /* what long text is encrypted on */
    const struct kernel_traits *hash;
    size_t key_state_bytes;
    enum work work;
    uint64_t block_cost; /* for each block of a short run, and for LONG_RUN_BLOCKS */
    uint64_t long_cost;
    bool constant_time;
};

#define AEAD_SIZE_UNKNOWN UINT64_MAX

/* What is known before a message's first byte. A mode refuses text if it lacks what it needs. */
struct aead_terms {
    const uint8_t *nonce;
    size_t nonce_bytes;
    size_t tag_bytes;    /* CCM and OCB start from it */
    uint64_t text_bytes; /* for a mode whose lengths come first, or AEAD_SIZE_UNKNOWN */
};

/* Fails, and changes nothing, past the mode's limits. The buffers may overlap in any way. */
typedef bool aead_crypt_fn(void *key, void *message, uint8_t *out, const uint8_t *in, size_t size);

/* How a mode takes AAD and text. */
enum aead_intake {
    AEAD_ANY_PIECES,   /* of at least one byte, and no AAD after text */
    AEAD_WHOLE_BLOCKS, /* the last piece of each may be shorter, and the two may alternate */
    AEAD_ONE_CALL,     /* the text at once, even if it is empty */
};

struct aead {
    enum aead_intake intake;
    size_t usual_nonce_bytes;
    size_t min_nonce_bytes;
    size_t max_nonce_bytes;
    uint32_t tag_sizes;         /* bit n allows a tag of n bytes */
    size_t message_state_bytes; /* plain data, which may be copied; on 16 bytes */
    void (*plan)(struct aead_plan *plan, const struct kernel_policy *policy);

    /* The key's state is on a cache line. */
    void (*init_key)(void *key, const struct aead_plan *plan);
    void (*copy_key)(void *copy, const void *key, const struct aead_plan *plan);
    void (*set_key)(void *key, const uint8_t *bytes, size_t size);
    void (*destroy_key)(void *key);

    void (*start)(void *key, void *message, const struct aead_terms *terms);

    /* AAD fails as text does. */
    bool (*add_aad)(void *key, void *message, const uint8_t *aad, size_t size);
    aead_crypt_fn *crypt[DIRECTION_COUNT];

    /* Only for a mode that counts from its tag, before it decrypts. */
    void (*expect_tag)(void *message, const uint8_t *tag);

    /* Writes AEAD_MAX_TAG_BYTES. */
    void (*finish)(void *key, void *message, uint8_t *tag);
};

/* Plans a mode whose time goes mostly into one operation of its cipher. */
static inline void aead_plan_on(struct aead_plan *plan, enum operation operation)
{
    const struct route *route = &plan->cipher->routes[operation];

    plan->bulk = &route->steps->kernel->traits;
    plan->work = work_of(operation);
    plan->block_cost = short_block_cost(route);
    plan->long_cost = route_cost(route->steps, LONG_RUN_BLOCKS);
}

static inline bool aead_takes_nonce(const struct aead *aead, size_t size)
{
    return size >= aead->min_nonce_bytes && size <= aead->max_nonce_bytes;
}

static inline bool aead_takes_tag(const struct aead *aead, size_t size)
{
    return size <= AEAD_MAX_TAG_BYTES && (aead->tag_sizes >> size & 1) != 0;
}

/* Ends the message, and says whether its tag starts with these bytes. */
static inline bool aead_verify(const struct aead *aead, void *key, void *message,
                               const uint8_t *tag, size_t tag_bytes)
{
    uint8_t expected[AEAD_MAX_TAG_BYTES];

    aead->finish(key, message, expected);

    const bool authentic = secrets_equal(expected, tag, tag_bytes);

    wipe(expected, sizeof expected);
    return authentic;
}

#endif
