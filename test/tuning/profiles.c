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
    MOST_ROWS = 1024,
};

static void check_generic_has(void *unused, const struct kernel_traits *kernel, enum work work)
{
    (void)unused;
    CHECK(profile_cost(all_profiles, kernel->name, work) != NULL,
          "tuning/generic.tsv lacks %s for work %u; ./run tune %s adds it", kernel->name, work,
          kernel->name);
}

struct search {
    const struct cost *row;
    bool found;
};

static void compare_with_row(void *context, const struct kernel_traits *kernel, enum work work)
{
    struct search *search = context;

    search->found |= work == search->row->work && strcmp(kernel->name, search->row->kernel) == 0;
}

static void check_rows_are_needed(const struct profile *profile)
{
    for (const struct cost *row = profile->costs; row < profile->costs + profile->cost_count;
         row++) {
        struct search search = {.row = row};

        for_each_needed_row(compare_with_row, &search);
        CHECK(search.found, "tuning/%s.tsv: no kernel %s does work %u; delete the row",
              profile->name, row->kernel, row->work);
        CHECK(profile_cost(profile, row->kernel, row->work) == row, "%s: %s cannot be looked up",
              profile->name, row->kernel);
    }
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
        bool is_zen3;
    } cpus[] = {
        {"AuthenticAMD", 0x00a00f11, true},  /* Milan */
        {"AuthenticAMD", 0x00a20f10, true},  /* Vermeer */
        {"AuthenticAMD", 0x00a50f00, true},  /* Cezanne */
        {"AuthenticAMD", 0x00a10f11, false}, /* Genoa, between those */
        {"AuthenticAMD", 0x00a60f12, false}, /* Raphael */
        {"AuthenticAMD", 0x00b00f21, false}, /* Turin: the next family */
        {"GenuineIntel", 0x00a00f11, false},
    };

    for (size_t i = 0; i < COUNT_OF(cpus); i++)
        CHECK((strcmp(profile_name_for(cpus[i].vendor, cpus[i].signature), "zen3") == 0) ==
                  cpus[i].is_zen3,
              "%s %#x gets the wrong profile", cpus[i].vendor, cpus[i].signature);
    CHECK(strcmp(profile_name_for("UnheardOfCPU", 0x00a00f11), "generic") == 0,
          "an unknown CPU does not get the generic profile");

    for (const struct profile *profile = all_profiles; profile->name != NULL; profile++) {
        for (const struct cpu_range *range = profile->cpus; range->vendor != NULL; range++) {
            struct cpu_model model = {.family = range->family, .model = range->first_model};

            memcpy(model.vendor, range->vendor, sizeof model.vendor);
            for (; model.model <= range->last_model; model.model++)
                CHECK(profile_for(&model) == profile, "%s loses model %u", profile->name,
                      model.model);
        }
    }
}

static const struct host host = {.major_version = 3};

static bool rival_wins(struct kernel_policy policy, enum name_home home, uint64_t block_cost,
                       uint64_t long_cost_per_block)
{
    static struct toy_costs costs;
    const struct algorithm algorithm = {.home = home};

    set_toy_cost(&costs, (struct cost){"openssl-aes-aesni-sse", WORK_SERIAL, 1, .per_pass = 100});
    set_toy_cost(&costs, (struct cost){"openssl-aes-table", WORK_SERIAL, 1, .per_pass = 1000});
    policy.profile = &costs.profile;
    return default_provider_wins(
        &(struct offer){.algorithm = &algorithm, .host = &host, .policy = &policy},
        &(struct bid){&aes_cipher.reference->traits, WORK_SERIAL, block_cost,
                      long_cost_per_block * LONG_RUN_BLOCKS});
}

static void check_rule(void)
{
    const struct kernel_traits *const ours = &aes_cipher.reference->traits;
    const struct kernel_policy usual = {.features = WESTMERE};
    const struct kernel_policy with_tables = {.constant_time = CONSTANT_TIME_PREFERRED};

    CHECK(!rival_wins(usual, IN_DEFAULT_PROVIDER, 150, 110), "a loss within the margins withdraws");
    CHECK(rival_wins(usual, IN_DEFAULT_PROVIDER, 100, 111),
          "a loss on long runs does not withdraw");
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
    static struct cost rows[MOST_ROWS];
    struct profile copy = *profile;

    REQUIRE(profile->cost_count <= MOST_ROWS, "too many rows");
    copy.costs = memcpy(rows, profile->costs, profile->cost_count * sizeof *rows);
    for (struct cost *row = rows; row < rows + profile->cost_count; row++)
        if (strncmp(row->kernel, "openssl-", strlen("openssl-")) == 0)
            row->per_pass = row->per_pass * percent / 100;
    check_names(&copy, percent < 100 ? " with quicker rivals" : " with slower rivals");
}

int main(void)
{
    for_each_needed_row(check_generic_has, NULL);
    check_choice();
    check_rule();
    check_gcm_rivals();
    if (SLICED_ASM)
        check_sm4_instructions();
    if (!SLICED_ASM)
        skip("the profiles' rows and choices: this build has no assembly");
    for (const struct profile *profile = all_profiles; SLICED_ASM && profile->name != NULL;
         profile++) {
        check_rows_are_needed(profile);
        check_names(profile, "");
        check_names_with_error(profile, 95);
        check_names_with_error(profile, 105);
    }
    return check_summary();
}
