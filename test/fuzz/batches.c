/* Batches of any size, of good jobs and spoilt ones, against the same jobs done singly. */
#include <openssl/err.h>

#include "batch/job.h"
#include "batch/singly.h"
#include "evp/support/message.h"
#include "fuzz/menu.h"
#include "fuzz/target.h"
#include "support/check.h"

enum {
    MOST_FUZZED_JOBS = 600,
    MOST_SPOILT = 8,
};

static size_t algorithm_count;

static enum sliced_status spoil_output(const struct batch_algorithm *algorithm,
                                       struct sliced_job *job, size_t change)
{
    const bool makes_text = algorithm->cipher != NULL && batch_tag_bytes(algorithm) == 0;
    const size_t way = random_below(4);

    if (job->out_size == 0)
        return SLICED_DONE;
    if (way == 0)
        job->out = NULL;
    else if (way == 1)
        job->out_size = algorithm->mode->derives_keys ? 0 : change % job->out_size;
    else if (way == 2 && job->key_size > 0)
        job->key = job->out + change % job->out_size;
    else if (way == 3 && makes_text && job->out_size > 1)
        job->in = job->out + 1 + change % (job->out_size - 1);
    else
        return SLICED_DONE;
    return SLICED_BAD_OUTPUT;
}

/* Returns the status that sliced.h promises for the job, which is SLICED_DONE if it is unharmed. */
static enum sliced_status spoil(const struct batch_algorithm *algorithm, struct sliced_job *job)
{
    const size_t change = 1 + random_size(UINT16_MAX);
    const bool is_keyed = algorithm->cipher != NULL;
    const bool has_input = job->length > 0;
    const bool derives = algorithm->mode->derives_keys;

    switch (random_below(13)) {
    case 0:
        job->size = change < FIRST_JOB_BYTES ? change : sizeof *job + change;
        return SLICED_BAD_JOB;
    case 1:
        job->key_size = derives ? SIZE_MAX : job->key_size ^ change;
        return SLICED_BAD_KEY;
    case 2:
        job->key = NULL;
        return job->key_size > 0 ? SLICED_BAD_KEY : SLICED_DONE;
    case 3:
        job->iv_size ^= change;
        return SLICED_BAD_IV;
    case 4:
        job->iv = NULL;
        return is_keyed ? SLICED_BAD_IV : SLICED_DONE;
    case 5:
        job->direction = algorithm->mode->takes_direction + (unsigned)change;
        return SLICED_BAD_IV;
    case 6:
        job->in = NULL;
        return has_input ? SLICED_BAD_INPUT : SLICED_DONE;
    case 7:
        job->length += algorithm->mode->takes_whole_blocks ? 1 + change % 7 : 0;
        return algorithm->mode->takes_whole_blocks ? SLICED_BAD_INPUT : SLICED_DONE;
    case 8:
        job->iterations = derives ? 0 : change;
        return SLICED_BAD_ITERATIONS;
    default:
        return spoil_output(algorithm, job, change);
    }
}

static void run_trial(const struct setup *setup, const struct batch_algorithm *algorithm,
                      sliced_batch *batch)
{
    static enum sliced_status statuses[MOST_FUZZED_JOBS];
    const size_t count = random_size(MOST_FUZZED_JOBS);
    const size_t most_bytes = random_size(count > 64 ? 160 : 1000);
    const enum lengths lengths = random_below(LENGTHS_COUNT);
    const size_t spoilings = count > 0 ? random_size(MOST_SPOILT) : 0;
    const struct trial trial = trial_new(algorithm, count, most_bytes, lengths);
    bool all_good = true;

    expect_single_calls(&trial);
    for (size_t i = 0; i < count; i++)
        statuses[i] = SLICED_DONE;
    for (size_t turn = 0; turn < spoilings; turn++) {
        const size_t i = random_below(count);

        if (statuses[i] != SLICED_DONE)
            continue;
        statuses[i] = spoil(algorithm, &trial.jobs[i]);
        if (statuses[i] != SLICED_DONE)
            trial_expect_untouched(i);
        all_good &= statuses[i] == SLICED_DONE;
    }
    CHECK(sliced_batch_run(batch, trial.jobs, count) == all_good &&
              (ERR_peek_error() == 0) == all_good,
          "%s [%s] gives the wrong verdict", trial.name, setup->label);
    ERR_clear_error();
    for (size_t i = 0; i < count; i++)
        CHECK(trial.jobs[i].status == (int)statuses[i], "%s [%s]: job %zu has status %d, not %d",
              trial.name, setup->label, i, trial.jobs[i].status, statuses[i]);
    trial_check(&trial, setup->label);
}

void target_prepare(void)
{
    menu_open();
    while (batch_algorithms[algorithm_count].names != NULL)
        algorithm_count++;
}

/* A batch is used again, so that one run's remains could harm the next. */
void target_run(void)
{
    const struct setup *setup = menu_choose_setup();
    const struct batch_algorithm *algorithm = &batch_algorithms[random_below(algorithm_count)];
    char name[32];

    first_name(algorithm, name);
    sliced_batch *batch = sliced_batch_new(setup->library, name);

    REQUIRE(batch != NULL, "%s [%s] is missing", name, setup->label);
    do
        run_trial(setup, algorithm, batch);
    while (random_script_left() > 0 && one_in(2));
    sliced_batch_free(batch);
}
