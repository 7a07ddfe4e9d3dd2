#include "modes/aead/gcm_siv.h"

#include "core/words.h"
#include "modes/overlap.h"
#include "modes/run.h"

enum {
    BLOCK_BYTES = GCM_SIV_BLOCK_BYTES,
    NONCE_BYTES = 12,
    MAX_KEY_BYTES = 32,
    MAX_POWERS = 32,     /* more would serve too few blocks to repay their making */
    COUNTED_BLOCKS = 16, /* at once, on the stack */
};

#define MAX_BYTES (UINT64_C(1) << 36) /* of text, and of AAD */

struct gcm_siv_message {
    uint8_t nonce[BLOCK_BYTES];    /* and zeros */
    uint8_t aad_hash[BLOCK_BYTES]; /* of its whole blocks */
    uint8_t aad_end[BLOCK_BYTES];  /* and zeros */
    uint8_t tag[BLOCK_BYTES];      /* the hash, until it is encrypted */
    uint8_t counter[BLOCK_BYTES];
    uint8_t blocks[2][BLOCK_BYTES]; /* for the cipher and the hash */
    uint64_t aad_bytes;
};

/*
 * Not inlined, lest the counter stay in a register that a kernel saves. Without `opaque`, GCC ends
 * the loop by comparing it.
 */
__attribute__((noinline)) static void write_counters(uint8_t *out, const uint8_t *counter,
                                                     size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        store128(out + i * BLOCK_BYTES,
                 from_le64_pair(add_to_low32(load_le64(counter), (size_t)opaque(first + i)),
                                load_le64(counter + 8)));
    wipe_general_registers();
}

/* NOLINTBEGIN(readability-non-const-parameter): the type is gcm_siv_fn */
static void count_blocks(struct gcm_siv_key *key, const uint8_t *counter, uint8_t *out,
                         const uint8_t *in, size_t blocks, uint8_t *hash)
{
    uint8_t stream[COUNTED_BLOCKS * BLOCK_BYTES];

    (void)hash;
    for (size_t done = 0; done < blocks; done += COUNTED_BLOCKS) {
        const size_t count = smaller(blocks - done, COUNTED_BLOCKS);

        write_counters(stream, counter, done, count);
        run_blocks(&key->cipher, OP_ECB_ENCRYPT, stream, stream, count, NULL);
        xor_bytes(out + done * BLOCK_BYTES, in + done * BLOCK_BYTES, stream, count * BLOCK_BYTES);
        wipe_registers();
    }
    wipe(stream, sizeof stream);
}
/* NOLINTEND(readability-non-const-parameter) */

static void count_then_hash(struct gcm_siv_key *key, const uint8_t *counter, uint8_t *out,
                            const uint8_t *in, size_t blocks, uint8_t *hash)
{
    count_blocks(key, counter, out, in, blocks, NULL);
    polyval_absorb(&key->hash, hash, out, blocks);
}

const struct gcm_siv_kernel gcm_siv_generic_kernel = {.crypt = {count_blocks, count_then_hash}};

static size_t room_for_powers(const struct aead_plan *plan)
{
    const struct ghash_kernel *hash = (const void *)plan->hash;
    const struct gcm_siv_kernel *kernel = plan->kernel;

    return smaller(larger(hash->powers, kernel->powers), MAX_POWERS);
}

static void plan_gcm_siv(struct aead_plan *plan, const struct kernel_policy *policy)
{
    aead_plan_on(plan, OP_ECB_ENCRYPT);

    const void *fused = first_kernel(kernels_of(KERNEL_GCM_SIV, plan->bulk));

    plan->hash = best_kernel(ghash_kernels(), WORK_PARALLEL, policy).kernel;
    plan->kernel = ghash_allows_fused(plan->hash, fused) ? fused : &gcm_siv_generic_kernel;
    plan->key_state_bytes = sizeof(struct gcm_siv_key) +
                            2 * plan->cipher->encrypting_storage_bytes +
                            GHASH_BYTES_PER_POWER * room_for_powers(plan);
    plan->constant_time = runs_in_constant_time(plan->cipher, OP_BIT(OP_ECB_ENCRYPT));
}

static void init_key(void *memory, const struct aead_plan *plan)
{
    struct gcm_siv_key *key = memory;
    const size_t storage_bytes = plan->cipher->encrypting_storage_bytes;
    uint8_t *storage = (uint8_t *)(key + 1);

    key->kernel = plan->kernel;
    key->hash.kernel = (const void *)plan->hash;
    key->hash.table = ghash_table_in(storage + 2 * storage_bytes, room_for_powers(plan), 0);
    cipher_key_init(&key->cipher, plan->cipher, storage);
    cipher_key_init(&key->deriving, plan->cipher, storage + storage_bytes);
}

static void copy_key(void *memory, const void *original, const struct aead_plan *plan)
{
    struct gcm_siv_key *copy = memory;
    const struct gcm_siv_key *key = original;

    init_key(copy, plan);
    copy->key_bytes = key->key_bytes;
    copy_without_trace(copy->hash.h, key->hash.h);
    cipher_key_copy(&copy->cipher, &key->cipher, copy->cipher.storage);
    cipher_key_copy(&copy->deriving, &key->deriving, copy->deriving.storage);
}

static void forget_message_keys(struct gcm_siv_key *key)
{
    cipher_key_destroy(&key->cipher);
    ghash_forget_powers(&key->hash.table);
    wipe(key->hash.h, sizeof key->hash.h);
}

static void set_key(void *memory, const uint8_t *bytes, size_t size)
{
    struct gcm_siv_key *key = memory;

    forget_message_keys(key);
    cipher_key_set(&key->deriving, bytes, size);
    key->key_bytes = size;
}

static void destroy_key(void *key)
{
    forget_message_keys(key);
    cipher_key_destroy(&((struct gcm_siv_key *)key)->deriving);
}

/* The hash's key and then the cipher's are the first halves of encrypted counters. */
static void start(void *memory, void *state, const struct aead_terms *terms)
{
    struct gcm_siv_key *key = memory;
    struct gcm_siv_message *message = state;
    const uint8_t *nonce = terms->nonce;
    const size_t blocks = (BLOCK_BYTES + key->key_bytes) / 8;
    uint8_t keys[2 * (BLOCK_BYTES + MAX_KEY_BYTES)];

    for (size_t i = 0; i < blocks; i++)
        store128(keys + i * BLOCK_BYTES,
                 from_le64_pair(i | (uint64_t)load_le32(nonce) << 32, load_le64(nonce + 4)));
    run_blocks(&key->deriving, OP_ECB_ENCRYPT, keys, keys, blocks, NULL);
    for (size_t i = 0; i < blocks; i += 2)
        store128(keys + 8 * i, (word128){load128(keys + i * BLOCK_BYTES)[0],
                                         load128(keys + (i + 1) * BLOCK_BYTES)[0]});
    ghash_set_polyval_key(&key->hash, keys);
    cipher_key_set(&key->cipher, keys + BLOCK_BYTES, key->key_bytes);
    wipe(keys, sizeof keys);
    store128(message->nonce, load_partial(nonce, NONCE_BYTES));
    store128(message->aad_hash, (word128){0});
    message->aad_bytes = 0;
}

static bool add_aad(void *memory, void *state, const uint8_t *aad, size_t size)
{
    struct ghash_key *hash = &((struct gcm_siv_key *)memory)->hash;
    struct gcm_siv_message *message = state;
    const size_t offset = (size_t)(message->aad_bytes % BLOCK_BYTES);
    const size_t head = smaller(size, -offset % BLOCK_BYTES);
    const size_t extra = (size - head) % BLOCK_BYTES;

    if (size > MAX_BYTES - message->aad_bytes)
        return false;
    message->aad_bytes += size;
    if (head > 0)
        copy_short(message->aad_end + offset, aad, head);
    if (offset + head == BLOCK_BYTES)
        polyval_absorb(hash, message->aad_hash, message->aad_end, 1);
    if (size - head > extra)
        polyval_absorb(hash, message->aad_hash, aad + head, (size - head) / BLOCK_BYTES);
    if (extra > 0)
        store128(message->aad_end, load_partial(aad + size - extra, extra));
    return true;
}

static void begin_hash(struct gcm_siv_key *key, struct gcm_siv_message *message)
{
    copy_without_trace(message->tag, message->aad_hash);
    if (message->aad_bytes % BLOCK_BYTES > 0)
        polyval_absorb(&key->hash, message->tag, message->aad_end, 1);
}

/* Hashes what follows the text's whole blocks, and encrypts the hash. */
__attribute__((noinline)) static void
make_tag(struct gcm_siv_key *key, struct gcm_siv_message *message, const uint8_t *text, size_t size)
{
    const size_t extra = size % BLOCK_BYTES;

    if (extra > 0)
        store128(message->blocks[0], load_partial(text + size - extra, extra));
    store128(message->blocks[1], from_le64_pair(8 * message->aad_bytes, 8 * (uint64_t)size));
    wipe_registers();
    polyval_absorb(&key->hash, message->tag, message->blocks[extra == 0], 1 + (extra > 0));
    store128(message->tag, (load128(message->tag) ^ load128(message->nonce)) &
                               from_le64_pair(UINT64_MAX, UINT64_MAX >> 1));
    wipe(message->blocks, sizeof message->blocks);
    run_blocks(&key->cipher, OP_ECB_ENCRYPT, message->tag, message->tag, 1, NULL);
}

static void count_from(struct gcm_siv_message *message, const uint8_t *tag)
{
    store128(message->counter, load128(tag) | from_le64_pair(0, UINT64_C(1) << 63));
}

/* The partial block is begun first, so that its latency hides behind the whole ones. */
static inline void count_text(struct gcm_siv_key *key, struct gcm_siv_message *message,
                              uint8_t *out, const uint8_t *in, size_t size,
                              enum direction direction)
{
    const size_t blocks = size / BLOCK_BYTES;
    const size_t extra = size % BLOCK_BYTES;
    uint8_t *keystream = message->blocks[0];

    if (size > 0)
        in = input_for(out, in, size);
    if (extra > 0) {
        write_counters(keystream, message->counter, blocks, 1);
        run_blocks(&key->cipher, OP_ECB_ENCRYPT, keystream, keystream, 1, NULL);
    }
    if (blocks > 0)
        key->kernel->crypt[direction](key, message->counter, out, in, blocks, message->tag);
    if (extra > 0)
        xor_short(out + size - extra, in + size - extra, keystream, extra);
    wipe_registers();
}

static bool encrypt_text(void *memory, void *state, uint8_t *out, const uint8_t *in, size_t size)
{
    struct gcm_siv_key *key = memory;
    struct gcm_siv_message *message = state;

    if (size > MAX_BYTES)
        return false;
    begin_hash(key, message);
    if (size >= BLOCK_BYTES)
        polyval_absorb(&key->hash, message->tag, in, size / BLOCK_BYTES);
    make_tag(key, message, in, size);
    count_from(message, message->tag);
    count_text(key, message, out, in, size, ENCRYPT);
    return true;
}

static bool decrypt_text(void *memory, void *message, uint8_t *out, const uint8_t *in, size_t size)
{
    struct gcm_siv_key *key = memory;

    if (size > MAX_BYTES)
        return false;
    begin_hash(key, message);
    ghash_extend_for(&key->hash, size / BLOCK_BYTES, key->kernel->powers);
    count_text(key, message, out, in, size, DECRYPT);
    make_tag(key, message, out, size);
    return true;
}

static void expect_tag(void *message, const uint8_t *tag)
{
    count_from(message, tag);
}

static void finish(void *key, void *message, uint8_t *tag)
{
    (void)key;
    copy_without_trace(tag, ((struct gcm_siv_message *)message)->tag);
}

const struct aead gcm_siv_aead = {
    .intake = AEAD_ONE_CALL,
    .usual_nonce_bytes = NONCE_BYTES,
    .min_nonce_bytes = NONCE_BYTES,
    .max_nonce_bytes = NONCE_BYTES,
    .tag_sizes = UINT32_C(1) << BLOCK_BYTES,
    .message_state_bytes = sizeof(struct gcm_siv_message),
    .plan = plan_gcm_siv,
    .init_key = init_key,
    .copy_key = copy_key,
    .set_key = set_key,
    .destroy_key = destroy_key,
    .start = start,
    .add_aad = add_aad,
    .crypt = {encrypt_text, decrypt_text},
    .expect_tag = expect_tag,
    .finish = finish,
};
