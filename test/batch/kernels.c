/*
 * Every lane kernel, with each call through the trampoline, against one message at a time. It
 * needs no libcrypto, so that the emulator can run it. Usage: kernels [PATTERN...]
 */
#include <stdlib.h>

#include "batch/batch.h"
#include "batch/trial.h"
#include "kernels/frames.h"
#include "kernels/selection.h"
#include "kernels/trampoline.h"
#include "support/check.h"
#include "support/guard.h"
#include "support/kernel_lookup.h"
#include "support/this_cpu.h"

static const struct lane_kernel *subject;
static size_t calls;

static void judge(const char *complaint)
{
    calls++;
    complaint = frames_inspect(&subject->traits, complaint);
    CHECK(complaint == NULL, "%s %s", subject->traits.name, complaint);
}

static void *lend_in_place_of(const void *workspace)
{
    CHECK(subject->traits.workspace_bytes == 0 ||
              (workspace != NULL && (uintptr_t)workspace % CACHE_LINE == 0),
          "%s gets no workspace on a cache line", subject->traits.name);
    return frames_lend_workspace(&subject->traits);
}

static void slice_keys(void *keys, const uint8_t *rows, size_t key_rows, void *workspace)
{
    workspace = lend_in_place_of(workspace);
    judge(CALL_KERNEL(subject->slice_keys, keys, rows, key_rows, workspace));
}

static void run_rows(const void *keys, uint8_t *rows, size_t steps, size_t key_rows,
                     void *workspace)
{
    workspace = lend_in_place_of(workspace);
    judge(CALL_KERNEL(subject->run_rows, keys, rows, steps, key_rows, workspace));
}

static void run_chains(const void *keys, struct chain *const *lanes, size_t steps, size_t key_rows)
{
    judge(CALL_KERNEL(subject->run_chains, keys, lanes, steps, key_rows));
}

static void iterate(const struct hmac_padding *padding, struct chain *const *lanes, size_t steps)
{
    judge(CALL_KERNEL(subject->iterate, padding, lanes, steps));
}

/* A batch ends against a guard page, and so does its plan. Two batches exist at a time. */
static struct guarded allocations[4];
static size_t allocation_count;

static void *allocate(size_t size, const char *file, int line)
{
    REQUIRE(allocation_count < COUNT_OF(allocations), "a batch allocates too often");

    struct guarded *memory = &allocations[allocation_count++];

    (void)file;
    (void)line;
    *memory = guarded_new(size);
    return memory->end - size;
}

static void release_all(void)
{
    while (allocation_count > 0)
        guarded_free(allocations[--allocation_count]);
}

static const struct allocator allocator = {.allocate = allocate};
static struct kernel_policy policy;

static void by_one_job(const struct trial *trial, const struct sliced_job *job, void *batch)
{
    trial->algorithm->mode->run_alone(batch, job);
}

static bool is_zero(const void *memory, size_t size)
{
    const uint8_t *bytes = memory;

    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void check_wiped(const struct batch *batch)
{
    const struct cipher_plan *plan = batch->keys.first.plan;

    CHECK(is_zero(batch->scheduler.work, scheduler_work_bytes(&batch->scheduler)) &&
              is_zero(batch->chains, batch->window * sizeof *batch->chains) &&
              is_zero(batch->scratch, batch->window * batch->algorithm->mode->scratch_bytes) &&
              (plan == NULL || is_zero(batch->keys.first.storage, 2 * plan->storage_bytes)),
          "%s on %s leaves secrets in its memory", batch->algorithm->names, subject->traits.name);
}

/* With the kernels that the CPU would get, which the emulator reaches only here. */
static void check_unforced(struct batch *batch, size_t count, size_t most_bytes)
{
    const struct trial trial = trial_new(batch->algorithm, count, most_bytes, A_FEW_LONG);

    trial_expect(&trial, by_one_job, batch);
    CHECK(batch_run(batch, trial.jobs, trial.count, sizeof *trial.jobs) == 0, "bad jobs");
    trial_check(&trial, batch->bulk_name);
    check_wiped(batch);
}

static void check_algorithm(const struct batch_algorithm *algorithm)
{
    const struct kernel_traits *named = &subject->traits;
    const struct kernel_policy naming = {policy.features, .named = &named, .named_count = 1};
    struct batch *batch = batch_new(algorithm, &naming, &allocator);
    struct batch *reference = batch_new(algorithm, &policy, &allocator);
    struct lane_kernel wrapper = *subject;
    const size_t block_bytes = batch_block_bytes(algorithm);
    const size_t shapes[][2] = {{2, MOST_JOB_BYTES / (subject->run_rows != NULL ? 32 : 1)},
                                {subject->lanes, 3 * block_bytes},
                                {subject->lanes * 3 / 2 + 2, 12 * block_bytes}};

    REQUIRE(batch->choice_count == 1 && batch->choices[0].kernel == subject, "%s is not chosen",
            subject->traits.name);
    wrapper.slice_keys = subject->slice_keys != NULL ? slice_keys : NULL;
    wrapper.run_rows = subject->run_rows != NULL ? run_rows : NULL;
    wrapper.run_chains = subject->run_chains != NULL ? run_chains : NULL;
    wrapper.iterate = subject->iterate != NULL ? iterate : NULL;
    batch->choices[0].kernel = &wrapper;
    calls = 0;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const struct trial trial = trial_new(algorithm, shapes[i][0], shapes[i][1], MIXED_LENGTHS);

        trial_expect(&trial, by_one_job, reference);
        CHECK(batch_run(batch, trial.jobs, trial.count, sizeof *trial.jobs) == 0, "bad jobs");
        trial_check(&trial, subject->traits.name);
        check_wiped(batch);
    }
    if (&subject->traits == kernel_at(lane_kernels(algorithm->family), 0))
        check_unforced(reference, shapes[2][0], shapes[2][1]);
    CHECK(calls > 0, "%s never ran for %s", subject->traits.name, algorithm->names);
    release_all();
}

static void check_subject(void)
{
    CHECK(kernel_count(kernels_of(KERNEL_LANES, subject->traits.primitive)) <= MAX_LANE_CHOICES,
          "a family has too many kernels");
    CHECK(subject->traits.constant_time, "%s must be constant-time", subject->traits.name);
    if (!selection_includes("a batch", &subject->traits))
        return;
    for (const struct batch_algorithm *each = batch_algorithms; each->names != NULL; each++)
        if (each->family->primitive == subject->traits.primitive)
            check_algorithm(each);
}

int main(int argc, char **argv)
{
    policy.features = this_cpu_features();
    selection_init(argv + 1, (size_t)argc - 1);
    for (const struct kernel_traits *const *next = generated_kernels; *next != NULL; next++) {
        subject = (const void *)*next;
        if ((*next)->kind == KERNEL_LANES)
            check_subject();
    }
    selection_finish();
    return check_summary();
}
