/* What this CPU can run. */
#ifndef SLICED_CORE_CPU_H
#define SLICED_CORE_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* SSE2 is the baseline and has no bit. perlasm/PerlAsm/Features.pm numbers these the same way. */
enum cpu_feature {
    CPU_SSSE3 = 1 << 0,
    CPU_AVX = 1 << 1,
    CPU_AVX2 = 1 << 2,
    CPU_BMI2 = 1 << 3, /* with BMI1 */
    CPU_AESNI = 1 << 4,
    CPU_PCLMUL = 1 << 5,
    CPU_SHA = 1 << 6,
    CPU_VAES = 1 << 7,
    CPU_VPCLMUL = 1 << 8,
    CPU_GFNI = 1 << 9,
    CPU_AVX512 = 1 << 10, /* F, BW, DQ and VL */
    CPU_VBMI = 1 << 11,   /* with VBMI2 */
    CPU_SHA512 = 1 << 12,
    CPU_IFMA = 1 << 13, /* AVX-512's */
};

enum {
    CPU_FEATURE_COUNT = 14,
    CPU_ALL = (1 << CPU_FEATURE_COUNT) - 1,
};

typedef uint32_t cpu_features;

/* The raw answers of CPUID and XGETBV, apart from their meaning so that tests can make them up. */
struct cpu_report {
    uint32_t highest_leaf;
    uint32_t leaf1_ecx;
    uint32_t leaf7_ebx;
    uint32_t leaf7_ecx;
    uint64_t xcr0;
    uint32_t highest_subleaf; /* of leaf 7 */
    uint32_t subleaf1_eax;
    uint32_t subleaf2_edx; /* read only on Intel's */
    uint32_t vendor[3];
    uint32_t signature; /* leaf 1's EAX */
};

struct cpu_model {
    char vendor[13];
    uint32_t family;
    uint32_t model;
};

struct cpu_report cpu_read_report(void);
struct cpu_model cpu_model_of(const struct cpu_report *report);
cpu_features cpu_decode(const struct cpu_report *report);

/* Whether a vector multiplication's time is free of its operands, whatever MXCSR holds. */
bool cpu_multiplies_evenly(const struct cpu_report *report);

/* Whether 512-bit code would lower the clock for the rest of the program too. */
bool cpu_is_slowed_by_512_bits(const struct cpu_model *model);

/* SM4's own instructions. They are no cpu_feature, since no kernel of ours needs them. */
bool cpu_has_sm4(const struct cpu_report *report);

/* Takes away `absent` and everything that depends on it. */
cpu_features cpu_without(cpu_features features, cpu_features absent);

/* The name, as settings spell it, of feature 1 << index. */
const char *cpu_feature_name(size_t index);

#endif
