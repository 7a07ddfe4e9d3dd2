#include "speed.h"

#include <stdlib.h>
#include <string.h>

#include "common/library.h"
#include "common/module.h"
#include "common/text.h"
#include "race.h"
#include "survey.h"

enum {
    MESSAGE_BYTES = 16384,
    DERIVED_BYTES = 32,
    HASHED_BYTES_PER_ITERATION = 128, /* two blocks of SHA-256 */
};

static const double row_seconds = 0.1;

/* For AEADs, digests and MACs, each call is a whole message. */
static struct workload workload_for(const struct algorithm *algorithm)
{
    const bool is_stream = algorithm->cipher != NULL && (EVP_CIPHER_get_flags(algorithm->cipher) &
                                                         EVP_CIPH_FLAG_AEAD_CIPHER) == 0;

    if (algorithm->kdf != NULL)
        return (struct workload){.bytes = DERIVED_BYTES,
                                 .iterations = MESSAGE_BYTES / HASHED_BYTES_PER_ITERATION};
    return (struct workload){.bytes = MESSAGE_BYTES, .calls_per_message = is_stream ? 0 : 1};
}

static double rate_of(double seconds)
{
    return seconds > 0 ? MESSAGE_BYTES / seconds / 1e6 : 0;
}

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
    const struct timing timing =
        race(&served, has_own ? &own : NULL, workload_for(&served), row_seconds);

    row->mb_per_s = rate_of(timing.ours);
    row->openssl_mb_per_s = rate_of(timing.openssl);
    if (timing.ours == 0)
        report_problem(report, WRONG_ANSWER, "%s fails when it is timed. Report this output.",
                       row->name);
    algorithm_close(&served);
    algorithm_close(&own);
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
