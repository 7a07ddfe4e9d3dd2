/* Random batches through sliced.h equal the same jobs done singly, on every tier and kernel. */
#include "batch/singly.h"
#include "evp/support/setup.h"
#include "support/check.h"
#include "support/digest_list.h"
#include "support/kernel_lookup.h"

/* Returns whether it is a lane kernel. */
static bool check_kernel(const struct setup *setup, const struct trial *trial, sliced_batch *batch)
{
    const struct batch_algorithm *algorithm = trial->algorithm;
    const char *name = sliced_batch_kernel(batch);

    REQUIRE(name != NULL, "%s names no kernel", trial->name);

    const struct kernel_traits *lanes = kernel_called(lane_kernels(algorithm->family), name);
    const struct kernel_walk singles = algorithm->cipher != NULL
                                           ? cipher_kernels(algorithm->cipher)
                                           : digest_kernels(algorithm->digest);
    const struct kernel_traits *kernel = lanes != NULL ? lanes : kernel_called(singles, name);

    REQUIRE(kernel != NULL, "%s has no kernel %s", trial->name, name);
    CHECK((kernel->needs & ~setup->features) == 0, "%s [%s] is disabled", name, setup->label);
    CHECK(kernel->constant_time || !sliced_batch_is_constant_time(batch),
          "%s claims to be constant-time", name);
    CHECK(!setup_promises_constant_time(setup) || sliced_batch_is_constant_time(batch),
          "%s [%s] is not constant-time", trial->name, setup->label);
    return lanes != NULL;
}

static bool run_trial(const struct setup *setup, sliced_batch *batch, struct trial trial)
{
    size_t done = 0;

    expect_single_calls(&trial);
    CHECK(sliced_batch_run(batch, trial.jobs, trial.count) == 1, "%s [%s] fails", trial.name,
          setup->label);
    for (size_t i = 0; i < trial.count; i++)
        done += trial.jobs[i].status == SLICED_DONE;
    CHECK(done == trial.count, "%s [%s] did %zu jobs of %zu", trial.name, setup->label, done,
          trial.count);
    trial_check(&trial, setup->label);
    return check_kernel(setup, &trial, batch);
}

static sliced_batch *open_batch(const struct setup *setup, const struct batch_algorithm *algorithm)
{
    char name[32];

    first_name(algorithm, name);

    sliced_batch *batch = sliced_batch_new(setup->library, name);

    REQUIRE(batch != NULL, "%s [%s] is missing", name, setup->label);
    return batch;
}

/* Some lanes beat every cipher's one-block code. SHA-2's may lose to a lone message's kernel. */
static bool must_use_lanes(const struct setup *setup, const struct batch_algorithm *algorithm)
{
    const struct kernel_policy policy = {.features = setup->features};
    struct ranking ranking;

    rank_kernels(&ranking, lane_kernels(algorithm->family), WORK_PARALLEL, &policy);
    return algorithm->cipher != NULL && ranking.count > 0;
}

static void check_tier(const struct setup *setup)
{
    if (setup->only_if_stricter)
        return;
    for (const struct batch_algorithm *each = batch_algorithms; each->names != NULL; each++) {
        sliced_batch *batch = open_batch(setup, each);
        const size_t few_blocks = 5 * batch_block_bytes(each);
        /* A truncated digest adds nothing that depends on the tier, and PBKDF2's jobs are long. */
        const size_t most_jobs =
            each->digest != NULL && (is_truncated(each->digest) || each->mode->derives_keys)
                ? MOST_JOBS / 10
                : MOST_JOBS;

        run_trial(setup, batch, trial_new(each, 0, 0, EQUAL_LENGTHS));
        CHECK(!run_trial(setup, batch, trial_new(each, 1, 300, MIXED_LENGTHS)) ||
                  each->mode->derives_keys,
              "%s [%s] gives one job to its lanes", each->names, setup->label);
        CHECK(run_trial(setup, batch, trial_new(each, most_jobs, few_blocks, A_FEW_LONG)) ||
                  !must_use_lanes(setup, each),
              "%s [%s] leaves its lanes idle", each->names, setup->label);
        for (enum lengths lengths = 0; lengths < LENGTHS_COUNT; lengths++) {
            const size_t count = random_below(most_jobs >> random_below(8));

            run_trial(setup, batch, trial_new(each, count, count > 300 ? 160 : 800, lengths));
        }
        sliced_batch_free(batch);
    }
}

static void check_named_kernel(const struct lane_kernel *kernel)
{
    const char *name = kernel->traits.name;
    struct setup setup = setup_open((struct setup_settings){.kernels = name});
    const bool can_run = (kernel->traits.needs & ~setup.features) == 0;

    if (!can_run)
        skip("%s through sliced.h: this CPU cannot run it", name);
    for (const struct batch_algorithm *each = batch_algorithms; each->names != NULL; each++) {
        if (each->family->primitive != kernel->traits.primitive || !can_run)
            continue;

        sliced_batch *batch = open_batch(&setup, each);

        for (size_t count = 1; count < 3 * kernel->lanes; count += kernel->lanes) {
            run_trial(&setup, batch, trial_new(each, count, 400, (enum lengths)random_below(3)));
            CHECK(strcmp(sliced_batch_kernel(batch), name) == 0, "%s ignores %s", each->names,
                  name);
        }
        sliced_batch_free(batch);
    }
    setup_close(&setup);
}

int main(void)
{
    for_each_tier(check_tier);
    for (const struct kernel_traits *const *next = generated_kernels; *next != NULL; next++)
        if ((*next)->kind == KERNEL_LANES)
            check_named_kernel((const void *)*next);
    singly_close();
    return check_summary();
}
