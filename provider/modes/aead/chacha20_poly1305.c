/*
 * One block of ChaCha20 takes about as long as several, so Poly1305's key is made in the same pass
 * as the first text. Until then a header waits.
 */
#include "modes/aead/chacha20_poly1305.h"

#include "modes/overlap.h"
#include "primitives/stream/chacha20.h"

enum {
    HEADER_ROOM = 64,
    /* The text that a decryption may copy aside, to hash it once it has the key. */
    FIRST_TEXT_ROOM = 1536,
};

struct key {
    uint8_t bytes[CHACHA20_KEY_BYTES];
    const struct chacha20_kernel *cipher;
    const struct poly1305_kernel *hash;
    bool is_stitched;
};

struct message {
    struct chacha20 stream;
    uint64_t aad_bytes;
    uint64_t text_bytes;
    bool has_poly_key;
    uint8_t header[HEADER_ROOM]; /* until there is that key: the AAD, followed by zeros */
    struct poly1305 poly;
    struct poly1305_powers powers;
};

_Static_assert(sizeof(struct message) <= CHACHA20_POLY1305_MESSAGE_ROOM, "a copy fits");

/* The plan's own kernel is the cipher's if that also hashes, and otherwise NULL. */
static void plan_kernels(struct aead_plan *plan, const struct kernel_policy *policy)
{
    const struct candidate cipher = chacha20_choose(policy);
    const struct candidate hash = poly1305_choose(policy);
    const struct chacha20_kernel *kernel = (const void *)cipher.kernel;
    const size_t hash_blocks = LONG_RUN_BLOCKS * (CHACHA20_BLOCK_BYTES / POLY1305_BLOCK_BYTES);

    plan->bulk = cipher.kernel;
    plan->hash = hash.kernel;
    plan->kernel = NULL;
    plan->work = WORK_GCM;
    plan->key_state_bytes = sizeof(struct key);
    plan->constant_time = true;
    plan->long_cost = cost_of(cipher.cost, LONG_RUN_BLOCKS) + cost_of(hash.cost, hash_blocks);

    /* A setting that names Poly1305's kernel must not be undone by the cipher's own code. */
    if (kernel->crypt_hashing != NULL && !kernel_is_named(hash.kernel, policy) &&
        hash.kernel != &poly1305_reference.traits) {
        const uint64_t stitched =
            cost_of(kernel_cost(cipher.kernel, WORK_GCM, policy), LONG_RUN_BLOCKS);

        if (!is_clearly_dearer(stitched, plan->long_cost)) {
            plan->kernel = kernel;
            plan->long_cost = stitched;
        }
    }
    plan->block_cost = plan->long_cost / LONG_RUN_BLOCKS;
}

static void init_key(void *memory, const struct aead_plan *plan)
{
    struct key *key = memory;

    key->cipher = (const void *)plan->bulk;
    key->hash = (const void *)plan->hash;
    key->is_stitched = plan->kernel != NULL;
}

static void set_key(void *memory, const uint8_t *bytes, size_t size)
{
    struct key *key = memory;

    (void)size;
    chacha20_copy_key(key->bytes, bytes);
}

static void copy_key(void *copy, const void *original, const struct aead_plan *plan)
{
    const struct key *key = original;

    init_key(copy, plan);
    set_key(copy, key->bytes, sizeof key->bytes);
}

static void destroy_key(void *memory)
{
    struct key *key = memory;

    wipe(key->bytes, sizeof key->bytes);
}

static void start(void *key_memory, void *memory, const struct aead_terms *terms)
{
    const struct key *key = key_memory;
    struct message *message = memory;

    chacha20_copy_key(message->stream.key, key->bytes);
    store128(message->stream.counter,
             from_le64_pair((uint64_t)load_le32(terms->nonce) << 32, load_le64(terms->nonce + 4)));
    message->stream.used = 0;
    message->aad_bytes = 0;
    message->text_bytes = 0;
    message->has_poly_key = false;
    memset(message->header, 0, sizeof message->header);
    poly1305_start(&message->poly);
}

static inline void hash_bytes(const struct key *key, struct message *message, const uint8_t *in,
                              size_t size)
{
    poly1305_update(key->hash, &message->poly, &message->powers, in, size);
}

/* Runs the cipher from the start of a block, and makes Poly1305's key too if that is yet to do. */
static inline void run_cipher(const struct key *key, struct message *message, uint8_t *out,
                              const uint8_t *in, size_t size)
{
    const bool makes_key = !message->has_poly_key;

    chacha20_function_for(key->cipher, size, makes_key)(&message->stream, out, in, size,
                                                        makes_key ? message->poly.key : NULL);
    chacha20_count(&message->stream, makes_key);
    chacha20_complete(&message->stream, out, in, size);
}

/* Follows the run that made the key, where no more AAD can come. */
static inline void hash_header(const struct key *key, struct message *message)
{
    message->has_poly_key = true;
    poly1305_absorb(key->hash, &message->poly, NULL, message->header,
                    ((size_t)message->aad_bytes + POLY1305_BLOCK_BYTES - 1) / POLY1305_BLOCK_BYTES);
}

static void make_poly_key_alone(const struct key *key, struct message *message)
{
    run_cipher(key, message, NULL, NULL, 0);
    message->has_poly_key = true;
    hash_bytes(key, message, message->header, (size_t)message->aad_bytes);
}

static bool add_aad(void *key_memory, void *memory, const uint8_t *aad, size_t size)
{
    const struct key *key = key_memory;
    struct message *message = memory;
    const uint64_t before = message->aad_bytes;

    if (message->text_bytes > 0 || size > UINT64_MAX - before)
        return false;
    if (before + size > HEADER_ROOM) {
        if (!message->has_poly_key)
            make_poly_key_alone(key, message);
        hash_bytes(key, message, aad, size);
    } else if (size <= POLY1305_BLOCK_BYTES) {
        copy_short(message->header + before, aad, size);
    } else {
        memcpy(message->header + before, aad, size);
    }
    message->aad_bytes += size;
    return true;
}

/* A stitched kernel hashes what its last pass wrote, so it needs a pass to go before it. */
static inline void encrypt_from_boundary(const struct key *key, struct message *message,
                                         uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t pass =
        key->cipher->hashing_pass_bytes - (message->has_poly_key ? 0 : CHACHA20_BLOCK_BYTES);
    const size_t head = key->is_stitched && size > key->cipher->unstitched_bytes ? pass : size;
    struct text_to_hash text = {out, size / POLY1305_BLOCK_BYTES, head / POLY1305_BLOCK_BYTES};

    run_cipher(key, message, out, in, head);
    if (!message->has_poly_key)
        hash_header(key, message);
    if (head < size) {
        key->cipher->crypt_hashing(&message->stream, out + head, in + head, size - head,
                                   &message->poly, &text);
        chacha20_complete(&message->stream, out + head, in + head, size - head);
    }
    hash_bytes(key, message, text.next, (size_t)(out + size - text.next));
}

/*
 * Takes all of a short text, and otherwise the block that comes free with the key; returns how
 * much. The output may replace the input before there is a key to hash with.
 */
__attribute__((noinline)) static size_t decrypt_first_text(const struct key *key,
                                                           struct message *message, uint8_t *out,
                                                           const uint8_t *in, size_t size)
{
    const size_t most = key->is_stitched
                            ? key->cipher->hashing_pass_bytes / 2 + CHACHA20_BLOCK_BYTES
                            : FIRST_TEXT_ROOM;
    const size_t head = size <= most ? size : CHACHA20_BLOCK_BYTES;
    uint8_t ciphertext[FIRST_TEXT_ROOM];

    memcpy(ciphertext, in, (size_t)opaque(head));
    run_cipher(key, message, out, in, head);
    hash_header(key, message);
    hash_bytes(key, message, ciphertext, head);
    return head;
}

static inline void decrypt_from_boundary(const struct key *key, struct message *message,
                                         uint8_t *out, const uint8_t *in, size_t size)
{
    if (key->is_stitched) {
        struct text_to_hash text = {in, size / POLY1305_BLOCK_BYTES,
                                    key->cipher->hashing_pass_bytes / POLY1305_BLOCK_BYTES};

        key->cipher->crypt_hashing(&message->stream, out, in, size, &message->poly, &text);
        hash_bytes(key, message, text.next, size % POLY1305_BLOCK_BYTES);
        chacha20_complete(&message->stream, out, in, size);
    } else {
        hash_bytes(key, message, in, size);
        run_cipher(key, message, out, in, size);
    }
}

static inline void continue_block(const struct key *key, struct message *message, uint8_t *out,
                                  const uint8_t *in, size_t size, enum direction direction)
{
    if (direction == DECRYPT)
        hash_bytes(key, message, in, size);
    chacha20_use_keystream(&message->stream, out, in, size);
    if (direction == ENCRYPT)
        hash_bytes(key, message, out, size);
}

__attribute__((always_inline)) static inline bool crypt_text(const struct key *key,
                                                             struct message *message, uint8_t *out,
                                                             const uint8_t *in, size_t size,
                                                             enum direction direction)
{
    size_t done = smaller(size, chacha20_keystream_left(&message->stream));

    if (size > CHACHA20_POLY1305_MAX_TEXT_BYTES - message->text_bytes)
        return false;
    if (message->text_bytes == 0)
        poly1305_pad(key->hash, &message->poly);
    message->text_bytes += size;
    in = input_for(out, in, size);
    if (done > 0)
        continue_block(key, message, out, in, done, direction);
    else if (direction == DECRYPT && !message->has_poly_key)
        done = decrypt_first_text(key, message, out, in, size);
    if (done < size && direction == ENCRYPT)
        encrypt_from_boundary(key, message, out + done, in + done, size - done);
    else if (done < size)
        decrypt_from_boundary(key, message, out + done, in + done, size - done);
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

static void finish(void *key_memory, void *memory, uint8_t *tag)
{
    const struct key *key = key_memory;
    struct message *message = memory;
    struct poly1305 *poly = &message->poly;
    uint8_t lengths[POLY1305_BLOCK_BYTES];

    if (!message->has_poly_key)
        make_poly_key_alone(key, message);
    poly1305_pad(key->hash, poly);
    store_le64(lengths, message->aad_bytes);
    store_le64(lengths + 8, message->text_bytes);
    key->hash->finish(poly, tag, lengths, 1);
}

const struct aead chacha20_poly1305_aead = {
    .usual_nonce_bytes = CHACHA20_POLY1305_NONCE_BYTES,
    .min_nonce_bytes = CHACHA20_POLY1305_NONCE_BYTES,
    .max_nonce_bytes = CHACHA20_POLY1305_NONCE_BYTES,
    .tag_sizes = (UINT32_C(2) << POLY1305_TAG_BYTES) - 2,
    .message_state_bytes = sizeof(struct message),
    .plan = plan_kernels,
    .init_key = init_key,
    .copy_key = copy_key,
    .set_key = set_key,
    .destroy_key = destroy_key,
    .start = start,
    .add_aad = add_aad,
    .crypt = {encrypt_text, decrypt_text},
    .finish = finish,
};
