/* The profiles that the build has: what they hold, which CPU gets which, and what they withdraw. */
#include <openssl/crypto.h>

#include "costs/needed.h"
#include "kernels/toy_costs.h"
#include "openssl/registry/registry.h"
#include "openssl/registry/rivals.h"
#include "primitives/block/aes.h"

enum {
    WESTMERE = CPU_SSSE3 | CPU_AESNI | CPU_PCLMUL,
    SANDY_BRIDGE = WESTMERE | CPU_AVX,
    HASWELL = SANDY_BRIDGE | CPU_AVX2 | CPU_BMI2,
    ZEN_3 = HASWELL | CPU_SHA | CPU_VAES | CPU_VPCLMUL,
    ZEN_4 = CPU_ALL & ~CPU_SHA512,
    MOST_SLOTS = 1024,
};

static void check_profiles_have(void *unused, const struct kernel_traits *kernel, enum work work)
{
    const struct profile *profile = all_profiles;

    (void)unused;
    while (profile->name != NULL && profile_cost(profile, kernel->name, work) != NULL)
        profile++;
    CHECK(profile->name == NULL, "%s lacks %s %s; ./run tune, or else its --model, adds it",
          profile->name, kernel->name, work_names[work]);
}

/* `signature` is CPUID's, with the extended family and model in their own bits. */
static const char *profile_name_for(const char vendor[12], uint32_t signature)
{
    struct cpu_report report = {.highest_leaf = 7, .signature = signature};

    memcpy(report.vendor, vendor, sizeof report.vendor);

    const struct cpu_model model = cpu_model_of(&report);

    return profile_for(&model)->name;
}

static void check_choice(void)
{
    static const struct {
        const char *vendor;
        uint32_t signature;
        const char *profile;
    } cpus[] = {
        {"AuthenticAMD", 0x00800f12, "generic"},        /* Naples, which is Zen 1 */
        {"AuthenticAMD", 0x00830f10, "zen2"},           /* Rome */
        {"AuthenticAMD", 0x00870f10, "zen2"},           /* Matisse */
        {"AuthenticAMD", 0x00a00f11, "zen3"},           /* Milan */
        {"AuthenticAMD", 0x00a20f10, "zen3"},           /* Vermeer */
        {"AuthenticAMD", 0x00a50f00, "zen3"},           /* Cezanne */
        {"AuthenticAMD", 0x00a10f11, "zen4"},           /* Genoa, between those */
        {"AuthenticAMD", 0x00a60f12, "zen4"},           /* Raphael */
        {"AuthenticAMD", 0x00b00f21, "zen5"},           /* Turin */
        {"AuthenticAMD", 0x00b40f40, "zen5"},           /* Granite Ridge */
        {"GenuineIntel", 0x000306a9, "generic"},        /* Ivy Bridge */
        {"GenuineIntel", 0x000306f2, "haswell"},        /* Haswell-EP */
        {"GenuineIntel", 0x000406f1, "haswell"},        /* Broadwell-EP */
        {"GenuineIntel", 0x00050657, "skylake"},        /* Cascade Lake */
        {"GenuineIntel", 0x000906ea, "skylake"},        /* Coffee Lake */
        {"GenuineIntel", 0x000606a6, "icelake"},        /* Ice Lake-SP */
        {"GenuineIntel", 0x000806c1, "icelake"},        /* Tiger Lake */
        {"GenuineIntel", 0x000806f8, "sapphirerapids"}, /* Sapphire Rapids */
        {"GenuineIntel", 0x000c06f2, "sapphirerapids"}, /* Emerald Rapids */
        {"GenuineIntel", 0x00090672, "alderlake"},      /* Alder Lake */
        {"GenuineIntel", 0x000b0671, "alderlake"},      /* Raptor Lake */
        {"GenuineIntel", 0x000b06e0, "generic"},        /* Alder Lake-N has only small cores */
        {"GenuineIntel", 0x00a00f11, "generic"},        {"UnheardOfCPU", 0x00a00f11, "generic"},
    };

    for (size_t i = 0; i < COUNT_OF(cpus); i++)
        CHECK(strcmp(profile_name_for(cpus[i].vendor, cpus[i].signature), cpus[i].profile) == 0,
              "%s %#x does not get %s", cpus[i].vendor, cpus[i].signature, cpus[i].profile);
}

static const struct host host = {.major_version = 3};

static bool rival_wins(struct kernel_policy policy, enum name_home home, uint64_t block_cost,
                       uint64_t long_cost_per_block)
{
    static struct toy_costs costs;
    const struct algorithm algorithm = {.home = home};
    const struct kernel_traits aesni = {"aesni", CPU_AESNI, .primitive = &aes_cipher};

    set_toy_cost(&costs,
                 (struct toy_cost){"openssl-aes-aesni-sse", WORK_SERIAL, 1, .per_pass = 100});
    set_toy_cost(&costs, (struct toy_cost){"openssl-aes-table", WORK_SERIAL, 1, .per_pass = 1000});
    costs.profile.is_modelled = policy.profile != NULL && policy.profile->is_modelled;
    policy.profile = &costs.profile;
    return default_provider_wins(
        &(struct offer){.algorithm = &algorithm, .host = &host, .policy = &policy},
        &(struct bid){policy.named_count > 0 ? policy.named[0] : &aesni, WORK_SERIAL, block_cost,
                      long_cost_per_block * LONG_RUN_BLOCKS});
}

static void check_rule(void)
{
    const struct kernel_traits *const ours = &aes_cipher.reference->traits;
    const struct kernel_policy usual = {.features = WESTMERE};
    const struct profile model = {.is_modelled = true};
    const struct kernel_policy modelled = {.features = WESTMERE, .profile = &model};
    const struct kernel_policy with_tables = {.constant_time = CONSTANT_TIME_PREFERRED};

    CHECK(!rival_wins(usual, IN_DEFAULT_PROVIDER, 150, 110), "a loss within the margins withdraws");
    CHECK(rival_wins(usual, IN_DEFAULT_PROVIDER, 100, 111),
          "a loss on long runs does not withdraw");
    CHECK(!rival_wins(modelled, IN_DEFAULT_PROVIDER, 185, 145) &&
              rival_wins(modelled, IN_DEFAULT_PROVIDER, 100, 146),
          "a modelled loss must withdraw, but only beyond the model's error");
    CHECK(rival_wins(usual, IN_DEFAULT_PROVIDER, 151, 1), "a loss on short runs does not withdraw");
    CHECK(!rival_wins(with_tables, IN_DEFAULT_PROVIDER, 900, 900),
          "a rival that the CPU cannot run wins");
    CHECK(rival_wins(with_tables, IN_DEFAULT_PROVIDER, 9000, 9000) &&
              !rival_wins((struct kernel_policy){0}, IN_DEFAULT_PROVIDER, 9000, 9000),
          "a table must win under `preferred`, and only there");
    CHECK(!rival_wins(usual, IN_LEGACY_PROVIDER, 900, 900) &&
              !rival_wins(usual, NOT_IN_OPENSSL, 900, 900),
          "a name that the default provider lacks is withdrawn");
    CHECK(!rival_wins((struct kernel_policy){WESTMERE, .constant_time = CONSTANT_TIME_REQUIRED},
                      IN_DEFAULT_PROVIDER, 900, 900),
          "`required` falls back");
    CHECK(!rival_wins((struct kernel_policy){WESTMERE, .named = &ours, .named_count = 1},
                      IN_DEFAULT_PROVIDER, 900, 900),
          "a named kernel falls back");
}

/* OpenSSL's GCM has tables unless it has both AES-NI and PCLMUL, however quick it may be. */
static void check_gcm_rivals(void)
{
    static const cpu_features cpus[] = {CPU_SSSE3, CPU_SSSE3 | CPU_AESNI, CPU_SSSE3 | CPU_PCLMUL,
                                        WESTMERE};
    const struct algorithm gcm = {.home = IN_DEFAULT_PROVIDER};
    const struct bid dear = {&aes_cipher.reference->traits, WORK_GCM, UINT32_MAX, UINT32_MAX};

    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        const struct kernel_policy policy = {.features = cpus[i]};

        CHECK(default_provider_wins(&(struct offer){&gcm, .host = &host, .policy = &policy},
                                    &dear) == (cpus[i] == WESTMERE),
              "features %#x: GCM is wrongly kept or withdrawn", cpus[i]);
    }
}

static bool is_listed(const struct registry *registry, const struct algorithm *algorithm)
{
    const OSSL_ALGORITHM *listed =
        registry_algorithms(registry, all_modes[algorithm->mode]->operation);

    while (listed != NULL && listed->algorithm_names != NULL &&
           listed->algorithm_names != algorithm->names)
        listed++;
    return listed != NULL && listed->algorithm_names != NULL;
}

/* From 3.6 OpenSSL runs them, and we have no such kernel. */
static void check_sm4_instructions(void)
{
    const struct provider provider = {
        .host = {.allocator = {CRYPTO_malloc, CRYPTO_free}, 3, 6, .uses_sm4_instructions = true},
        .policy.features = CPU_ALL};
    struct registry *registry = registry_new(&provider);

    REQUIRE(registry != NULL, "out of memory");
    for (const struct algorithm *each = all_algorithms; each < all_algorithms + ALGORITHM_COUNT;
         each++)
        CHECK(is_listed(registry, each) == (each->family != FAMILY_SM4),
              "beside SM4's instructions, %s is wrongly offered or withdrawn", each->names);
    registry_free(registry, &provider.host.allocator);
}

/* As docs/configuring.md promises. */
static bool is_left_to_openssl(const struct algorithm *algorithm,
                               const struct kernel_policy *policy)
{
    const cpu_features features = policy->features;

    if (algorithm->family == FAMILY_AES)
        return policy->constant_time == CONSTANT_TIME_PREFERRED &&
               (features & (algorithm->mode == MODE_GCM ? CPU_AESNI : CPU_SSSE3)) == 0;
    if (algorithm->family == FAMILY_ARIA || algorithm->family == FAMILY_SM4) {
        const bool is_sm4 = algorithm->family == FAMILY_SM4;
        const enum mode_id mode = algorithm->mode;
        const bool is_serial =
            mode == MODE_CBC || mode == MODE_CFB || mode == MODE_OFB || mode == MODE_CCM;

        return policy->constant_time == CONSTANT_TIME_PREFERRED && !(is_sm4 && mode == MODE_GCM) &&
               (features & (is_sm4 && is_serial ? CPU_AESNI : CPU_SSSE3)) == 0;
    }
    return (algorithm->family == FAMILY_SHA1 || algorithm->family == FAMILY_SHA2 ||
            algorithm->family == FAMILY_HMAC || algorithm->family == FAMILY_PBKDF2) &&
           (features & CPU_AVX2) == 0;
}

static void check_names(const struct profile *profile, const char *detail)
{
    static const cpu_features cpus[] = {
        0,     CPU_SSSE3,        WESTMERE, SANDY_BRIDGE, HASWELL, HASWELL | CPU_AVX512,
        ZEN_3, ZEN_3 | CPU_GFNI, ZEN_4,    CPU_ALL};

    for (size_t i = 0; i < 2 * COUNT_OF(cpus); i++) {
        const enum constant_time setting =
            i % 2 == 0 ? CONSTANT_TIME_STANDARD : CONSTANT_TIME_PREFERRED;
        const struct provider provider = {
            .host = {.allocator = {CRYPTO_malloc, CRYPTO_free}, .major_version = 4},
            .policy = {cpus[i / 2], setting, .profile = profile}};

        /* On fewer features than a core has, whether a table wins depends on that core. */
        if (profile != all_profiles && setting == CONSTANT_TIME_PREFERRED &&
            (cpus[i / 2] & (profile->is_modelled ? CPU_AVX2 : CPU_GFNI)) == 0)
            continue;

        struct registry *registry = registry_new(&provider);

        REQUIRE(registry != NULL, "out of memory");
        for (const struct algorithm *each = all_algorithms; each < all_algorithms + ALGORITHM_COUNT;
             each++)
            CHECK(is_listed(registry, each) != is_left_to_openssl(each, &provider.policy),
                  "%s%s, features %#x, %s: %s is wrongly offered or withdrawn", profile->name,
                  detail, cpus[i / 2], constant_time_name(setting), each->names);
        registry_free(registry, &provider.host.allocator);
    }
}

/* The same names, had every rival been measured this much quicker or slower. */
static void check_names_with_error(const struct profile *profile, uint32_t percent)
{
    static struct cost slots[MOST_SLOTS];
    struct profile copy = *profile;

    REQUIRE(profile->slot_count <= MOST_SLOTS, "too many rows");
    copy.costs = memcpy(slots, profile->costs, profile->slot_count * sizeof *slots);
    for (const struct kernel_traits *rival = rivals; rival->name != NULL; rival++) {
        for (enum work work = 0; work < WORK_COUNT; work++) {
            struct cost *row = &slots[cost_slot(&copy, cost_key(rival->name, work))];

            row->per_pass = row->per_pass * percent / 100;
        }
    }
    check_names(&copy, percent < 100 ? " with quicker rivals" : " with slower rivals");
}

int main(void)
{
    for_each_needed_row(check_profiles_have, NULL);
    check_choice();
    check_rule();
    check_gcm_rivals();
    if (SLICED_ASM)
        check_sm4_instructions();
    if (!SLICED_ASM)
        skip("the profiles' choices: this build has no assembly");
    for (const struct profile *profile = all_profiles; SLICED_ASM && profile->name != NULL;
         profile++) {
        check_names(profile, "");
        check_names_with_error(profile, 95);
        check_names_with_error(profile, 105);
    }
    return check_summary();
}
