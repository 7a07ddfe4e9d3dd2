/* The planner keeps 512-bit code from the CPUs that it slows, whatever the profile, unless named.
 */
#include <string.h>

#include "core/bytes.h"
#include "core/planner.h"
#include "support/check.h"

static void check_models(void)
{
    static const struct cpu_model unharmed[] = {
        {"GenuineIntel", 6, 106}, /* Ice Lake */
        {"GenuineIntel", 6, 143}, /* Sapphire Rapids */
        {"GenuineIntel", 19, 85}, {"AuthenticAMD", 25, 17}, {"CentaurHauls", 6, 85},
    };
    /* Skylake-SP, Cascade Lake and Cooper Lake. */
    static const uint32_t signatures[] = {0x50654, 0x50657, 0x5065b};
    struct cpu_report report = {0};

    memcpy(report.vendor, "GenuineIntel", sizeof report.vendor);
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        report.signature = signatures[i];

        const struct cpu_model model = cpu_model_of(&report);

        CHECK(cpu_is_slowed_by_512_bits(&model), "%#x may run 512-bit code", signatures[i]);
    }
    for (size_t i = 0; i < COUNT_OF(unharmed); i++)
        CHECK(!cpu_is_slowed_by_512_bits(&unharmed[i]), "%s %u %u gets no 512-bit code",
              unharmed[i].vendor, unharmed[i].family, unharmed[i].model);
}

static bool is_ranked(const struct kernel_traits *kernel, const struct kernel_policy *policy)
{
    struct ranking ranking;

    rank_kernels(&ranking, kernels_of(kernel->kind, kernel->primitive), WORK_PARALLEL, policy);
    for (size_t i = 0; i < ranking.count; i++)
        if (ranking.candidates[i].kernel == kernel)
            return true;
    return false;
}

static void check_kernel(const struct kernel_traits *kernel, const struct profile *profile)
{
    struct kernel_policy policy = {CPU_ALL, CONSTANT_TIME_PREFERRED, .profile = profile};
    const bool usually = is_ranked(kernel, &policy);

    policy.avoids_512_bits = true;
    CHECK(is_ranked(kernel, &policy) == (usually && !kernel->uses_512_bits),
          "%s is wrongly kept or dropped under %s", kernel->name, profile->name);
    policy.named = &kernel;
    policy.named_count = 1;
    CHECK(is_ranked(kernel, &policy), "naming %s does not bring it back", kernel->name);
}

int main(void)
{
    size_t wide = 0;

    check_models();
    for (const struct kernel_traits *const *kernel = generated_kernels; *kernel != NULL; kernel++) {
        wide += (*kernel)->uses_512_bits;
        for (const struct profile *profile = all_profiles; profile->name != NULL; profile++)
            check_kernel(*kernel, profile);
    }
    CHECK((wide > 0) == SLICED_ASM, "%zu kernels have 512-bit code", wide);
    return check_summary();
}
