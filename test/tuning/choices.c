/*
 * What each profile's plans would lose on a real Zen 3, by the costs measured there. Other cores do
 * differ, so some loss is right; one that is gross is a model's error.
 */
#include <stdio.h>
#include <string.h>

#include "core/bytes.h"
#include "primitives/block/plan.h"
#include "support/check.h"

enum {
    HASWELL = CPU_SSSE3 | CPU_AESNI | CPU_PCLMUL | CPU_AVX | CPU_AVX2 | CPU_BMI2,
    ZEN_3 = HASWELL | CPU_SHA | CPU_VAES | CPU_VPCLMUL,
    LONGEST_BYTES = 16384,
};

static const double worst_long_loss = 0.6;

struct tally {
    size_t calls;
    size_t different;
    double loss;
    double worst_loss;
};

static double measured_cost(const struct route_step *step, enum work work, size_t blocks,
                            const struct kernel_policy *measured)
{
    uint64_t cost = 0;

    for (; blocks > 0; step++) {
        const size_t share = route_share(step, blocks);

        cost += share > 0 ? cost_of(kernel_cost(&step->kernel->traits, work, measured), share) : 0;
        blocks -= share;
    }
    return (double)cost;
}

static void compare_plans(struct tally *tally, const struct cipher *cipher,
                          const struct kernel_policy *policy, const struct kernel_policy *measured)
{
    static const enum operation operations[] = {OP_CTR, OP_CBC_ENCRYPT, OP_CBC_DECRYPT};
    struct cipher_plan plan;
    struct cipher_plan best;

    cipher_plan_make(&plan, cipher, policy, NULL);
    cipher_plan_make(&best, cipher, measured, NULL);
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        const struct route_step *steps = plan.routes[operations[i]].steps;
        const enum work work = work_of(operations[i]);
        double loss = 0;

        for (size_t blocks = 1; blocks * cipher->block_bytes <= LONGEST_BYTES; blocks *= 2) {
            loss = measured_cost(steps, work, blocks, measured) /
                       measured_cost(best.routes[operations[i]].steps, work, blocks, measured) -
                   1;
            tally->calls++;
            tally->different += loss != 0;
            tally->loss += loss;
            tally->worst_loss = loss > tally->worst_loss ? loss : tally->worst_loss;
        }
        CHECK(loss <= worst_long_loss, "%s: %s loses %.0f%% on a long run", policy->profile->name,
              steps->kernel->traits.name, 100 * loss);
    }
}

static void check_profile(const struct profile *profile, const struct profile *zen3)
{
    static const cpu_features cpus[] = {HASWELL, ZEN_3};
    struct tally tally = {0};

    for (size_t i = 0; i < 2 * COUNT_OF(cpus); i++) {
        const struct kernel_policy policy = {
            cpus[i / 2], i % 2 == 0 ? CONSTANT_TIME_STANDARD : CONSTANT_TIME_PREFERRED,
            .profile = profile};
        const struct kernel_policy measured = {policy.features, policy.constant_time,
                                               .profile = zen3};

        for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++)
            compare_plans(&tally, *cipher, &policy, &measured);
    }
    printf("%s: %zu of %zu calls go another way, losing %.1f%% on average and %.0f%% at worst\n",
           profile->name, tally.different, tally.calls,
           tally.different > 0 ? 100 * tally.loss / (double)tally.different : 0,
           100 * tally.worst_loss);
}

int main(void)
{
    const struct profile *zen3 = profile_for(&(struct cpu_model){"AuthenticAMD", 25, 1});

    REQUIRE(strcmp(zen3->name, "zen3") == 0, "Zen 3 has no profile");
    for (const struct profile *profile = all_profiles; profile->name != NULL; profile++)
        check_profile(profile, zen3);
    return check_summary();
}
