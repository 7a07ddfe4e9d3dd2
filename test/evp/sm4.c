/*
 * What is SM4's alone: XTS under either standard's tweaks.
 * Usage: sm4 [--million], where the option takes GB/T 32907's million-fold example instead.
 */
#include <openssl/err.h>
#include <openssl/proverr.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/peers/oracle.h"
#include "evp/support/twin.h"
#include "support/check.h"

enum {
    BLOCK_BYTES = 16,
    MOST_UNIT_BYTES = 9000,
    SHORT_UNIT_BYTES = 56,
    MILLION = 1000000,
};

static uint8_t plain[MOST_UNIT_BYTES];
static uint8_t expected[MOST_UNIT_BYTES];
static uint8_t actual[MOST_UNIT_BYTES];

static OSSL_PARAM standard_param(const char *text, size_t size)
{
    return (OSSL_PARAM)OSSL_PARAM_utf8_string("xts_standard", (char *)text, size);
}

/* The oracle goes by the quirk. */
static void expect_unit(const struct offer *offer, bool is_gb, struct envelope *envelope,
                        size_t size)
{
    struct algorithm algorithm = *offer->algorithm;
    struct offer asked = *offer;

    if (!is_gb)
        algorithm.quirks &= ~(unsigned)QUIRK_GB_XTS;
    asked.algorithm = &algorithm;
    oracle_encrypt(&asked, envelope, expected, plain, size);
}

static void check_unit(const struct offer *offer, const char *standard, size_t size)
{
    const OSSL_PARAM params[] = {standard_param(standard, strlen(standard)), OSSL_PARAM_END};
    struct envelope envelope = random_envelope(offer);

    expect_unit(offer, strcmp(standard, "GB") == 0, &envelope, size);
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        EVP_CIPHER_CTX *context = message_start(offer->evp, &envelope, direction);
        const uint8_t *in = direction == ENCRYPT ? plain : actual;

        CHECK(EVP_CIPHER_CTX_set_params(context, params) == 1 &&
                  message_finish(context, &envelope, actual, in, size, WHOLE) &&
                  memcmp(actual, direction == ENCRYPT ? expected : plain, size) == 0,
              "%s is wrong under %s for %zu bytes in direction %u", offer->label, standard, size,
              direction);
        EVP_CIPHER_CTX_free(context);
    }
}

/* The longer ones lie about the pieces into which a unit is cut. */
static void check_units(const struct setup *setup)
{
    static const size_t sizes[] = {16, 17, 32, 47, 512, 4096, 4111, 4113, MOST_UNIT_BYTES};
    struct offer offer;

    if (setup_constant_time(setup) != CONSTANT_TIME_STANDARD)
        return;
    REQUIRE(offer_open(&offer, setup, "SM4-XTS"), "SM4-XTS [%s] is not served", setup->label);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_unit(&offer, "GB", sizes[i]);
        check_unit(&offer, "IEEE", sizes[i]);
    }
    offer_close(&offer);
}

/* Also held against OpenSSL's own, where it has the name. */
static const struct outcome *make_call(struct twin *twin, struct call call)
{
    if (twin->stock.context == NULL)
        return side_call(&twin->ours, call);
    twin_call(twin, call);
    return &twin->ours.last;
}

static void expect_standard(struct twin *twin, struct envelope *envelope, bool is_gb,
                            const char *when)
{
    const struct call update = {CALL_UPDATE, .data = plain, .size = SHORT_UNIT_BYTES};
    const struct outcome *outcome = make_call(twin, update);

    expect_unit(twin->offer, is_gb, envelope, SHORT_UNIT_BYTES);
    CHECK(outcome->succeeded && memcmp(outcome->bytes, expected, SHORT_UNIT_BYTES) == 0,
          "the tweaks are not %s's %s", is_gb ? "GB" : "IEEE", when);
}

static void expect_refusal(struct twin *twin, OSSL_PARAM param, int reason)
{
    const struct outcome *outcome = make_call(twin, (struct call){CALL_SET, .param = param});

    CHECK(!outcome->succeeded && ERR_GET_REASON(outcome->error) == reason,
          "a bad standard is taken, or refused for reason %d", ERR_GET_REASON(outcome->error));
}

static void check_parameter(struct twin *twin)
{
    struct envelope envelope = random_envelope(twin->offer);
    const struct call reset = {CALL_RESET, envelope.key, envelope.iv, .number = 1};
    struct call init = {CALL_INIT, envelope.key, envelope.iv, .number = 1};

    make_call(twin, reset);
    expect_standard(twin, &envelope, true, "by default");
    make_call(twin, (struct call){CALL_SET, .param = standard_param("ieee", 0)});
    expect_standard(twin, &envelope, false, "once set in lower case, without a size");
    make_call(twin, init);
    make_call(twin, (struct call){.kind = CALL_COPY});
    expect_standard(twin, &envelope, false, "after a new key and a copy");

    expect_refusal(twin, standard_param("", 0), PROV_R_FAILED_TO_SET_PARAMETER);
    expect_refusal(twin, standard_param("GB/T", 4), PROV_R_FAILED_TO_SET_PARAMETER);
    expect_refusal(twin, (OSSL_PARAM)OSSL_PARAM_octet_string("xts_standard", "GB", 2), 0);
    expect_standard(twin, &envelope, false, "after refusals");

    init.param = standard_param("gB", 3);
    make_call(twin, init);
    expect_standard(twin, &envelope, true, "once given with a key");
    make_call(twin, (struct call){CALL_SET, .param = standard_param("IEEE", 4)});
    memcpy(envelope.key + BLOCK_BYTES, envelope.key, BLOCK_BYTES);
    make_call(twin, reset);
    expect_standard(twin, &envelope, true, "in a new context, with equal key halves");
}

static void check_calls(const struct offer *offer)
{
    struct twin twin = {offer, .ours.cipher = offer->evp};

    if (strcmp(offer->name, "SM4-XTS") != 0)
        return;
    if (!twin_open(&twin, offer)) {
        skip("SM4-XTS's calls against OpenSSL's: it has the name from 3.2");
        twin.ours.context = EVP_CIPHER_CTX_new();
    }
    check_parameter(&twin);
    twin_close(&twin);
}

/* Under OFB, each block of the keystream is the encryption of the one before. */
static void check_million(const struct setup *setup, const char *name)
{
    static const uint8_t start[BLOCK_BYTES] = "\x01\x23\x45\x67\x89\xab\xcd\xef"
                                              "\xfe\xdc\xba\x98\x76\x54\x32\x10";
    static const uint8_t end[BLOCK_BYTES] = "\x59\x52\x98\xc7\xc6\xfd\x27\x1f"
                                            "\x04\x02\xf8\x04\xc3\x3d\x3f\x66";
    static const uint8_t zeros[BLOCK_BYTES];
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    uint8_t block[BLOCK_BYTES];
    struct offer offer;
    int length = 0;

    REQUIRE(offer_open(&offer, setup, name), "%s [%s] is not served", name, setup->label);
    memcpy(block, start, sizeof block);
    bool ok = EVP_EncryptInit_ex2(context, offer.evp, start, start, NULL) == 1;

    for (size_t done = 0; ok && done < MILLION; done++)
        ok = EVP_EncryptUpdate(context, block, &length, offer.mode == AS_ECB ? block : zeros,
                               BLOCK_BYTES) == 1;
    CHECK(ok && memcmp(block, end, sizeof end) == 0, "%s is wrong after a million blocks",
          offer.label);
    EVP_CIPHER_CTX_free(context);
    offer_close(&offer);
}

static void check_millions(const struct setup *setup)
{
    if (setup_constant_time(setup) != CONSTANT_TIME_STANDARD)
        return;
    check_million(setup, "SM4-ECB");
    check_million(setup, "SM4-OFB");
}

int main(int argc, char **argv)
{
    if (stock_keeps_sm4()) {
        skip("SM4: this OpenSSL keeps it, since the CPU has instructions for it");
        return check_summary();
    }
    if (argc > 1 && strcmp(argv[1], "--million") == 0) {
        for_each_tier(check_millions);
        return check_summary();
    }
    random_fill(plain, sizeof plain);
    oracle_list_absent();
    for_each_tier(check_units);
    for_each_name(check_calls);
    return check_summary();
}
