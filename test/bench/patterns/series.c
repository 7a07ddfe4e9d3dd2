#include "patterns/series.h"

#include <stdio.h>
#include <string.h>

/* The first pass is so brief that it must doubt a little more than what is under the bar. */
static const double first_doubt = 0.02;
/* So many passes settle a loss if they all agree; fewer do if it is plain, or dear to measure. */
static const size_t early_passes = 5;
static const size_t fewest_passes = 3;
static const double plain_loss = 0.07;

const struct column series_columns[] = {
    {"host", -14},
    {"algorithm", -17},
    {"direction", -9},
    {"pattern", -10},
    {"kernel", -23},
    {"worst at", 8},
    {"ns", 7},
    {"host ns", 7},
    {"ratio", 5},
    {"verdict", -7},
    {"lengths under the bar", 0},
    {NULL, 0},
};

static double ratio_at(struct point *point)
{
    const struct pair median = median_pair(point->pairs, point->passes);

    return median.host_ns / median.our_ns;
}

static bool is_under_bar(const struct series *series, struct point *point, double doubt)
{
    return point->passes > 0 && ratio_at(point) < pattern_bar(series->pattern) + doubt;
}

static bool is_settled(const struct series *series, const struct point *point)
{
    const bool needs_margin = point->passes < early_passes && !series->pattern->is_slow;
    const double bar = pattern_bar(series->pattern) - (needs_margin ? plain_loss : 0);

    for (size_t i = 0; i < point->passes; i++)
        if (point->pairs[i].host_ns >= bar * point->pairs[i].our_ns)
            return false;
    return point->passes >= fewest_passes;
}

static bool is_exempt(const struct series *series)
{
    return series->may_lose && series->last.constant_time;
}

/* Where the host refuses the calls, it does not matter what we do. */
static void measure_point(struct series *series, struct point *point, struct field *field)
{
    static const struct pace brief = {5e3, 10e3, .least_rounds = 3, .by_median = true};
    static const struct pace careful = {15e3, 40e3, .least_rounds = 3, .by_median = true};
    static const struct pace patient = {15e3, 40e3, .least_rounds = 7, .by_median = true,
                                        .rounds_in_one_place = 3};
    /* While two crowds settle in the cache, whoever goes first loses a tenth even to itself. */
    static const struct pace warm_up = {200e3, 400e3, .least_rounds = 20};
    static const struct pace slow = {200e3, 400e3, .least_rounds = 15, .by_median = true};
    const struct pace *quick = point->passes == 0             ? &brief
                               : point->passes < early_passes ? &careful
                                                              : &patient;
    const bool is_slow_pattern = series->pattern->is_slow;

    series->job.bytes = point->bytes;
    /* The pages that a process happens to get can move a cold call's time by a tenth. */
    for (size_t i = OURS; is_slow_pattern && point->passes > 0 && i <= HOST; i++)
        worker_stop(&field->workers[i]);

    struct result result = contest(field, &series->job, true, is_slow_pattern ? &warm_up : quick);

    if (result.outcome == OUTCOME_FAILED
            ? worker_begin_job(&field->workers[HOST], &series->job).outcome == OUTCOME_ABSENT
            : result.best_peer != HOST)
        return;
    if (is_slow_pattern && result.outcome == OUTCOME_DONE)
        contest_again(field, &series->job, &slow, &result);
    if (result.outcome == OUTCOME_DONE)
        point->pairs[point->passes++] = (struct pair){result.ns[OURS], result.ns[HOST]};
    series->last = result;
}

void series_measure(struct series *series, struct field *field, size_t pass)
{
    if (pass > 0 && is_exempt(series))
        return;
    for (size_t i = 0; i < series->count && series->last.outcome != OUTCOME_FAILED; i++) {
        struct point *point = &series->points[i];

        if (is_settled(series, point))
            continue;
        if (pass == 0 || is_under_bar(series, point, point->passes == 1 ? first_doubt : 0))
            measure_point(series, point, field);
    }
}

/* NULL if the host refused every length. */
static struct point *worst_point(struct series *series)
{
    struct point *worst = NULL;

    for (struct point *point = series->points; point < series->points + series->count; point++)
        if (point->passes > 0 && (worst == NULL || ratio_at(point) < ratio_at(worst)))
            worst = point;
    return worst;
}

enum finding series_finding(struct series *series)
{
    struct point *worst = worst_point(series);

    if (series->last.outcome == OUTCOME_FAILED)
        return FINDING_FAILED;
    if (worst == NULL)
        return FINDING_SKIPPED;
    if (!is_under_bar(series, worst, 0))
        return FINDING_FINE;
    return is_exempt(series) ? FINDING_EXEMPT : FINDING_LOSS;
}

/* As "9 of 256: 1-7 9 17". A range spans the lengths that were not measured. */
static void spell_slow_lengths(struct series *series, char text[TEXT_SIZE])
{
    char ranges[TEXT_SIZE / 2] = "";
    size_t slow = 0;
    size_t measured = 0;
    size_t first = 0;
    size_t last = 0;

    for (size_t i = 0; i <= series->count; i++) {
        struct point *point = &series->points[i];

        if (i < series->count && point->passes == 0)
            continue;
        measured += i < series->count;
        if (i < series->count && is_under_bar(series, point, 0)) {
            first = first == 0 ? point->bytes : first;
            last = point->bytes;
            slow++;
        } else if (first != 0) {
            snprintf(strchr(ranges, '\0'), sizeof ranges - strlen(ranges),
                     first == last ? " %zu" : " %zu-%zu", first, last);
            first = 0;
        }
    }

    const bool is_cut = strlen(ranges) == sizeof ranges - 1;

    if (is_cut)
        *strrchr(ranges, ' ') = '\0';
    snprintf(text, TEXT_SIZE, "%zu of %zu%s%s%s", slow, measured, ranges[0] != '\0' ? ":" : "",
             ranges, is_cut ? " ..." : "");
}

void series_print(struct series *series, const char *host)
{
    static const char *const verdicts[] = {
        [FINDING_FINE] = "fine", [FINDING_LOSS] = "SLOWER", [FINDING_EXEMPT] = "exempt"};
    const enum finding finding = series_finding(series);
    const bool has_algorithm = series->pattern->suits != NULL;
    char lengths[TEXT_SIZE] = "";

    table_cell("%s", host);
    table_cell("%s", series->job.algorithm.name);
    table_cell("%s", has_algorithm ? job_direction(&series->job) : "");
    table_cell("%s", series->pattern->name);
    if (finding == FINDING_SKIPPED) {
        table_end_row("skipped: the host refuses these calls");
        return;
    }
    table_cell("%s", series->last.kernel);
    if (finding == FINDING_FAILED) {
        table_count(series->job.bytes);
        table_end_row(series->last.note);
        return;
    }

    struct point *worst = worst_point(series);
    const struct pair median = median_pair(worst->pairs, worst->passes);

    table_count(worst->bytes);
    table_number(median.our_ns);
    table_number(median.host_ns);
    table_number(ratio_at(worst));
    table_cell("%s", verdicts[finding]);
    if (has_algorithm)
        spell_slow_lengths(series, lengths);
    table_end_row(lengths);
}
