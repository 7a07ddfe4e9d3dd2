/* Digests, HMAC, PBKDF2 and f9, of secret messages under secret keys. */

#include <openssl/core_names.h>

#include "core/bytes.h"
#include "evp/support/keyed_hash.h"
#include "support/check.h"
#include "timing/other_offers.h"
#include "timing/taint.h"

unsigned digest_leaks(const EVP_MD *digest)
{
    /* These fill a block, pass an odd and an even number directly, and leave no room to pad. */
    const size_t block_bytes = (size_t)EVP_MD_get_block_size(digest);
    const size_t sizes[] = {5, 4 * block_bytes, 3 * block_bytes, block_bytes - 6};
    uint8_t text[4 * MAX_DIGEST_BLOCK_BYTES] = {0};
    uint8_t value[EVP_MAX_MD_SIZE] = {0};
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    EVP_MD_CTX *copy = EVP_MD_CTX_new();
    bool done = EVP_DigestInit_ex2(context, digest, NULL) == 1;

    mark_secret(text, sizeof text);
    for (size_t i = 0; done && i < COUNT_OF(sizes); i++)
        done = EVP_DigestUpdate(context, text, sizes[i]) == 1 &&
               EVP_MD_CTX_copy_ex(copy, context) == 1 && EVP_DigestFinal_ex(copy, value, NULL) == 1;
    CHECK(done && is_secret(value, (size_t)EVP_MD_get_size(digest)),
          "%s failed, or Valgrind lost track", EVP_MD_get0_name(digest));
    EVP_MD_CTX_free(copy);
    EVP_MD_CTX_free(context);
    return take_leaks();
}

/* The length of a record's text is secret too, and so then is whether the update succeeds. */
static void run_record(EVP_MAC_CTX *context, const uint8_t *text, size_t padded_bytes)
{
    const OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_MAC_PARAM_TLS_DATA_SIZE, &padded_bytes),
                                 OSSL_PARAM_END};
    size_t size = padded_bytes - 100;
    int status = EVP_MAC_CTX_set_params(context, params) && EVP_MAC_update(context, text, 13);

    mark_secret(&size, sizeof size);
    status &= EVP_MAC_update(context, text, size);
    CHECK(is_secret(&size, sizeof size), "Valgrind lost track of a length");
    mark_public(&status, sizeof status);
    CHECK(status == 1, "HMAC refuses a record");
}

static unsigned keyed_hash_leaks(const struct setup *setup, const char *digest, const char *kernel)
{
    uint8_t secret[800] = {0};
    uint8_t out[EVP_MAX_MD_SIZE + 3] = {0};
    const struct pbkdf2_input input = {secret, 20, secret, 150, 3};
    EVP_MAC_CTX *mac = hmac_context_new(setup->library, ONLY_OURS);
    EVP_KDF_CTX *kdf = pbkdf2_context_new(setup->library, ONLY_OURS);

    mark_secret(secret, sizeof secret);
    for (size_t key_bytes = 7; key_bytes < 200; key_bytes += 57)
        CHECK(hmac_start(mac, digest, secret, key_bytes) &&
                  is_secret(out, hmac_complete(mac, secret, key_bytes, out)) &&
                  strcmp(hmac_kernel(mac), kernel) == 0,
              "HMAC fails on %s, or Valgrind lost track", kernel);
    if (serves_tls_records(digest))
        run_record(mac, secret, sizeof secret);
    CHECK(pbkdf2_run(kdf, digest, &input, out, sizeof out) && is_secret(out, sizeof out) &&
              strcmp(pbkdf2_kernel(kdf), kernel) == 0,
          "PBKDF2 fails on %s, or Valgrind lost track", kernel);
    EVP_MAC_CTX_free(mac);
    EVP_KDF_CTX_free(kdf);
    return take_leaks();
}

static void taint_digest(const struct setup *setup, const EVP_MD *digest)
{
    const struct kernel_report report = digest_report(digest);
    const char *name = EVP_MD_get0_name(digest);
    const uint64_t fingerprint = fingerprint_text(fingerprint_text(0, name), report.name);

    if (report.constant_time != 1)
        return;
    if (is_first_sight(fingerprint))
        CHECK(digest_leaks(digest) == 0, "%s leaks [%s]", report.name, setup->label);
    if (has_our_digest(setup, "SHA2-256") && is_first_sight(fingerprint + 1))
        CHECK(keyed_hash_leaks(setup, name, report.name) == 0, "HMAC or PBKDF2 over %s leaks on %s",
              name, report.name);
}

void taint_digests(const struct setup *setup)
{
    for_each_digest(setup, taint_digest);
}

static void run_f9(EVP_MAC_CTX *context, size_t bits)
{
    uint8_t key[16] = {0};
    uint8_t iv[8] = {0};
    uint8_t text[300] = {0};
    uint8_t tag[4] = {0};
    const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, iv, sizeof iv),
                                 OSSL_PARAM_size_t("bits", &bits), OSSL_PARAM_END};
    size_t written = 0;

    mark_secret(key, sizeof key);
    mark_secret(iv, sizeof iv);
    mark_secret(text, sizeof text);
    CHECK(EVP_MAC_init(context, key, sizeof key, params) == 1 &&
              EVP_MAC_update(context, text, 1) == 1 &&
              EVP_MAC_update(context, text, (bits - 1) / 8) == 1 &&
              EVP_MAC_final(context, tag, &written, sizeof tag) == 1 && is_secret(tag, sizeof tag),
          "KASUMI-F9 failed, or Valgrind lost track");
}

void taint_f9(const struct setup *setup)
{
    struct kernel_report report;
    EVP_MAC_CTX *context = f9_open(setup, &report);

    if (report.constant_time == 1 && is_first_sight(fingerprint_text(9, report.name))) {
        run_f9(context, 3);
        run_f9(context, 63);
        run_f9(context, 2400);
        CHECK(take_leaks() == 0, "KASUMI-F9 on %s leaks", report.name);
    }
    EVP_MAC_CTX_free(context);
}
