/* Kernels that give each lane a message, and a key, of its own. */
#ifndef SLICED_BATCH_LANE_KERNEL_H
#define SLICED_BATCH_LANE_KERNEL_H

#include "modes/classic/f8.h"
#include "modes/mac/f9.h"
#include "primitives/hash/digest.h"

/* A run of whole blocks, each of which must wait for the one before it. */
struct chain {
    const uint8_t *in;
    uint8_t *out;  /* NULL if the blocks give no output */
    size_t blocks; /* still to do */
    const uint8_t *key;
    union {
        uint8_t iv[MAX_BLOCK_BYTES];
        struct {
            struct f8_state state;
            uint8_t block[MISTY_BLOCK_BYTES];
        } f8;
        struct {
            struct f9_state state;
            uint8_t blocks[F9_MOST_PADDED_BYTES];
        } f9;
        union digest_state *digest;
        struct hmac_chain *hmac; /* its blocks are iterations, and it has no `in` */
    };
};

/*
 * A row has one block for each lane. The gap after it keeps a lane's blocks from sharing one set
 * of the cache. Keys come as rows too: `key_rows` of them, which also tells the key's size.
 */
static inline size_t row_bytes(size_t lanes, size_t block_bytes)
{
    return lanes * block_bytes + CACHE_LINE;
}

/* Recasts the keys of all lanes into the form that the kernel reads. */
typedef void slice_keys_fn(void *keys, const uint8_t *rows, size_t key_rows, void *workspace);

/* CBC-encrypts, in place, the `steps` rows after the first, which holds the IVs. */
typedef void rows_fn(const void *keys, uint8_t *rows, size_t steps, size_t key_rows,
                     void *workspace);

/* Takes every lane's chain `steps` blocks on. Updates its `iv` or `digest`, and no other field. */
typedef void chains_fn(const void *keys, struct chain *const *lanes, size_t steps, size_t key_rows);

/* An iterate_fn for every lane's `hmac`. */
typedef void iterations_fn(const struct hmac_padding *padding, struct chain *const *lanes,
                           size_t steps);

/* All are constant-time. Keys and rows are on cache lines, and `steps` is at least 1. */
struct lane_kernel {
    struct kernel_traits traits;
    size_t lanes;
    slice_keys_fn *slice_keys; /* where it is NULL, `keys` is the rows themselves */
    rows_fn *run_rows;         /* a kernel has either this or the next */
    chains_fn *run_chains;
    iterations_fn *iterate; /* a digest's has this too */
};

/* What the lane kernels of one cipher or digest share. */
struct lane_family {
    const void *primitive;
    bool takes_schedule; /* the key rows hold the start of the schedule, not the key itself */
    size_t key_growth;   /* sliced keys are at most so many times as large as their rows */
};

/* There are none without assembly. */
static inline struct kernel_walk lane_kernels(const struct lane_family *family)
{
    return kernels_of(KERNEL_LANES, family->primitive);
}

extern const struct lane_family aes_lanes, aria_lanes, camellia_lanes, des_lanes, kasumi_lanes,
    misty1_lanes, serpent_lanes, sm4_lanes, sha1_lanes, sha256_lanes, sha512_lanes;

#endif
