#include "speed.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/module.h"
#include "common/text.h"
#include "survey.h"

enum {
    MESSAGE_BYTES = 16384,
    FEWEST_TURNS = 3,
};

/* Well under a time slice, so that some turns go uninterrupted on a busy machine. */
static const double turn_seconds = 0.0005;
static const double row_seconds = 0.1;

/* Keeps the best rate in *mb_per_s. False if a call fails, which must not count as work. */
static bool take_turn(const struct algorithm *algorithm, double *mb_per_s)
{
    static alignas(64) uint8_t message[MESSAGE_BYTES];
    const double start = seconds_now();
    double bytes = 0;
    double seconds = 0;

    while (seconds < turn_seconds) {
        if (!algorithm_run(algorithm, message, sizeof message))
            return false;
        bytes += sizeof message;
        seconds = seconds_now() - start;
    }
    if (bytes / seconds / 1e6 > *mb_per_s)
        *mb_per_s = bytes / seconds / 1e6;
    return true;
}

/* The two take short turns, so that a drifting clock or a busy neighbour costs both alike. */
static void measure_row(struct report *report, struct row *row, OSSL_LIB_CTX *library,
                        OSSL_LIB_CTX *stock)
{
    struct algorithm served;
    struct algorithm own;
    const bool is_others =
        !report->is_trial && row->provider != NULL && strcmp(row->provider, "sliced") != 0;

    if (!algorithm_open(&served, library, row->name, is_others ? "provider!=sliced" : NULL))
        return;
    row->timed_kernel = algorithm_kernel(&served);

    const bool has_own = algorithm_open(&own, stock, row->name, NULL);
    bool works = algorithm_start(&served) && (!has_own || algorithm_start(&own));
    const double end = seconds_now() + row_seconds;

    for (int turn = 0; works && (turn < FEWEST_TURNS || seconds_now() < end); turn++)
        works = take_turn(&served, &row->mb_per_s) &&
                (!has_own || take_turn(&own, &row->openssl_mb_per_s));
    if (!works) {
        row->mb_per_s = row->openssl_mb_per_s = 0;
        report_problem(report, WRONG_ANSWER, "%s fails when it is timed. Report this output.",
                       row->name);
    }
    algorithm_close(&served);
    algorithm_close(&own);
}

/* A library that no configuration touches. */
struct private_library {
    OSSL_LIB_CTX *context;
    OSSL_PROVIDER *providers[3];
};

static struct private_library open_stock_library(void)
{
    OSSL_LIB_CTX *context = or_out_of_memory(OSSL_LIB_CTX_new());

    return (struct private_library){
        context, {OSSL_PROVIDER_load(context, "default"), OSSL_PROVIDER_load(context, "legacy")}};
}

static void close_library(struct private_library *library)
{
    for (size_t i = sizeof library->providers / sizeof library->providers[0]; i-- > 0;)
        if (library->providers[i] != NULL)
            OSSL_PROVIDER_unload(library->providers[i]);
    OSSL_LIB_CTX_free(library->context);
}

/* Loads the module for this program alone. False, having reported why, if it cannot. */
static bool start_trial(struct report *report, struct private_library *trial)
{
    char *path = module_path();

    *trial = open_stock_library();
    trial->providers[2] = OSSL_PROVIDER_load(trial->context, path);
    report->is_trial = trial->providers[2] != NULL &&
                       EVP_set_default_properties(trial->context, "?provider=sliced") == 1;
    if (report->is_trial) {
        survey_other_families(report, trial->context, trial->providers[2]);
        report_known_answers(report, trial->context);
    } else {
        report_problem(report, MODULE_NOT_FOUND,
                       "There is nothing to time, because %s does not load. Install sliced again.",
                       path);
    }
    free(path);
    return report->is_trial;
}

void measure_speeds(struct report *report)
{
    struct private_library stock = open_stock_library();
    struct private_library trial = {0};

    report->has_speeds = report->sliced != NULL || start_trial(report, &trial);
    for (size_t i = 0; report->has_speeds && i < report->row_count; i++)
        measure_row(report, &report->rows[i], trial.context, stock.context);
    close_library(&trial);
    close_library(&stock);
}
