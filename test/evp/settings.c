/* The settings, from the environment and from openssl.cnf, by their effects. */
#include <ctype.h>
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/bytes.h"
#include "evp/support/offer.h"
#include "support/check.h"

static cpu_features native_features;
static char complaints[8192]; /* what the last call of open_noting_complaints put on stderr */

static struct setup open_noting_complaints(struct setup_settings settings)
{
    FILE *file = tmpfile();
    const int saved = dup(STDERR_FILENO);

    REQUIRE(file != NULL && saved >= 0 && dup2(fileno(file), STDERR_FILENO) >= 0,
            "cannot redirect stderr");
    const struct setup setup = setup_open(settings);

    fflush(stderr);
    dup2(saved, STDERR_FILENO);
    close(saved);
    rewind(file);
    complaints[fread(complaints, 1, sizeof complaints - 1, file)] = '\0';
    fclose(file);
    return setup;
}

static struct setup open_quietly(struct setup_settings settings)
{
    const struct setup setup = open_noting_complaints(settings);

    CHECK(complaints[0] == '\0', "[%s] complains: %s", setup.label, complaints);
    return setup;
}

static struct setup open_with_complaint(struct setup_settings settings, const char *a_choice)
{
    const struct setup setup = open_noting_complaints(settings);
    const char *newline = strchr(complaints, '\n');

    CHECK(newline != NULL && newline[1] == '\0' && strstr(complaints, "nonsense") != NULL &&
              strstr(complaints, a_choice) != NULL,
          "[%s] should name the value and %s in one line, but says: %s", setup.label, a_choice,
          complaints);
    return setup;
}

static bool serves(OSSL_LIB_CTX *library, const char *name)
{
    EVP_CIPHER *cipher = try_fetch_cipher(library, name, "?provider=sliced");
    const bool is_ours = has_kernel(cipher);

    EVP_CIPHER_free(cipher);
    return is_ours;
}

static bool says(const struct setup *setup, const char *text)
{
    const char *buildinfo = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, &buildinfo, 0),
                           OSSL_PARAM_END};

    return OSSL_PROVIDER_get_params(setup->sliced, params) == 1 && strstr(buildinfo, text) != NULL;
}

static void check_buildinfo(void)
{
    struct setup setup = open_quietly((struct setup_settings){0});
    char *name = NULL;
    char *version = NULL;
    int status = 0;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, &name, 0),
                           OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, &version, 0),
                           OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, &status), OSSL_PARAM_END};

    CHECK(OSSL_PROVIDER_get_params(setup.sliced, params) == 1 && name != NULL && version != NULL &&
              strcmp(version, SLICED_VERSION) == 0 && status == 1,
          "the provider's name, version or status is wrong");
    CHECK(says(&setup, "constant-time: standard;"), "the default is not `standard`");
    native_features = setup.features;
#if SLICED_ASM
    const cpu_features asked = CPU_SSSE3 | CPU_AVX | CPU_AVX2 | CPU_BMI2 | CPU_AESNI | CPU_PCLMUL;
    const cpu_features compilers_view = (__builtin_cpu_supports("ssse3") ? CPU_SSSE3 : 0) |
                                        (__builtin_cpu_supports("avx") ? CPU_AVX : 0) |
                                        (__builtin_cpu_supports("avx2") ? CPU_AVX2 : 0) |
                                        (__builtin_cpu_supports("bmi2") ? CPU_BMI2 : 0) |
                                        (__builtin_cpu_supports("aes") ? CPU_AESNI : 0) |
                                        (__builtin_cpu_supports("pclmul") ? CPU_PCLMUL : 0);

    CHECK((native_features & asked) == compilers_view, "buildinfo lists %#x, and the CPU has %#x",
          native_features & asked, compilers_view);
#endif
    setup_close(&setup);
}

static void check_disable(void)
{
    enum {
        ON_AVX2 = CPU_AVX2 | CPU_VAES | CPU_VPCLMUL | CPU_AVX512 | CPU_VBMI | CPU_SHA512 | CPU_IFMA
    };
    static const struct {
        const char *value;
        cpu_features lost;
    } cases[] = {
        {"", 0},
        {"ssse3", CPU_ALL & ~CPU_BMI2},
        {"avx", CPU_AVX | ON_AVX2},
        {"avx2", ON_AVX2},
        {"bmi2", CPU_BMI2},
        {"aesni", CPU_AESNI | CPU_VAES},
        {"pclmul", CPU_PCLMUL | CPU_VPCLMUL},
        {"sha", CPU_SHA},
        {"vaes", CPU_VAES},
        {"vpclmul", CPU_VPCLMUL},
        {"gfni", CPU_GFNI},
        {"avx512", CPU_AVX512 | CPU_VBMI | CPU_IFMA},
        {"vbmi", CPU_VBMI},
        {"ifma", CPU_IFMA},
        {"sha512", CPU_SHA512},
        {"all", CPU_ALL},
        {"  Bmi2 ,SHA,  aesNI ", CPU_BMI2 | CPU_SHA | CPU_AESNI | CPU_VAES},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct setup setup = open_quietly((struct setup_settings){.disable = cases[i].value});

        CHECK(setup.features == (native_features & ~cases[i].lost), "[%s] leaves %#x of %#x",
              setup.label, setup.features, native_features);
        setup_close(&setup);
    }
}

static bool offers(const OSSL_PROVIDER *provider, int operation, const char *names)
{
    int no_store = 0;
    const OSSL_ALGORITHM *entry = OSSL_PROVIDER_query_operation(provider, operation, &no_store);
    char wanted[128];
    char offered[256];

    snprintf(wanted, sizeof wanted, ":%.*s:", (int)strcspn(names, ":"), names);
    for (; entry != NULL && entry->algorithm_names != NULL; entry++) {
        snprintf(offered, sizeof offered, ":%s:", entry->algorithm_names);
        if (strcasestr(offered, wanted) != NULL)
            return true;
    }
    return false;
}

/* The released words are spelt here, since the list must not be its own judge. */
static void check_families(void)
{
    static const struct {
        const char *word;
        const char *prefix;
    } families[] = {
        {"aes", "AES-"},          {"aria", "ARIA-"},         {"sm4", "SM4-"},
        {"blowfish", "BF-"},      {"camellia", "CAMELLIA-"}, {"des", "DES-"},
        {"kasumi", "KASUMI-"},    {"misty1", "MISTY1-"},     {"serpent", "SERPENT-"},
        {"sha2", "SHA2-"},        {"sha1", "SHA1"},          {"hmac", "HMAC"},
        {"pbkdf2", "PBKDF2"},     {"twofish", "TWOFISH-"},   {"whirlpool", "WHIRLPOOL"},
        {"chacha20", "ChaCha20"},
    };

    _Static_assert(COUNT_OF(families) == FAMILY_COUNT, "a family is not tested");
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *prefix = families[i].prefix;
        const struct setup_settings settings = {.decline = families[i].word,
                                                .constant_time = "required"};
        struct setup setup = open_quietly(settings);
        struct setup alone = setup_open_alone(settings);

        for (size_t row = 0; row < ALGORITHM_COUNT; row++) {
            const char *name = first_name_of(&all_algorithms[row]);
            const char *relative = strcmp(name, "POLY1305") == 0 ? "ChaCha20" : name;
            const bool is_kept = strncmp(relative, prefix, strlen(prefix)) != 0;
            const bool is_offered = offers(alone.sliced, OSSL_OP_DIGEST, name) ||
                                    offers(alone.sliced, OSSL_OP_MAC, name) ||
                                    offers(alone.sliced, OSSL_OP_KDF, name) ||
                                    serves(setup.library, name);

            CHECK(is_offered == is_kept, "declining %s has the wrong effect on %s",
                  families[i].word, name);
        }
        setup_close(&alone);
        setup_close(&setup);
    }
}

/* Which group a name is in is for OpenSSL's own providers to say. Alone, we pass none on. */
static void check_groups(int operation)
{
    static const char *const groups[] = {"legacy", "extra", "all"};
    struct setup whole = setup_open_alone((struct setup_settings){.constant_time = "required"});
    OSSL_LIB_CTX *stock = OSSL_LIB_CTX_new();
    OSSL_PROVIDER *standard = OSSL_PROVIDER_load(stock, "default");
    OSSL_PROVIDER *legacy = OSSL_PROVIDER_load(stock, "legacy");
    int no_store = 0;
    const OSSL_ALGORITHM *ours = OSSL_PROVIDER_query_operation(whole.sliced, operation, &no_store);

    REQUIRE(standard != NULL && legacy != NULL && ours != NULL, "a provider is missing");
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        struct setup setup = setup_open_alone(
            (struct setup_settings){.decline = groups[i], .constant_time = "required"});

        for (const OSSL_ALGORITHM *entry = ours; entry->algorithm_names != NULL; entry++) {
            const char *names = entry->algorithm_names;
            const char *group = offers(legacy, operation, names) ? "legacy" : "extra";
            const bool is_declined =
                strcmp(groups[i], "all") == 0 ||
                (!offers(standard, operation, names) && strcmp(groups[i], group) == 0);

            CHECK(offers(setup.sliced, operation, names) != is_declined,
                  "declining %s has the wrong effect on %s", groups[i], names);
            CHECK(strstr(entry->property_definition, "sliced.preferred=yes") != NULL,
                  "%s lacks a property", names);
        }
        setup_close(&setup);
    }
    OSSL_PROVIDER_unload(legacy);
    OSSL_PROVIDER_unload(standard);
    OSSL_LIB_CTX_free(stock);
    setup_close(&whole);
}

static bool runs_on(const struct setup *setup, const struct algorithm *algorithm,
                    const struct kernel *kernel)
{
    struct offer offer;

    if (!offer_open(&offer, setup, first_name_of(algorithm)))
        return false;
    const bool is_in_use = offer.kernels[ENCRYPT] == kernel;

    offer_close(&offer);
    return is_in_use;
}

/* Naming a kernel overrides fallback and speed, but neither the CPU nor `required`. */
static void check_kernel(const struct algorithm *algorithm, const struct kernel *kernel)
{
    const struct kernel_traits *traits = &kernel->traits;
    const bool can_run = (traits->needs & ~native_features) == 0;
    char shouted[KERNEL_NAME_BYTES + 1] = " ";

    if (kernel->code_for(OP_CTR) == NULL && kernel->code_for(OP_ECB_ENCRYPT) == NULL)
        return;
    for (size_t i = 0; traits->name[i] != '\0'; i++)
        shouted[i + 1] = (char)toupper((unsigned char)traits->name[i]);
    struct setup setup = open_quietly((struct setup_settings){.kernels = shouted});

    CHECK(runs_on(&setup, algorithm, kernel) == can_run, "[%s] has the wrong effect", setup.label);
    setup_close(&setup);
    setup = open_quietly((struct setup_settings){
        .kernels = traits->name,
        .disable = traits->constant_time ? "all" : NULL,
        .constant_time = "required",
    });
    CHECK(runs_on(&setup, algorithm, kernel) == (traits->constant_time && traits->needs == 0),
          "[%s] has the wrong effect", setup.label);
    setup_close(&setup);
}

/* An unknown value costs one line; the rest of its list still counts. */
static void check_unknown_values(void)
{
    struct setup setup =
        open_with_complaint((struct setup_settings){.disable = "nonsense,bmi2"}, "vpclmul");

    CHECK(setup.features == (native_features & ~(cpu_features)CPU_BMI2), "bmi2 was not disabled");
    setup_close(&setup);

    setup = open_with_complaint(
        (struct setup_settings){.decline = "nonsense, AES", .constant_time = "required"},
        "camellia");
    CHECK(!serves(setup.library, "AES-128-CTR") && serves(setup.library, "CAMELLIA-128-CTR"),
          "AES alone should be declined");
    setup_close(&setup);

    setup = open_with_complaint((struct setup_settings){.kernels = "aes-portable,nonsense",
                                                        .disable = "all",
                                                        .constant_time = "preferred"},
                                "camellia-portable");
    CHECK(serves(setup.library, "AES-128-CTR"), "aes-portable was not chosen");
    setup_close(&setup);

    setup = open_with_complaint(
        (struct setup_settings){.constant_time = "nonsense", .disable = "all"}, "preferred");
    CHECK(says(&setup, "constant-time: required;"), "an unknown policy must count as required");
    setup_close(&setup);
}

/* Under `preferred`, and with no kernel named, the generic profile leaves plain SSE2's AES to
 * OpenSSL. */
static void expect_configured(const char *section, struct setup_settings environment,
                              bool serves_aes)
{
    char path[] = P_tmpdir "/sliced-settings-XXXXXX";
    const int file = mkstemp(path);
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();

    REQUIRE(file >= 0 && library != NULL, "cannot write a configuration file");
    dprintf(file,
            "openssl_conf = init\n[init]\nproviders = providers\n"
            "[providers]\nsliced = sliced\ndefault = stock\n[stock]\nactivate = 1\n"
            "[sliced]\nmodule = %s/sliced.so\nactivate = 1\ntuning = generic\n%s\n",
            module_folder(), section);
    close(file);
    export_settings(environment);
    CHECK(OSSL_LIB_CTX_load_config(library, path) == 1 && serves(library, "CAMELLIA-128-GCM") &&
              serves(library, "AES-128-CTR") == serves_aes,
          "this section has the wrong effect:\n%s", section);
    OSSL_LIB_CTX_free(library);
    unlink(path);
}

static void check_configuration_file(void)
{
    static const char preferred[] = "disable = all\nconstant-time = preferred";
    static const char declined[] = "constant-time = required\ndecline = aes";
    static const char named[] = "disable = all\nconstant-time = preferred\nkernels = aes-portable";
    const struct setup_settings unset = {0};

    expect_configured("disable = all", unset, true);
    expect_configured(preferred, unset, false);
    expect_configured(preferred, (struct setup_settings){"", "", "", "", ""}, false);
    expect_configured(preferred, (struct setup_settings){.constant_time = "standard"}, true);
    expect_configured("disable = sha\nconstant-time = required",
                      (struct setup_settings){.disable = "all", .constant_time = "preferred"},
                      false);
    expect_configured(declined, unset, false);
    expect_configured(declined, (struct setup_settings){.decline = "des"}, true);
    expect_configured(named, unset, true);
    expect_configured(named, (struct setup_settings){.kernels = "camellia-portable"}, false);
}

/* A later load, with other settings, must not reach into an earlier one. */
static void check_loads_are_separate(void)
{
    struct setup first =
        open_quietly((struct setup_settings){.disable = "all", .constant_time = "required"});
    struct setup second = open_quietly((struct setup_settings){.decline = "aes"});

    CHECK(!serves(second.library, "AES-128-CTR"), "the second load has the first one's settings");
    setup_close(&second);
    CHECK(serves(first.library, "AES-128-CTR"), "the first load has the second one's settings");
    setup_close(&first);
}

int main(void)
{
    check_buildinfo();
    check_disable();
    check_families();
    for (size_t i = 0; i < ALGORITHM_COUNT; i++) {
        const struct algorithm *algorithm = &all_algorithms[i];

        if (algorithm->mode != MODE_CTR ||
            (algorithm->key_bytes > 16 && algorithm->family != FAMILY_DES))
            continue;
        for (struct kernel_walk walk = cipher_kernels(cipher_of(algorithm)); kernel_next(&walk);)
            check_kernel(algorithm, walk.entry);
    }
    check_groups(OSSL_OP_CIPHER);
    check_groups(OSSL_OP_DIGEST);
    check_groups(OSSL_OP_MAC);
    check_groups(OSSL_OP_KDF);
    check_unknown_values();
    check_configuration_file();
    check_loads_are_separate();
    return check_summary();
}
