/* The rows of a profile for this CPU. docs/tuning.md has their meaning and the method. */
#include <stdio.h>
#include <stdlib.h>

#include "costs/needed.h"
#include "costs/row.h"
#include "reports/reports.h"
#include "table.h"

enum {
    MAX_ROWS = 1024,
    MAX_RIVALS = 64,
    LEAST_ROUNDS = 2,
    SPARE_ROWS = 16, /* worth of time, so that even a few rows outlast a burst of noise */
};

struct survey {
    const struct options *options;
    struct cost_row rows[MAX_ROWS];
    size_t count;
    size_t matches;
    struct worker rivals[MAX_RIVALS];
    size_t rival_count;
    struct kernel_trial overhead;
    double ghz;
    bool failed;
};

/* Prints the row of a kernel that cannot run. */
static void add_row(void *context, const struct kernel_traits *kernel, enum work work)
{
    struct survey *survey = context;
    const cpu_features features = features_of_this_cpu() & ~survey->options->tier.masked;
    struct cost_row row = {.kernel = kernel, .work = work};

    if (survey->failed || !options_match(survey->options, kernel->name))
        return;
    survey->matches++;
    if ((kernel->needs & ~features) != 0) {
        table_cell("%s", kernel->name);
        table_cell("%s", work_names[work]);
        table_end_row("skipped: it cannot run here");
    } else if (survey->count == MAX_ROWS || survey->rival_count == MAX_RIVALS) {
        complain("there are more kernels than MAX_ROWS or MAX_RIVALS");
        survey->failed = true;
    } else {
        if (task_for_rival(kernel, work).names != NULL) {
            row.rival = &survey->rivals[survey->rival_count++];
            survey->failed = !start_rival(row.rival, kernel, survey->options->host);
        }
        survey->rows[survey->count++] = row;
    }
}

static bool take_round(struct survey *survey, uint8_t *data)
{
    for (size_t i = 0; i < survey->count; i++)
        if (survey->rows[i].rival != NULL && !time_rival_row(&survey->rows[i]))
            return false;
    time_alone(&survey->overhead, COST_SAMPLE_NS);
    for (size_t i = 0; i < 4; i++)
        note_core_ghz(&survey->ghz);
    return time_our_rows(survey->rows, survey->count, data);
}

/* Every row has a turn in every round, so a neighbour must be busy throughout to slow one. */
static bool take_rounds(struct survey *survey)
{
    const double deadline =
        now_ns() + survey->options->seconds * 1e9 * (double)(survey->count + SPARE_ROWS);
    uint8_t *data = new_trial_data(LONGEST_RUN_BYTES);
    bool done = data != NULL;

    if (!done)
        complain("out of memory");
    for (size_t round = 0; done && (round < LEAST_ROUNDS || now_ns() < deadline); round++) {
        show_progress("%.0f s to go", (deadline - now_ns()) / 1e9);
        done = take_round(survey, data);
    }
    free(data);
    return done;
}

static void print_row(const struct survey *survey, const struct cost_row *row)
{
    const struct fitted_cost cost =
        fit_cost(row, row->rival != NULL ? 0 : survey->overhead.watch.best_ns, survey->ghz);

    table_cell("%s", row->kernel->name);
    table_cell("%s", work_names[row->work]);
    table_count(cost.blocks);
    table_cell("%.0f", cost.fixed);
    table_number(cost.per_pass);
    table_cell("%.0f", cost.preparation);
    table_end_row(row->rival != NULL ? row->rival->label : "");
}

bool report_costs(const struct options *options)
{
    static const struct column columns[] = {
        {"kernel", -28}, {"work", -8},        {"blocks", 6}, {"fixed", 6},
        {"per pass", 8}, {"preparation", 11}, {"note", 0},   {NULL, 0},
    };
    static struct survey survey;
    const struct cpu_report report = cpu_read_report();
    const struct cpu_model model = cpu_model_of(&report);

    survey.options = options;
    table_remark("model: \"%s\" %u %u", model.vendor, model.family, model.model);
    table_begin(columns);
    for_each_needed_row(add_row, &survey);

    const bool done = !survey.failed && take_rounds(&survey);

    while (survey.rival_count > 0)
        worker_stop(&survey.rivals[--survey.rival_count]);
    for (size_t i = 0; done && i < survey.count; i++)
        print_row(&survey, &survey.rows[i]);
    if (survey.matches == 0)
        complain("no kernel's name matches");
    return done && survey.matches > 0;
}
