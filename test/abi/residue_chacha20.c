/* The calls of ChaCha20 by itself, and of the Poly1305 MAC. */
#include "abi/remains.h"
#include "abi/residue.h"
#include "evp/support/chacha.h"
#include "evp/support/direct.h"
#include "support/check.h"
#include "timing/paths.h"

enum {
    TEXT_BYTES = CHACHA20_MAX_PASS_BYTES + 333,
};

/* These begin, go on with and end a block, by every size of piece, and then take each wide path. */
static const size_t sizes[] = {3, 5, 9, 40, 7, 64, 37, 300, 11, 700, TEXT_BYTES, 90};

static struct secrets {
    uint8_t key[CHACHA20_KEY_BYTES];
    uint8_t text[TEXT_BYTES];
} sets[SECRET_SETS], secrets;

static struct direct direct;
static void *cipher;
static EVP_MAC_CTX *mac;
static size_t written;

static void cipher_script(size_t set)
{
    static const uint8_t iv[CHACHA20_COUNTER_BYTES] = {0xf0, 0xff, 0xff, 0xff};

    secrets = sets[set];

    bool ok = (int)WATCH(direct.init[ENCRYPT], cipher, secrets.key, sizeof secrets.key, iv,
                         sizeof iv, NULL) == 1;
    for (size_t i = 0; ok && i < COUNT_OF(sizes); i++)
        ok = (int)WATCH(direct.update, cipher, secrets.text, &written, sizes[i], secrets.text,
                        sizes[i]) == 1;
    REQUIRE(ok && (int)WATCH(direct.update, cipher, secrets.text + 1, &written, 99, secrets.text,
                             99) == 1,
            "ChaCha20 refuses a message");
    (void)WATCH(direct.free_context, WATCH(direct.copy_context, cipher));
}

static void mac_script(size_t set)
{
    static uint8_t tag[POLY1305_TAG_BYTES];

    secrets = sets[set];

    bool ok = (int)WATCH(EVP_MAC_init, mac, secrets.key, sizeof secrets.key, NULL) == 1;
    for (size_t i = 0; ok && i < COUNT_OF(sizes); i++)
        ok = (int)WATCH(EVP_MAC_update, mac, secrets.text, sizes[i]) == 1;
    (void)WATCH(EVP_MAC_CTX_free, WATCH(EVP_MAC_CTX_dup, mac));
    REQUIRE(ok && (int)WATCH(EVP_MAC_final, mac, tag, &written, sizeof tag) == 1,
            "Poly1305 refuses a message");
}

static void check_script(script_fn *script, const struct kernel_report *report)
{
    if (!is_first_sight(fingerprint_text(0, report->name)))
        return;

    const char *fault = secret_left_by(script);

    CHECK(fault == NULL, "%s: %s", report->name, fault);
}

static void check_setup(const struct setup *setup)
{
    struct kernel_report report;
    struct offer offer;

    REQUIRE(chacha20_open(&offer, setup, &report), "[%s] lacks ChaCha20", setup->label);
    direct = direct_functions(offer.evp);
    cipher = direct.new_context(direct.provider);
    check_script(cipher_script, &report);
    direct.free_context(cipher);
    offer_close(&offer);

    mac = poly1305_open(setup, &report);
    REQUIRE(mac != NULL, "[%s] lacks Poly1305", setup->label);
    check_script(mac_script, &report);
    EVP_MAC_CTX_free(mac);
}

void check_chacha20_residue(void)
{
    random_fill(sets, sizeof sets);
    for_each_chacha_setup(check_setup);
}
