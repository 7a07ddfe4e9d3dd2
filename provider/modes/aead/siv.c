#include "modes/aead/siv.h"

#include "modes/counter.h"
#include "modes/mac/cbc_mac.h"
#include "modes/overlap.h"

enum {
    BLOCK_BYTES = 16,
    MAX_AAD_STRINGS = 126,
};

/* Bit 31 of the counter starts clear, so that these never carry out of 32 bits. */
#define MAX_TEXT_BYTES (UINT64_C(1) << 35)

/* The storage of the two keys follows it. */
struct siv_key {
    alignas(CACHE_LINE) struct cipher_key mac;
    struct cipher_key counting;
    struct siv_constants {
        uint8_t whole_end[BLOCK_BYTES]; /* CMAC's two subkeys */
        uint8_t padded_end[BLOCK_BYTES];
        uint8_t first_sum[BLOCK_BYTES]; /* the CMAC of a zero block */
    } constants;
};

struct siv_message {
    uint8_t sum[BLOCK_BYTES]; /* S2V's D */
    uint8_t tag[BLOCK_BYTES];
    uint8_t end[2 * BLOCK_BYTES]; /* of the text, with the sum added */
    struct counter_run run;
    uint64_t strings;
};

static void plan_siv(struct aead_plan *plan, const struct kernel_policy *policy)
{
    (void)policy;
    aead_plan_on(plan, OP_CBC_ENCRYPT);
    plan->key_state_bytes = sizeof(struct siv_key) + 2 * plan->cipher->encrypting_storage_bytes;
    plan->constant_time = runs_in_constant_time(
        plan->cipher, OP_BIT(OP_CBC_ENCRYPT) | OP_BIT(OP_CTR) | OP_BIT(OP_ECB_ENCRYPT));
}

static void init_key(void *memory, const struct aead_plan *plan)
{
    struct siv_key *key = memory;
    uint8_t *storage = (uint8_t *)(key + 1);

    cipher_key_init(&key->mac, plan->cipher, storage);
    cipher_key_init(&key->counting, plan->cipher, storage + plan->cipher->encrypting_storage_bytes);
}

static void copy_key(void *memory, const void *original, const struct aead_plan *plan)
{
    struct siv_key *copy = memory;
    const struct siv_key *key = original;

    init_key(copy, plan);
    copy->constants = key->constants;
    cipher_key_copy(&copy->mac, &key->mac, copy->mac.storage);
    cipher_key_copy(&copy->counting, &key->counting, copy->counting.storage);
}

static void encrypt_block(struct siv_key *key, uint8_t *out, const uint8_t *in)
{
    run_blocks(&key->mac, OP_ECB_ENCRYPT, out, in, 1, NULL);
}

static void set_key(void *memory, const uint8_t *bytes, size_t size)
{
    static const uint8_t zero_block[BLOCK_BYTES];
    struct siv_key *key = memory;
    struct siv_constants *constants = &key->constants;

    cipher_key_set(&key->mac, bytes, size / 2);
    encrypt_block(key, constants->whole_end, zero_block);
    cipher_key_set(&key->counting, bytes + size / 2, size / 2);
    store128(constants->whole_end, load_doubled(constants->whole_end));
    store128(constants->padded_end, load_doubled(constants->whole_end));
    wipe_registers();
    encrypt_block(key, constants->first_sum, constants->whole_end);
}

static void destroy_key(void *memory)
{
    struct siv_key *key = memory;

    cipher_key_destroy(&key->mac);
    cipher_key_destroy(&key->counting);
    wipe(&key->constants, sizeof key->constants);
}

static void start(void *key, void *memory, const struct aead_terms *terms)
{
    struct siv_message *message = memory;

    (void)terms;
    copy_without_trace(message->sum, ((struct siv_key *)key)->constants.first_sum);
    message->strings = 0;
}

/* Takes the rest of a CMAC (NIST SP 800-38B) into its chain. */
__attribute__((noinline)) static void finish_cmac(struct siv_key *key, uint8_t *chain,
                                                  const uint8_t *in, size_t size)
{
    const size_t blocks = size > 0 ? (size - 1) / BLOCK_BYTES : 0;
    const size_t last = size - blocks * BLOCK_BYTES;

    if (blocks > 0)
        cbc_mac_absorb(&key->mac, chain, in, blocks);
    in += size - last;
    store128(chain, load128(chain) ^
                        (last == BLOCK_BYTES
                             ? load128(in) ^ load128(key->constants.whole_end)
                             : load_with_end_mark(in, last) ^ load128(key->constants.padded_end)));
    wipe_registers();
    encrypt_block(key, chain, chain);
}

static bool add_string(void *key, void *memory, const uint8_t *aad, size_t size)
{
    struct siv_message *message = memory;
    uint8_t *mac = message->end;

    store128(mac, (word128){0});
    finish_cmac(key, mac, aad, size);
    store128(message->sum, load_doubled(message->sum) ^ load128(mac));
    message->strings++;
    wipe_registers();
    return true;
}

/* Returns the size of what it leaves in `end`: the last 16 bytes, from the start of their block. */
__attribute__((noinline)) static size_t add_sum_to_end(struct siv_message *message,
                                                       const uint8_t *text, size_t size)
{
    const size_t extra = size < BLOCK_BYTES ? 0 : size % BLOCK_BYTES;

    if (size < BLOCK_BYTES) {
        store128(message->end, load_doubled(message->sum) ^ load_with_end_mark(text, size));
    } else {
        store128(message->end, load128(text + size - extra - BLOCK_BYTES));
        store128(message->end + extra, load128(text + size - BLOCK_BYTES) ^ load128(message->sum));
    }
    wipe_registers();
    return BLOCK_BYTES + extra;
}

static void make_tag(struct siv_key *key, struct siv_message *message, const uint8_t *text,
                     size_t size)
{
    const size_t end_bytes = add_sum_to_end(message, text, size);

    store128(message->tag, (word128){0});
    if (size > end_bytes)
        cbc_mac_absorb(&key->mac, message->tag, text, (size - end_bytes) / BLOCK_BYTES);
    finish_cmac(key, message->tag, message->end, end_bytes);
    wipe(message->end, sizeof message->end);
}

static void count_text(struct siv_key *key, struct siv_message *message, uint8_t *out,
                       const uint8_t *in, size_t size)
{
    store128(message->run.counter,
             load128(message->tag) & from_be64_pair(UINT64_MAX, UINT64_C(0x7fffffff7fffffff)));
    if (size > 0)
        counter_crypt(&message->run, &key->counting, BLOCK_BYTES, false, out,
                      input_for(out, in, size), size);
    wipe_registers();
}

/* Only this direction minds the RFC's limit on strings: OpenSSL does not, and has sealed data so.
 */
static bool encrypt_text(void *key, void *message, uint8_t *out, const uint8_t *in, size_t size)
{
    if (size > MAX_TEXT_BYTES || ((struct siv_message *)message)->strings > MAX_AAD_STRINGS)
        return false;
    make_tag(key, message, in, size);
    count_text(key, message, out, in, size);
    return true;
}

static bool decrypt_text(void *key, void *message, uint8_t *out, const uint8_t *in, size_t size)
{
    if (size > MAX_TEXT_BYTES)
        return false;
    count_text(key, message, out, in, size);
    make_tag(key, message, out, size);
    return true;
}

static void expect_tag(void *message, const uint8_t *tag)
{
    memcpy(((struct siv_message *)message)->tag, tag, BLOCK_BYTES);
}

static void finish(void *key, void *message, uint8_t *tag)
{
    (void)key;
    copy_without_trace(tag, ((struct siv_message *)message)->tag);
}

const struct aead siv_aead = {
    .intake = AEAD_ONE_CALL,
    .tag_sizes = UINT32_C(1) << BLOCK_BYTES,
    .message_state_bytes = sizeof(struct siv_message),
    .plan = plan_siv,
    .init_key = init_key,
    .copy_key = copy_key,
    .set_key = set_key,
    .destroy_key = destroy_key,
    .start = start,
    .add_aad = add_string,
    .crypt = {encrypt_text, decrypt_text},
    .expect_tag = expect_tag,
    .finish = finish,
};
