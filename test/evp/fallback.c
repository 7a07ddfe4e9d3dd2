/*
 * Under `?provider=sliced`, every name works on every CPU, on our code or on OpenSSL's.
 * Usage: fallback [--plain-cpu], where the option says that the CPU itself has only SSE2.
 */
#include <openssl/err.h>
#include <string.h>

#include "evp/peers/oracle.h"
#include "support/check.h"

enum {
    TEXT_BYTES = 80,
};

static const struct setup *tier;

static bool is_aes(const struct offer *offer)
{
    return offer->algorithm->family == FAMILY_AES;
}

static void check_bytes(const struct offer *offer, const EVP_CIPHER *cipher)
{
    struct envelope envelope = random_envelope(offer);
    struct envelope right = envelope;
    uint8_t plain[TEXT_BYTES];
    uint8_t expected[TEXT_BYTES];
    uint8_t actual[TEXT_BYTES];
    const size_t size = offer->mode == AS_CFB1 ? 2 : TEXT_BYTES;

    random_fill(plain, size);
    const char *peer = oracle_encrypt(offer, &right, expected, plain, size);

    ERR_clear_error();
    CHECK(message_run(cipher, &envelope, ENCRYPT, actual, plain, size, WHOLE) &&
              memcmp(actual, expected, size) == 0 &&
              memcmp(envelope.tag, right.tag, envelope.tag_bytes) == 0 && ERR_peek_error() == 0,
          "%s [%s] differs from %s", offer->name, tier->label, peer);
}

static void check_name(const struct offer *offer)
{
    const cpu_features aes_hardware = CPU_AESNI | CPU_PCLMUL;
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(tier->library, offer->name, "?provider=sliced");

    if (!CHECK(cipher != NULL && ERR_peek_error() == 0, "%s [%s] is lost", offer->name,
               tier->label))
        return;
    const bool is_ours = has_kernel(cipher);
    const bool allows_tables = setup_constant_time(tier) == CONSTANT_TIME_PREFERRED;
    const bool has_known_losses = allows_tables && is_aes(offer) && tier->settings.tuning != NULL;

    if (offer->algorithm->family == FAMILY_SM4 && stock_keeps_sm4()) {
        CHECK(!is_ours, "%s [%s] displaces SM4's own instructions", offer->name, tier->label);
        EVP_CIPHER_free(cipher);
        return;
    }
    if (!allows_tables)
        CHECK(is_ours, "%s [%s] is left to OpenSSL's tables", offer->name, tier->label);
    if (has_known_losses && tier->features == 0)
        CHECK(!is_ours, "%s [%s] does not fall back", offer->name, tier->label);
    if ((tier->features | CPU_SHA512) == CPU_ALL ||
        (is_aes(offer) && (aes_hardware & ~tier->features) == 0))
        CHECK(is_ours, "%s [%s] falls back", offer->name, tier->label);
    if (has_known_losses && (tier->features & (CPU_SSSE3 | CPU_AESNI)) == CPU_SSSE3)
        CHECK(is_ours == (offer->mode != AS_GCM), "%s [%s]: without AES-NI, GCM alone falls back",
              offer->name, tier->label);
    if (tier->features == 0 && oracle_knows(offer))
        check_bytes(offer, cipher);
    EVP_CIPHER_free(cipher);
}

static void check_tier(const struct setup *setup)
{
    if (setup_requires_constant_time(setup))
        return;
    struct setup every_name = setup_open((struct setup_settings){.constant_time = "required"});

    tier = setup;
    for_each_offer(&every_name, check_name);
    /* Which tables win depends on the CPU's profile. */
    if (setup_constant_time(setup) == CONSTANT_TIME_PREFERRED) {
        struct setup generic = setup_open((struct setup_settings){
            setup->settings.disable, .constant_time = "preferred", .tuning = "generic"});

        tier = &generic;
        for_each_offer(&every_name, check_name);
        setup_close(&generic);
    }
    setup_close(&every_name);
}

static void check_plain_cpu(const char *constant_time)
{
    struct setup setup = setup_open((struct setup_settings){.constant_time = constant_time});

    REQUIRE(setup.features == 0, "the module sees features %#x in a plain CPU", setup.features);
    check_tier(&setup);
    setup_close(&setup);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--plain-cpu") == 0) {
        check_plain_cpu(NULL);
        check_plain_cpu("preferred");
    } else {
        for_each_tier(check_tier);
    }
    return check_summary();
}
