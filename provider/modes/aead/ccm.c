#include "modes/aead/ccm.h"

#include "modes/mac/cbc_mac.h"
#include "modes/overlap.h"

enum {
    HAS_AAD = 0x40,
    SHORT_AAD_BYTES = 0xff00, /* below this, its length takes two bytes */
    MAX_NONCE_BYTES = 13,
};

/* Kernels count in 32 bits. No call of EVP's is nearly so long. */
#define MAX_TEXT_BYTES ((UINT64_C(1) << 36) - 32)

/* The cipher's storage follows it. */
struct ccm_key {
    alignas(CACHE_LINE) struct cipher_key cipher;
    const struct ccm_kernel *kernel;
};

static void mac_text(struct cipher_key *key, struct ccm_message *message, const uint8_t *text,
                     size_t size)
{
    const size_t extra = size % CCM_BLOCK_BYTES;

    run_blocks(key, OP_ECB_ENCRYPT, message->mac, message->mac, 1, NULL);
    cbc_mac_absorb(key, message->mac, text, size / CCM_BLOCK_BYTES);
    if (extra > 0) {
        store128(message->mac, load128(message->mac) ^ load_partial(text + size - extra, extra));
        wipe_registers();
        run_blocks(key, OP_ECB_ENCRYPT, message->mac, message->mac, 1, NULL);
    }
    run_blocks(key, OP_CTR, message->mac, message->mac, 1, message->first_counter);
}

static void count_text(struct cipher_key *key, struct ccm_message *message, uint8_t *out,
                       const uint8_t *in, size_t size)
{
    counter_add32(message->run.counter, message->first_counter, CCM_BLOCK_BYTES, 1);
    if (size > 0)
        counter_crypt(&message->run, key, CCM_BLOCK_BYTES, false, out, in, size);
}

static void mac_then_count(struct cipher_key *key, struct ccm_message *message, uint8_t *out,
                           const uint8_t *in, size_t size)
{
    mac_text(key, message, in, size);
    count_text(key, message, out, in, size);
}

static void count_then_mac(struct cipher_key *key, struct ccm_message *message, uint8_t *out,
                           const uint8_t *in, size_t size)
{
    count_text(key, message, out, in, size);
    mac_text(key, message, out, size);
}

const struct ccm_kernel ccm_generic_kernel = {.crypt = {mac_then_count, count_then_mac}};

static void plan_ccm(struct aead_plan *plan, const struct kernel_policy *policy)
{
    (void)policy;
    aead_plan_on(plan, OP_CBC_ENCRYPT);

    const void *fused = first_kernel(kernels_of(KERNEL_CCM, plan->bulk));

    plan->kernel = fused != NULL ? fused : &ccm_generic_kernel;
    plan->key_state_bytes = sizeof(struct ccm_key) + plan->cipher->encrypting_storage_bytes;
    plan->constant_time = runs_in_constant_time(
        plan->cipher, OP_BIT(OP_CBC_ENCRYPT) | OP_BIT(OP_CTR) | OP_BIT(OP_ECB_ENCRYPT));
}

static void init_key(void *memory, const struct aead_plan *plan)
{
    struct ccm_key *key = memory;

    key->kernel = plan->kernel;
    cipher_key_init(&key->cipher, plan->cipher, (uint8_t *)(key + 1));
}

static void copy_key(void *memory, const void *original, const struct aead_plan *plan)
{
    struct ccm_key *copy = memory;
    const struct ccm_key *key = original;

    copy->kernel = plan->kernel;
    cipher_key_copy(&copy->cipher, &key->cipher, (uint8_t *)(copy + 1));
}

static void set_key(void *key, const uint8_t *bytes, size_t size)
{
    cipher_key_set(&((struct ccm_key *)key)->cipher, bytes, size);
}

static void destroy_key(void *key)
{
    cipher_key_destroy(&((struct ccm_key *)key)->cipher);
}

/* A byte of flags and the nonce begin both blocks. The bytes that remain hold a length or count. */
static void start(void *key, void *memory, const struct aead_terms *terms)
{
    struct ccm_message *message = memory;
    const uint8_t *nonce = terms->nonce;
    const size_t count_bytes = CCM_BLOCK_BYTES - 1 - terms->nonce_bytes;
    const uint64_t nonce_start = load_le32(nonce) | (uint64_t)load_le32(nonce + 3) << 24;
    const uint64_t nonce_end =
        count_bytes < 8 ? load_be64(nonce + terms->nonce_bytes - 8) << 8 * count_bytes : 0;
    const uint64_t first = (count_bytes - 1) | nonce_start << 8;
    const word128 counter = from_le64_pair(first, __builtin_bswap64(nonce_end));
    const word128 block = counter | from_le64_pair((terms->tag_bytes - 2) / 2 << 3,
                                                   __builtin_bswap64(terms->text_bytes));

    (void)key;
    store128(message->first_counter, counter);
    store128(message->first_block, block);
    store128(message->mac, block);
    message->text_bytes = terms->text_bytes;
    message->awaits_text = terms->text_bytes <= MAX_TEXT_BYTES &&
                           (count_bytes == 8 || terms->text_bytes >> 8 * count_bytes == 0);
}

/* Returns how many bytes it took. */
static size_t write_aad_length(uint8_t *block, uint64_t size)
{
    if (size < SHORT_AAD_BYTES) {
        store_le16(block, __builtin_bswap16((uint16_t)size));
        return 2;
    }
    if (size <= UINT32_MAX) {
        store_le16(block, 0xfeff);
        store_be32(block + 2, (uint32_t)size);
        return 6;
    }
    store_le16(block, 0xffff);
    store_be64(block + 2, size);
    return 10;
}

static bool add_aad(void *memory, void *state, const uint8_t *aad, size_t size)
{
    struct cipher_key *key = &((struct ccm_key *)memory)->cipher;
    struct ccm_message *message = state;
    uint8_t block[CCM_BLOCK_BYTES] = {0};
    const size_t length_bytes = write_aad_length(block, size);
    const size_t head = smaller(size, CCM_BLOCK_BYTES - length_bytes);

    copy_short(block + length_bytes, aad, head);
    store128(message->mac, load128(message->first_block) | from_le64_pair(HAS_AAD, 0));
    run_blocks(key, OP_ECB_ENCRYPT, message->mac, message->mac, 1, NULL);
    if (size > head) {
        const size_t blocks = (size - head - 1) / CCM_BLOCK_BYTES;
        const size_t last = size - head - blocks * CCM_BLOCK_BYTES;

        run_blocks(key, OP_CBC_ENCRYPT, message->run.keystream, block, 1, message->mac);
        if (blocks > 0)
            cbc_mac_absorb(key, message->mac, aad + head, blocks);
        store128(block, last < CCM_BLOCK_BYTES ? load_partial(aad + size - last, last)
                                               : load128(aad + size - last));
    }
    store128(message->mac, load128(message->mac) ^ load128(block));
    wipe_registers();
    return true;
}

static inline bool crypt_text(struct ccm_key *key, struct ccm_message *message, uint8_t *out,
                              const uint8_t *in, size_t size, enum direction direction)
{
    if (!message->awaits_text || size != message->text_bytes)
        return false;
    message->awaits_text = false;
    key->kernel->crypt[direction](&key->cipher, message, out,
                                  size > 0 ? input_for(out, in, size) : in, size);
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

static void finish(void *key, void *message, uint8_t *tag)
{
    (void)key;
    copy_without_trace(tag, ((struct ccm_message *)message)->mac);
}

const struct aead ccm_aead = {
    .intake = AEAD_ONE_CALL,
    .usual_nonce_bytes = 12,
    .min_nonce_bytes = 7,
    .max_nonce_bytes = MAX_NONCE_BYTES,
    .tag_sizes = 0x15550, /* the even ones from 4 */
    .message_state_bytes = sizeof(struct ccm_message),
    .plan = plan_ccm,
    .init_key = init_key,
    .copy_key = copy_key,
    .set_key = set_key,
    .destroy_key = destroy_key,
    .start = start,
    .add_aad = add_aad,
    .crypt = {encrypt_text, decrypt_text},
    .finish = finish,
};
