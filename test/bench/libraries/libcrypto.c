#include "libraries/libcrypto.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tier.h"

#define LIST_SYMBOL(function) {#function, (void *)&crypto.function},

struct libcrypto crypto;

/*
 * OPENSSL_ia32cap has a word for CPUID leaf 1 (EDX, then ECX) and one for leaf 7 (EBX, ECX). The
 * high half of the third is EAX of leaf 7's subleaf 1.
 */
static void mask_features(cpu_features masked)
{
    static const struct {
        cpu_features feature;
        uint32_t leaf1_ecx;
        uint32_t leaf7_ebx;
        uint32_t leaf7_ecx;
        uint32_t subleaf1_eax;
    } bits[] = {
        {CPU_SSSE3, .leaf1_ecx = 1U << 9 | 1U << 19 | 1U << 20}, /* with SSE4 */
        {CPU_AVX, .leaf1_ecx = 1U << 28},
        {CPU_AVX2, .leaf7_ebx = 1U << 5},
        {CPU_BMI2, .leaf7_ebx = 1U << 3 | 1U << 8},
        {CPU_AESNI, .leaf1_ecx = 1U << 25},
        {CPU_PCLMUL, .leaf1_ecx = 1U << 1},
        {CPU_SHA, .leaf7_ebx = 1U << 29},
        {CPU_VAES, .leaf7_ecx = 1U << 9},
        {CPU_VPCLMUL, .leaf7_ecx = 1U << 10},
        {CPU_GFNI, .leaf7_ecx = 1U << 8},
        {CPU_AVX512, .leaf7_ebx = 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31},
        {CPU_VBMI, .leaf7_ecx = 1U << 1 | 1U << 6},
        {CPU_IFMA, .leaf7_ebx = 1U << 21},
        {CPU_SHA512, .subleaf1_eax = 1U << 0},
    };
    uint64_t leaf1 = 0;
    uint64_t leaf7 = 0;
    uint64_t subleaf1 = 0;
    char value[TEXT_SIZE];

    for (size_t i = 0; i < sizeof bits / sizeof bits[0]; i++) {
        if ((masked & bits[i].feature) != 0) {
            leaf1 |= (uint64_t)bits[i].leaf1_ecx << 32;
            leaf7 |= (uint64_t)bits[i].leaf7_ecx << 32 | bits[i].leaf7_ebx;
            subleaf1 |= (uint64_t)bits[i].subleaf1_eax << 32;
        }
    }
    /* Newer versions have five words, and clear any that is left out. */
    snprintf(value, sizeof value, "~0x%" PRIx64 ":~0x%" PRIx64 ":~0x%" PRIx64 ":~0x0:~0x0", leaf1,
             leaf7, subleaf1);
    if (masked != 0)
        setenv("OPENSSL_ia32cap", value, 1);
    else
        unsetenv("OPENSSL_ia32cap");
}

static bool load_libcrypto(const struct library_setup *setup, char text[TEXT_SIZE])
{
    const struct symbol symbols[] = {LIBCRYPTO_FUNCTIONS(LIST_SYMBOL){NULL, NULL}};

    crypto.setup = *setup;
    mask_features(setup->masked);
    if (!load_symbols(setup->path, symbols, text))
        return false;
    /* The machine's configuration might bring us in among the peers. */
    crypto.OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    if (crypto.OSSL_PROVIDER_load(NULL, "default") == NULL) {
        snprintf(text, TEXT_SIZE, "%s has no default provider", setup->path);
        return false;
    }
    return true;
}

bool libcrypto_load_stock(const struct library_setup *setup, char text[TEXT_SIZE])
{
    if (!load_libcrypto(setup, text))
        return false;

    const bool has_legacy = crypto.OSSL_PROVIDER_load(NULL, "legacy") != NULL;

    snprintf(text, TEXT_SIZE, "OpenSSL %s%s", crypto.OpenSSL_version(OPENSSL_VERSION_STRING),
             has_legacy ? "" : " (no legacy)");
    return true;
}

/* The options replace any settings in the environment, which the peers would not follow. */
static void apply_settings(const struct library_setup *setup)
{
    static const char prefix[] = "SLICED_";
    char text[TEXT_SIZE];

    for (size_t i = 0; environ[i] != NULL;) {
        const char *entry = environ[i];

        snprintf(text, sizeof text, "%.*s", (int)strcspn(entry, "="), entry);
        if (strncmp(text, prefix, strlen(prefix)) == 0)
            unsetenv(text);
        i += environ[i] == entry;
    }
    spell_features(text, sizeof text, setup->masked);
    setenv("SLICED_DISABLE", text, 1);
    if (setup->kernels != NULL)
        setenv("SLICED_KERNELS", setup->kernels, 1);
    if (setup->constant_time != NULL)
        setenv("SLICED_CONSTANT_TIME", setup->constant_time, 1);
}

bool libcrypto_load_sliced(const struct library_setup *setup, char text[TEXT_SIZE])
{
    /* OpenSSL would look for a relative path in its own folder of modules. */
    const char *module = realpath(setup->module, NULL);

    apply_settings(setup);
    if (!load_libcrypto(setup, text))
        return false;
    crypto.setup.module = module;
    crypto.sliced = module != NULL ? crypto.OSSL_PROVIDER_load(NULL, module) : NULL;
    if (crypto.sliced == NULL || !crypto.EVP_set_default_properties(NULL, "?provider=sliced")) {
        snprintf(text, TEXT_SIZE, "cannot load the provider %s", setup->module);
        return false;
    }
    snprintf(text, TEXT_SIZE, "%s in OpenSSL %s",
             setup->is_baseline ? "baseline" : "sliced " SLICED_VERSION,
             crypto.OpenSSL_version(OPENSSL_VERSION_STRING));
    return true;
}
