/* ChaCha20 by itself and the Poly1305 MAC: beside OpenSSL's, and where OpenSSL's would crash. */
#include <openssl/err.h>
#include <openssl/proverr.h>

#include "evp/support/chacha.h"
#include "evp/support/direct.h"
#include "support/check.h"
#include "support/thin.h"

enum {
    EPISODES = 8,
    CALLS = 150,
    LONG_BYTES = 3 * CHACHA20_MAX_PASS_BYTES + 77,
};

static uint8_t key[CHACHA20_KEY_BYTES];
static uint8_t iv[CHACHA20_COUNTER_BYTES];

static bool fails_for(int status, int reason)
{
    const bool is_right = status == 0 && ERR_GET_REASON(ERR_peek_error()) == reason;

    ERR_clear_error();
    return is_right;
}

static bool encrypt_once(EVP_CIPHER *cipher, uint8_t *out, const uint8_t *in, size_t size)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written = 0;
    const bool done = EVP_EncryptInit_ex2(context, cipher, key, iv, NULL) == 1 &&
                      EVP_EncryptUpdate(context, out, &written, in, (int)size) == 1;

    EVP_CIPHER_CTX_free(context);
    return done && (size_t)written == size;
}

/* Longer than an episode's calls, across the carry, with the output anywhere about the input. */
static void check_long_calls(const struct offer *offer)
{
    static const int distances[] = {-LONG_BYTES, -100, -1, 0, 1, 64, 1000};
    static uint8_t memory[3 * LONG_BYTES];
    static uint8_t expected[LONG_BYTES];
    EVP_CIPHER *stock = try_fetch_cipher(stock_library(), offer->name, NULL);
    uint8_t *in = memory + LONG_BYTES;

    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        random_fill(in, LONG_BYTES);
        random_fill(iv, sizeof iv);
        store_le32(iv, (uint32_t)-random_below(LONG_BYTES / CHACHA20_BLOCK_BYTES));
        CHECK(encrypt_once(stock, expected, in, LONG_BYTES) &&
                  encrypt_once(offer->evp, in + distances[i], in, LONG_BYTES) &&
                  memcmp(in + distances[i], expected, LONG_BYTES) == 0,
              "%s is wrong with its output %d bytes on", offer->label, distances[i]);
    }
    EVP_CIPHER_free(stock);
}

static void check_cipher_refusals(const struct offer *offer)
{
    const struct direct direct = direct_functions(offer->evp);
    void *context = direct.new_context(direct.provider);
    OSSL_FUNC_cipher_encrypt_init_fn *init = direct.init[ENCRYPT];
    uint8_t text[4] = {0};
    size_t written = 0;

    CHECK(fails_for(init(context, key, sizeof key - 1, NULL, 0, NULL), PROV_R_INVALID_KEY_LENGTH) &&
              fails_for(init(context, key, sizeof key, iv, 12, NULL), PROV_R_INVALID_IV_LENGTH) &&
              fails_for(direct.update(context, text, &written, 4, text, 4), PROV_R_NO_KEY_SET) &&
              init(context, key, sizeof key, iv, sizeof iv, NULL) == 1 &&
              fails_for(direct.update(context, text, &written, 3, text, 4),
                        PROV_R_OUTPUT_BUFFER_TOO_SMALL) &&
              fails_for(direct.update(context, NULL, &written, 4, text, 4),
                        PROV_R_CIPHER_OPERATION_FAILED) &&
              fails_for(direct.update(context, text, &written, 4, NULL, 4),
                        PROV_R_CIPHER_OPERATION_FAILED) &&
              load_le32(text) == 0,
          "%s takes a bad call", offer->label);
    direct.free_context(context);
}

static void check_mac_refusals(EVP_MAC_CTX *context)
{
    const OSSL_PARAM no_key[] = {OSSL_PARAM_octet_string("key", NULL, sizeof key), OSSL_PARAM_END};
    uint8_t tag[POLY1305_TAG_BYTES];
    size_t size = 0;

    for (size_t message = 0; message < 2; message++)
        CHECK(fails_for(EVP_MAC_update(context, key, 1), PROV_R_NO_KEY_SET) &&
                  fails_for(EVP_MAC_final(context, tag, &size, sizeof tag), PROV_R_NO_KEY_SET) &&
                  fails_for(EVP_MAC_CTX_set_params(context, no_key), PROV_R_INVALID_KEY_LENGTH) &&
                  EVP_MAC_init(context, key, sizeof key, NULL) == 1 &&
                  fails_for(EVP_MAC_update(context, NULL, 1), PROV_R_INVALID_DATA) &&
                  EVP_MAC_final(context, tag, &size, sizeof tag) == 1 &&
                  memcmp(tag, key + POLY1305_BLOCK_BYTES, sizeof tag) == 0,
              "Poly1305 takes a bad call after %zu messages", message);
}

/* Small pieces of a long message wait in a buffer, which a copy takes and a new key drops. */
static void check_mac_pieces(EVP_MAC_CTX *context)
{
    static uint8_t text[3000];
    uint8_t tags[2][POLY1305_TAG_BYTES];
    size_t written = 0;

    random_fill(text, sizeof text);
    for (size_t piece = 1; piece < 400; piece += 1 + random_below(1 + piece / 8)) {
        const size_t size = sizeof text - random_below(1000);
        const size_t copied_at = random_below(size / piece) * piece;
        EVP_MAC_CTX *copy = NULL;
        bool ok = EVP_MAC_init(context, key, sizeof key, NULL) == 1;

        for (size_t done = 0; ok && done < size; done += piece) {
            copy = done == copied_at ? EVP_MAC_CTX_dup(context) : copy;
            ok = EVP_MAC_update(copy != NULL ? copy : context, text + done,
                                smaller(piece, size - done)) == 1;
        }
        CHECK(ok && copy != NULL && EVP_MAC_final(copy, tags[0], &written, sizeof *tags) == 1 &&
                  EVP_Q_mac(stock_library(), "POLY1305", NULL, NULL, NULL, key, sizeof key, text,
                            size, tags[1], sizeof *tags, NULL) != NULL &&
                  memcmp(tags[0], tags[1], sizeof *tags) == 0,
              "Poly1305 is wrong on %zu bytes in pieces of %zu", size, piece);
        EVP_MAC_CTX_free(copy);
    }
}

static bool sign(OSSL_LIB_CTX *library, const char *query, uint8_t tag[POLY1305_TAG_BYTES])
{
    EVP_PKEY *pkey = EVP_PKEY_new_raw_private_key_ex(library, "POLY1305", query, key, sizeof key);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    size_t size = POLY1305_TAG_BYTES;
    const bool done = EVP_DigestSignInit_ex(context, NULL, NULL, library, query, pkey, NULL) == 1 &&
                      EVP_DigestSignUpdate(context, key, 21) == 1 &&
                      EVP_DigestSignFinal(context, tag, &size) == 1;

    EVP_MD_CTX_free(context);
    EVP_PKEY_free(pkey);
    return done && size == POLY1305_TAG_BYTES;
}

/* The default provider's signature fetches the MAC, and so gets ours. */
static void check_as_signature(const struct setup *setup)
{
    uint8_t tags[2][POLY1305_TAG_BYTES];

    CHECK(sign(setup->library, "?provider=sliced", tags[0]) &&
              sign(stock_library(), NULL, tags[1]) && memcmp(tags[0], tags[1], sizeof *tags) == 0,
          "Poly1305 [%s] signs wrongly", setup->label);
}

static void check_setup(const struct setup *setup)
{
    struct kernel_report report;
    struct offer offer;
    EVP_MAC_CTX *mac = poly1305_open(setup, &report);

    random_fill(key, sizeof key);
    for (size_t i = 0; i < EPISODES; i++) {
        if (takes_variant(i, EPISODES, 0)) {
            chacha20_episode(setup, CALLS);
            poly1305_episode(setup, CALLS);
        }
    }
    if (CHECK(chacha20_open(&offer, setup, &report), "[%s] lacks ChaCha20", setup->label)) {
        check_long_calls(&offer);
        check_cipher_refusals(&offer);
        offer_close(&offer);
    }
    if (CHECK(mac != NULL, "[%s] lacks Poly1305", setup->label)) {
        check_mac_refusals(mac);
        check_mac_pieces(mac);
        check_as_signature(setup);
    }
    EVP_MAC_CTX_free(mac);
}

static void check_declining(void)
{
    struct setup setup = setup_open((struct setup_settings){.decline = "chacha20"});
    struct kernel_report report;
    struct offer offer;

    CHECK(!offer_open(&offer, &setup, "ChaCha20") &&
              !offer_open(&offer, &setup, "ChaCha20-Poly1305") &&
              poly1305_open(&setup, &report) == NULL,
          "`decline = chacha20` leaves a name");
    setup_close(&setup);
}

int main(void)
{
    for_each_chacha_setup(check_setup);
    check_declining();
    return check_summary();
}
