#include "evp/support/setup.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/bytes.h"
#include "primitives/polyhash/ghash.h"
#include "support/check.h"
#include "support/emulated.h"
#include "support/kernel_lookup.h"
#include "support/this_cpu.h"

/* What to disable to get each kind of CPU that has kernels of its own. */
static const char *const tiers[] = {
    NULL,
    "vbmi,gfni,vaes,vpclmul,sha,sha512",   /* Skylake-X */
    "avx512,sha512",                       /* Alder Lake */
    "avx512,gfni,sha512",                  /* Zen 3 */
    "avx512,gfni,vaes,vpclmul,sha,sha512", /* Haswell */
    "avx512,gfni,aesni,pclmul,sha,sha512", /* Haswell, with AES-NI turned off */
    "avx2,bmi2,gfni,vaes,vpclmul,sha",     /* Sandy Bridge */
    "avx2,bmi2,gfni,aesni,pclmul,sha",     /* Sandy Bridge, likewise */
    "avx,bmi2,gfni,vaes,vpclmul",          /* Goldmont */
    "avx,bmi2,gfni,aesni,pclmul,sha",      /* Core 2 */
    "all",
};

static const char *const timings[] = {NULL, "preferred", "required"};

enum {
    TIER_COUNT = COUNT_OF(tiers),
    MIX_TEXT_BYTES = 2048,
};

const char *module_folder(void)
{
    const char *folder = getenv("SLICED_MODULE_DIR");

    return folder != NULL ? folder : BUILD_FOLDER;
}

static void export_one(const char *variable, const char *value)
{
    REQUIRE((value != NULL ? setenv(variable, value, 1) : unsetenv(variable)) == 0, "cannot set %s",
            variable);
}

void export_settings(struct setup_settings settings)
{
    export_one("SLICED_DISABLE", settings.disable);
    export_one("SLICED_DECLINE", settings.decline);
    export_one("SLICED_KERNELS", settings.kernels);
    export_one("SLICED_CONSTANT_TIME", settings.constant_time);
    export_one("SLICED_TUNING", settings.tuning);
}

static bool has_word(const char *text, const char *word)
{
    static const char separators[] = " ,;:()";

    while (*text != '\0') {
        const size_t length = strcspn(text, separators);

        if (length == strlen(word) && memcmp(text, word, length) == 0)
            return true;
        text += length + strspn(text + length, separators);
    }
    return false;
}

static cpu_features features_in_buildinfo(const OSSL_PROVIDER *sliced)
{
    char *buildinfo = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, &buildinfo, 0),
                           OSSL_PARAM_END};
    cpu_features features = 0;

    REQUIRE(OSSL_PROVIDER_get_params(sliced, params) == 1 && buildinfo != NULL, "no buildinfo");
    for (size_t i = 0; i < CPU_FEATURE_COUNT; i++)
        if (has_word(buildinfo, cpu_feature_name(i)))
            features |= UINT32_C(1) << i;
    return features;
}

static const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

struct setup setup_open_alone(struct setup_settings settings)
{
    struct setup setup = {.library = OSSL_LIB_CTX_new(), .settings = settings};

    export_settings(settings);
    REQUIRE(setup.library != NULL &&
                OSSL_PROVIDER_set_default_search_path(setup.library, module_folder()) == 1,
            "cannot make a library context");
    setup.sliced = OSSL_PROVIDER_load(setup.library, "sliced");
    REQUIRE(setup.sliced != NULL, "cannot load sliced.so from %s", module_folder());
    OSSL_PROVIDER_set_default_search_path(setup.library, NULL);
    setup.features = features_in_buildinfo(setup.sliced);
    snprintf(setup.label, sizeof setup.label, "disable=%s kernels=%s constant-time=%s",
             or_empty(settings.disable), or_empty(settings.kernels),
             or_empty(settings.constant_time));
    return setup;
}

struct setup setup_open(struct setup_settings settings)
{
    struct setup setup = setup_open_alone(settings);

    setup.default_provider = OSSL_PROVIDER_load(setup.library, "default");
    REQUIRE(setup.default_provider != NULL, "cannot load the default provider");
    return setup;
}

void setup_close(struct setup *setup)
{
    OSSL_PROVIDER_unload(setup->default_provider);
    OSSL_PROVIDER_unload(setup->sliced);
    OSSL_LIB_CTX_free(setup->library);
}

enum constant_time setup_constant_time(const struct setup *setup)
{
    const char *text = or_empty(setup->settings.constant_time);

    if (text[0] == '\0' || strcmp(text, "standard") == 0)
        return CONSTANT_TIME_STANDARD;
    return strcmp(text, "preferred") == 0 ? CONSTANT_TIME_PREFERRED : CONSTANT_TIME_REQUIRED;
}

bool setup_requires_constant_time(const struct setup *setup)
{
    return setup_constant_time(setup) == CONSTANT_TIME_REQUIRED;
}

bool setup_promises_constant_time(const struct setup *setup)
{
    if (setup_constant_time(setup) != CONSTANT_TIME_STANDARD)
        return setup_requires_constant_time(setup);
    for (const struct kernel_traits *const *kernel = generated_kernels; *kernel != NULL; kernel++)
        if (!(*kernel)->constant_time &&
            strcasestr(or_empty(setup->settings.kernels), (*kernel)->name) != NULL)
            return false;
    return true;
}

static void open_and_visit(struct setup_settings settings, const struct cipher *only_cipher,
                           setup_fn *visit)
{
    struct setup setup = setup_open(settings);

    setup.only_cipher = only_cipher;
    setup.only_gcm = settings.kernels != NULL && only_cipher == NULL;
    setup.is_one_of_many = true;
    setup.only_if_stricter = setup_requires_constant_time(&setup);
    visit(&setup);
    setup_close(&setup);
}

void for_each_tier(setup_fn *visit)
{
    cpu_features seen[TIER_COUNT];

    for (size_t i = 0; i < TIER_COUNT; i++) {
        struct setup setup = setup_open((struct setup_settings){.disable = tiers[i]});
        size_t first = 0;

        seen[i] = setup.features;
        setup_close(&setup);
        while (seen[first] != seen[i])
            first++;
        if (first < i || tested_without_emulator(seen[i]))
            continue;
        for (size_t j = 0; j < COUNT_OF(timings); j++)
            open_and_visit((struct setup_settings){tiers[i], .constant_time = timings[j]}, NULL,
                           visit);
    }
}

static void append_word(char text[MIX_TEXT_BYTES], const char *word)
{
    const size_t used = strlen(text);

    snprintf(text + used, MIX_TEXT_BYTES - used, "%s,", word);
}

static void name_at_random(char kernels[MIX_TEXT_BYTES], struct kernel_walk walk)
{
    for (size_t count = random_below(4); count > 0; count--)
        append_word(kernels, kernel_at(walk, random_below(kernel_count(walk)))->name);
}

static void visit_mix(cpu_features absent, setup_fn *visit)
{
    char disable[MIX_TEXT_BYTES] = "";
    char kernels[MIX_TEXT_BYTES] = "";

    for (size_t i = 0; i < CPU_FEATURE_COUNT; i++)
        if ((absent >> i & 1) != 0)
            append_word(disable, cpu_feature_name(i));
    name_at_random(kernels, ghash_kernels());
    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++)
        name_at_random(kernels, cipher_kernels(*cipher));

    struct setup setup = setup_open((struct setup_settings){
        .disable = disable,
        .kernels = one_in(2) ? kernels : NULL,
        .constant_time = one_in(2) ? "preferred" : timings[random_below(COUNT_OF(timings))],
    });

    visit(&setup);
    setup_close(&setup);
}

void for_each_mix(size_t stride, setup_fn *visit)
{
    const cpu_features present = this_cpu_features();
    size_t count = 0;

    for (cpu_features kept = 0; kept <= CPU_ALL; kept++)
        if (cpu_without(kept & present, 0) == kept && count++ % stride == 0)
            visit_mix(present & ~kept, visit);
}

/* Returns how many kernels this CPU cannot run. */
static size_t for_each_kernel(struct kernel_walk walk, const struct cipher *cipher, setup_fn *visit)
{
    size_t unreached = 0;

    while (kernel_next(&walk)) {
        const struct kernel_traits *kernel = walk.traits;
        const struct setup_settings settings = {
            .kernels = kernel->name, .constant_time = kernel->constant_time ? NULL : "preferred"};

        if ((kernel->needs & ~this_cpu_features()) != 0)
            unreached++;
        else if (!tested_without_emulator(kernel->needs))
            open_and_visit(settings, cipher, visit);
    }
    return unreached;
}

void for_each_setup(setup_fn *visit)
{
    for_each_tier(visit);
    size_t unreached = for_each_kernel(ghash_kernels(), NULL, visit);

    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++)
        unreached += for_each_kernel(cipher_kernels(*cipher), *cipher, visit);
    if (unreached > 0)
        skip("%zu kernels through EVP: this CPU cannot run them", unreached);
}

OSSL_LIB_CTX *stock_library(void)
{
    static OSSL_LIB_CTX *library;

    if (library == NULL) {
        library = OSSL_LIB_CTX_new();
        REQUIRE(library != NULL && OSSL_PROVIDER_load(library, "default") != NULL,
                "cannot load the default provider");
        if (OSSL_PROVIDER_load(library, "legacy") == NULL)
            skip("comparisons with OpenSSL's legacy provider: it is not installed");
        ERR_clear_error();
    }
    return library;
}

bool stock_keeps_sm4(void)
{
    const struct cpu_report report = cpu_read_report();

    return OpenSSL_version_num() >= 0x30600000 && cpu_has_sm4(&report);
}

EVP_CIPHER *try_fetch_cipher(OSSL_LIB_CTX *library, const char *name, const char *query)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, name, query);

    ERR_clear_error();
    return cipher;
}

bool is_provider(const OSSL_PROVIDER *provider, const char *name)
{
    return provider != NULL && strcmp(OSSL_PROVIDER_get0_name(provider), name) == 0;
}

bool has_kernel(const EVP_CIPHER *cipher)
{
    return cipher != NULL && is_provider(EVP_CIPHER_get0_provider(cipher), "sliced") &&
           OSSL_PARAM_locate_const(EVP_CIPHER_gettable_ctx_params(cipher), "kernel") != NULL;
}

bool is_passed_on(const struct setup *setup, const char *name)
{
    EVP_CIPHER *cipher = try_fetch_cipher(setup->library, name, "provider=sliced");
    const bool passed_on = cipher != NULL && !has_kernel(cipher);

    EVP_CIPHER_free(cipher);
    return passed_on;
}
