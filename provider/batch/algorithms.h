/* The algorithms of the batch interface, and what each mode must supply. */
#ifndef SLICED_BATCH_ALGORITHMS_H
#define SLICED_BATCH_ALGORITHMS_H

#include "batch/lane_kernel.h"

#define SLICED_DEFINITIONS_ONLY
#include "sliced.h"
#undef SLICED_DEFINITIONS_ONLY

struct batch;

/* Its functions are given good jobs only. */
struct batch_mode {
    bool counts_bits;
    bool takes_direction;
    bool takes_whole_blocks;
    bool has_modified_key;
    bool derives_keys;    /* from a password of any size, by iterations, to fill the output */
    size_t tag_bytes;     /* of a MAC */
    size_t extra_blocks;  /* that a job takes beyond its message */
    size_t scratch_bytes; /* beside each chain; a multiple of the cache line */

    void (*run_alone)(struct batch *batch, const struct sliced_job *job);

    /* Runs batch->jobs, in as many passes of the scheduler as it takes. */
    void (*run_together)(struct batch *batch, size_t count);
};

extern const struct batch_mode cbc_batch_mode, f8_batch_mode, f9_batch_mode, digest_batch_mode,
    pbkdf2_batch_mode;

struct batch_algorithm {
    const char *names; /* with colons between */
    const struct batch_mode *mode;
    const struct lane_family *family;
    const struct cipher *cipher; /* either this or the next */
    const struct digest *digest;
    size_t key_bytes;
    size_t key_rows;
};

/* Every algorithm, and then one without names. */
extern const struct batch_algorithm batch_algorithms[];

/* Ignores letter case. NULL if there is none. */
const struct batch_algorithm *batch_algorithm_find(const char *name, size_t length);

/* NULL if there is none. */
const struct batch_algorithm *batch_algorithm_over(const struct batch_mode *mode,
                                                   const struct digest *digest);

/* 0 where the job says how long the output is. */
static inline size_t batch_tag_bytes(const struct batch_algorithm *algorithm)
{
    return algorithm->mode == &digest_batch_mode ? algorithm->digest->digest_bytes
                                                 : algorithm->mode->tag_bytes;
}

static inline size_t batch_block_bytes(const struct batch_algorithm *algorithm)
{
    return algorithm->cipher != NULL ? algorithm->cipher->block_bytes
                                     : algorithm->digest->block_bytes;
}

#endif
