/*
 * Uses every algorithm and batch once, with a long text and a short one, under the SLICED_KERNELS,
 * SLICED_TUNING and SLICED_CONSTANT_TIME that its arguments give. skylake.t runs it with a trap in
 * place of each 512-bit instruction.
 *
 *     skylake KERNELS TUNING CONSTANT_TIME [NAME]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faults/errand.h"
#include "support/check.h"
#include "support/this_cpu.h"

enum {
    SHORT_TEXT_BYTES = 48,
};

/* A key's size changes no kernel. */
static bool is_passed_over(const struct errand *errand)
{
    return getenv("SLICED_TEST_THIN") != NULL &&
           (strstr(errand->name, "-192-") != NULL || strstr(errand->name, "-256-") != NULL);
}

int main(int count, char **arguments)
{
    static struct errand errands[MOST_ERRANDS];
    static struct errand_result result;

    REQUIRE(count >= 4, "usage: skylake KERNELS TUNING CONSTANT_TIME [NAME]");
    REQUIRE(this_cpu_features() ==
                (CPU_SSSE3 | CPU_AVX | CPU_AVX2 | CPU_BMI2 | CPU_AESNI | CPU_PCLMUL | CPU_AVX512),
            "this is no Skylake-X");

    struct setup setup = setup_open((struct setup_settings){
        .kernels = arguments[1], .tuning = arguments[2], .constant_time = arguments[3]});
    const size_t errand_count = errands_list(&setup, errands);

    CHECK((setup.features & CPU_AVX512) != 0, "the module does not use AVX-512 at all");
    for (struct errand *errand = errands; errand < errands + errand_count; errand++) {
        if (count > 4 ? strcmp(errand->name, arguments[4]) != 0 : is_passed_over(errand))
            continue;
        errand_rehearse(errand, &result);
        if (result.kernel[0] != '\0')
            printf("%s %s\n", errand->name, result.kernel);
        errand->text_bytes = SHORT_TEXT_BYTES;
        errand_rehearse(errand, &result);
    }
    setup_close(&setup);
    return check_summary();
}
