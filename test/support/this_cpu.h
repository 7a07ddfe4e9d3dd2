#ifndef SLICED_TEST_THIS_CPU_H
#define SLICED_TEST_THIS_CPU_H

#include "core/cpu.h"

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

static inline bool this_cpu_avoids_512_bits(void)
{
    const struct cpu_report report = cpu_read_report();
    const struct cpu_model model = cpu_model_of(&report);

    return cpu_is_slowed_by_512_bits(&model);
}

#endif
