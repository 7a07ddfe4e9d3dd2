/*
 * No branch or address depends on a secret wherever the module says so. Runs under Valgrind:
 *
 *     taint best      the best CPU that Valgrind imitates, by default and under `required`
 *     taint compiled  that, and plain SSE2, and the portable kernels: all the C code
 *     taint all       every tier under each setting, and every kernel by name
 *     taint leaks     the leaks that must be seen
 */
#include <valgrind/valgrind.h>

#include "evp/support/chacha.h"
#include "support/check.h"
#include "timing/batch_offers.h"
#include "timing/other_offers.h"
#include "timing/taint.h"
#include "timing/workspaces.h"

static void taint_setup(const struct setup *setup)
{
    taint_ciphers(setup);
    taint_sealing(setup);
    taint_digests(setup);
    taint_f9(setup);
    taint_chacha20(setup);
    if (setup->settings.kernels == NULL && !setup->only_if_stricter)
        taint_batches(setup);
}

/* `required` adds the names that fall back, and long runs on a secret counter. */
static void taint_tier(const char *disable)
{
    struct setup standard = setup_open((struct setup_settings){.disable = disable});
    struct setup required =
        setup_open((struct setup_settings){disable, .constant_time = "required"});

    required.only_if_stricter = true;
    taint_setup(&standard);
    taint_setup(&required);
    setup_close(&required);
    setup_close(&standard);
}

static void taint_compiled_code(void)
{
    taint_tier("all");
    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++)
        visit_with_kernel(&(*cipher)->reference->traits, taint_ciphers);
    for_each_chacha_setup(taint_chacha20);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2 && RUNNING_ON_VALGRIND, "usage: valgrind taint best|compiled|all|leaks");
    control_workspaces();

    /* Open to the end, so that the module stays where Valgrind has translated it. */
    struct setup best = setup_open((struct setup_settings){0});

    if (strcmp(argv[1], "best") == 0) {
        taint_tier(NULL);
    } else if (strcmp(argv[1], "compiled") == 0) {
        taint_tier(NULL);
        taint_compiled_code();
    } else if (strcmp(argv[1], "all") == 0) {
        for_each_setup(taint_setup);
        for_each_digest_setup(taint_digests);
        for_each_chacha_setup(taint_chacha20);
        for_each_lane_setup(taint_batches);
    } else {
        REQUIRE(strcmp(argv[1], "leaks") == 0, "there is no test called %s", argv[1]);
        check_leaks_are_seen();
    }
    CHECK(take_leaks() == 0, "Valgrind reported something between the tests");
    setup_close(&best);
    return check_summary();
}
