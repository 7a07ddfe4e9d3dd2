/* HMAC and PBKDF2 against OpenSSL's, on every digest and kernel, and call for call. */
#include <openssl/err.h>
#include <openssl/proverr.h>

#include "batch/lane_kernel.h"
#include "evp/support/keyed_episodes.h"
#include "support/check.h"
#include "support/digest_list.h"
#include "support/emulated.h"
#include "support/guard.h"
#include "support/this_cpu.h"

enum {
    HEADER_BYTES = 13,
    MOST_PADDING_BYTES = 256,
    MOST_RECORD_BYTES = 1100,
    MOST_DERIVED_BYTES = 150 * MAX_DIGEST_BYTES,
};

/* A digest on one kernel. */
static struct {
    const struct digest *digest;
    const char *kernel;
    EVP_MAC_CTX *macs[SIDES];
    EVP_KDF_CTX *kdfs[SIDES];
} subject;

static struct guarded input;
static struct guarded output;

static const uint8_t *guarded_bytes(size_t size)
{
    random_fill(input.end - size, size);
    return input.end - size;
}

static void start_both(size_t key_bytes)
{
    const uint8_t *key = guarded_bytes(key_bytes);

    for (size_t side = 0; side < SIDES; side++)
        REQUIRE(hmac_start(subject.macs[side], subject.digest->name, key, key_bytes),
                "HMAC %zu refuses a key", side);
    REQUIRE(strcmp(hmac_kernel(subject.macs[OUR_SIDE]), subject.kernel) == 0,
            "HMAC does not run on %s", subject.kernel);
}

/* Every length of key and of message, to past two blocks. */
static void check_hmac_lengths(void)
{
    const size_t most = 2 * subject.digest->block_bytes + 2;

    for (size_t key_bytes = 0; key_bytes <= most; key_bytes++) {
        uint8_t tags[SIDES][EVP_MAX_MD_SIZE] = {0};

        start_both(key_bytes);

        const uint8_t *text = guarded_bytes(most - key_bytes);

        CHECK(hmac_complete(subject.macs[OUR_SIDE], text, most - key_bytes, tags[0]) ==
                      hmac_complete(subject.macs[STOCK_SIDE], text, most - key_bytes, tags[1]) &&
                  memcmp(tags[0], tags[1], sizeof tags[0]) == 0,
              "HMAC-%s on %s is wrong for a key of %zu bytes", subject.digest->name, subject.kernel,
              key_bytes);
    }
}

/* As libssl does it, on a copy. Returns the size of the tag, or 0. */
static size_t record_tag(size_t side, const uint8_t *record, size_t size, size_t padded_bytes,
                         uint8_t tag[EVP_MAX_MD_SIZE])
{
    const OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_MAC_PARAM_TLS_DATA_SIZE, &padded_bytes),
                                 OSSL_PARAM_END};
    EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(subject.macs[side]);
    const bool has_header = EVP_MAC_CTX_set_params(copy, params) == 1 &&
                            EVP_MAC_update(copy, record, HEADER_BYTES - 1) == 0 &&
                            EVP_MAC_update(copy, record, HEADER_BYTES) == 1;
    const size_t written = has_header ? hmac_complete(copy, record + HEADER_BYTES, size, tag) : 0;

    CHECK(has_header, "HMAC %zu misjudges a record's header", side);
    EVP_MAC_CTX_free(copy);
    ERR_clear_error();
    return written;
}

/* For any size at all we give the plain HMAC or nothing; and nothing only where OpenSSL is wrong.
 */
static void check_record(size_t padded_bytes, size_t size)
{
    const uint8_t *record = guarded_bytes(HEADER_BYTES + padded_bytes);
    uint8_t tags[SIDES + 1][EVP_MAX_MD_SIZE] = {0};
    const size_t written = record_tag(OUR_SIDE, record, size, padded_bytes, tags[OUR_SIDE]);
    const size_t stock = record_tag(STOCK_SIDE, record, size, padded_bytes, tags[STOCK_SIDE]);

    if (size <= padded_bytes)
        REQUIRE(EVP_MAC_init(subject.macs[STOCK_SIDE], NULL, 0, NULL) == 1 &&
                    hmac_complete(subject.macs[STOCK_SIDE], record, HEADER_BYTES + size,
                                  tags[SIDES]) > 0,
                "OpenSSL's HMAC fails");

    const bool stock_is_right = stock > 0 && memcmp(tags[STOCK_SIDE], tags[SIDES], stock) == 0;

    CHECK(written > 0 ? written == stock && memcmp(tags[OUR_SIDE], tags[SIDES], written) == 0
                      : !stock_is_right,
          "HMAC-%s on %s is wrong for %zu bytes of a record of %zu", subject.digest->name,
          subject.kernel, size, padded_bytes);
}

static void check_records(size_t stride)
{
    const size_t tag_bytes = subject.digest->digest_bytes;

    start_both(tag_bytes);
    for (size_t padded = tag_bytes + 1; padded <= MOST_RECORD_BYTES; padded += stride) {
        const size_t longest = padded - tag_bytes;

        check_record(padded, longest);
        check_record(padded, longest > MOST_PADDING_BYTES ? longest - MOST_PADDING_BYTES : 0);
        check_record(padded, random_below(padded + 2));
    }
    for (size_t size = 0; size <= MOST_RECORD_BYTES + 1; size += stride)
        check_record(MOST_RECORD_BYTES, size);
}

static void check_derivation(size_t iterations, size_t size, const char *kernel)
{
    static uint8_t expected[MOST_DERIVED_BYTES];
    const size_t salt_bytes = random_size(300);
    const struct pbkdf2_input given = {some_bytes(), random_size(300), guarded_bytes(salt_bytes),
                                       salt_bytes, iterations};
    const char *name = subject.digest->name;

    CHECK(pbkdf2_run(subject.kdfs[OUR_SIDE], name, &given, output.end - size, size) &&
              pbkdf2_run(subject.kdfs[STOCK_SIDE], name, &given, expected, size) &&
              memcmp(output.end - size, expected, size) == 0 &&
              strcmp(pbkdf2_kernel(subject.kdfs[OUR_SIDE]), kernel) == 0,
          "PBKDF2-%s is wrong for %zu iterations and %zu bytes, or runs on %s and not %s", name,
          iterations, size, pbkdf2_kernel(subject.kdfs[OUR_SIDE]), kernel);
}

static void check_kernel(const struct kernel_traits *kernel, bool is_first)
{
    const size_t digest_bytes = subject.digest->digest_bytes;

    if (kernel->kind == KERNEL_LANES) {
        check_derivation(300, digest_bytes + 1, kernel->name);
        check_derivation(6, 150 * digest_bytes - 3, kernel->name); /* more than a window */
        return;
    }
    check_hmac_lengths();
    check_records(is_first ? 1 : 37);
    for (size_t size = 1; size <= 3 * digest_bytes; size += is_first ? 1 : 7)
        check_derivation(1 + size % 4, size, kernel->name);
}

static void check_kernels(struct kernel_walk walk)
{
    bool is_first = true;

    while (kernel_next(&walk)) {
        if ((walk.traits->needs & ~this_cpu_features()) != 0) {
            skip("HMAC and PBKDF2 on %s: this CPU cannot run it", walk.traits->name);
            continue;
        }
        if (tested_without_emulator(walk.traits->needs))
            continue;

        struct setup setup = setup_open((struct setup_settings){
            .kernels = walk.traits->name,
            .constant_time = walk.traits->constant_time ? "required" : NULL});

        subject.kernel = walk.traits->name;
        subject.macs[OUR_SIDE] = hmac_context_new(setup.library, ONLY_OURS);
        subject.kdfs[OUR_SIDE] = pbkdf2_context_new(setup.library, ONLY_OURS);
        if (subject.macs[OUR_SIDE] != NULL)
            check_kernel(walk.traits, is_first);
        else
            skip("HMAC and PBKDF2 on %s: they are left to OpenSSL", walk.traits->name);
        EVP_MAC_CTX_free(subject.macs[OUR_SIDE]);
        EVP_KDF_CTX_free(subject.kdfs[OUR_SIDE]);
        setup_close(&setup);
        is_first = false;
    }
}

/* OpenSSL crashes on the first three, and takes an empty key for the last. */
static void check_refusals(void)
{
    struct setup setup = setup_open((struct setup_settings){.constant_time = "required"});
    const struct pbkdf2_input given = {some_bytes(), 8, some_bytes(), 8, 1};
    size_t padded_bytes = 100;
    const OSSL_PARAM nowhere[] = {octets_param(OSSL_MAC_PARAM_KEY, NULL, 8), OSSL_PARAM_END};
    const OSSL_PARAM record[] = {text_param(OSSL_MAC_PARAM_DIGEST, "SHA1"),
                                 OSSL_PARAM_size_t(OSSL_MAC_PARAM_TLS_DATA_SIZE, &padded_bytes),
                                 OSSL_PARAM_END};
    EVP_KDF_CTX *kdf = pbkdf2_context_new(setup.library, ONLY_OURS);
    EVP_MAC_CTX *mac = hmac_context_new(setup.library, ONLY_OURS);
    EVP_MAC_CTX *keyless = hmac_context_new(setup.library, ONLY_OURS);

    REQUIRE(kdf != NULL && hmac_start(mac, "SHA1", some_bytes(), 8), "there is no HMAC or PBKDF2");
    CHECK(answer_of(pbkdf2_run(kdf, "SHA1", &given, NULL, 8)).error != 0, "PBKDF2 writes to NULL");
    CHECK(answer_of(EVP_MAC_update(mac, NULL, 8)).error != 0, "HMAC reads a message at NULL");
    CHECK(answer_of(EVP_MAC_CTX_set_params(mac, nowhere)).error != 0, "HMAC reads a key at NULL");
    CHECK(EVP_MAC_CTX_set_params(keyless, record) == 1 &&
              EVP_MAC_update(keyless, some_bytes(), HEADER_BYTES) == 0,
          "HMAC takes a record without a key");
    CHECK(answer_of(EVP_MAC_init(mac, some_bytes(), SIZE_MAX, NULL)).error != 0,
          "HMAC takes a key of -1 bytes");
    CHECK(!pbkdf2_run(kdf, "SHA1", &given, output.start, SIZE_MAX / 2) &&
              ERR_GET_REASON(answer_of(0).error) == PROV_R_INVALID_KEY_LENGTH,
          "PBKDF2 takes more blocks than it can number");
    EVP_MAC_CTX_free(keyless);
    EVP_MAC_CTX_free(mac);
    EVP_KDF_CTX_free(kdf);
    setup_close(&setup);
}

static void run_episodes(const struct setup *setup)
{
    for (size_t i = 0; i < 40; i++) {
        hmac_episode(setup, 60);
        pbkdf2_episode(setup, i % 4 == 0 ? 30 : 3);
    }
}

int main(void)
{
    input = guarded_new(HEADER_BYTES + MOST_RECORD_BYTES);
    output = guarded_new(MOST_DERIVED_BYTES);
    subject.macs[STOCK_SIDE] = hmac_context_new(stock_library(), NULL);
    subject.kdfs[STOCK_SIDE] = pbkdf2_context_new(stock_library(), NULL);
    for (size_t i = 0; (subject.digest = digest_at(i)) != NULL; i++) {
        if (!hmac_start(subject.macs[STOCK_SIDE], subject.digest->name, input.start, 1)) {
            skip("HMAC and PBKDF2 over %s: stock OpenSSL lacks it", subject.digest->name);
            continue;
        }
        check_kernels(digest_kernels(subject.digest));
        check_kernels(kernels_of(KERNEL_LANES, subject.digest->reference->traits.primitive));
    }
    EVP_MAC_CTX_free(subject.macs[STOCK_SIDE]);
    EVP_KDF_CTX_free(subject.kdfs[STOCK_SIDE]);
    check_refusals();
    for_each_tier(run_episodes);
    return check_summary();
}
