/*
 * Every fused OCB, CCM and GCM-SIV kernel, through its mode, against that mode's generic kernel,
 * which the tests in evp/ hold to the standards.
 *
 *     sealing [PATTERN...]
 */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/crashes.h"
#include "kernels/placement.h"
#include "kernels/selection.h"
#include "kernels/trampoline.h"
#include "modes/aead/ccm.h"
#include "modes/aead/gcm_siv.h"
#include "modes/aead/ocb.h"
#include "support/check.h"
#include "support/plain_allocator.h"
#include "support/thin.h"
#include "support/this_cpu.h"

enum {
    BLOCK_BYTES = 16,
    MOST_BYTES = 4 * 32 * BLOCK_BYTES + 2 * BLOCK_BYTES, /* past four of the widest batches */
    LONG_BYTES = (3 << OCB_TOP_LEVEL) * BLOCK_BYTES,
    MESSAGE_STATE_BYTES = 256,
};

static const struct kernel_traits *fused;
static const char *complaint;
static uint8_t material[LONG_BYTES];

/* The modes call these, which call the kernel through the trampoline. */
static void note(const char *fault)
{
    complaint = complaint != NULL ? complaint : fault;
}

#define WATCHED_OCB(name, work)                                                                    \
    static void name(struct ocb_key *key, struct ocb_run *run, uint8_t *out, const uint8_t *in,    \
                     size_t blocks, const void *keys)                                              \
    {                                                                                              \
        note(CALL_KERNEL(((const struct ocb_kernel *)fused)->run[work], key, run, out, in, blocks, \
                         keys));                                                                   \
    }

#define WATCHED_CCM(name, direction)                                                              \
    static void name(struct cipher_key *key, struct ccm_message *message, uint8_t *out,           \
                     const uint8_t *in, size_t size)                                              \
    {                                                                                             \
        note(CALL_KERNEL(((const struct ccm_kernel *)fused)->crypt[direction], key, message, out, \
                         in, size));                                                              \
    }

#define WATCHED_GCM_SIV(name, direction)                                                         \
    static void name(struct gcm_siv_key *key, const uint8_t *counter, uint8_t *out,              \
                     const uint8_t *in, size_t blocks, uint8_t *hash)                            \
    {                                                                                            \
        note(CALL_KERNEL(((const struct gcm_siv_kernel *)fused)->crypt[direction], key, counter, \
                         out, in, blocks, hash));                                                \
    }

WATCHED_OCB(ocb_encrypt, OCB_ENCRYPT)
WATCHED_OCB(ocb_decrypt, OCB_DECRYPT)
WATCHED_OCB(ocb_hash, OCB_HASH)
WATCHED_CCM(ccm_encrypt, ENCRYPT)
WATCHED_CCM(ccm_decrypt, DECRYPT)
WATCHED_GCM_SIV(gcm_siv_encrypt, ENCRYPT)
WATCHED_GCM_SIV(gcm_siv_decrypt, DECRYPT)

static const void *watched_kernel(void)
{
    static struct ocb_kernel ocb = {.run = {ocb_encrypt, ocb_decrypt, ocb_hash}};
    static const struct ccm_kernel ccm = {.crypt = {ccm_encrypt, ccm_decrypt}};
    static struct gcm_siv_kernel gcm_siv = {.crypt = {gcm_siv_encrypt, gcm_siv_decrypt}};

    if (fused->kind == KERNEL_CCM)
        return &ccm;
    if (fused->kind == KERNEL_OCB) {
        ocb.batch = ((const struct ocb_kernel *)fused)->batch;
        return &ocb;
    }
    gcm_siv.powers = ((const struct gcm_siv_kernel *)fused)->powers;
    return &gcm_siv;
}

struct trial {
    const struct aead *aead;
    void *keys[2]; /* on the generic kernel, and on the fused one */
    enum direction direction;
    size_t size;
    size_t first_bytes; /* of text and AAD, where the mode takes a second piece */
    size_t aad_bytes;
    enum placement placement;
    uint8_t expected_tag[AEAD_MAX_TAG_BYTES];
};

static const char *describe(const void *subject)
{
    static char text[160];
    const struct trial *trial = subject;

    snprintf(text, sizeof text, "%s, direction %d, %zu bytes cut at %zu, %zu of AAD, %s",
             fused->name, trial->direction, trial->size, trial->first_bytes, trial->aad_bytes,
             placement_name(trial->placement));
    return text;
}

static void run_message(const struct trial *trial, void *key, uint8_t *out, const uint8_t *in,
                        uint8_t *tag)
{
    const struct aead *aead = trial->aead;
    const struct aead_terms terms = {material + trial->size % 999, 12, 16, trial->size};
    const size_t first = trial->first_bytes;
    alignas(16) uint8_t message[MESSAGE_STATE_BYTES] = {0};
    bool done = true;

    aead->start(key, message, &terms);
    if (first > 0)
        done = aead->add_aad(key, message, material, first) &&
               aead->crypt[trial->direction](key, message, out, in, first);
    if (trial->aad_bytes > 0)
        done &= aead->add_aad(key, message, material, trial->aad_bytes);
    if (aead->expect_tag != NULL)
        aead->expect_tag(message, trial->expected_tag);
    if (trial->size > first || aead->intake == AEAD_ONE_CALL)
        done &= aead->crypt[trial->direction](key, message, out + first, in + first,
                                              trial->size - first);
    REQUIRE(done, "%s is refused", describe(trial));
    aead->finish(key, message, tag);
}

static bool check_trial(struct trial *trial)
{
    static uint8_t expected[LONG_BYTES];
    static uint8_t long_output[LONG_BYTES];
    const struct exchange exchange = {material, expected, trial->size, .block_bytes = BLOCK_BYTES};
    const bool is_placed = trial->size > 0 && trial->size <= MOST_BYTES;
    uint8_t tags[2][AEAD_MAX_TAG_BYTES];

    /* GCM-SIV counts from this, and must wrap in 32 bits. */
    random_fill(trial->expected_tag, sizeof trial->expected_tag);
    if (one_in(2))
        store_le32(trial->expected_tag,
                   UINT32_MAX - (uint32_t)random_below(trial->size / BLOCK_BYTES + 1));
    run_message(trial, trial->keys[0], expected, material, tags[0]);

    const struct buffers at = is_placed ? place_buffers(trial->placement, &exchange)
                                        : (struct buffers){long_output, material, NULL};

    complaint = NULL;
    note_running(describe, trial);
    run_message(trial, trial->keys[1], at.out, at.in, tags[1]);
    note_running(describe, NULL);
    note(is_placed                                    ? inspect_buffers()
         : memcmp(at.out, expected, trial->size) != 0 ? "wrong text"
                                                      : NULL);
    note(memcmp(tags[0], tags[1], sizeof tags[0]) != 0 ? "wrong tag" : NULL);
    return CHECK(complaint == NULL, "%s: %s", describe(trial), complaint);
}

static bool check_size(struct trial *trial, size_t size)
{
    const bool takes_pieces = trial->aead->intake == AEAD_WHOLE_BLOCKS;
    const size_t turn = random_word();
    bool ok = true;

    trial->size = size;
    for (size_t variant = 0; ok && variant < DIRECTION_COUNT * PLACEMENT_COUNT; variant++) {
        trial->direction = variant / PLACEMENT_COUNT;
        trial->placement = variant % PLACEMENT_COUNT;
        trial->first_bytes =
            takes_pieces && one_in(2) ? BLOCK_BYTES * random_below(size / BLOCK_BYTES + 1) : 0;
        trial->aad_bytes = takes_pieces ? size - trial->first_bytes : random_below(20);
        if (takes_variant(trial->placement, PLACEMENT_COUNT, turn) &&
            (size <= MOST_BYTES || trial->placement == turn % PLACEMENT_COUNT))
            ok = check_trial(trial);
    }
    return ok;
}

static void *new_key(const struct aead *aead, struct aead_plan plan, const void *kernel,
                     size_t key_bytes)
{
    void *key = aligned_alloc(CACHE_LINE, round_up(plan.key_state_bytes, CACHE_LINE));

    REQUIRE(key != NULL, "out of memory");
    plan.kernel = kernel;
    aead->init_key(key, &plan);
    aead->set_key(key, material + key_bytes, key_bytes);
    return key;
}

/* Every length of the shortest messages, and then every count of blocks. */
static void check_kernel(const struct aead *aead, const void *generic)
{
    const struct kernel_traits *block = fused->primitive;
    const struct cipher *cipher = block->primitive;
    const struct kernel_policy policy = {this_cpu_features(), .named = &block, .named_count = 1};
    const size_t longest = aead == &ccm_aead ? 8 * BLOCK_BYTES : MOST_BYTES;
    static struct cipher_plan cipher_plan;
    struct aead_plan plan = {.cipher = &cipher_plan};
    bool ok = true;

    cipher_plan_make(&cipher_plan, cipher, &policy, &plain_allocator);
    aead->plan(&plan, &policy);
    REQUIRE(plan.kernel == fused && aead->message_state_bytes <= MESSAGE_STATE_BYTES,
            "%s is not chosen", fused->name);
    for (size_t key_bytes = cipher->min_key_bytes; key_bytes <= cipher->max_key_bytes;
         key_bytes += cipher->key_bytes_step) {
        struct trial trial = {aead, .keys = {new_key(aead, plan, generic, key_bytes),
                                             new_key(aead, plan, watched_kernel(), key_bytes)}};

        for (size_t size = 0; ok && size <= longest;
             size = size < 2 * BLOCK_BYTES
                        ? size + 1
                        : round_up(size + 1, BLOCK_BYTES) + one_in(2) * random_below(BLOCK_BYTES))
            ok = check_size(&trial, size);
        if (ok && aead != &ccm_aead && key_bytes == cipher->min_key_bytes)
            ok = check_size(&trial, LONG_BYTES - random_below(MOST_BYTES));
        for (size_t i = 0; i < COUNT_OF(trial.keys); i++) {
            aead->destroy_key(trial.keys[i]);
            free(trial.keys[i]);
        }
    }
    if (ok)
        printf("ran %s %s\n", cipher->name, fused->name);
}

int main(int argc, char **argv)
{
    selection_init(argv + 1, (size_t)(argc - 1));
    explain_crashes();
    random_fill(material, sizeof material);
    for (size_t i = 0; generated_kernels[i] != NULL; i++) {
        fused = generated_kernels[i];
        if (fused->kind == KERNEL_OCB && selection_includes("OCB", fused))
            check_kernel(&ocb_aead, &ocb_generic_kernel);
        if (fused->kind == KERNEL_CCM && selection_includes("CCM", fused))
            check_kernel(&ccm_aead, &ccm_generic_kernel);
        if (fused->kind == KERNEL_GCM_SIV && selection_includes("GCM-SIV", fused))
            check_kernel(&gcm_siv_aead, &gcm_siv_generic_kernel);
    }
    if (fused == NULL)
        skip("fused kernels: this build has no assembly");
    selection_finish();
    return check_summary();
}
