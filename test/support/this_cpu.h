#ifndef SLICED_TEST_THIS_CPU_H
#define SLICED_TEST_THIS_CPU_H

#include "core/costs.h"

/* Remembered, because asking the CPU is slow under a hypervisor. */
static inline cpu_features this_cpu_features(void)
{
    static cpu_features features;

    if (features == 0) {
        const struct cpu_report report = cpu_read_report();

        features = cpu_decode(&report);
    }
    return features;
}

static inline struct cpu_model this_cpu_model(void)
{
    const struct cpu_report report = cpu_read_report();

    return cpu_model_of(&report);
}

static inline const struct profile *this_cpu_profile(void)
{
    const struct cpu_model model = this_cpu_model();

    return profile_for(&model);
}

static inline bool this_cpu_avoids_512_bits(void)
{
    const struct cpu_model model = this_cpu_model();

    return cpu_is_slowed_by_512_bits(&model);
}

#endif
