/* Opaque keys work with every cipher, ours or not, when the program names no provider. */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/support/arena.h"
#include "evp/support/offer.h"
#include "evp/support/opaque.h"
#include "support/check.h"

enum {
    KEY_BYTES = 32,
};

static uint8_t secret[256];

struct tally {
    const struct setup *setup;
    size_t on_kernels;
    size_t on_openssl;
};

static void check_lists(const EVP_CIPHER *cipher, const EVP_CIPHER *stock)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    char kernel[KERNEL_NAME_BYTES];
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_string("kernel", kernel, sizeof kernel),
                            OSSL_PARAM_END};

    CHECK(EVP_CIPHER_gettable_params(cipher) == EVP_CIPHER_gettable_params(stock) &&
              EVP_CIPHER_gettable_ctx_params(cipher) == EVP_CIPHER_gettable_ctx_params(stock) &&
              EVP_CIPHER_settable_ctx_params(cipher) == EVP_CIPHER_settable_ctx_params(stock) &&
              EVP_CIPHER_get_flags(cipher) == EVP_CIPHER_get_flags(stock),
          "%s is not described as OpenSSL describes it", EVP_CIPHER_get0_name(cipher));
    CHECK(EVP_EncryptInit_ex2(context, cipher, NULL, NULL, NULL) == 1 &&
              EVP_CIPHER_CTX_get_params(context, request) == 1 && !OSSL_PARAM_modified(request),
          "%s answers with a kernel", EVP_CIPHER_get0_name(cipher));
    EVP_CIPHER_CTX_free(context);
}

static void check_cipher(EVP_CIPHER *listed, void *argument)
{
    struct tally *tally = argument;
    const char *name = EVP_CIPHER_get0_name(listed);
    EVP_CIPHER *cipher = try_fetch_cipher(tally->setup->library, name, NULL);
    EVP_CIPHER *stock = try_fetch_cipher(stock_library(), name, NULL);

    CHECK(opaque_key_serves(tally->setup->library, name), "%s [%s] fails with an opaque key", name,
          tally->setup->label);
    if (has_kernel(cipher)) {
        tally->on_kernels++;
    } else if (CHECK(cipher != NULL && stock != NULL, "%s is from nowhere", name)) {
        check_lists(cipher, stock);
        tally->on_openssl++;
    }
    EVP_CIPHER_free(stock);
    EVP_CIPHER_free(cipher);
}

static void check_every_cipher(struct setup_settings settings, const char *preference,
                               bool with_legacy, bool aes_has_kernel)
{
    struct setup setup = setup_open(settings);
    OSSL_PROVIDER *legacy = with_legacy ? OSSL_PROVIDER_load(setup.library, "legacy") : NULL;
    struct tally tally = {&setup, 0, 0};

    REQUIRE(EVP_set_default_properties(setup.library, preference) == 1, "cannot prefer us");
    EVP_CIPHER_do_all_provided(setup.library, check_cipher, &tally);

    EVP_CIPHER *aes = try_fetch_cipher(setup.library, "AES-128-CTR", NULL);

    CHECK(has_kernel(aes) == aes_has_kernel && tally.on_openssl > 0 &&
              (tally.on_kernels > 0) ==
                  (settings.decline == NULL || strcmp(settings.decline, "all") != 0),
          "decline=%s [%s]: %zu ciphers ran on our kernels, and %zu on OpenSSL's code",
          settings.decline, setup.label, tally.on_kernels, tally.on_openssl);
    EVP_CIPHER_free(aes);
    OSSL_PROVIDER_unload(legacy);
    setup_close(&setup);
}

static void check_imports(OSSL_LIB_CTX *library)
{
    static const char *const types[] = {"AES", "2.16.840.1.101.3.4.1", "GENERIC-SECRET", "ARIA"};

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        /* OpenSSL takes an empty key only under an allocator like ours, which gives 0 bytes. */
        for (size_t size = 0; size <= sizeof secret; size++) {
            struct skey *stock = skey_import(stock_library(), types[i], secret, size, NULL);
            const unsigned long stock_error = ERR_get_error();

            ERR_clear_error();

            struct skey *ours = skey_import(library, types[i], secret, size, NULL);
            const uint8_t *bytes = NULL;
            size_t exported = 0;

            CHECK((ours != NULL) == (stock != NULL) && ERR_get_error() == stock_error,
                  "a key for %s of %zu bytes fares otherwise than in OpenSSL", types[i], size);
            if (ours != NULL)
                CHECK(strcmp(skey_provider(ours), "sliced") == 0 &&
                          skey_bytes(ours, &bytes, &exported) == 1 && exported == size &&
                          memcmp(bytes, secret, size) == 0,
                      "a key for %s of %zu bytes does not come back", types[i], size);
            ERR_clear_error();
            skey_free(ours);
            skey_free(stock);
        }
    }
}

static void check_memory(OSSL_LIB_CTX *library)
{
    arena_start(0);
    skey_free(skey_import(library, "AES", secret, KEY_BYTES, NULL));
    CHECK(arena.allocations == 1 && arena.releases == 1 &&
              memmem(arena.bytes, arena.used, secret, 8) == NULL &&
              memmem(arena.bytes, arena.used, secret + KEY_BYTES - 8, 8) == NULL,
          "a key outlives its EVP_SKEY");
    arena_start(1);
    CHECK(skey_import(library, "AES", secret, KEY_BYTES, NULL) == NULL && ERR_peek_error() != 0,
          "an import without memory gives no error");
    arena.active = false;
    ERR_clear_error();
}

/* A KDF ignores those that it does not know. */
static EVP_KDF_CTX *new_kdf(OSSL_LIB_CTX *library, const char *name)
{
    unsigned iterations = 3;
    uint64_t cost = 4;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, "SHA2-256", 0),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, secret, 16),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SEED, secret, 16),
        OSSL_PARAM_uint(OSSL_KDF_PARAM_ITER, &iterations),
        OSSL_PARAM_uint64(OSSL_KDF_PARAM_SCRYPT_N, &cost),
        OSSL_PARAM_END,
    };
    EVP_KDF *kdf = EVP_KDF_fetch(library, name, NULL);
    EVP_KDF_CTX *context = EVP_KDF_CTX_new(kdf);

    REQUIRE(context != NULL && EVP_KDF_CTX_set_params(context, params) == 1, "cannot set up %s",
            name);
    EVP_KDF_free(kdf);
    return context;
}

/* The KDF takes an opaque key too, where stock OpenSSL's takes the bytes. */
static void check_derivation(OSSL_LIB_CTX *library, const char *name, const char *parameter)
{
    static const char *const ciphers[] = {"AES-256-CTR", "AES-256-OCB", "ChaCha20"};
    const OSSL_PARAM input[] = {OSSL_PARAM_octet_string(parameter, secret, KEY_BYTES),
                                OSSL_PARAM_END};
    EVP_KDF_CTX *stock = new_kdf(stock_library(), name);
    EVP_KDF_CTX *ours = new_kdf(library, name);
    struct skey *opaque_input = skey_import(library, "GENERIC-SECRET", secret, KEY_BYTES, NULL);
    struct skey *key = skey_set_in_kdf(ours, opaque_input, parameter) == 1
                           ? skey_derive(ours, NULL, "AES", NULL, KEY_BYTES, NULL)
                           : NULL;
    uint8_t expected[KEY_BYTES];
    const uint8_t *bytes = NULL;
    size_t size = 0;

    CHECK(EVP_KDF_derive(stock, expected, KEY_BYTES, input) == 1 && key != NULL &&
              skey_bytes(key, &bytes, &size) == 1 && size == KEY_BYTES &&
              memcmp(bytes, expected, size) == 0,
          "%s derives the wrong key", name);
    for (size_t i = 0; i < COUNT_OF(ciphers); i++) {
        EVP_CIPHER *cipher = try_fetch_cipher(library, ciphers[i], NULL);
        EVP_CIPHER *reference = try_fetch_cipher(stock_library(), ciphers[i], NULL);

        CHECK(key_serves(key, cipher, reference) && (i > 0 || has_kernel(cipher)),
              "a key from %s fails on %s", name, ciphers[i]);
        EVP_CIPHER_free(reference);
        EVP_CIPHER_free(cipher);
    }
    skey_free(key);
    skey_free(opaque_input);
    EVP_KDF_CTX_free(ours);
    EVP_KDF_CTX_free(stock);
}

static void check_kdf_is_passed_on(EVP_KDF *stock, void *library)
{
    EVP_KDF *kdf = EVP_KDF_fetch(library, EVP_KDF_get0_name(stock), NULL);

    if (is_provider(EVP_KDF_get0_provider(stock), "default") && !EVP_KDF_is_a(stock, "PBKDF2"))
        CHECK(kdf != NULL && is_provider(EVP_KDF_get0_provider(kdf), "sliced") &&
                  EVP_KDF_settable_ctx_params(kdf) == EVP_KDF_settable_ctx_params(stock) &&
                  EVP_KDF_gettable_ctx_params(kdf) == EVP_KDF_gettable_ctx_params(stock),
              "%s is not passed on as it is", EVP_KDF_get0_name(stock));
    ERR_clear_error();
    EVP_KDF_free(kdf);
}

static void check_keys(void)
{
    struct setup setup = setup_open((struct setup_settings){.constant_time = "required"});

    REQUIRE(EVP_set_default_properties(setup.library, "?provider=sliced") == 1, "cannot prefer us");
    check_imports(setup.library);
    check_memory(setup.library);
    if (skey_derive != NULL) {
        EVP_KDF_do_all_provided(stock_library(), check_kdf_is_passed_on, setup.library);
        check_derivation(setup.library, "HKDF", OSSL_KDF_PARAM_KEY);
        check_derivation(setup.library, "SSKDF", OSSL_KDF_PARAM_KEY);
        check_derivation(setup.library, "TLS1-PRF", OSSL_KDF_PARAM_SECRET);
        check_derivation(setup.library, "PBKDF2", OSSL_KDF_PARAM_PASSWORD);
        check_derivation(setup.library, "SCRYPT", OSSL_KDF_PARAM_PASSWORD);
    } else {
        skip("derived opaque keys: they came with OpenSSL 3.6");
    }
    setup_close(&setup);
}

int main(void)
{
    arena_install();
    if (skey_import == NULL) {
        skip("opaque keys: they came with OpenSSL 3.5");
        return check_summary();
    }
    random_fill(secret, sizeof secret);
    check_keys();
    check_every_cipher((struct setup_settings){.constant_time = "required"}, "?provider=sliced",
                       false, true);
    /* Whether the portable AES is worth offering depends on the profile. */
    check_every_cipher((struct setup_settings){.disable = "all",
                                               .constant_time = "preferred",
                                               .tuning = "generic"},
                       "?provider=sliced", true, false);
    check_every_cipher(
        (struct setup_settings){.decline = "legacy, extra", .constant_time = "required"},
        "?sliced.preferred=yes", true, true);
    check_every_cipher(
        (struct setup_settings){.decline = "aes, des, blowfish", .constant_time = "required"},
        "?provider=sliced", true, false);
    check_every_cipher((struct setup_settings){.decline = "all"}, "?provider=sliced", false, false);
    return check_summary();
}
