/* Whether a batch of SHA-512 may use lanes, on made-up CPUs with and without its instructions. */
#include <stdlib.h>
#include <string.h>

#include "batch/batch.h"
#include "core/bytes.h"
#include "support/check.h"
#include "support/plain_allocator.h"

enum {
    WITHOUT_AVX512 = CPU_ALL & ~(CPU_AVX512 | CPU_VBMI | CPU_IFMA),
};

static const struct machine {
    cpu_features features;
    const char *alone;
    const char *lanes; /* the first choice */
} machines[] = {
    {WITHOUT_AVX512 & ~CPU_SHA512, "sha512-bmi2-avx2", "sha512-lanes-avx2"},
    {WITHOUT_AVX512, "sha512-shani-avx2", "none"},
    {CPU_ALL & ~CPU_SHA512, "sha512-bmi2-avx512", "sha512-lanes-avx512"},
    {CPU_ALL, "sha512-shani-avx2", "sha512-lanes-avx512"},
};

static void check_machine(const struct machine *machine)
{
    static const char name[] = "SHA2-512";
    const struct kernel_policy policy = {.features = machine->features};
    struct batch *batch =
        batch_new(batch_algorithm_find(name, strlen(name)), &policy, &plain_allocator);

    REQUIRE(batch != NULL, "out of memory");
    const char *lanes = batch->choice_count > 0 ? batch->choices[0].kernel->traits.name : "none";

    CHECK(strcmp(batch->alone_name, machine->alone) == 0 && strcmp(lanes, machine->lanes) == 0,
          "features %#x give %s and %s", machine->features, batch->alone_name, lanes);
    release_aligned(&plain_allocator, batch);
}

int main(void)
{
    if (!SLICED_ASM)
        skip("the choice of lanes: this build has no generated code");
    for (size_t i = 0; SLICED_ASM && i < COUNT_OF(machines); i++)
        check_machine(&machines[i]);
    return check_summary();
}
