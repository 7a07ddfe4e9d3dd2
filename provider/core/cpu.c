#include "core/cpu.h"

#include <string.h>

#if SLICED_ASM
#include <cpuid.h>
#endif

#define BIT(n) (UINT32_C(1) << (n))

#define LEAF1_OSXSAVE BIT(27)
#define SUBLEAF2_MCDT_NO BIT(5)
#define XCR0_YMM (BIT(1) | BIT(2))
#define XCR0_ZMM (XCR0_YMM | BIT(5) | BIT(6) | BIT(7))

/* In the order of enum cpu_feature, in which a feature follows all that it depends on. */
static const struct feature {
    const char *name;
    cpu_features depends_on;
    uint32_t leaf1_ecx;
    uint32_t leaf7_ebx;
    uint32_t leaf7_ecx;
    uint32_t subleaf1_eax; /* of leaf 7 */
    uint32_t xcr0;
} known_features[CPU_FEATURE_COUNT] = {
    {"ssse3", 0, .leaf1_ecx = BIT(9)},
    {"avx", CPU_SSSE3, .leaf1_ecx = BIT(28) | LEAF1_OSXSAVE, .xcr0 = XCR0_YMM},
    {"avx2", CPU_AVX, .leaf7_ebx = BIT(5)},
    {"bmi2", 0, .leaf7_ebx = BIT(3) | BIT(8)},
    {"aesni", CPU_SSSE3, .leaf1_ecx = BIT(25)},
    {"pclmul", CPU_SSSE3, .leaf1_ecx = BIT(1)},
    {"sha", CPU_SSSE3, .leaf7_ebx = BIT(29)},
    {"vaes", CPU_AESNI | CPU_AVX2, .leaf7_ecx = BIT(9)},
    {"vpclmul", CPU_PCLMUL | CPU_AVX2, .leaf7_ecx = BIT(10)},
    {"gfni", CPU_SSSE3, .leaf7_ecx = BIT(8)},
    {"avx512", CPU_AVX2, .leaf7_ebx = BIT(16) | BIT(17) | BIT(30) | BIT(31), .xcr0 = XCR0_ZMM},
    {"vbmi", CPU_AVX512, .leaf7_ecx = BIT(1) | BIT(6)},
    {"sha512", CPU_AVX2, .subleaf1_eax = BIT(0)},
    {"ifma", CPU_AVX512, .leaf7_ebx = BIT(21)},
};

/* A leaf past the highest answers with another leaf's bits. */
static bool has_leaf7(const struct cpu_report *report)
{
    return report->highest_leaf >= 7;
}

static bool has_subleaf(const struct cpu_report *report, uint32_t subleaf)
{
    return has_leaf7(report) && report->highest_subleaf >= subleaf;
}

static bool is_intel(const struct cpu_report *report)
{
    return memcmp(report->vendor, "GenuineIntel", sizeof report->vendor) == 0;
}

struct cpu_report cpu_read_report(void)
{
    struct cpu_report report = {0};
#if SLICED_ASM
    uint32_t eax = 0;
    uint32_t ebx = 0;
    uint32_t ecx = 0;
    uint32_t edx = 0;

    __cpuid(0, report.highest_leaf, report.vendor[0], report.vendor[2], report.vendor[1]);
    __cpuid(1, report.signature, ebx, report.leaf1_ecx, edx);
    __cpuid_count(7, 0, report.highest_subleaf, report.leaf7_ebx, report.leaf7_ecx, edx);
    if (has_subleaf(&report, 1))
        __cpuid_count(7, 1, report.subleaf1_eax, ebx, ecx, edx);
    if (has_subleaf(&report, 2) && is_intel(&report))
        __cpuid_count(7, 2, eax, ebx, ecx, report.subleaf2_edx);
    /* XGETBV faults unless the operating system has switched XSAVE on. */
    if ((report.leaf1_ecx & LEAF1_OSXSAVE) != 0) {
        __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
        report.xcr0 = (uint64_t)edx << 32 | eax;
    }
#endif
    return report;
}

struct cpu_model cpu_model_of(const struct cpu_report *report)
{
    const uint32_t signature = report->signature;
    struct cpu_model model = {.family = signature >> 8 & 0xf, .model = signature >> 4 & 0xf};

    memcpy(model.vendor, report->vendor, sizeof report->vendor);
    if (model.family == 0x6 || model.family == 0xf)
        model.model |= signature >> 12 & 0xf0;
    if (model.family == 0xf)
        model.family += signature >> 20 & 0xff;
    return model;
}

static bool has_all(uint64_t bits, uint64_t wanted)
{
    return (bits & wanted) == wanted;
}

cpu_features cpu_decode(const struct cpu_report *report)
{
    const uint32_t leaf7_ebx = has_leaf7(report) ? report->leaf7_ebx : 0;
    const uint32_t leaf7_ecx = has_leaf7(report) ? report->leaf7_ecx : 0;
    const uint32_t subleaf1_eax = has_subleaf(report, 1) ? report->subleaf1_eax : 0;
    cpu_features features = 0;

    for (size_t i = 0; i < CPU_FEATURE_COUNT; i++) {
        const struct feature *feature = &known_features[i];

        if (has_all(report->leaf1_ecx, feature->leaf1_ecx) &&
            has_all(leaf7_ebx, feature->leaf7_ebx) && has_all(leaf7_ecx, feature->leaf7_ecx) &&
            has_all(subleaf1_eax, feature->subleaf1_eax) && has_all(report->xcr0, feature->xcr0))
            features |= BIT(i);
    }
    return cpu_without(features, 0);
}

bool cpu_multiplies_evenly(const struct cpu_report *report)
{
    return !is_intel(report) || (report->subleaf2_edx & SUBLEAF2_MCDT_NO) != 0;
}

/* Skylake-SP and -X, Cascade Lake and Cooper Lake. */
bool cpu_is_slowed_by_512_bits(const struct cpu_model *model)
{
    return strcmp(model->vendor, "GenuineIntel") == 0 && model->family == 6 && model->model == 85;
}

bool cpu_has_sm4(const struct cpu_report *report)
{
    return (cpu_decode(report) & CPU_AVX2) != 0 && (report->subleaf1_eax & BIT(2)) != 0;
}

cpu_features cpu_without(cpu_features features, cpu_features absent)
{
    features &= ~absent;
    for (size_t i = 0; i < CPU_FEATURE_COUNT; i++)
        if (!has_all(features, known_features[i].depends_on))
            features &= ~BIT(i);
    return features;
}

const char *cpu_feature_name(size_t index)
{
    return known_features[index].name;
}
