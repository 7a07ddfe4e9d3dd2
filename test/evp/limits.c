/* Bad lengths, which EVP never passes: each is refused with OpenSSL's reason and harms nothing. */
#include <openssl/err.h>
#include <openssl/proverr.h>
#include <string.h>

#include "evp/peers/oracle.h"
#include "evp/support/direct.h"
#include "support/check.h"
#include "support/guard.h"

enum {
    TEXT_BYTES = 48,
    XTS_MOST_BYTES = 16 << 20,
};

#define GCM_MOST_BYTES ((UINT64_C(1) << 36) - 32)

static uint8_t *forbidden; /* any access faults */
static uint8_t plain[TEXT_BYTES];

struct trial {
    const struct offer *offer;
    struct direct direct;
    void *context;
    struct envelope envelope;
};

static void start(struct trial *trial, enum direction direction)
{
    REQUIRE(direct_start(&trial->direct, trial->context, &trial->envelope, direction),
            "%s cannot be started again", trial->offer->label);
}

static bool has_reason(int reason)
{
    bool found = false;

    for (unsigned long error = ERR_get_error(); error != 0; error = ERR_get_error())
        found |= ERR_GET_LIB(error) == ERR_LIB_PROV && ERR_GET_REASON(error) == reason;
    return found;
}

/* Also checks that the context works once it is initialised again. */
static void expect_refusal(struct trial *trial, int status, int reason, const char *what)
{
    const struct offer *offer = trial->offer;
    uint8_t expected[TEXT_BYTES];
    uint8_t actual[TEXT_BYTES];

    CHECK(status == 0, "%s accepts %s", offer->label, what);
    CHECK(status != 0 || has_reason(reason), "%s refuses %s without reason %d", offer->label, what,
          reason);
    trial->envelope = random_envelope(offer);
    oracle_encrypt(offer, &trial->envelope, expected, plain, TEXT_BYTES);
    start(trial, ENCRYPT);
    CHECK(direct_update(&trial->direct, trial->context, actual, plain, TEXT_BYTES) &&
              memcmp(actual, expected, TEXT_BYTES) == 0,
          "%s is wrong after %s", offer->label, what);
}

static int init_with(struct trial *trial, size_t key_bytes, size_t iv_bytes)
{
    const struct envelope *envelope = &trial->envelope;

    return trial->direct.init[ENCRYPT](trial->context, envelope->key, key_bytes, envelope->iv,
                                       iv_bytes, NULL);
}

static int update_with(struct trial *trial, size_t room, const uint8_t *in, size_t size)
{
    size_t written = 0;

    return trial->direct.update(trial->context, forbidden, &written, room, in, size);
}

static void check_key_and_iv_lengths(struct trial *trial)
{
    const size_t key_bytes = trial->offer->key_bytes;
    const size_t iv_bytes = trial->offer->iv_bytes;
    const int bad_key = PROV_R_INVALID_KEY_LENGTH;
    const int bad_iv = PROV_R_INVALID_IV_LENGTH;

    expect_refusal(trial, init_with(trial, 0, iv_bytes), bad_key, "an empty key");
    if (trial->offer->algorithm->family != FAMILY_BLOWFISH) {
        expect_refusal(trial, init_with(trial, key_bytes - 1, iv_bytes), bad_key, "a short key");
        expect_refusal(trial, init_with(trial, key_bytes + 8, iv_bytes), bad_key, "a long key");
    }
    if (trial->offer->mode == AS_ECB)
        return;
    expect_refusal(trial, init_with(trial, key_bytes, 0), bad_iv, "an empty IV");
    expect_refusal(trial, init_with(trial, key_bytes, MOST_IV_BYTES + 1), bad_iv, "a long IV");
    if (trial->offer->mode != AS_GCM)
        expect_refusal(trial, init_with(trial, key_bytes, iv_bytes - 1), bad_iv, "a short IV");
}

static void check_small_outputs(struct trial *trial)
{
    const int too_small = PROV_R_OUTPUT_BUFFER_TOO_SMALL;
    size_t written = 0;

    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        start(trial, direction);
        expect_refusal(trial, update_with(trial, TEXT_BYTES - 1, plain, TEXT_BYTES), too_small,
                       "too small an output");
        start(trial, direction);
        expect_refusal(trial,
                       trial->direct.one_shot(trial->context, forbidden, &written, TEXT_BYTES - 1,
                                              plain, TEXT_BYTES),
                       too_small, "too small an output in one shot");
    }
}

static void check_small_final_output(struct trial *trial)
{
    const size_t block = trial->offer->cipher->block_bytes;
    size_t written = 0;

    trial->direct.free_context(trial->context);
    trial->context = trial->direct.new_context(trial->direct.provider);
    REQUIRE(init_with(trial, trial->offer->key_bytes, trial->offer->iv_bytes) == 1 &&
                update_with(trial, 0, plain, 1) == 1,
            "%s refuses one byte", trial->offer->label);
    expect_refusal(trial, trial->direct.final(trial->context, forbidden, &written, block - 1),
                   PROV_R_OUTPUT_BUFFER_TOO_SMALL, "too little room for the padding");
}

static void check_xts_limits(struct trial *trial)
{
    const size_t half = trial->offer->key_bytes / 2;

    for (size_t size = 1; size < 16; size++)
        expect_refusal(trial, update_with(trial, size, plain, size), PROV_R_CIPHER_OPERATION_FAILED,
                       "less than a block");
    expect_refusal(trial, update_with(trial, SIZE_MAX, forbidden, XTS_MOST_BYTES + 1),
                   PROV_R_XTS_DATA_UNIT_IS_TOO_LARGE, "more than 2^20 blocks");
    memcpy(trial->envelope.key + half, trial->envelope.key, half);
    start(trial, DECRYPT);
    if (!has_quirk(trial->offer->algorithm, QUIRK_GB_XTS))
        expect_refusal(trial, init_with(trial, 2 * half, 16), PROV_R_XTS_DUPLICATED_KEYS,
                       "equal key halves");
}

/* Each refusal leaves TEXT_BYTES of a new message in the context, and they count. */
static void check_gcm_limits(struct trial *trial)
{
    const int failed = PROV_R_CIPHER_OPERATION_FAILED;

    start(trial, DECRYPT);
    expect_refusal(trial, update_with(trial, SIZE_MAX, forbidden, GCM_MOST_BYTES + 1), failed,
                   "too long a message");
    expect_refusal(trial, update_with(trial, SIZE_MAX, forbidden, GCM_MOST_BYTES + 1 - TEXT_BYTES),
                   failed, "too long a message in two parts");
    expect_refusal(trial, update_with(trial, SIZE_MAX, forbidden, SIZE_MAX - TEXT_BYTES + 1),
                   failed, "lengths whose sum overflows");
}

static void check_offer(const struct offer *offer)
{
    struct trial trial = {offer, direct_functions(offer->evp), NULL, random_envelope(offer)};

    if (!oracle_knows(offer))
        return;
    trial.context = trial.direct.new_context(trial.direct.provider);
    REQUIRE(trial.context != NULL, "%s makes no context", offer->label);
    expect_refusal(&trial, update_with(&trial, TEXT_BYTES, plain, TEXT_BYTES),
                   offer->mode == AS_GCM || offer->mode == AS_XTS ? PROV_R_CIPHER_OPERATION_FAILED
                                                                  : PROV_R_NO_KEY_SET,
                   "data before a key");
    check_key_and_iv_lengths(&trial);
    check_small_outputs(&trial);
    if (is_block_mode(offer->mode))
        check_small_final_output(&trial);
    if (offer->mode == AS_XTS)
        check_xts_limits(&trial);
    if (offer->mode == AS_GCM)
        check_gcm_limits(&trial);
    trial.direct.free_context(trial.context);
}

int main(void)
{
    const struct guarded pages = guarded_new(1);

    forbidden = pages.end;
    random_fill(plain, sizeof plain);
    for_each_name(check_offer);
    guarded_free(pages);
    return check_summary();
}
