/* The reports with a row for each of our algorithms: throughput, key setup and PBKDF2. */
#include <string.h>

#include "reports/reports.h"
#include "reports/rows.h"

enum {
    FIRST_MESSAGE_BYTES = 16,
    PBKDF2_ITERATIONS = 1000,
};

struct survey {
    const struct column *columns;
    enum unit unit;
    size_t usual_length;
    /* Adapts a plain job. False leaves the algorithm out. */
    bool (*adapt)(struct job *job, const struct options *options);
};

struct tally {
    size_t rows;
    size_t failures;
};

static void measure(struct field *field, const struct options *options, const struct job *job,
                    enum unit unit, struct tally *tally)
{
    const struct pace pace = usual_pace(options);

    show_progress("%s, %s, %zu", job->algorithm.name, job_direction(job), job->bytes);

    const struct result result = contest(field, job, options->host_only, &pace);

    for (size_t peer = 0; peer < field->count; peer++) {
        const bool is_listed = options->each_peer && result.outcome == OUTCOME_DONE &&
                               peer != OURS && result.ns[peer] > 0;

        if (peer == result.best_peer || is_listed) {
            print_job(job);
            print_result(field, job, &result, peer, unit);
            table_end_row(result_note(options, &result));
        }
    }
    tally->rows++;
    tally->failures += result.outcome == OUTCOME_FAILED;
}

static bool run_survey(const struct options *options, const struct survey *survey)
{
    const size_t *lengths = options->length_count > 0 ? options->lengths : &survey->usual_length;
    const size_t length_count = options->length_count > 0 ? options->length_count : 1;
    struct field field;
    struct algorithm algorithm;
    struct tally tally = {0};

    if (!field_start(&field, options, true))
        return false;
    table_begin(survey->columns);
    for (size_t cursor = 0; field_next_algorithm(&field, options, &cursor, &algorithm);) {
        for (size_t i = 0; i < 2 * length_count; i++) {
            struct job job = job_make(&algorithm, i >= length_count, lengths[i % length_count]);

            if (options_want_direction(options, &job) && survey->adapt(&job, options))
                measure(&field, options, &job, survey->unit, &tally);
        }
    }
    field_stop(&field);
    if (tally.rows == 0)
        complain("nothing matches among the algorithms that we serve with these features");
    return tally.rows > 0 && tally.failures == 0;
}

static bool adapt_for_throughput(struct job *job, const struct options *options)
{
    if (options->new_key)
        job_rekey(job);
    return true;
}

bool report_throughput(const struct options *options)
{
    static const struct column columns[] = {
        {"algorithm", -17},    {"direction", -9}, {"bytes", 6},  {"MB/s", 6},
        {"cycles/B", 8},       {"kernel", -26},   {"peer", -22}, {"peer MB/s", 9},
        {"peer cycles/B", 13}, {"ratio", 6},      {"note", 0},   {NULL, 0},
    };

    return run_survey(options,
                      &(struct survey){columns, PER_BYTE, BULK_BYTES, adapt_for_throughput});
}

static bool adapt_for_keys(struct job *job, const struct options *options)
{
    (void)options;
    job_rekey(job);
    return job->algorithm.key_bytes > 0;
}

/* The message counts too, since we put off part of the setup until a key is used. */
bool report_keys(const struct options *options)
{
    static const struct column columns[] = {
        {"algorithm", -17},  {"direction", -9}, {"bytes", 6},  {"ns", 7},
        {"cycles", 7},       {"kernel", -26},   {"peer", -22}, {"peer ns", 7},
        {"peer cycles", 11}, {"ratio", 6},      {"note", 0},   {NULL, 0},
    };

    return run_survey(options,
                      &(struct survey){columns, PER_CALL, FIRST_MESSAGE_BYTES, adapt_for_keys});
}

static bool adapt_for_pbkdf2(struct job *job, const struct options *options)
{
    (void)options;
    job->algorithm.iterations = PBKDF2_ITERATIONS;
    return strcmp(job->algorithm.fetched_as, "PBKDF2") == 0;
}

bool report_pbkdf2(const struct options *options)
{
    static const struct column columns[] = {
        {"algorithm", -19},  {"direction", -9}, {"bytes", 6},  {"ns", 8},
        {"cycles", 8},       {"kernel", -26},   {"peer", -22}, {"peer ns", 8},
        {"peer cycles", 11}, {"ratio", 6},      {"note", 0},   {NULL, 0},
    };
    struct options against_host = *options;

    against_host.host_only = true;
    return run_survey(&against_host,
                      &(struct survey){columns, PER_CALL, FIRST_MESSAGE_BYTES, adapt_for_pbkdf2});
}
