/*
 * HMAC and PBKDF2 run on our kernels only where a fetch would give our digest, and otherwise do as
 * they did without us: whatever the properties, and whichever providers come and go.
 */
#include <openssl/core_dispatch.h>
#include <openssl/err.h>
#include <stdlib.h>

#include "evp/support/keyed_hash.h"
#include "support/check.h"

#define DISPATCH(id, function) ((OSSL_DISPATCH){id, (void (*)(void))(function)})

enum worker {
    NOBODY,
    US,
    OPENSSL,
};

static const uint8_t secret[] = "a key, a password, a salt and a message";

static enum worker worker_of(bool is_done, bool is_right, const char *kernel)
{
    /* Under `fips=yes` OpenSSL's PBKDF2 leaves an error from fetching SHA-1, its default. */
    CHECK(is_done ? is_right && (ERR_peek_error() == 0 || kernel[0] == '\0')
                  : ERR_peek_error() != 0,
          "a result is wrong, or the queue of errors has %lx", ERR_peek_error());
    ERR_clear_error();
    if (!is_done)
        return NOBODY;
    return kernel[0] != '\0' ? US : OPENSSL;
}

static enum worker hmac_worker(EVP_MAC_CTX *context, const OSSL_PARAM *params)
{
    uint8_t tags[2][EVP_MAX_MD_SIZE] = {0};
    const bool is_done = EVP_MAC_init(context, secret, sizeof secret, params) == 1 &&
                         hmac_complete(context, secret, sizeof secret, tags[0]) > 0;

    if (is_done)
        EVP_Q_mac(stock_library(), "HMAC", NULL, params->data, NULL, secret, sizeof secret, secret,
                  sizeof secret, tags[1], sizeof tags[1], NULL);
    return worker_of(is_done, memcmp(tags[0], tags[1], sizeof tags[0]) == 0, hmac_kernel(context));
}

static enum worker pbkdf2_worker(EVP_KDF_CTX *context, const OSSL_PARAM *params)
{
    const struct pbkdf2_input input = {secret, sizeof secret, secret, sizeof secret, 3};
    size_t iterations = input.iterations;
    const OSSL_PARAM rest[] = {octets_param(OSSL_KDF_PARAM_PASSWORD, secret, sizeof secret),
                               octets_param(OSSL_KDF_PARAM_SALT, secret, sizeof secret),
                               OSSL_PARAM_size_t(OSSL_KDF_PARAM_ITER, &iterations), OSSL_PARAM_END};
    EVP_KDF_CTX *stock = pbkdf2_context_new(stock_library(), NULL);
    uint8_t keys[2][40] = {0};
    const bool is_done = EVP_KDF_CTX_set_params(context, params) == 1 &&
                         EVP_KDF_derive(context, keys[0], sizeof keys[0], rest) == 1 &&
                         pbkdf2_run(stock, params->data, &input, keys[1], sizeof keys[1]);

    EVP_KDF_CTX_free(stock);
    return worker_of(is_done, memcmp(keys[0], keys[1], sizeof keys[0]) == 0,
                     pbkdf2_kernel(context));
}

/* The two themselves are ours, whatever the default properties say. */
static void expect(const struct setup *setup, const char *digest, const char *properties,
                   enum worker expected, const char *when)
{
    const OSSL_PARAM params[] = {text_param(OSSL_ALG_PARAM_DIGEST, digest),
                                 properties != NULL
                                     ? text_param(OSSL_ALG_PARAM_PROPERTIES, properties)
                                     : OSSL_PARAM_construct_end(),
                                 OSSL_PARAM_END};
    EVP_MAC_CTX *mac = hmac_context_new(setup->library, ONLY_OURS ",-fips");
    EVP_KDF_CTX *kdf = pbkdf2_context_new(setup->library, ONLY_OURS ",-fips");

    REQUIRE(mac != NULL && kdf != NULL, "HMAC or PBKDF2 is missing %s", when);
    CHECK(hmac_worker(mac, params) == expected, "HMAC-%s goes astray %s", digest, when);
    CHECK(pbkdf2_worker(kdf, params) == expected, "PBKDF2-%s goes astray %s", digest, when);
    EVP_MAC_CTX_free(mac);
    EVP_KDF_CTX_free(kdf);
}

/* One library goes through them all, so that an answer that is kept too long shows. */
static void check_properties(void)
{
    static const struct {
        const char *defaults;
        const char *properties;
        enum worker worker;
    } cases[] = {
        {"?provider=sliced", NULL, US},
        {"provider=default", NULL, OPENSSL},
        {"?provider=sliced", "provider=default", OPENSSL},
        {"?provider=sliced", "provider != sliced", OPENSSL},
        {"?provider=sliced", "provider=sliced", US},
        {"fips=yes", NULL, NOBODY},
        {"fips=yes", "-fips", OPENSSL},
        {"provider!=legacy,?sliced.preferred=yes", "fips=no", US},
        {"?provider=default,?sliced.preferred=yes", NULL, OPENSSL},
        {"", "fips=yes", NOBODY},
        {"", "", US},
    };
    struct setup setup = setup_open((struct setup_settings){.constant_time = "required"});

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REQUIRE(EVP_set_default_properties(setup.library, cases[i].defaults) == 1, "bad defaults");
        expect(&setup, "SHA256", cases[i].properties, cases[i].worker, cases[i].defaults);
    }
    setup_close(&setup);
}

static void check_declined_digests(void)
{
    struct setup setup =
        setup_open((struct setup_settings){.decline = "sha1", .constant_time = "required"});

    expect(&setup, "SHA1", NULL, OPENSSL, "when it is declined");
    expect(&setup, "SHA384", NULL, US, "when SHA-1 is declined");
    setup_close(&setup);
    setup = setup_open((struct setup_settings){.decline = "sha2", .constant_time = "required"});
    expect(&setup, "SHA384", NULL, OPENSSL, "when it is declined");
    expect(&setup, "SHA1", NULL, US, "when SHA-2 is declined");
    setup_close(&setup);
}

static void check_late_default_provider(void)
{
    struct setup setup = setup_open_alone((struct setup_settings){.constant_time = "required"});
    uint8_t tag[EVP_MAX_MD_SIZE];

    expect(&setup, "SHA512", NULL, US, "with no other provider");
    expect(&setup, "MD5", NULL, NOBODY, "with no other provider");
    setup.default_provider = OSSL_PROVIDER_load(setup.library, "default");
    expect(&setup, "MD5", NULL, OPENSSL, "once the default provider has come");

    EVP_MAC_CTX *context = hmac_context_new(setup.library, ONLY_OURS);

    CHECK(hmac_start(context, "MD5", secret, sizeof secret) &&
              OSSL_PROVIDER_unload(setup.default_provider) == 1 &&
              hmac_complete(context, secret, sizeof secret, tag) == 16,
          "a message does not outlive the default provider");
    setup.default_provider = NULL;
    EVP_MAC_CTX_free(context);
    expect(&setup, "MD5", NULL, NOBODY, "once the default provider has gone");
    expect(&setup, "SHA512", NULL, US, "once the default provider has gone");
    setup_close(&setup);
}

/* OpenSSL goes on with the earlier digest, which is not the one that the program asked for. */
static void check_key_after_refused_digest(void)
{
    struct setup setup = setup_open((struct setup_settings){.constant_time = "required"});
    EVP_MAC_CTX *sides[] = {hmac_context_new(setup.library, ONLY_OURS),
                            hmac_context_new(stock_library(), NULL)};
    int takes_key[2] = {0};

    for (size_t side = 0; side < 2; side++) {
        CHECK(hmac_start(sides[side], "SHA1", secret, 8) &&
                  !hmac_start(sides[side], "SHA-0", secret, 8),
              "HMAC %zu misjudges a name", side);
        takes_key[side] = EVP_MAC_init(sides[side], secret, 8, NULL);
    }
    CHECK(!takes_key[0] && takes_key[1] && EVP_MAC_CTX_get_mac_size(sides[1]) == 20,
          "docs/differences.md is wrong about a key after a refused digest");
    ERR_clear_error();
    CHECK(hmac_start(sides[0], "SHA1", secret, 8) && hmac_kernel(sides[0])[0] != '\0',
          "HMAC does not come back to us");
    EVP_MAC_CTX_free(sides[0]);
    EVP_MAC_CTX_free(sides[1]);
    setup_close(&setup);
}

/* Another maker's HMAC, which takes anything and counts its calls. */
static size_t vendor_calls;

static void *vendor_new_context(void *provider)
{
    (void)provider;
    return malloc(1);
}

static int vendor_set(void *context, const OSSL_PARAM params[])
{
    (void)context;
    vendor_calls += OSSL_PARAM_locate_const(params, OSSL_MAC_PARAM_DIGEST) != NULL;
    return 1;
}

static const OSSL_ALGORITHM *vendor_query(void *provider, int operation, int *no_store)
{
    static OSSL_DISPATCH functions[4];
    static const OSSL_ALGORITHM macs[] = {{"HMAC", "provider=vendor", functions, NULL}, {0}};

    (void)provider;
    *no_store = 0;
    functions[0] = DISPATCH(OSSL_FUNC_MAC_NEWCTX, vendor_new_context);
    functions[1] = DISPATCH(OSSL_FUNC_MAC_FREECTX, free);
    functions[2] = DISPATCH(OSSL_FUNC_MAC_SET_CTX_PARAMS, vendor_set);
    return operation == OSSL_OP_MAC ? macs : NULL;
}

static int vendor_init(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
                       const OSSL_DISPATCH **out, void **provider)
{
    static OSSL_DISPATCH functions[2];

    (void)in;
    functions[0] = DISPATCH(OSSL_FUNC_PROVIDER_QUERY_OPERATION, vendor_query);
    *out = functions;
    *provider = (void *)handle;
    return 1;
}

static void check_third_party_alone(void)
{
    struct setup setup = setup_open_alone((struct setup_settings){.constant_time = "required"});
    const OSSL_PARAM params[] = {text_param(OSSL_MAC_PARAM_DIGEST, "THEIRS"), OSSL_PARAM_END};
    EVP_MAC_CTX *context = hmac_context_new(setup.library, ONLY_OURS);

    REQUIRE(OSSL_PROVIDER_add_builtin(setup.library, "vendor", vendor_init) == 1, "no vendor");

    OSSL_PROVIDER *vendor = OSSL_PROVIDER_load(setup.library, "vendor");

    CHECK(EVP_MAC_CTX_set_params(context, params) == 1 && vendor_calls == 1,
          "with no default provider, a third party's HMAC is not asked");
    OSSL_PROVIDER_unload(vendor);
    EVP_MAC_CTX_free(context);
    setup_close(&setup);
}

int main(void)
{
    check_properties();
    check_declined_digests();
    check_late_default_provider();
    check_key_after_refused_digest();
    check_third_party_alone();
    return check_summary();
}
