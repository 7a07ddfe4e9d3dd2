/*
 * GHASH, GCM's hash: its kernels, and a key whose table of powers grows only as it is needed.
 * GCM-SIV's POLYVAL is the same with each block's bytes reversed (RFC 8452, appendix A).
 */
#ifndef SLICED_PRIMITIVES_POLYHASH_GHASH_H
#define SLICED_PRIMITIVES_POLYHASH_GHASH_H

#include "core/planner.h"
#include "core/secret.h"

enum {
    GHASH_BLOCK_BYTES = 16,
    GHASH_BYTES_PER_POWER = GHASH_BLOCK_BYTES + GHASH_BLOCK_BYTES / 2,
    GHASH_LONG_RUN = 4, /* blocks, for each of a kernel's powers */
};

/*
 * The powers of H grow down from `middle`, 16 bytes each, and 8 bytes for each may grow up from it.
 * All generated kernels share one layout, in asm/ghash/Powers.pm.
 */
struct ghash_table {
    uint8_t *middle;
    size_t count;
    size_t room; /* a power of two, and at least half of a reader's `powers` */
};

/* Grows a table to hold at least `want` powers, which is more than it has. */
typedef void ghash_extend_fn(struct ghash_table *table, const uint8_t *h, size_t want);

/*
 * Absorbs at least one block into `hash`, which is 16 bytes in GCM's own order. The table holds
 * what ghash_extend_for gives it.
 */
typedef void ghash_fn(const struct ghash_table *table, uint8_t *hash, const uint8_t *in,
                      size_t blocks);

/* All are constant-time. */
struct ghash_kernel {
    struct kernel_traits traits;
    size_t powers; /* the most that `absorb` uses */
    ghash_extend_fn *extend;
    ghash_fn *absorb;
    ghash_fn *absorb_polyval; /* with `hash` in POLYVAL's order too */
};

extern const struct ghash_kernel ghash_reference;

static inline struct kernel_walk ghash_kernels(void)
{
    return kernels_like(&ghash_reference.traits);
}

struct ghash_key {
    struct ghash_table table;
    const struct ghash_kernel *kernel;
    uint8_t h[GHASH_BLOCK_BYTES];
};

/* `memory` is on a cache line, and has GHASH_BYTES_PER_POWER for each that there is room for. */
static inline struct ghash_table ghash_table_in(uint8_t *memory, size_t room, size_t count)
{
    return (struct ghash_table){memory + GHASH_BLOCK_BYTES * room, count, room};
}

/* As is due when `h` changes, and before the owner frees the table. */
static inline void ghash_forget_powers(struct ghash_table *table)
{
    if (table->count > 0)
        wipe(table->middle - GHASH_BLOCK_BYTES * table->count,
             GHASH_BYTES_PER_POWER * table->count);
    table->count = 0;
}

/* Into a table with as much room. The caller wipes the registers. */
static inline void ghash_copy_powers(struct ghash_table *copy, const struct ghash_table *table)
{
    const size_t below = GHASH_BLOCK_BYTES * table->count;

    memcpy(copy->middle - below, table->middle - below, GHASH_BYTES_PER_POWER * table->count);
    copy->count = table->count;
}

/* What a kernel would use. The upper half of its powers would not repay a short run. */
static inline size_t ghash_powers_for(size_t blocks, size_t most_powers)
{
    const size_t powers =
        blocks >= GHASH_LONG_RUN * most_powers ? most_powers : (most_powers + 1) / 2;

    return blocks < powers ? blocks : powers;
}

/* Readies the table for a kernel that will hash `blocks` with at most `most_powers`. */
static inline void ghash_extend_for(struct ghash_key *key, size_t blocks, size_t most_powers)
{
    const size_t useful = ghash_powers_for(blocks, most_powers);
    const size_t want = useful < key->table.room ? useful : key->table.room;

    if (__builtin_expect(key->table.count < want, false))
        key->kernel->extend(&key->table, key->h, want);
}

/* Whether a fused kernel may stand in for this one: it must not undo what the settings chose. */
static inline bool ghash_allows_fused(const struct kernel_traits *hash,
                                      const struct kernel_traits *fused)
{
    return fused != NULL && (fused->needs & (CPU_PCLMUL | CPU_VPCLMUL) & ~hash->needs) == 0;
}

/* Makes `h` the key with which GHASH computes POLYVAL under `polyval_key`. */
void ghash_set_polyval_key(struct ghash_key *key, const uint8_t *polyval_key);

static inline void polyval_absorb(struct ghash_key *key, uint8_t *hash, const uint8_t *in,
                                  size_t blocks)
{
    ghash_extend_for(key, blocks, key->kernel->powers);
    key->kernel->absorb_polyval(&key->table, hash, in, blocks);
}

static inline void ghash_absorb(struct ghash_key *key, uint8_t *hash, const uint8_t *in,
                                size_t blocks)
{
    ghash_extend_for(key, blocks, key->kernel->powers);
    key->kernel->absorb(&key->table, hash, in, blocks);
}

#endif
