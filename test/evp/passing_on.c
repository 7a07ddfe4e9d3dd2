/* What the module passes on is just what a program would have had from OpenSSL without it. */
#include <openssl/core_dispatch.h>
#include <openssl/err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/bytes.h"
#include "evp/support/arena.h"
#include "evp/support/opaque.h"
#include "support/check.h"

#define PREFERENCE "?sliced.preferred=yes"

enum {
    THREAD_COUNT = 4,
    ROUNDS = 12,
};

/* As sliced-switch leaves them, with AES on a kernel whatever the CPU, and ARIA to pass on. */
static const struct setup_settings settings = {.decline = "legacy, extra, aria",
                                               .constant_time = "required"};

/* A third party's provider of one cipher, which is good for fetching only. */
static void *never_called(void)
{
    return NULL;
}

static int describe_nothing(OSSL_PARAM params[])
{
    (void)params;
    return 1;
}

static const OSSL_ALGORITHM *query_third(void *library, int operation, int *no_store)
{
    static const OSSL_DISPATCH functions[] = {
        {OSSL_FUNC_CIPHER_NEWCTX, (void (*)(void))never_called},
        {OSSL_FUNC_CIPHER_FREECTX, (void (*)(void))never_called},
        {OSSL_FUNC_CIPHER_CIPHER, (void (*)(void))never_called},
        {OSSL_FUNC_CIPHER_GET_PARAMS, (void (*)(void))describe_nothing},
        {0},
    };
    static const OSSL_ALGORITHM ciphers[] = {
        {"id-aes128-ccm", " Provider = 'third', third.fast, level=3", functions, NULL}, {0}};
    static bool is_fetching;

    *no_store = 0;
    if (operation != OSSL_OP_CIPHER)
        return NULL;
    /* Some providers fetch as they answer, which leads back to the module. */
    if (!is_fetching) {
        is_fetching = true;
        EVP_CIPHER_free(try_fetch_cipher(library, "no such cipher", NULL));
        is_fetching = false;
    }
    return ciphers;
}

static OSSL_LIB_CTX *loading_into;

static int init_third(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
                      const OSSL_DISPATCH **out, void **provctx)
{
    static const OSSL_DISPATCH functions[] = {
        {OSSL_FUNC_PROVIDER_QUERY_OPERATION, (void (*)(void))query_third}, {0}};

    (void)handle;
    (void)in;
    *out = functions;
    *provctx = loading_into;
    return 1;
}

static OSSL_PROVIDER *load(OSSL_LIB_CTX *library, const char *name)
{
    loading_into = library;
    if (strstr(name, "third") != NULL)
        OSSL_PROVIDER_add_builtin(library, name, init_third);

    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(library, name);

    REQUIRE(provider != NULL, "cannot load %s", name);
    return provider;
}

/* Two library contexts that are treated alike, but for the module being in one. */
struct pair {
    struct setup ours;
    OSSL_LIB_CTX *stock;
    const char *story;
};

struct loaded {
    OSSL_PROVIDER *beside_us;
    OSSL_PROVIDER *in_stock;
};

static struct loaded load_in_both(const struct pair *pair, const char *name)
{
    return (struct loaded){load(pair->ours.library, name), load(pair->stock, name)};
}

static void unload_in_both(struct loaded loaded)
{
    OSSL_PROVIDER_unload(loaded.beside_us);
    OSSL_PROVIDER_unload(loaded.in_stock);
}

static void set_properties(const struct pair *pair, const char *properties)
{
    REQUIRE(EVP_set_default_properties(pair->ours.library, properties) == 1 &&
                EVP_set_default_properties(pair->stock, properties) == 1,
            "cannot set %s", properties);
}

static const char *server_of(const EVP_CIPHER *cipher)
{
    const char *name =
        cipher != NULL ? OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)) : "nobody";

    return strcmp(name, "default") == 0 || strcmp(name, "legacy") == 0 ? "sliced" : name;
}

static void compare_cipher(EVP_CIPHER *listed, void *argument)
{
    const struct pair *pair = argument;
    const char *name = EVP_CIPHER_get0_name(listed);
    EVP_CIPHER *ours = try_fetch_cipher(pair->ours.library, name, NULL);
    EVP_CIPHER *stock = try_fetch_cipher(pair->stock, name, NULL);

    if (!has_kernel(ours))
        CHECK(strcmp(server_of(ours), server_of(stock)) == 0, "%s: %s is from %s, not %s",
              pair->story, name, server_of(ours), server_of(stock));
    EVP_CIPHER_free(stock);
    EVP_CIPHER_free(ours);
}

static void compare_kdf(EVP_KDF *listed, void *argument)
{
    const struct pair *pair = argument;
    EVP_KDF *ours = EVP_KDF_fetch(pair->ours.library, EVP_KDF_get0_name(listed), NULL);
    EVP_KDF *stock = EVP_KDF_fetch(pair->stock, EVP_KDF_get0_name(listed), NULL);

    CHECK((ours != NULL) == (stock != NULL) || (ours != NULL && EVP_KDF_is_a(ours, "PBKDF2")),
          "%s: %s is %s", pair->story, EVP_KDF_get0_name(listed), ours != NULL ? "there" : "lost");
    ERR_clear_error();
    EVP_KDF_free(stock);
    EVP_KDF_free(ours);
}

/* `keyed` is a cipher that must take an opaque key, or NULL. */
static void compare(struct pair *pair, const char *story, const char *keyed)
{
    pair->story = story;
    EVP_CIPHER_do_all_provided(stock_library(), compare_cipher, pair);
    EVP_KDF_do_all_provided(stock_library(), compare_kdf, pair);
    if (keyed != NULL && skey_import != NULL)
        CHECK(opaque_key_serves(pair->ours.library, keyed) &&
                  opaque_key_serves(pair->ours.library, "AES-128-CTR"),
              "%s: an opaque key fails on %s, or on ours", story, keyed);
}

/* The null provider keeps OpenSSL from loading the default one unasked. */
static struct pair open_pair(struct loaded *null)
{
    const struct pair pair = {setup_open_alone(settings), OSSL_LIB_CTX_new(), NULL};

    *null = load_in_both(&pair, "null");
    set_properties(&pair, PREFERENCE);
    return pair;
}

static void close_pair(struct pair *pair, struct loaded null)
{
    unload_in_both(null);
    setup_close(&pair->ours);
    OSSL_LIB_CTX_free(pair->stock);
}

static void check_comings_and_goings(void)
{
    struct loaded null;
    struct pair pair = open_pair(&null);

    compare(&pair, "alone", "AES-128-GCM");

    const struct loaded legacy = load_in_both(&pair, "legacy");

    compare(&pair, "with the legacy provider, late", "RC4");

    const struct loaded standard = load_in_both(&pair, "default");

    compare(&pair, "with the default provider, later", "ChaCha20");
    compare(&pair, "with the legacy provider before it", "RC4");

    EVP_CIPHER *kept = try_fetch_cipher(pair.ours.library, "RC4", NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

    unload_in_both(legacy);
    compare(&pair, "without the legacy provider again", "ChaCha20");
    CHECK(EVP_EncryptInit_ex2(context, kept, (const uint8_t *)"sixteen bytes ok", NULL, NULL) == 1,
          "a cipher goes with its provider, though the program holds it");
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(kept);
    unload_in_both(standard);
    compare(&pair, "alone again", "AES-128-GCM");

    /* All that has left us as many activations as we had. */
    OSSL_PROVIDER_unload(pair.ours.sliced);
    pair.ours.sliced = NULL;
    CHECK(OSSL_PROVIDER_available(pair.ours.library, "sliced") == 0, "we cannot be unloaded");
    close_pair(&pair, null);
}

/* Were the module listed afresh, fetches on other threads would miss it meanwhile. */
static void check_legacy_after_default(void)
{
    struct loaded null;
    struct pair pair = open_pair(&null);
    const struct loaded standard = load_in_both(&pair, "default");

    compare(&pair, "with the default provider", "ChaCha20");

    EVP_CIPHER *before = try_fetch_cipher(pair.ours.library, "AES-128-CTR", NULL);
    const struct loaded legacy = load_in_both(&pair, "legacy");

    compare(&pair, "with the legacy provider after it", "ChaCha20");

    EVP_CIPHER *after = try_fetch_cipher(pair.ours.library, "AES-128-CTR", NULL);

    CHECK(has_kernel(before) && after == before, "loading the legacy provider deactivates us");
    CHECK(!opaque_key_serves(pair.stock, "RC4"), "OpenSSL takes a key where we do not");
    ERR_clear_error();
    EVP_CIPHER_free(after);
    EVP_CIPHER_free(before);
    unload_in_both(legacy);
    unload_in_both(standard);
    close_pair(&pair, null);
}

/* The third party's name decides whether it wins ties against the default provider. */
static void check_properties(const char *third_name, bool set_before_first_fetch)
{
    static const struct {
        const char *properties;
        const char *keyed;
    } cases[] = {
        {PREFERENCE ",provider!=legacy", "ChaCha20"},  {"?provider=sliced", "RC4"},
        {PREFERENCE ",provider!=default", "RC4"},      {PREFERENCE ",?provider=third", "ChaCha20"},
        {PREFERENCE ",?third.fast,-fips", "ChaCha20"}, {PREFERENCE ",?level=3,fips=no", "ChaCha20"},
        {PREFERENCE ",provider=default", NULL},        {PREFERENCE ",fips=yes", NULL},
    };

    for (size_t first = 0; first < (set_before_first_fetch ? COUNT_OF(cases) : 1); first++) {
        struct loaded null;
        struct pair pair = open_pair(&null);
        const struct loaded loaded[] = {load_in_both(&pair, third_name),
                                        load_in_both(&pair, "default"),
                                        load_in_both(&pair, "legacy")};

        for (size_t i = first; i < (set_before_first_fetch ? first + 1 : COUNT_OF(cases)); i++) {
            set_properties(&pair, cases[i].properties);
            compare(&pair, cases[i].properties, cases[i].keyed);
        }
        for (size_t i = 0; i < COUNT_OF(loaded); i++)
            unload_in_both(loaded[i]);
        close_pair(&pair, null);
    }
}

static void check_fips_mode(void)
{
    struct setup setup = setup_open(settings);

    EVP_set_default_properties(setup.library, PREFERENCE ",fips=yes");
    CHECK(try_fetch_cipher(setup.library, "AES-128-CTR", NULL) == NULL &&
              (skey_import == NULL || skey_import(setup.library, "GENERIC-SECRET",
                                                  (const uint8_t *)"key", 3, NULL) == NULL),
          "we serve under fips=yes");
    ERR_clear_error();
    setup_close(&setup);
}

static void check_older_host(void)
{
    struct setup setup = setup_open(settings);
    int no_store = 0;

    CHECK(try_fetch_cipher(setup.library, "ARIA-128-CCM", "provider=sliced") == NULL &&
              EVP_KDF_fetch(setup.library, "HKDF", "provider=sliced") == NULL &&
              OSSL_PROVIDER_query_operation(setup.sliced, 15, &no_store) == NULL,
          "we offer more than our own, in an OpenSSL without opaque keys");
    ERR_clear_error();
    setup_close(&setup);
}

/* OpenSSL's own objects may be freed after their library context. */
static void check_late_teardown(void)
{
    struct setup setup = setup_open(settings);
    OSSL_PROVIDER *legacy = load(setup.library, "legacy");
    EVP_CIPHER *cipher = try_fetch_cipher(setup.library, "ARIA-128-CCM", "provider=sliced");
    struct skey *key =
        skey_import(setup.library, "GENERIC-SECRET", (const uint8_t *)"key", 3, "provider=sliced");
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

    OSSL_PROVIDER_unload(legacy);
    setup_close(&setup);
    CHECK(key != NULL && EVP_EncryptInit_ex2(context, cipher, NULL, NULL, NULL) == 1,
          "a cipher goes with its library context");
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
    skey_free(key);
}

/* Returns how many allocations it took. */
static size_t check_without_allocation(size_t failing)
{
    arena_start(0);

    struct setup setup = setup_open(settings);
    const size_t for_loading = arena.allocations;

    arena.failing_allocation = failing > 0 ? for_loading + failing : 0;
    EVP_set_default_properties(setup.library, PREFERENCE);

    EVP_CIPHER *cipher = try_fetch_cipher(setup.library, "ARIA-128-CCM", NULL);

    CHECK(cipher != NULL, "allocation %zu fails, and a cipher is lost", failing);
    EVP_CIPHER_free(cipher);
    (void)opaque_key_serves(setup.library, "ARIA-192-CCM");

    const size_t taken = arena.allocations - for_loading;

    arena.failing_allocation = 0;
    EVP_set_default_properties(setup.library, "?provider=sliced");
    CHECK(opaque_key_serves(setup.library, "ARIA-128-CCM"),
          "allocation %zu fails, and opaque keys never recover", failing);
    setup_close(&setup);
    arena.active = false;
    CHECK(arena.releases == arena.allocations, "allocation %zu fails, and we leak", failing);
    return taken;
}

static atomic_size_t failed_threads;
static pthread_barrier_t start_line;

static void *use_keys(void *library)
{
    pthread_barrier_wait(&start_line);
    failed_threads += !opaque_key_serves(library, "ChaCha20") ||
                      !opaque_key_serves(library, "AES-128-CTR") ||
                      try_fetch_cipher(library, "no such cipher", NULL) != NULL;
    return NULL;
}

/* The threads race to the first fetch, in two library contexts at once. */
static void check_threads_and_fork(void)
{
    struct setup setups[] = {setup_open(settings), setup_open(settings)};
    pthread_t threads[THREAD_COUNT];
    int status = 0;

    for (size_t i = 0; i < COUNT_OF(setups); i++)
        EVP_set_default_properties(setups[i].library, PREFERENCE);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        REQUIRE(pthread_create(&threads[i], NULL, use_keys, setups[i % 2].library) == 0,
                "no thread");
    for (size_t i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);
    CHECK(failed_threads == 0, "opaque keys fail in a race");
    setup_close(&setups[0]);

    const pid_t child = fork();

    if (child == 0)
        _exit(!opaque_key_serves(setups[1].library, "ARIA-128-CCM"));
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0,
          "opaque keys fail after a fork, or once another library context has gone");
    setup_close(&setups[1]);
}

int main(void)
{
    arena_install();
    if (!OSSL_PROVIDER_available(stock_library(), "legacy"))
        return check_summary();
    check_comings_and_goings();
    check_fips_mode();
    if (skey_import == NULL) {
        check_older_host();
        return check_summary();
    }
    check_legacy_after_default();
    check_properties("a-third", true);
    check_properties("third", true);
    check_properties("third", false);
    check_late_teardown();
    for (size_t failing = check_without_allocation(0); failing > 0; failing--)
        check_without_allocation(failing);
    pthread_barrier_init(&start_line, NULL, THREAD_COUNT);
    for (size_t round = 0; round < ROUNDS; round++)
        check_threads_and_fork();
    return check_summary();
}
