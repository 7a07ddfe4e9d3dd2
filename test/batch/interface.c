/* What sliced.h promises beside right answers: bad jobs fail alone; jobs can grow, not memory. */
#include <openssl/err.h>
#include <stdlib.h>

#include "batch/job.h"
#include "batch/singly.h"
#include "evp/support/setup.h"
#include "support/check.h"
#include "support/guard.h"

enum {
    FAULT_COUNT = 14,
    MOST_BATCH_BYTES = 300 * 1024,
};

static size_t allocations;
static size_t largest_allocation;
static size_t failing_allocation = SIZE_MAX;

static void *counting_malloc(size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    largest_allocation = size > largest_allocation ? size : largest_allocation;
    return allocations++ == failing_allocation ? NULL : malloc(size);
}

static bool take_error(void)
{
    const bool is_queued = ERR_peek_error() != 0;

    ERR_clear_error();
    return is_queued;
}

static enum sliced_status spoil_output(struct sliced_job *job,
                                       const struct batch_algorithm *algorithm, size_t fault)
{
    if (job->out_size < 2)
        return SLICED_DONE;
    if (fault == 9)
        job->out = NULL;
    else if (fault == 10)
        job->out_size = algorithm->mode->derives_keys ? SIZE_MAX / 2 : job->out_size - 1;
    else if (fault == 11 && job->key_size > 0)
        job->key = job->out + job->out_size - 1;
    else if (fault == 12 && batch_tag_bytes(algorithm) == 0 && algorithm->cipher != NULL)
        job->in = one_in(2) ? job->out + 1 : job->out - 1;
    else
        return SLICED_DONE;
    return SLICED_BAD_OUTPUT;
}

/* Returns the status that the job has earned: SLICED_DONE where the fault does not apply to it. */
static enum sliced_status spoil(struct sliced_job *job, const struct batch_algorithm *algorithm,
                                size_t fault)
{
    const bool is_keyed = algorithm->cipher != NULL;

    switch (fault) {
    case 0:
        job->size = random_below(FIRST_JOB_BYTES);
        return SLICED_BAD_JOB;
    case 1:
        job->size += 8;
        return SLICED_BAD_JOB;
    case 2:
        job->key_size += one_in(2) ? 8 : SIZE_MAX;
        if (algorithm->mode->derives_keys)
            job->key_size = SIZE_MAX;
        return SLICED_BAD_KEY;
    case 3:
        job->key = NULL;
        return job->key_size > 0 ? SLICED_BAD_KEY : SLICED_DONE;
    case 4:
        job->iv_size += one_in(2) ? 8 : SIZE_MAX;
        return SLICED_BAD_IV;
    case 5:
        job->iv = NULL;
        return is_keyed ? SLICED_BAD_IV : SLICED_DONE;
    case 6:
        job->direction = algorithm->mode->takes_direction ? 2 : 1;
        return SLICED_BAD_IV;
    case 7:
        job->in = NULL;
        return job->length > 0 ? SLICED_BAD_INPUT : SLICED_DONE;
    case 8:
        if (algorithm->mode->counts_bits)
            return SLICED_DONE;
        job->length = algorithm->mode->takes_whole_blocks ? job->length + 4 : SIZE_MAX;
        return SLICED_BAD_INPUT;
    case 13:
        job->iterations = job->iterations == 0;
        return SLICED_BAD_ITERATIONS;
    default:
        return spoil_output(job, algorithm, fault);
    }
}

static void check_bad_jobs(sliced_batch *batch, struct trial trial)
{
    static enum sliced_status expected[MOST_JOBS];

    expect_single_calls(&trial);
    for (size_t i = 0; i < trial.count; i++) {
        expected[i] =
            i % 3 == 0 ? spoil(&trial.jobs[i], trial.algorithm, i / 3 % FAULT_COUNT) : SLICED_DONE;
        if (expected[i] != SLICED_DONE)
            trial_expect_untouched(i);
    }
    CHECK(sliced_batch_run(batch, trial.jobs, trial.count) == 0 && take_error(),
          "%s reports no failure", trial.name);
    for (size_t i = 0; i < trial.count; i++)
        CHECK(trial.jobs[i].status == (int)expected[i], "%s: job %zu has status %d, not %d",
              trial.name, i, trial.jobs[i].status, (int)expected[i]);
    trial_check(&trial, "among bad jobs");
}

static void check_algorithm(const struct setup *setup, const struct batch_algorithm *algorithm)
{
    struct trial trial = trial_new(algorithm, MOST_JOBS, 100, MIXED_LENGTHS);
    struct sliced_job empty = trial.jobs[0];

    expect_single_calls(&trial);
    largest_allocation = 0;

    sliced_batch *batch = sliced_batch_new(setup->library, trial.name);
    const size_t before = allocations;

    REQUIRE(batch != NULL, "%s is missing", trial.name);
    CHECK(largest_allocation < MOST_BATCH_BYTES, "%s takes %zu bytes", trial.name,
          largest_allocation);
    CHECK(sliced_batch_run(batch, trial.jobs, trial.count) == 1 && allocations == before,
          "%s allocates as it runs", trial.name);
    trial_check(&trial, setup->label);
    CHECK(sliced_batch_run(batch, NULL, 0) == 1, "%s refuses no jobs", trial.name);
    CHECK(sliced_batch_run(batch, NULL, 1) == 0 && take_error(), "%s takes NULL", trial.name);

    empty.in = empty.out = NULL;
    empty.length = empty.out_size = 0;
    CHECK(sliced_batch_run(batch, &empty, 1) ==
              (algorithm->cipher != NULL && batch_tag_bytes(algorithm) == 0),
          "%s misjudges an empty job", trial.name);
    ERR_clear_error();

    check_bad_jobs(batch, trial_new(algorithm, 2, 100, MIXED_LENGTHS));
    check_bad_jobs(batch, trial_new(algorithm, 900, 100, MIXED_LENGTHS));
    sliced_batch_free(batch);
}

static bool run_raw(sliced_batch *batch, void *jobs, size_t bytes, size_t job_size)
{
    const OSSL_PARAM params[] = {OSSL_PARAM_octet_ptr(SLICED_PARAM_JOBS, (void *)&jobs, bytes),
                                 OSSL_PARAM_size_t(SLICED_PARAM_JOB_SIZE, &job_size),
                                 OSSL_PARAM_END};

    return EVP_KDF_derive(batch, NULL, 0, params) == 1;
}

/* As a program with a later header would call. */
static void check_growth(const struct setup *setup)
{
    const struct trial trial = trial_new(batch_algorithm_find("SHA256", 6), 3, 100, MIXED_LENGTHS);
    sliced_batch *batch = sliced_batch_new(setup->library, "sha-256");
    struct {
        struct sliced_job known;
        size_t added;
    } jobs[] = {{trial.jobs[0], 0}, {trial.jobs[1], 1}, {trial.jobs[2], 1}};
    size_t job_size = sizeof *jobs;
    const OSSL_PARAM by_value[] = {OSSL_PARAM_octet_string(SLICED_PARAM_JOBS, jobs, sizeof jobs),
                                   OSSL_PARAM_size_t(SLICED_PARAM_JOB_SIZE, &job_size),
                                   OSSL_PARAM_END};

    jobs[0].known.size = jobs[1].known.size = sizeof *jobs;
    trial_expect(&trial, NULL, NULL);
    CHECK(!run_raw(batch, jobs, sizeof jobs, 0) && !run_raw(batch, jobs, sizeof jobs, 8) &&
              !run_raw(batch, jobs, sizeof jobs - 8, sizeof *jobs) &&
              !run_raw(batch, (char *)jobs + 1, sizeof *jobs, sizeof *jobs) &&
              EVP_KDF_derive(batch, NULL, 0, by_value) != 1 &&
              EVP_KDF_derive(batch, NULL, 0, NULL) != 1 && take_error(),
          "a malformed array is taken");
    CHECK(jobs[0].known.status == SLICED_NOT_RUN, "a malformed array is run");
    trial_check(&trial, "malformed");

    expect_single_calls(&trial);
    trial_expect_untouched(1);
    CHECK(!run_raw(batch, jobs, sizeof jobs, sizeof *jobs) && take_error() &&
              jobs[0].known.status == SLICED_DONE && jobs[1].known.status == SLICED_BAD_JOB &&
              jobs[2].known.status == SLICED_DONE,
          "longer jobs are misjudged");
    trial_check(&trial, "longer jobs");
    sliced_batch_free(batch);
}

/* As a program with the first header calls. Its array ends at a guard page. */
static void check_first_jobs(const struct setup *setup, const char *name, enum sliced_status status)
{
    struct first_job {
        size_t size;
        const unsigned char *key;
        size_t key_size;
        const unsigned char *iv;
        size_t iv_size;
        const unsigned char *in;
        size_t length;
        unsigned char *out;
        size_t out_size;
        unsigned direction;
        int status;
    };
    const struct trial trial =
        trial_new(batch_algorithm_find(name, strlen(name)), 50, 100, MIXED_LENGTHS);
    const struct guarded memory = guarded_new(trial.count * sizeof(struct first_job));
    struct first_job *jobs = (struct first_job *)(void *)memory.end - trial.count;
    sliced_batch *batch = sliced_batch_new(setup->library, name);

    if (status == SLICED_DONE)
        expect_single_calls(&trial);
    else
        trial_expect(&trial, NULL, NULL);
    for (size_t i = 0; i < trial.count; i++) {
        memcpy(&jobs[i], &trial.jobs[i], sizeof *jobs);
        jobs[i].size = sizeof *jobs;
    }
    CHECK(run_raw(batch, jobs, trial.count * sizeof *jobs, sizeof *jobs) != take_error() &&
              jobs[0].status == (int)status && jobs[trial.count - 1].status == (int)status,
          "%s misjudges jobs from the first header", name);
    trial_check(&trial, "the first header");
    sliced_batch_free(batch);
    guarded_free(memory);
}

static void check_missing_batch(const struct setup *setup)
{
    static const char *const unknown[] = {"",       "KASUMI", "KASUMI-F88", "AES-128-CTR",
                                          "BF-CBC", "PBKDF2", "PBKDF2-MD5", NULL};
    struct sliced_job job = {.status = SLICED_DONE};

    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        CHECK(sliced_batch_new(setup->library, unknown[i]) == NULL && take_error(),
              "unknown name %zu is taken", i);
    CHECK(sliced_batch_new(stock_library(), "SHA256") == NULL && take_error(),
          "there is a batch without the provider");
    CHECK(sliced_batch_run(NULL, &job, 1) == 0 && job.status == SLICED_NOT_RUN &&
              sliced_batch_kernel(NULL) == NULL && !sliced_batch_is_constant_time(NULL),
          "a NULL batch does something");
    sliced_batch_free(NULL);

    const size_t before = allocations;

    sliced_batch_free(sliced_batch_new(setup->library, "KASUMI-F8"));
    /* The last two are the provider's. */
    for (size_t i = 1, count = allocations - before; i <= 2; i++) {
        failing_allocation = allocations + count - i;
        CHECK(sliced_batch_new(setup->library, "KASUMI-F8") == NULL && take_error(),
              "failed allocation %zu goes unreported", i);
    }
    failing_allocation = SIZE_MAX;
}

int main(void)
{
    REQUIRE(CRYPTO_set_mem_functions(counting_malloc, NULL, NULL) == 1, "cannot watch allocations");

    struct setup setup =
        setup_open((struct setup_settings){.decline = "aes, des, kasumi, sha1, sha2, pbkdf2"});

    for (const struct batch_algorithm *each = batch_algorithms; each->names != NULL; each++)
        check_algorithm(&setup, each);
    check_growth(&setup);
    check_first_jobs(&setup, "KASUMI-F9", SLICED_DONE);
    check_first_jobs(&setup, "SHA256", SLICED_DONE);
    check_first_jobs(&setup, "PBKDF2-SHA256", SLICED_BAD_ITERATIONS);
    check_missing_batch(&setup);
    setup_close(&setup);
    singly_close();
    return check_summary();
}
