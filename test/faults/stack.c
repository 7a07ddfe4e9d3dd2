/*
 * No call takes more than 4 KiB of stack, with EVP's own frames: for any algorithm, kernel,
 * direction or length.
 */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <stdio.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/support/tls.h"
#include "faults/errand.h"
#include "primitives/hash/digest.h"
#include "support/check.h"
#include "support/emulated.h"
#include "support/guard.h"
#include "support/painted_stack.h"
#include "support/sanitized.h"
#include "support/this_cpu.h"

enum {
    MOST_STACK_BYTES = 4096,
    CACHED_BYTES = 65536 + 8192, /* enough to earn a counter cache in one call */
    RECORD_BYTES = 320,
};

static struct {
    size_t depth;
    char label[500];
} deepest[BATCH_ERRAND + 1];

/* What runs on the painted stack takes no arguments. */
static struct {
    const struct offer *offer;
    struct envelope envelope;
    enum direction direction;
    EVP_CIPHER_CTX *context;
    struct errand errand;
    struct errand_result result;
    bool worked;
} run;

static struct guarded pages;

static void measure(void (*function)(void), enum errand_kind kind, const char *label)
{
    const size_t depth = run_on_painted_stack(function, random_below(STACK_SHIFT_COUNT)).depth;

    CHECK(run.worked, "%s fails", label);
    CHECK(depth > 0 && depth <= MOST_STACK_BYTES, "%s takes %zu bytes of stack", label, depth);
    if (depth > deepest[kind].depth) {
        deepest[kind].depth = depth;
        snprintf(deepest[kind].label, sizeof deepest[kind].label, "%s", label);
    }
}

/* In place at the end of a page, or else apart and at any alignment. */
static void feed(size_t size)
{
    const bool in_place = one_in(2);
    uint8_t *in = pages.end - size - (in_place ? MAX_BLOCK_BYTES : 0);
    uint8_t *out = in_place ? in : pages.start + random_below(CACHE_LINE);
    int length = 0;

    run.worked &= EVP_CipherUpdate(run.context, out, &length, in, (int)size) == 1;
}

/* Short runs come before and after long ones, which may earn the key a workspace. */
static void feed_every_length(void)
{
    const struct offer *offer = run.offer;
    const size_t unit = offer->mode == AS_CFB8 ? 1 : offer->cipher->block_bytes;
    const size_t least = offer->mode == AS_XTS ? unit : 1;
    const size_t batch = offer->mode == AS_CFB1 ? 0 : offer_widest_batch(offer);

    for (size_t round = 0; round < 2; round++) {
        feed(least);
        for (size_t blocks = 1; blocks <= 2 * batch; blocks *= 2) {
            feed(blocks * unit);
            feed(blocks * unit + 1 + random_below(blocks * unit));
        }
        if (round == 0 && batch > 1)
            feed(8 * batch * unit);
        if (round == 0 && offer_may_cache_counters(offer))
            feed(CACHED_BYTES + 3);
    }
}

static void run_message(void)
{
    const struct offer *offer = run.offer;
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
    int length = 0;

    run.context = message_start(offer->evp, &run.envelope, run.direction);
    run.worked = run.context != NULL && EVP_CIPHER_CTX_set_padding(run.context, 1) == 1;
    if (run.worked && offer->mode == AS_GCM)
        run.worked = EVP_CipherUpdate(run.context, NULL, &length, pages.start, 5) == 1 &&
                     EVP_CipherUpdate(run.context, NULL, &length, pages.start, 4000) == 1 &&
                     (run.direction == ENCRYPT ||
                      EVP_CIPHER_CTX_ctrl(run.context, EVP_CTRL_AEAD_SET_TAG, FULL_TAG_BYTES,
                                          run.envelope.tag) == 1);
    feed_every_length();
    run.worked &= EVP_CIPHER_CTX_copy(copy, run.context) == 1 &&
                  EVP_Cipher(copy, pages.start, pages.start, 2 * MAX_BLOCK_BYTES) > 0;
    /* Decryption ends in a bad tag or bad padding, and so queues an error. */
    run.worked &=
        EVP_CipherFinal_ex(run.context, pages.start, &length) == 1 || run.direction == DECRYPT;
    EVP_CIPHER_CTX_free(copy);
    EVP_CIPHER_CTX_free(run.context);
}

static void run_record(void)
{
    uint8_t header[HEADER_BYTES] = {[HEADER_BYTES - 2] = RECORD_BYTES >> 8};
    unsigned version = TLS_1_2;
    size_t mac_bytes = EVP_MAX_MD_SIZE;
    const OSSL_PARAM params[] = {OSSL_PARAM_uint(OSSL_CIPHER_PARAM_TLS_VERSION, &version),
                                 OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_TLS_MAC_SIZE, &mac_bytes),
                                 OSSL_PARAM_END};
    EVP_CIPHER_CTX *context = message_start(run.offer->evp, &run.envelope, run.direction);
    const bool is_forged = run.offer->mode == AS_GCM && run.direction == DECRYPT;
    int length = 0;

    if (run.offer->mode == AS_GCM)
        run.worked =
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IV_FIXED, -1, run.envelope.iv) == 1 &&
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_TLS1_AAD, HEADER_BYTES, header) > 0;
    else
        run.worked = EVP_CIPHER_CTX_set_padding(context, 1) == 1 &&
                     EVP_CIPHER_CTX_set_params(context, params) == 1;
    run.worked &=
        EVP_CipherUpdate(context, pages.start, &length, pages.start, RECORD_BYTES) == !is_forged;
    EVP_CIPHER_CTX_free(context);
}

/* Each tier has its own steps after the bulk kernel, and each size of key its own rounds. */
static void check_offer(const struct offer *offer)
{
    run.offer = offer;
    for (run.direction = 0; run.direction < DIRECTION_COUNT; run.direction++) {
        run.envelope = random_envelope(offer);
        if (offer->mode == AS_CBC || offer->mode == AS_GCM)
            measure(run_record, CIPHER_ERRAND, offer->label);
        measure(run_message, CIPHER_ERRAND, offer->label);
        if (offer->mode == AS_GCM) {
            run.envelope.iv_bytes = MOST_IV_BYTES;
            measure(run_message, CIPHER_ERRAND, offer->label);
        }
        ERR_clear_error();
    }
}

/* Through EVP, as a long message and a short one. Decryption meets a forgery. */
static void run_sealing(void)
{
    const struct offer *offer = run.offer;
    const size_t longest =
        offer->mode >= AS_WRAP ? 48 : 3 * offer_widest_batch(offer) * MAX_BLOCK_BYTES + 1013;
    int length = 0;

    run.context = EVP_CIPHER_CTX_new();
    run.worked = true;
    for (size_t size = longest; size >= 24;
         size = size / 24 * 8 + (offer->mode < AS_WRAP ? 5 : 0)) {
        run.worked &= EVP_CipherInit_ex2(run.context, offer->evp, run.envelope.key, run.envelope.iv,
                                         run.direction == ENCRYPT, NULL) == 1;
        if (offer->mode < AS_CTS && run.direction == DECRYPT)
            run.worked &= EVP_CIPHER_CTX_ctrl(run.context, EVP_CTRL_AEAD_SET_TAG,
                                              offer->mode == AS_CCM ? 12 : FULL_TAG_BYTES,
                                              run.envelope.tag) == 1;
        if (offer->mode == AS_CCM)
            run.worked &= EVP_CipherUpdate(run.context, NULL, &length, NULL, (int)size) == 1;
        if (offer->mode < AS_CTS)
            run.worked &= EVP_CipherUpdate(run.context, NULL, &length, pages.start, (int)size) == 1;
        run.worked &=
            (EVP_CipherUpdate(run.context, pages.start, &length, pages.start, (int)size) == 1 &&
             EVP_CipherFinal_ex(run.context, pages.start, &length) == 1) ||
            run.direction == DECRYPT;
    }
    EVP_CIPHER_CTX_free(run.context);
}

static void check_sealer(const struct offer *offer)
{
    run.offer = offer;
    run.envelope = random_envelope(offer);
    for (run.direction = 0; run.direction < DIRECTION_COUNT; run.direction++)
        measure(run_sealing, CIPHER_ERRAND, offer->label);
    ERR_clear_error();
}

static void run_errand(void)
{
    run.worked = errand_run(&run.errand, &run.result);
}

/* With a kernel named, only those that run on it. Returns their number. */
static size_t check_errands(const struct setup *setup, const char *named)
{
    static const size_t sizes[] = {17, 61, 125, 531, ERRAND_TEXT_BYTES};
    static struct errand errands[MOST_ERRANDS];
    const size_t count = errands_list(setup, errands);
    size_t measured = 0;

    for (size_t i = 0; i < count; i++) {
        run.errand = errands[i];
        if (run.errand.kind == CIPHER_ERRAND && strcmp(run.errand.name, "ChaCha20") != 0)
            continue;
        /* The first fetch of a name goes deep in libcrypto, whoever serves it. */
        run.errand.text_bytes = sizes[0];
        errand_rehearse(&run.errand, &run.result);
        if (named != NULL && strcmp(run.result.kernel, named) != 0)
            continue;
        for (size_t j = 0; j < COUNT_OF(sizes); j++) {
            char label[300];

            run.errand.text_bytes = sizes[j];
            run.errand.secret = random_below(CACHE_LINE);
            snprintf(label, sizeof label, "%s on %zu bytes [%s]", run.errand.name, sizes[j],
                     setup->label);
            measure(run_errand, run.errand.kind, label);
        }
        measured++;
    }
    return measured;
}

static void check_ciphers(const struct setup *setup)
{
    for_each_offer(setup, check_offer);
    for_each_sealer(setup, check_sealer);
}

static void check_tier(const struct setup *setup)
{
    CHECK(check_errands(setup, NULL) > 0, "[%s] has no digest or batch", setup->label);
}

static void check_named_kernels(struct kernel_walk walk)
{
    while (kernel_next(&walk)) {
        const struct kernel_traits *kernel = walk.traits;

        if ((kernel->needs & ~this_cpu_features()) != 0) {
            skip("the stack of %s: this CPU cannot run it", kernel->name);
        } else if (!tested_without_emulator(kernel->needs)) {
            struct setup setup = setup_open((struct setup_settings){.kernels = kernel->name});

            CHECK(check_errands(&setup, kernel->name) > 0, "%s never runs", kernel->name);
            setup_close(&setup);
        }
    }
}

int main(void)
{
    static const char *const kinds[] = {"cipher", "digest", "MAC", "batch"};

    if (STACK_IS_SANITIZED) {
        skip("the stack's depth: a sanitizer enlarges every frame");
        return check_summary();
    }
    pages = guarded_new(2 * (CACHED_BYTES + 2 * CACHE_LINE));
    for_each_setup(check_ciphers);
    for_each_tier(check_tier);
    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++)
        check_named_kernels(kernels_of(KERNEL_LANES, *cipher));
    for (const struct digest *const *digest = all_digests; *digest != NULL; digest++) {
        check_named_kernels(digest_kernels(*digest));
        check_named_kernels(kernels_of(KERNEL_LANES, *digest));
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        printf("the deepest %s takes %zu bytes: %s\n", kinds[i], deepest[i].depth,
               deepest[i].label);
    return check_summary();
}
