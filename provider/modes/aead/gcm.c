/* GCM as an AEAD: its keys, its limits, and what a kernel is given for each call. */
#include "modes/aead/gcm.h"

#include "modes/fragment.h"
#include "modes/overlap.h"

enum {
    /* What a key keeps. A fused kernel has any more in the key's workspace, with the cache. */
    RESIDENT_POWERS = 32,
};

static const struct ghash_kernel *hash_of(const struct aead_plan *plan)
{
    return (const struct ghash_kernel *)(const void *)plan->hash;
}

static size_t room_for_powers(const struct aead_plan *plan)
{
    const struct gcm_kernel *kernel = plan->kernel;

    return smaller(larger(hash_of(plan)->powers, kernel->powers), RESIDENT_POWERS);
}

static void plan_gcm(struct aead_plan *plan, const struct kernel_policy *policy)
{
    aead_plan_on(plan, OP_CTR);

    const struct candidate hash = best_kernel(ghash_kernels(), WORK_PARALLEL, policy);
    const void *fused = first_kernel(kernels_of(KERNEL_GCM, plan->bulk));

    plan->hash = hash.kernel;
    plan->work = WORK_GCM;
    plan->kernel = ghash_allows_fused(plan->hash, fused) ? fused : &gcm_generic_kernel;
    plan->key_state_bytes = sizeof(struct gcm_key) + plan->cipher->encrypting_storage_bytes +
                            GHASH_BYTES_PER_POWER * room_for_powers(plan);
    plan->constant_time =
        runs_in_constant_time(plan->cipher, OP_BIT(OP_CTR) | OP_BIT(OP_ECB_ENCRYPT));

    const struct cost *cost = hash.cost;

    if (plan->kernel != &gcm_generic_kernel) {
        cost = kernel_cost(plan->kernel, WORK_GCM, policy);
        plan->block_cost = plan->long_cost = 0;
    }
    plan->block_cost += cost->per_pass;
    plan->long_cost += cost_of(cost, LONG_RUN_BLOCKS);
}

static void init_key(void *memory, const struct aead_plan *plan)
{
    struct gcm_key *key = memory;
    uint8_t *storage = (uint8_t *)(key + 1);

    key->kernel = plan->kernel;
    key->hash.kernel = hash_of(plan);
    key->hash.table =
        ghash_table_in(storage + plan->cipher->encrypting_storage_bytes, room_for_powers(plan), 0);
    cipher_key_init(&key->cipher, plan->cipher, storage);
}

static void copy_key(void *memory, const void *original, const struct aead_plan *plan)
{
    struct gcm_key *copy = memory;
    const struct gcm_key *key = original;

    init_key(copy, plan);
    store128(copy->hash.h, load128(key->hash.h));
    ghash_copy_powers(&copy->hash.table, &key->hash.table);
    cipher_key_copy(&copy->cipher, &key->cipher, copy->cipher.storage);
}

static void set_key(void *memory, const uint8_t *bytes, size_t size)
{
    static const uint8_t zero_block[GCM_BLOCK_BYTES];
    struct gcm_key *key = memory;

    cipher_key_set(&key->cipher, bytes, size);
    ghash_forget_powers(&key->hash.table);
    run_blocks(&key->cipher, OP_ECB_ENCRYPT, key->hash.h, zero_block, 1, NULL);
    /* Every tag needs these, so copies of the key should not each make them. */
    ghash_extend_for(&key->hash, 2, key->kernel->powers);
}

static void destroy_key(void *memory)
{
    struct gcm_key *key = memory;

    cipher_key_destroy(&key->cipher);
    ghash_forget_powers(&key->hash.table);
    wipe(key->hash.h, sizeof key->hash.h);
}

__attribute__((noinline)) static void hash_iv(struct gcm_key *key, struct gcm_message *message,
                                              const uint8_t *iv, size_t size)
{
    gcm_hash_bytes(key, message, 0, iv, size);
    gcm_hash_lengths(key, message, 0, size);
    store128(message->first_counter, load128(message->hash));
    store128(message->hash, (word128){0});
    wipe_registers();
}

static void start(void *key, void *memory, const struct aead_terms *terms)
{
    struct gcm_message *message = memory;
    const uint8_t *iv = terms->nonce;
    const size_t size = terms->nonce_bytes;

    message->aad_bytes = 0;
    message->text_bytes = 0;
    message->is_open = false;
    message->has_tag_pad = false;
    message->counter_is_public = size == GCM_USUAL_IV_BYTES;
    store128(message->hash, (word128){0});
    if (size == GCM_USUAL_IV_BYTES)
        store128(message->first_counter,
                 from_le64_pair(load_le64(iv), load_le32(iv + 8) | UINT64_C(1) << 56));
    else
        hash_iv(key, message, iv, size);
}

/* Whether a kernel's `fragment` may take these bytes, which go beyond any block that is begun. */
static inline bool takes_fragment(gcm_fn *fragment, const struct gcm_key *key, const uint8_t *out,
                                  const uint8_t *in, size_t offset, size_t size)
{
    return fragment != NULL && is_fragment(out, in, offset, size) &&
           (offset + size) / GCM_BLOCK_BYTES <= key->hash.table.count;
}

static bool add_aad(void *key_state, void *memory, const uint8_t *aad, size_t size)
{
    struct gcm_key *key = key_state;
    struct gcm_message *message = memory;
    const uint64_t before = message->aad_bytes;
    const size_t offset = (size_t)(before % GCM_BLOCK_BYTES);

    if (message->text_bytes > 0 || size > GCM_MAX_AAD_BYTES - before)
        return false;
    message->aad_bytes += size;
    /* A record's header meets an empty hash, and so no secret. */
    if (before == 0 && size < GCM_BLOCK_BYTES) {
        store128(message->hash, load_partial(aad, size));
        message->is_open = true;
    } else if (size > -offset % GCM_BLOCK_BYTES &&
               takes_fragment(key->kernel->hash_fragment, key, aad, aad, offset, size)) {
        key->kernel->hash_fragment(key, message, NULL, aad, size, NULL);
    } else {
        gcm_hash_bytes(key, message, offset, aad, size);
    }
    return true;
}

/* A run that can use the key's workspace: for more powers, for the counter cache, or for both. */
__attribute__((noinline)) static void crypt_long(struct gcm_key *key, struct gcm_message *message,
                                                 uint8_t *out, const uint8_t *in, size_t size,
                                                 enum direction direction)
{
    const struct gcm_kernel *kernel = key->kernel;
    const size_t blocks = size / GCM_BLOCK_BYTES;
    const bool caches = blocks >= COUNTER_CACHE_LEAST_BLOCKS && message->counter_is_public &&
                        key->cipher.plan->may_cache_counters;
    const bool lacks_room = kernel->powers > key->hash.table.room;
    struct counter_cache *cache =
        caches || lacks_room ? cipher_key_open_cache(&key->cipher, blocks) : NULL;
    const bool has_more_powers = cache != NULL && lacks_room;
    const struct ghash_table resident = key->hash.table;

    if (has_more_powers)
        key->hash.table = ghash_table_in(cache->powers, kernel->powers, cache->power_count);
    ghash_extend_for(&key->hash, blocks, kernel->powers);
    (cache != NULL && caches ? kernel->crypt_caching : kernel->crypt)[direction](key, message, out,
                                                                                 in, size, cache);
    if (has_more_powers) {
        cache->power_count = key->hash.table.count;
        key->hash.table = resident;
    }
    if (cache != NULL)
        cipher_key_close_workspace(&key->cipher);
}

/* Goes on with a block that an earlier call began. */
__attribute__((always_inline)) static inline void continue_block(struct gcm_message *message,
                                                                 size_t offset, uint8_t *out,
                                                                 const uint8_t *in, size_t size,
                                                                 enum direction direction)
{
    const struct short_bytes input = load_short(in, size);
    const struct short_bytes output =
        short_xor(input, load_short(message->run.keystream + offset, size));
    const struct short_bytes hash = load_short(message->hash + offset, size);

    store_short(message->hash + offset, short_xor(hash, direction == ENCRYPT ? output : input),
                size);
    store_short(out, output, size);
    wipe_general_registers();
}

/* Not inlined, since it could leave the bytes in a register that later calls save on the stack. */
__attribute__((noinline)) static void complete_block(struct gcm_message *message, size_t offset,
                                                     uint8_t *out, const uint8_t *in,
                                                     enum direction direction)
{
    continue_block(message, offset, out, in, GCM_BLOCK_BYTES - offset, direction);
}

static inline void crypt_from_boundary(struct gcm_key *key, struct gcm_message *message,
                                       uint8_t *out, const uint8_t *in, size_t size,
                                       enum direction direction)
{
    const struct gcm_kernel *kernel = key->kernel;
    const size_t blocks = size / GCM_BLOCK_BYTES;

    if (blocks >= GHASH_LONG_RUN * kernel->powers && kernel->powers > 0) {
        crypt_long(key, message, out, in, size, direction);
    } else {
        ghash_extend_for(&key->hash, blocks + 1, kernel->powers);
        kernel->crypt[direction](key, message, out, in, size, NULL);
    }
}

__attribute__((noinline)) static bool crypt_in_full(struct gcm_key *key,
                                                    struct gcm_message *message, uint8_t *out,
                                                    const uint8_t *in, size_t size,
                                                    enum direction direction)
{
    const size_t offset = (size_t)((message->text_bytes - size) % GCM_BLOCK_BYTES);
    const size_t head = -offset % GCM_BLOCK_BYTES;

    in = input_for(out, in, size);
    if (head > 0)
        complete_block(message, offset, out, in, direction);
    crypt_from_boundary(key, message, out + head, in + head, size - head, direction);
    return true;
}

__attribute__((always_inline)) static inline bool crypt_text(struct gcm_key *key,
                                                             struct gcm_message *message,
                                                             uint8_t *out, const uint8_t *in,
                                                             size_t size, enum direction direction)
{
    const size_t offset = (size_t)(message->text_bytes % GCM_BLOCK_BYTES);
    gcm_fn *fragment = key->kernel->crypt_fragment[direction];

    if (size > GCM_MAX_TEXT_BYTES - message->text_bytes)
        return false;
    message->text_bytes += size;
    if (size <= -offset % GCM_BLOCK_BYTES)
        continue_block(message, offset, out, in, size, direction);
    else if (takes_fragment(fragment, key, out, in, offset, size))
        fragment(key, message, out, in, size, NULL);
    else
        return crypt_in_full(key, message, out, in, size, direction);
    return true;
}

static bool encrypt_text(void *key, void *message, uint8_t *out, const uint8_t *in, size_t size)
{
    return crypt_text(key, message, out, in, size, ENCRYPT);
}

static bool decrypt_text(void *key, void *message, uint8_t *out, const uint8_t *in, size_t size)
{
    return crypt_text(key, message, out, in, size, DECRYPT);
}

static void finish(void *memory, void *message, uint8_t *tag)
{
    struct gcm_key *key = memory;

    key->kernel->make_tag(key, message, tag);
}

const struct aead gcm_aead = {
    .intake = AEAD_ANY_PIECES,
    .usual_nonce_bytes = GCM_USUAL_IV_BYTES,
    .min_nonce_bytes = 1,
    .max_nonce_bytes = AEAD_MAX_NONCE_BYTES,
    .tag_sizes = (UINT32_C(2) << GCM_BLOCK_BYTES) - 2,
    .message_state_bytes = sizeof(struct gcm_message),
    .plan = plan_gcm,
    .init_key = init_key,
    .copy_key = copy_key,
    .set_key = set_key,
    .destroy_key = destroy_key,
    .start = start,
    .add_aad = add_aad,
    .crypt = {encrypt_text, decrypt_text},
    .finish = finish,
};
