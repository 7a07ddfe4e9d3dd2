/* Whether this Bochs has the faults that errata.c corrects. The compiler uses no vector register.
 */
#include <cpuid.h>

#include "guest.h"

/* Uneven, so that applying it to words instead of bytes shows. */
#define MASK UINT64_C(0x0ff0a55a3cc38118)

/* Its sources are zmm0 and %0. The results go to zmm1 whole, zmm2 merged and zmm3 zeroed. */
#define RUN_THREE_WAYS(instruction)                                             \
    do {                                                                        \
        load_operands();                                                        \
        __asm__ volatile(instruction ", %%zmm1" : : "m"(operand));              \
        __asm__ volatile(instruction ", %%zmm2%{%%k1%}" : : "m"(operand));      \
        __asm__ volatile(instruction ", %%zmm3%{%%k1%}%{z%}" : : "m"(operand)); \
    } while (0)

static const uint64_t operand = UINT64_C(0xf1e3c78f1f3e7cf8);

struct features {
    bool avx512, vbmi, gfni, sha;
};

static struct features read_features(void)
{
    uint32_t eax = 0;
    uint32_t ebx = 0;
    uint32_t ecx = 0;
    uint32_t edx = 0;

    __cpuid_count(7, 0, eax, ebx, ecx, edx);
    return (struct features){(ebx & bit_AVX512BW) != 0, (ecx & bit_AVX512VBMI) != 0,
                             (ecx & bit_GFNI) != 0, (ebx & bit_SHA) != 0};
}

bool affine_is_complemented(void)
{
    uint32_t product = 0;

    if (read_features().gfni)
        __asm__ volatile("pxor %%xmm0, %%xmm0; gf2p8affineqb $0, %%xmm0, %%xmm0; movd %%xmm0, %0"
                         : "=r"(product));
    return product != 0;
}

/* From zeros the first round gives its constant, which ends as D, rotated right by two bits. */
bool sha1_rounds_are_reversed(void)
{
    const uint32_t expected = 0x56a09e66;
    uint32_t lowest = expected;

    if (read_features().sha)
        __asm__ volatile("pxor %%xmm0, %%xmm0; sha1rnds4 $0, %%xmm0, %%xmm0; movd %%xmm0, %0"
                         : "=r"(lowest));
    return lowest != expected;
}

static void load_operands(void)
{
    __asm__ volatile("kmovq %0, %%k1\n"
                     "vpbroadcastq %1, %%zmm0\n"
                     "vpbroadcastq %0, %%zmm2\n"
                     "vpbroadcastq %0, %%zmm4"
                     :
                     : "r"(MASK), "m"(operand));
}

/* Masks the whole result with moves, and compares. */
static bool masked_results_differ(void)
{
    bool differ = false;

    __asm__ volatile("vmovdqu8 %%zmm1, %%zmm4%{%%k1%}\n"
                     "vmovdqu8 %%zmm1, %%zmm5%{%%k1%}%{z%}\n"
                     "vpcmpneqb %%zmm2, %%zmm4, %%k1\n"
                     "vpcmpneqb %%zmm3, %%zmm5, %%k2\n"
                     "kortestq %%k1, %%k2\n"
                     "vzeroall"
                     : "=@ccnz"(differ));
    return differ;
}

bool byte_masks_are_misapplied(void)
{
    const struct features has = read_features();

    if (!has.avx512)
        return false;
    RUN_THREE_WAYS("vpbroadcastb %0");

    bool wrong = masked_results_differ();

    if (has.vbmi) {
        RUN_THREE_WAYS("vpmultishiftqb %%zmm0, %%zmm0");
        wrong |= masked_results_differ();
    }
    if (has.gfni) {
        RUN_THREE_WAYS("vgf2p8affineqb $0, %%zmm0, %%zmm0");
        wrong |= masked_results_differ();
        RUN_THREE_WAYS("vgf2p8affineinvqb $0, %%zmm0, %%zmm0");
        wrong |= masked_results_differ();
    }
    return wrong;
}
