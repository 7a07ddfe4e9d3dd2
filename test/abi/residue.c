/*
 * No call into the module leaves a byte of a key, of plaintext or of anything made from them in a
 * register or the dead stack. The trampoline shows that of the kernels; this adds the C around
 * them.
 */
#include "abi/residue.h"

#include <stdio.h>

#include "abi/remains.h"
#include "support/check.h"
#include "timing/batch_offers.h"
#include "timing/other_offers.h"
#include "timing/workspaces.h"

static uint64_t secret;
static any_fn *careless_function;

/* Each reads `secret` into one place. */
static void keep_in_stack(void)
{
    __asm__ volatile("pushq %0; add $8, %%rsp" : : "m"(secret));
}

static void keep_in_vector(void)
{
    __asm__ volatile("movq %0, %%xmm7" : : "m"(secret) : "xmm7");
}

static void keep_in_register(void)
{
    __asm__ volatile("movzbl %0, %%r11d" : : "m"(secret) : "r11");
}

static void careless_script(size_t set)
{
    secret = set + 1;
    (void)WATCH(careless_function, 0);
}

static void check_is_seen(any_fn *function, const char *place)
{
    careless_function = function;

    const char *fault = secret_left_by(careless_script);

    CHECK(fault != NULL && strstr(fault, place) != NULL, "a secret in %s went unseen", place);
}

static void check_setup(const struct setup *setup)
{
    check_cipher_residue(setup);
    check_sealing_residue(setup);
    check_record_residue(setup);
    check_digest_residue(setup);
    check_f9_residue(setup);
    if (setup->settings.kernels == NULL)
        check_batch_residue(setup);
}

int main(void)
{
    control_workspaces();
    check_is_seen(keep_in_stack, "the dead stack");
    check_is_seen(keep_in_vector, "the vector registers");
    check_is_seen(keep_in_register, "the general registers");
    for_each_setup(check_setup);
    for_each_digest_setup(check_digest_residue);
    check_chacha20_residue();
    for_each_lane_setup(check_batch_residue);
    printf("the deepest call takes %zu bytes of stack\n", deepest_watched_stack());
    return check_summary();
}
