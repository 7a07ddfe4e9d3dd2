/* CPU detection on made-up answers, with the bits' numbers from Intel's manual. */
#include <string.h>

#include "core/bytes.h"
#include "core/cpu.h"
#include "support/check.h"

enum {
    FROM_AVX512 = CPU_AVX512 | CPU_VBMI | CPU_IFMA,
    FROM_AVX2 = CPU_AVX2 | CPU_VAES | CPU_VPCLMUL | CPU_SHA512 | FROM_AVX512,
    FROM_AVX = CPU_AVX | FROM_AVX2,
    FROM_SSSE3 = CPU_ALL & ~CPU_BMI2,
};

enum word {
    LEAF1_ECX,
    LEAF7_EBX,
    LEAF7_ECX,
    SUBLEAF1_EAX,
    XCR0,
    WORD_COUNT,
};

/* What goes when one bit is clear. No other bit matters. */
static const cpu_features lost_without[WORD_COUNT][32] = {
    [LEAF1_ECX][1] = CPU_PCLMUL | CPU_VPCLMUL,
    [LEAF1_ECX][9] = FROM_SSSE3,
    [LEAF1_ECX][25] = CPU_AESNI | CPU_VAES,
    [LEAF1_ECX][27] = FROM_AVX, /* OSXSAVE */
    [LEAF1_ECX][28] = FROM_AVX,
    [LEAF7_EBX][3] = CPU_BMI2, /* BMI1 */
    [LEAF7_EBX][5] = FROM_AVX2,
    [LEAF7_EBX][8] = CPU_BMI2,
    [LEAF7_EBX][16] = FROM_AVX512, /* F */
    [LEAF7_EBX][17] = FROM_AVX512, /* DQ */
    [LEAF7_EBX][21] = CPU_IFMA,
    [LEAF7_EBX][29] = CPU_SHA,
    [LEAF7_EBX][30] = FROM_AVX512, /* BW */
    [LEAF7_EBX][31] = FROM_AVX512, /* VL */
    [LEAF7_ECX][1] = CPU_VBMI,
    [LEAF7_ECX][6] = CPU_VBMI, /* VBMI2 */
    [LEAF7_ECX][8] = CPU_GFNI,
    [LEAF7_ECX][9] = CPU_VAES,
    [LEAF7_ECX][10] = CPU_VPCLMUL,
    [SUBLEAF1_EAX][0] = CPU_SHA512,
    [XCR0][1] = FROM_AVX,    /* the system saves xmm */
    [XCR0][2] = FROM_AVX,    /* ymm */
    [XCR0][5] = FROM_AVX512, /* masks */
    [XCR0][6] = FROM_AVX512, /* zmm0-15 */
    [XCR0][7] = FROM_AVX512, /* zmm16-31 */
};

static void check_decode(const char *what, struct cpu_report report, cpu_features expected)
{
    CHECK(cpu_decode(&report) == expected, "%s gives %#x, not %#x", what, cpu_decode(&report),
          expected);
}

static void check_each_bit(void)
{
    for (enum word word = 0; word < WORD_COUNT; word++) {
        for (unsigned bit = 0; bit < 32; bit++) {
            uint32_t words[WORD_COUNT] = {0};

            memset(words, UINT8_MAX, sizeof words);
            words[word] ^= UINT32_C(1) << bit;
            const struct cpu_report report = {7,
                                              words[LEAF1_ECX],
                                              words[LEAF7_EBX],
                                              words[LEAF7_ECX],
                                              words[XCR0],
                                              1,
                                              .subleaf1_eax = words[SUBLEAF1_EAX]};
            const cpu_features lost = CPU_ALL ^ cpu_decode(&report);

            CHECK(lost == lost_without[word][bit], "bit %u of word %u takes away %#x", bit, word,
                  lost);
        }
    }
}

static void check_odd_machines(void)
{
    const uint32_t all = UINT32_MAX;

    check_decode("plain SSE2", (struct cpu_report){.highest_leaf = 1}, 0);
    check_decode("noise past the highest leaf",
                 (struct cpu_report){6, all, all, all, all, all, .subleaf1_eax = all},
                 CPU_SSSE3 | CPU_AVX | CPU_AESNI | CPU_PCLMUL);
    check_decode("noise past the highest subleaf",
                 (struct cpu_report){13, all, all, all, all, 0, .subleaf1_eax = all},
                 CPU_ALL & ~CPU_SHA512);
    check_decode("a guest without XSAVE",
                 (struct cpu_report){13, all, all, all, 0, 2, .subleaf1_eax = all},
                 CPU_ALL & ~FROM_AVX);
    check_decode("a system that saves no zmm",
                 (struct cpu_report){13, all, all, all, 7, 2, .subleaf1_eax = all},
                 CPU_ALL & ~FROM_AVX512);
}

static void check_sm4(void)
{
    const uint32_t all = UINT32_MAX;
    const uint32_t sm4 = 1 << 2;

    CHECK(cpu_has_sm4(&(struct cpu_report){13, all, all, all, all, 1, .subleaf1_eax = sm4}),
          "SM4's instructions are missed");
    CHECK(!cpu_has_sm4(&(struct cpu_report){13, all, all, all, all, 1, .subleaf1_eax = ~sm4}) &&
              !cpu_has_sm4(&(struct cpu_report){13, all, all, all, 0, 1, .subleaf1_eax = all}),
          "SM4's instructions are found without their bit, or without AVX2");
}

static void check_names_and_dependents(void)
{
    static const struct {
        const char *name;
        cpu_features lost;
    } features[CPU_FEATURE_COUNT] = {
        {"ssse3", FROM_SSSE3},
        {"avx", FROM_AVX},
        {"avx2", FROM_AVX2},
        {"bmi2", CPU_BMI2},
        {"aesni", CPU_AESNI | CPU_VAES},
        {"pclmul", CPU_PCLMUL | CPU_VPCLMUL},
        {"sha", CPU_SHA},
        {"vaes", CPU_VAES},
        {"vpclmul", CPU_VPCLMUL},
        {"gfni", CPU_GFNI},
        {"avx512", FROM_AVX512},
        {"vbmi", CPU_VBMI},
        {"sha512", CPU_SHA512},
        {"ifma", CPU_IFMA},
    };

    for (size_t i = 0; i < COUNT_OF(features); i++) {
        CHECK(strcmp(cpu_feature_name(i), features[i].name) == 0, "%s is called %s",
              features[i].name, cpu_feature_name(i));
        CHECK((CPU_ALL ^ cpu_without(CPU_ALL, 1U << i)) == features[i].lost,
              "disabling %s takes away the wrong features", features[i].name);
    }
}

static void check_multiplier(void)
{
    struct cpu_report report = {0};

    memcpy(report.vendor, "AuthenticAMD", sizeof report.vendor);
    CHECK(cpu_multiplies_evenly(&report), "AMD's multiplier is doubted");
    memcpy(report.vendor, "GenuineIntel", sizeof report.vendor);
    for (unsigned bit = 0; bit < 32; bit++) {
        report.subleaf2_edx = UINT32_C(1) << bit;
        CHECK(cpu_multiplies_evenly(&report) == (bit == 5), "bit %u is taken for MCDT_NO", bit);
    }
}

/* The compiler's run-time library is a second opinion on the machine itself. */
static void check_this_cpu(void)
{
    const struct cpu_report report = cpu_read_report();
    const cpu_features features = cpu_decode(&report);

#if SLICED_ASM
    CHECK(!(features & CPU_SSSE3) == !__builtin_cpu_supports("ssse3"), "SSSE3 is misread");
    CHECK(!(features & CPU_AESNI) == !__builtin_cpu_supports("aes"), "AES-NI is misread");
    CHECK(!(features & CPU_AVX2) == !__builtin_cpu_supports("avx2"), "AVX2 is misread");
    CHECK(!(features & CPU_GFNI) == !__builtin_cpu_supports("gfni"), "GFNI is misread");
    CHECK(!(features & CPU_AVX512) == !__builtin_cpu_supports("avx512vl"), "AVX-512 is misread");
#else
    CHECK(features == 0, "a build without asm sees features %#x", features);
#endif
}

int main(void)
{
    check_each_bit();
    check_odd_machines();
    check_sm4();
    check_names_and_dependents();
    check_multiplier();
    check_this_cpu();
    return check_summary();
}
