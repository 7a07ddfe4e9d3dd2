/* What a block cipher gives the modes: a key schedule and its kernels. */
#ifndef SLICED_PRIMITIVES_BLOCK_CIPHER_H
#define SLICED_PRIMITIVES_BLOCK_CIPHER_H

#include <stdalign.h>

#include "core/kernel.h"
#include "core/secret.h"

enum {
    MAX_BLOCK_BYTES = 16,
    MAX_BATCH_BYTES = 4096,
};

enum direction {
    ENCRYPT,
    DECRYPT,
    DIRECTION_COUNT,
};

/* What a kernel can do to a run of blocks, and what its `state` argument then holds. */
enum operation {
    OP_ECB_ENCRYPT, /* unused, and may be NULL */
    OP_ECB_DECRYPT,
    OP_CBC_ENCRYPT, /* the last ciphertext block; updated */
    OP_CBC_DECRYPT,
    OP_CFB_ENCRYPT, /* likewise */
    OP_CFB_DECRYPT,
    OP_CFB8_ENCRYPT, /* the shift register; updated. The count is of bytes, not blocks */
    OP_CFB8_DECRYPT,
    OP_OFB, /* the last keystream block; updated */
    /*
     * The first counter block; left alone. Only its last 32 bits count, and they wrap, as in GCM.
     * The counter may be secret.
     */
    OP_CTR,
    OP_XTS_ENCRYPT, /* the first block's tweak, already encrypted; updated */
    OP_XTS_DECRYPT,
    OP_COUNT,
};

#define OP_BIT(operation) (UINT32_C(1) << (operation))

/* Whether each block must wait for the one before it, so that there are no batches. */
static inline bool is_serial(enum operation operation)
{
    const uint32_t serial =
        OP_BIT(OP_CBC_ENCRYPT) | OP_BIT(OP_CFB_ENCRYPT) | OP_BIT(OP_CFB8_ENCRYPT) | OP_BIT(OP_OFB);

    return (OP_BIT(operation) & serial) != 0;
}

/*
 * Runs an operation on at least one block. `keys` is on a cache line; the other pointers need no
 * alignment. `out` is `in`, or lies before it, or does not overlap it. `workspace` has the
 * kernel's workspace_bytes, on a cache line.
 */
typedef void kernel_fn(const void *keys, uint8_t *out, const uint8_t *in, size_t blocks,
                       void *state, void *workspace);

/*
 * Takes bytes as modes/fragment.h has them, beyond the block that is begun if `offset` is not 0.
 * `keys` is the schedule. CFB's `state` is the feedback block, in which ciphertext replaces the
 * keystream. CTR's is the counter of the next new block, which stays, and then that keystream.
 */
typedef void fragment_fn(const void *keys, uint8_t *out, const uint8_t *in, size_t size,
                         uint8_t *state, size_t offset);

/* What AES's first two rounds make of the 256 values of a counter's last byte. */
struct counter_cache {
    alignas(CACHE_LINE) uint8_t table[256 + 32][16]; /* with its first batch again at the end */
    uint64_t made_for; /* the kernel's note of the counter bytes behind the table; 0 for none */

    /* GCM's long runs keep a larger table of GHASH's powers here than a context has room for. */
    size_t power_count;
    alignas(CACHE_LINE) uint8_t powers[1536];
};

/* Writes the cipher's schedule, which has one layout whichever kernel makes it. */
typedef void set_key_fn(void *schedule, const uint8_t *key, size_t key_bytes);

/* Recasts the schedule into the form that a kernel reads. */
typedef void prepare_fn(void *keys, const void *schedule);

/* What some kernels read in place of the schedule. It is prepared on first use under a key. */
struct key_form {
    const char *name;
    size_t bytes;
    prepare_fn *prepare[DIRECTION_COUNT]; /* where it is NULL, they read the schedule after all */
    bool wipes;                           /* it is generated code, which needs no wipe_stack */
};

/* How a kernel takes a count that is no multiple of its batch. */
enum tail {
    TAIL_PADDED, /* it does not: the modes pad the rest to a batch, in a buffer */
    TAIL_MASKED, /* at a price high enough that a narrower kernel may take a few blocks */
    TAIL_SCALED, /* at a price that shrinks with the count, so a narrower kernel seldom follows */
};

struct kernel {
    struct kernel_traits traits;
    size_t batch; /* blocks at once */
    enum tail tail;

    bool set_key_wipes;  /* it is generated code, so a new key need not pay for wipe_stack */
    set_key_fn *set_key; /* optional */

    const struct key_form *form; /* NULL if it reads the schedule */

    /*
     * NULL for an operation that it lacks, which the modes build from ECB. Not an array, since
     * every process would wait for the loader to relocate all kernels' pointers.
     */
    kernel_fn *(*code_for)(enum operation operation);
    /* Optional, with TAIL_SCALED: CTR for a public counter, whose workspace is a counter_cache. */
    kernel_fn *caching_ctr;
    fragment_fn *ctr_fragment; /* optional, like the next */
    fragment_fn *cfb_fragment[DIRECTION_COUNT];
};

static inline kernel_fn *ecb_code(const struct kernel *kernel, enum direction direction)
{
    return kernel->code_for(direction == ENCRYPT ? OP_ECB_ENCRYPT : OP_ECB_DECRYPT);
}

/* NULL if the kernel's `keys` is the schedule itself. */
static inline prepare_fn *preparation_of(const struct kernel *kernel, enum direction direction)
{
    return kernel->form != NULL ? kernel->form->prepare[direction] : NULL;
}

/* Whether the kernel can only be handed whole batches. */
static inline bool needs_padding(const struct kernel *kernel)
{
    return kernel->tail == TAIL_PADDED && kernel->batch > 1;
}

struct cipher {
    const char *name;
    size_t block_bytes;
    size_t min_key_bytes;
    size_t max_key_bytes;
    size_t key_bytes_step;
    size_t schedule_bytes;
    const struct kernel *reference; /* portable: one block, constant-time, with set_key */
};

static inline struct kernel_walk cipher_kernels(const struct cipher *cipher)
{
    return kernels_like(&cipher->reference->traits);
}

/* Every cipher in the list of algorithms, and then NULL. The build writes it. */
extern const struct cipher *const all_ciphers[];

#endif
