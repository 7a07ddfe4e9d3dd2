#include "timing/batch_offers.h"

#include <stdio.h>

#include "support/check.h"
#include "timing/other_offers.h"

static struct batch_secrets secrets;
static struct sliced_job jobs[MOST_BATCH_JOBS];

static struct sliced_job job_for(const struct batch_algorithm *algorithm, size_t index)
{
    static uint8_t outputs[MOST_BATCH_JOBS][BATCH_JOB_BYTES];
    const size_t block_bytes = batch_block_bytes(algorithm);
    const size_t unit = algorithm->mode->takes_whole_blocks ? block_bytes : 1;
    const size_t bytes = index == 0 ? BATCH_JOB_BYTES : (index * 7 % (2 * block_bytes)) + unit;
    struct sliced_job job = {
        .size = sizeof job,
        .in = secrets.texts[index],
        .length = algorithm->mode->counts_bits ? 8 * bytes - index % 8 : bytes / unit * unit,
        .out = outputs[index],
        .out_size = sizeof outputs[index],
    };

    if (algorithm->cipher != NULL) {
        job.key = secrets.keys[index];
        job.key_size = algorithm->key_bytes;
        job.iv = secrets.ivs[index];
        job.iv_size = block_bytes;
    }
    if (algorithm->mode->derives_keys) {
        job.key = secrets.keys[index];
        job.key_size = sizeof secrets.keys[index];
        job.out_size = algorithm->digest->digest_bytes + index % 2;
        job.iterations = index == 0 ? 5 : 2;
    }
    return job;
}

/* Zero if the setup names a kernel that is not the algorithm's. */
static size_t job_count(const struct setup *setup, const struct batch_algorithm *algorithm)
{
    const char *named = setup->settings.kernels;
    size_t lanes = named == NULL;

    for (struct kernel_walk walk = lane_kernels(algorithm->family); kernel_next(&walk);) {
        const struct lane_kernel *kernel = walk.entry;

        if ((kernel->traits.needs & ~setup->features) == 0 && kernel->lanes > lanes &&
            (named == NULL || strcmp(named, kernel->traits.name) == 0))
            lanes = kernel->lanes;
    }
    return lanes > 0 ? lanes + 3 : 0;
}

void for_each_batch(const struct setup *setup, batch_fn *visit)
{
    for (const struct batch_algorithm *algorithm = batch_algorithms; algorithm->names != NULL;
         algorithm++) {
        struct batch_offer offer = {setup, algorithm, .secrets = &secrets, .jobs = jobs,
                                    .count = job_count(setup, algorithm)};

        if (offer.count == 0)
            continue;
        REQUIRE(offer.count <= MOST_BATCH_JOBS, "too many lanes");
        snprintf(offer.name, sizeof offer.name, "%.*s", (int)strcspn(algorithm->names, ":"),
                 algorithm->names);
        offer.batch = sliced_batch_new(setup->library, offer.name);
        REQUIRE(offer.batch != NULL, "there is no batch of %s [%s]", offer.name, setup->label);
        for (size_t i = 0; i < offer.count; i++)
            jobs[i] = job_for(algorithm, i);
        visit(&offer);
        sliced_batch_free(offer.batch);
    }
}

void batch_run_jobs(const struct batch_offer *offer, size_t count)
{
    const char *named = offer->setup->settings.kernels;

    REQUIRE(sliced_batch_run(offer->batch, offer->jobs, count) == 1, "a batch of %s fails [%s]",
            offer->name, offer->setup->label);

    const char *kernel = sliced_batch_kernel(offer->batch);

    CHECK(named == NULL || strcmp(named, kernel) == 0, "%s ran instead of %s", kernel, named);
}

void for_each_lane_setup(setup_fn *visit)
{
    for (const struct kernel_traits *const *kernel = generated_kernels; *kernel != NULL; kernel++)
        if ((*kernel)->kind == KERNEL_LANES)
            visit_with_kernel(*kernel, visit);
}
