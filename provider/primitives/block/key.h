/* A keyed cipher: its schedule, and whatever the kernels derive from that on first use. */
#ifndef SLICED_PRIMITIVES_BLOCK_KEY_H
#define SLICED_PRIMITIVES_BLOCK_KEY_H

#include "primitives/block/plan.h"

struct cipher_key {
    const struct cipher_plan *plan;
    uint8_t *storage;  /* on a cache line, lent by the owner; see the plan for its size */
    uint32_t ready;    /* the FORM_BIT of each form that is current. Never WORKSPACE_BIT */
    uint32_t left_out; /* the bytes of the plan's layout before the storage's first; mostly 0 */
    uint64_t counter_blocks; /* in long runs */
    uint64_t forgone; /* the ticks that a workspace would have saved since it was asked for */
    struct lease workspace;
};

static inline void cipher_key_init(struct cipher_key *key, const struct cipher_plan *plan,
                                   uint8_t *storage)
{
    *key = (struct cipher_key){.plan = plan};
    key->storage = storage;
}

void cipher_key_set(struct cipher_key *key, const uint8_t *bytes, size_t size);

/*
 * For a key that only decrypts until it is set again, under a plan that has an `inverse`. It keeps
 * that in the schedule's place, and so needs no more storage than one that only encrypts.
 */
void cipher_key_set_inverse(struct cipher_key *key, const uint8_t *bytes, size_t size);

/* How much of the storage, from its start, holds anything. */
static inline size_t cipher_key_bytes_in_use(const struct cipher_key *key)
{
    const uint32_t ready = key->ready & key->plan->resident_forms;

    if (ready == 0)
        return key->plan->cipher->schedule_bytes;

    const struct placed_form *last =
        &key->plan->forms[(31 - __builtin_clz(ready)) / DIRECTION_COUNT];

    return last->offset + last->form->bytes - key->left_out;
}

/* For an owner that has itself copied the bytes in use. A copy starts without a workspace. */
static inline void cipher_key_adopt(struct cipher_key *copy, const struct cipher_key *key,
                                    uint8_t *storage)
{
    cipher_key_init(copy, key->plan, storage);
    copy->ready = key->ready & key->plan->resident_forms;
    copy->left_out = key->left_out;
}

/* For an owner that will itself wipe the bytes in use. */
static inline void cipher_key_drop_workspace(struct cipher_key *key)
{
    if (key->workspace.ticket != 0)
        lease_end(&key->workspace);
}

void cipher_key_copy(struct cipher_key *copy, const struct cipher_key *key, uint8_t *storage);

/* Wipes every secret and frees the workspace. */
void cipher_key_destroy(struct cipher_key *key);

void cipher_key_make_form(struct cipher_key *key, const struct route *route,
                          const struct route_step *step, void *keys);

/* Where a step finds its keys, if they are in the storage. */
static inline uint8_t *cipher_key_resident(const struct cipher_key *key,
                                           const struct route_step *step)
{
    return key->storage + (step->keys_offset - key->left_out);
}

/* The `keys` argument for a step's kernel. If the step needs the workspace, that must be open. */
static inline const void *cipher_key_for(struct cipher_key *key, const struct route *route,
                                         const struct route_step *step)
{
    const uint32_t bit = step->needs & ~WORKSPACE_BIT;
    const bool is_resident = (bit & ~key->plan->resident_forms) == 0;
    uint8_t *keys =
        is_resident ? cipher_key_resident(key, step) : key->workspace.memory + step->keys_offset;

    if (__builtin_expect((bit & ~key->ready) != 0, false))
        cipher_key_make_form(key, route, step, keys);
    return keys;
}

/* Prepares what one block needs, so that copies of the key need not each do so. */
static inline void cipher_key_prepare(struct cipher_key *key, const struct route *route)
{
    const struct route_step *step = first_step_for(route->steps, 1);

    if (step->needs != 0 && (step->needs & WORKSPACE_BIT) == 0)
        cipher_key_for(key, route, step);
}

bool cipher_key_earn_workspace(struct cipher_key *key, const struct route *route, size_t blocks);

/* Opens the workspace for a run, if the key has one or this route has by now earned it one. */
static inline bool cipher_key_open_workspace(struct cipher_key *key, const struct route *route,
                                             size_t blocks)
{
    return lease_resume(&key->workspace) || cipher_key_earn_workspace(key, route, blocks);
}

enum {
    /* A new IV can outdate the counter cache. On Zen 3, filling it is repaid at about here. */
    COUNTER_CACHE_LEAST_BLOCKS = 384,
    /*
     * A key gets a cache once its long runs add up to this, just over 64 KiB. That repays it, and
     * keeps it from OpenSSL 3.0's random generator, whose counter is secret but which rekeys after
     * every request of at most 64 KiB.
     */
    COUNTER_CACHE_DELAY = 65536 / 16 + 1,
};

/*
 * Opens the workspace for a long run of counter blocks, or returns NULL. The cipher's CTR must have
 * a caching kernel.
 */
struct counter_cache *cipher_key_open_cache(struct cipher_key *key, size_t blocks);

static inline void cipher_key_close_workspace(struct cipher_key *key)
{
    lease_pause(&key->workspace);
}

#endif
