/* OCB as an AEAD: its masks, its nonce, its ends, and what a kernel is given for each call. */
#include "modes/aead/ocb.h"

#include "core/words.h"
#include "modes/overlap.h"
#include "modes/run.h"

enum {
    TOP_BLOCKS = 1 << OCB_TOP_LEVEL,
    BOTTOM_BITS = 0x3f, /* of the nonce, which choose a shift and are not encrypted */
};

struct ocb_message {
    struct ocb_run text;
    struct ocb_run aad;
    uint8_t block[OCB_BLOCK_BYTES]; /* for the cipher */
};

static size_t step_bytes(const struct ocb_kernel *kernel)
{
    return round_up(kernel->batch * OCB_BLOCK_BYTES, CACHE_LINE);
}

static void plan_ocb(struct aead_plan *plan, const struct kernel_policy *policy)
{
    const struct kernel *decrypting = plan->cipher->routes[OP_ECB_DECRYPT].steps->kernel;
    const void *fused = first_kernel(kernels_of(KERNEL_OCB, decrypting));

    (void)policy;
    aead_plan_on(plan, OP_ECB_ENCRYPT);
    plan->kernel = fused != NULL && plan->bulk == &decrypting->traits ? fused : &ocb_generic_kernel;
    plan->key_state_bytes =
        sizeof(struct ocb_key) + step_bytes(plan->kernel) + plan->cipher->storage_bytes;
    plan->constant_time =
        runs_in_constant_time(plan->cipher, OP_BIT(OP_ECB_ENCRYPT) | OP_BIT(OP_ECB_DECRYPT));
}

static void init_key(void *memory, const struct aead_plan *plan)
{
    struct ocb_key *key = memory;

    key->kernel = plan->kernel;
    cipher_key_init(&key->cipher, plan->cipher, (uint8_t *)key->steps + step_bytes(key->kernel));
}

static void copy_key(void *memory, const void *original, const struct aead_plan *plan)
{
    struct ocb_key *copy = memory;
    const struct ocb_key *key = original;

    memcpy(copy, key, sizeof *key + step_bytes(key->kernel));
    init_key(copy, plan);
    cipher_key_copy(&copy->cipher, &key->cipher, copy->cipher.storage);
}

static void encrypt_block(struct ocb_key *key, uint8_t *block)
{
    run_blocks(&key->cipher, OP_ECB_ENCRYPT, block, block, 1, NULL);
}

__attribute__((noinline)) static void derive_masks(struct ocb_key *key)
{
    struct ocb_masks *masks = &key->masks;
    struct tweak mask =
        next_tweak((struct tweak){load_be64(masks->star + 8), load_be64(masks->star)});
    word128 step = {0};

    store128(masks->dollar, from_be64_pair(mask.high, mask.low));
    for (size_t level = 0; level <= OCB_TOP_LEVEL; level++) {
        mask = next_tweak(mask);
        store128(masks->levels[level], from_be64_pair(mask.high, mask.low));
    }
    for (size_t i = 0; i < key->kernel->batch; i++) {
        step ^= load128(ocb_level_for(key, i + 1));
        store128(key->steps[i], step);
    }
    wipe_registers();
}

static void set_key(void *memory, const uint8_t *bytes, size_t size)
{
    struct ocb_key *key = memory;

    cipher_key_set(&key->cipher, bytes, size);
    store128(key->masks.star, (word128){0});
    encrypt_block(key, key->masks.star);
    derive_masks(key);
}

static void destroy_key(void *memory)
{
    struct ocb_key *key = memory;

    cipher_key_destroy(&key->cipher);
    wipe(key, sizeof *key + step_bytes(key->kernel));
}

static uint64_t bits_from(uint64_t first, uint64_t second, unsigned shift)
{
    return first << shift | second >> 1 >> (63 - shift);
}

__attribute__((noinline)) static void stretch(uint8_t *block, unsigned shift)
{
    const uint64_t high = load_be64(block);
    const uint64_t low = load_be64(block + 8);

    store128(block, from_be64_pair(bits_from(high, low, shift),
                                   bits_from(low, high ^ bits_from(high, low, 8), shift)));
    wipe_registers();
}

/* The tag's length, zeros, a one bit and the nonce. */
static void start(void *key, void *memory, const struct aead_terms *terms)
{
    struct ocb_message *message = memory;
    uint64_t high = 0;
    uint64_t low = 1;
    size_t at = 0;

    for (; at < terms->nonce_bytes % 4; at++)
        low = low << 8 | terms->nonce[at];
    for (; at < terms->nonce_bytes; at += 4) {
        high = bits_from(high, low, 32);
        low = low << 32 | load_be32(terms->nonce + at);
    }
    high |= (uint64_t)(terms->tag_bytes % OCB_BLOCK_BYTES) << 60;
    message->text = message->aad = (struct ocb_run){0};
    store128(message->text.base, from_be64_pair(high, low & ~(uint64_t)BOTTOM_BITS));
    encrypt_block(key, message->text.base);
    stretch(message->text.base, low & BOTTOM_BITS);
}

/* Readies the top level for the block with this number. */
__attribute__((noinline)) static void raise_top_level(struct ocb_masks *masks, uint64_t number)
{
    uint8_t *top = masks->levels[OCB_TOP_LEVEL];

    store128(top, load_doubled(masks->levels[OCB_TOP_LEVEL - 1]));
    for (int level = __builtin_ctzll(number); level > OCB_TOP_LEVEL; level--)
        store128(top, load_doubled(top));
    wipe_registers();
}

static inline const void *keys_for(struct ocb_key *key, enum ocb_work work)
{
    const struct route *route = &key->cipher.plan->routes[OP_ECB_DECRYPT];

    return work == OCB_DECRYPT && key->kernel != &ocb_generic_kernel
               ? cipher_key_for(&key->cipher, route, route->steps)
               : key->cipher.storage;
}

__attribute__((always_inline)) static inline void run_whole_blocks(struct ocb_key *key,
                                                                   struct ocb_run *run,
                                                                   enum ocb_work work, uint8_t *out,
                                                                   const uint8_t *in, size_t blocks)
{
    const size_t batch = key->kernel->batch;
    const void *keys = keys_for(key, work);

    for (size_t done = 0; done < blocks;) {
        const size_t inside = (size_t)run->blocks & (batch - 1);
        const size_t room = inside > 0 ? batch - inside : TOP_BLOCKS - run->blocks % TOP_BLOCKS;
        const size_t count = smaller(blocks - done, room);
        const uint64_t end = run->blocks + count;
        const bool completes_batch = inside > 0 && count == room;
        uint8_t *last_step = key->steps[batch - 1];

        if (end % TOP_BLOCKS == 0)
            raise_top_level(&key->masks, end);
        if (completes_batch)
            xor_without_trace(last_step, key->steps[batch - 2], ocb_level_for(key, end));
        key->kernel->run[work](key, run, work == OCB_HASH ? NULL : out + done * OCB_BLOCK_BYTES,
                               in + done * OCB_BLOCK_BYTES, count, keys);
        if (completes_batch)
            xor_without_trace(run->base, run->base, last_step);
        run->blocks = end;
        done += count;
    }
}

static inline word128 latest_offset(const struct ocb_key *key, const struct ocb_run *run)
{
    const size_t inside = run->is_closed ? 0 : (size_t)run->blocks & (key->kernel->batch - 1);

    return inside > 0 ? load128(run->base) ^ load128(key->steps[inside - 1]) : load128(run->base);
}

static inline void close_run(const struct ocb_key *key, struct ocb_run *run)
{
    store128(run->base, latest_offset(key, run) ^ load128(key->masks.star));
    run->is_closed = true;
}

static bool add_aad(void *key, void *memory, const uint8_t *aad, size_t size)
{
    struct ocb_message *message = memory;
    struct ocb_run *run = &message->aad;
    const size_t extra = size % OCB_BLOCK_BYTES;

    if (run->is_closed)
        return false;
    if (size > extra)
        run_whole_blocks(key, run, OCB_HASH, NULL, aad, size / OCB_BLOCK_BYTES);
    if (extra > 0) {
        close_run(key, run);
        store128(message->block,
                 load128(run->base) ^ load_with_end_mark(aad + size - extra, extra));
        encrypt_block(key, message->block);
        store128(run->sum, load128(run->sum) ^ load128(message->block));
        wipe_registers();
    }
    return true;
}

__attribute__((noinline)) static void crypt_end(struct ocb_key *key, struct ocb_message *message,
                                                uint8_t *out, const uint8_t *in, size_t size,
                                                enum direction direction)
{
    struct ocb_run *run = &message->text;

    close_run(key, run);
    store128(message->block, load128(run->base));
    encrypt_block(key, message->block);

    const word128 pad = load128(message->block);
    const word128 cut_pad = pad ^ without_first_bytes(pad, size);
    const word128 input = load_with_end_mark(in, size);

    store128(run->sum, load128(run->sum) ^ (direction == ENCRYPT ? input : input ^ cut_pad));
    xor_short(out, in, message->block, size);
    wipe_registers();
}

__attribute__((noinline)) static bool crypt_in_full(struct ocb_key *key,
                                                    struct ocb_message *message, uint8_t *out,
                                                    const uint8_t *in, size_t size,
                                                    enum direction direction)
{
    const size_t extra = size % OCB_BLOCK_BYTES;

    if (message->text.is_closed)
        return false;
    in = input_for(out, in, size);
    if (size > extra)
        run_whole_blocks(key, &message->text, (enum ocb_work)direction, out, in,
                         size / OCB_BLOCK_BYTES);
    if (extra > 0)
        crypt_end(key, message, out + size - extra, in + size - extra, extra, direction);
    return true;
}

/* A few whole blocks that end no batch are one call of the kernel. */
__attribute__((always_inline)) static inline bool crypt_text(struct ocb_key *key,
                                                             struct ocb_message *message,
                                                             uint8_t *out, const uint8_t *in,
                                                             size_t size, enum direction direction)
{
    struct ocb_run *run = &message->text;
    const size_t batch = key->kernel->batch;
    const size_t blocks = size / OCB_BLOCK_BYTES;

    if (size % OCB_BLOCK_BYTES != 0 || blocks >= batch - (run->blocks & (batch - 1)) ||
        run->is_closed || overtakes_input(out, in, size))
        return crypt_in_full(key, message, out, in, size, direction);
    key->kernel->run[direction](key, run, out, in, blocks, keys_for(key, (enum ocb_work)direction));
    run->blocks += blocks;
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

static void finish(void *memory, void *state, uint8_t *tag)
{
    struct ocb_key *key = memory;
    struct ocb_message *message = state;

    store128(message->block, load128(message->text.sum) ^ latest_offset(key, &message->text) ^
                                 load128(key->masks.dollar));
    encrypt_block(key, message->block);
    store128(tag, load128(message->block) ^ load128(message->aad.sum));
    wipe_registers();
}

const struct aead ocb_aead = {
    .intake = AEAD_WHOLE_BLOCKS,
    .usual_nonce_bytes = 12,
    .min_nonce_bytes = 1,
    .max_nonce_bytes = OCB_BLOCK_BYTES - 1,
    .tag_sizes = (UINT32_C(2) << OCB_BLOCK_BYTES) - 2,
    .message_state_bytes = sizeof(struct ocb_message),
    .plan = plan_ocb,
    .init_key = init_key,
    .copy_key = copy_key,
    .set_key = set_key,
    .destroy_key = destroy_key,
    .start = start,
    .add_aad = add_aad,
    .crypt = {encrypt_text, decrypt_text},
    .finish = finish,
};
