/* ChaCha20 by itself and the Poly1305 MAC, under a secret key and of a secret text. */
#include "evp/support/chacha.h"
#include "support/check.h"
#include "timing/taint.h"

enum {
    MOST_BYTES = 1500, /* past the longest pass that Valgrind can run */
};

static const size_t sizes[] = {3, 40, 21, 64, 200, 380, 500, 630, 750, MOST_BYTES};

static uint8_t key[CHACHA20_KEY_BYTES];
static uint8_t text[MOST_BYTES];

static bool run_cipher(const struct offer *offer)
{
    static const uint8_t iv[CHACHA20_COUNTER_BYTES] = {0xfe, 0xff, 0xff, 0xff};
    static uint8_t out[MOST_BYTES];
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool ok = EVP_EncryptInit_ex2(context, offer->evp, key, iv, NULL) == 1;
    int written = 0;

    for (size_t i = 0; ok && i < COUNT_OF(sizes); i++) {
        mark_public(out, sizeof out);
        ok = EVP_EncryptUpdate(context, out, &written, text, (int)sizes[i]) == 1 &&
             is_secret(out, sizes[i]);
    }
    EVP_CIPHER_CTX_free(context);
    return ok;
}

static bool run_mac(EVP_MAC_CTX *context)
{
    uint8_t tag[POLY1305_TAG_BYTES] = {0};
    bool ok = EVP_MAC_init(context, key, sizeof key, NULL) == 1;
    size_t written = 0;

    for (size_t i = 0; ok && i < COUNT_OF(sizes); i++)
        ok = EVP_MAC_update(context, text, sizes[i]) == 1;
    return ok && EVP_MAC_final(context, tag, &written, sizeof tag) == 1 &&
           is_secret(tag, sizeof tag);
}

void taint_chacha20(const struct setup *setup)
{
    struct kernel_report report;
    struct offer offer;
    EVP_MAC_CTX *mac = poly1305_open(setup, &report);

    mark_secret(key, sizeof key);
    mark_secret(text, sizeof text);
    if (mac != NULL && is_first_sight(fingerprint_text(0, report.name)))
        CHECK(run_mac(mac) && take_leaks() == 0, "%s leaks, or Valgrind lost track", report.name);
    EVP_MAC_CTX_free(mac);
    if (!chacha20_open(&offer, setup, &report))
        return;
    if (is_first_sight(fingerprint_text(0, report.name)))
        CHECK(run_cipher(&offer) && take_leaks() == 0, "%s leaks, or Valgrind lost track",
              report.name);
    offer_close(&offer);
}
