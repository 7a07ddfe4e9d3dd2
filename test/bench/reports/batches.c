/* The batch interface: many jobs with a key each, beside a peer that takes them one by one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "batch/algorithms.h"
#include "batches/contestants.h"
#include "reports/reports.h"
#include "stopwatch.h"
#include "table.h"

enum {
    MOST_JOBS = 512,
    KEY_ROOM = 32,
    IV_ROOM = 16,
    TAG_ROOM = 64,
    MOST_TEXT_BYTES = MOST_JOBS * 1536,
    PBKDF2_ITERATIONS = 100,
    PARTS = 32,
    LEAST_ROUNDS = 3,
};

struct row {
    const char *algorithm;
    size_t jobs;
    size_t least_bytes;
    size_t most_bytes;
    enum contestant_kind peer;
    double must; /* the ratios wanted with AVX-512, if any are */
    double goal;
    enum contestant_kind ours;
};

/* clang-format off */
static const struct row rows[] = {
    {"KASUMI-F8",        512, 1504, 1504, .peer = OSMOCOM_GEA3, 15, 28},
    {"KASUMI-F9",        512, 1504, 1504, .peer = OSMOCOM_GEA3, 15, 28},
    {"KASUMI-F8",        512,   40, 1504, .peer = OSMOCOM_GEA3, 9, 20},
    {"KASUMI-F9",        512,   40, 1504, .peer = OSMOCOM_GEA3, 9, 20},
    {"KASUMI-F8",        512,   29,   29, .peer = OSMOCOM_A5, 10, 25},
    {"KASUMI-F8",          1, 1504, 1504, .peer = OSMOCOM_GEA3, 1.2, 1.6, OUR_SINGLE_CALLS},
    {"DES-EDE3-CBC",     512, 1504, 1504, .peer = OPENSSL_SINGLE_CALLS, 20, 45},
    {"AES-128-CBC",      512, 1504, 1504, .peer = OPENSSL_SINGLE_CALLS, 4, 8},
    {"SHA2-256",          64, 4096, 4096, .peer = OPENSSL_SINGLE_CALLS, 1.7, 2.4},
    {"SHA2-512",          64, 4096, 4096, .peer = OPENSSL_SINGLE_CALLS, 3, 4},
    {"SHA1",              64, 4096, 4096, .peer = OPENSSL_SINGLE_CALLS},
    {"PBKDF2-SHA1",       64,   16,   16, .peer = OPENSSL_SINGLE_CALLS},
    {"PBKDF2-SHA2-256",   64,   16,   16, .peer = OPENSSL_SINGLE_CALLS},
    {"PBKDF2-SHA2-512",   64,   16,   16, .peer = OPENSSL_SINGLE_CALLS},
    {"CAMELLIA-128-CBC", 512, 1504, 1504, .peer = OPENSSL_SINGLE_CALLS},
    {"SERPENT-128-CBC",  512, 1504, 1504, .peer = OUR_SINGLE_CALLS},
    {"MISTY1-CBC",       512, 1504, 1504, .peer = OUR_SINGLE_CALLS},
};
/* clang-format on */

static struct sliced_job jobs[MOST_JOBS];
static uint8_t secrets[MOST_JOBS][KEY_ROOM + IV_ROOM];

/* All that a contestant may write. */
static struct results {
    alignas(CACHE_LINE) uint8_t text[MOST_TEXT_BYTES];
    uint8_t tags[MOST_JOBS][TAG_ROOM];
} results, our_results;

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

/* Keys and IVs are of the forms that libosmocore can take: see enum contestant_kind. */
static void add_key_and_iv(struct sliced_job *job, const struct row *row, uint8_t *key,
                           uint64_t *state)
{
    uint8_t *iv = key + KEY_ROOM;

    for (size_t i = 0; i < KEY_ROOM + IV_ROOM; i++)
        key[i] = (uint8_t)next_random(state);
    if (row->peer == OSMOCOM_GEA3 || row->peer == OSMOCOM_A5) {
        memcpy(key + 8, key, 8);
        store_be32(iv, (uint32_t)(next_random(state) % 2048) << 11);
        store_be32(iv + 4, row->peer == OSMOCOM_A5 ? 0x000f0000 : 0x00ff0000);
    }
    job->key = key;
    job->iv = iv;
}

/* One block of output. Returns the bytes that it hashes. */
static size_t make_derivation(struct sliced_job *job, const struct batch_algorithm *algorithm,
                              size_t index)
{
    job->key_size = KEY_ROOM;
    job->out = results.tags[index];
    job->out_size = algorithm->digest->digest_bytes;
    job->iterations = PBKDF2_ITERATIONS;
    return 2 * job->iterations * algorithm->digest->block_bytes;
}

/* The messages lie one after another, each on a cache line. Returns their bytes; 0 if too many. */
static size_t make_jobs(const struct row *row)
{
    const struct batch_algorithm *algorithm =
        batch_algorithm_find(row->algorithm, strlen(row->algorithm));
    const size_t unit = algorithm->mode->takes_whole_blocks ? batch_block_bytes(algorithm) : 1;
    const size_t room = round_up(row->peer == OSMOCOM_A5 ? A5_BITS : row->most_bytes, CACHE_LINE);
    uint64_t state = 1;
    size_t total = 0;

    for (size_t i = 0; i < row->jobs && row->jobs * room <= MOST_TEXT_BYTES; i++) {
        const size_t spread = row->most_bytes - row->least_bytes + 1;
        const size_t size = round_up(row->least_bytes + next_random(&state) % spread, unit);
        uint8_t *text = results.text + i * room;

        jobs[i] = (struct sliced_job){
            .size = sizeof jobs[i],
            .key_size = algorithm->key_bytes,
            .iv_size = algorithm->cipher != NULL ? algorithm->cipher->block_bytes : 0,
            .in = text,
            .length = algorithm->mode->counts_bits ? 8 * size : size,
            .out = batch_tag_bytes(algorithm) > 0 ? results.tags[i] : text,
            .out_size = batch_tag_bytes(algorithm) > 0 ? TAG_ROOM : size,
        };
        if (row->peer == OSMOCOM_A5)
            jobs[i].length = A5_BITS;
        add_key_and_iv(&jobs[i], row, secrets[i], &state);
        total += algorithm->mode->derives_keys ? make_derivation(&jobs[i], algorithm, i) : size;
    }
    return total;
}

/* From zeroes, if the peer gives bare keystream. */
static bool run_once(const struct row *row, struct contestant *contestant)
{
    uint64_t state = 2;

    memset(&results, 0, sizeof results);
    if (row->peer == OUR_SINGLE_CALLS || row->peer == OPENSSL_SINGLE_CALLS ||
        jobs[0].out != jobs[0].in)
        for (size_t i = 0; i < sizeof results.text; i += 4)
            store_le32(results.text + i, (uint32_t)next_random(&state));
    return contestant_run(contestant, 1);
}

/* libosmocore has no f9. Its GEA3 is as much work, and our own single calls check the tags. */
static bool outputs_agree(const struct row *row, struct contestant *ours, struct contestant *peer)
{
    const bool is_stand_in = row->peer == OSMOCOM_GEA3 && jobs[0].out != jobs[0].in;
    struct contestant *witness =
        is_stand_in ? contestant_open(OUR_SINGLE_CALLS, row->algorithm, jobs, row->jobs) : peer;
    bool agree = witness != NULL && run_once(row, ours);

    our_results = results;
    agree = agree && run_once(row, witness);
    for (size_t i = 0; row->peer == OSMOCOM_A5 && i < row->jobs; i++)
        pack_a5_output(&jobs[i]);
    if (is_stand_in)
        contestant_close(witness);
    return agree && memcmp(&our_results, &results, sizeof results) == 0;
}

/* A peer is timed in parts: its whole turn would be too long ever to go undisturbed. */
struct part {
    struct contestant *contestant;
    size_t index;
    struct stopwatch watch;
};

static bool run_part(void *context, size_t calls)
{
    const struct part *part = context;

    return contestant_run_share(part->contestant, part->index, PARTS, calls);
}

static const char *verdict(const struct row *row, double ratio)
{
    if (row->must == 0)
        return "";
    if (ratio < row->must)
        return "BELOW";
    return ratio < row->goal ? "must" : "goal";
}

/* Prints the row's figures, or returns what went wrong. */
static const char *race(const struct options *options, const struct row *row, size_t bytes,
                        struct contestant *ours, struct contestant *peer)
{
    struct stopwatch watch = {contestant_run, .context = ours};
    struct part parts[PARTS];
    const size_t part_count = row->jobs < PARTS ? row->jobs : PARTS;
    const struct library_setup setup = options_setup(options);
    double peer_ns = 0;
    int constant_time = 0;
    double ghz = 0;

    if (!outputs_agree(row, ours, peer))
        return "FAILED: the outputs differ";

    const char *kernel = contestant_kernel(ours, &constant_time);
    const double deadline = now_ns() + 1e9 * options->seconds;

    if (kernel == NULL || (promises_constant_time(&setup) && constant_time != 1))
        return "FAILED: no kernel is named, or it is not constant-time";
    for (size_t i = 0; i < part_count; i++)
        parts[i] = (struct part){peer, i, {run_part, .context = &parts[i]}};
    for (size_t round = 0; round < LEAST_ROUNDS || now_ns() < deadline; round++) {
        note_core_ghz(&ghz);
        for (size_t i = 0; i < part_count; i++)
            if ((i % 8 == 0 && !stopwatch_run(&watch, 0.25e6, 2e6)) ||
                !stopwatch_run(&parts[i].watch, 0.25e6, 0))
                return "FAILED: a timed call failed";
    }
    for (size_t i = 0; i < part_count; i++)
        peer_ns += parts[i].watch.best_ns;

    const double ratio = peer_ns / watch.best_ns;

    table_number(watch.best_ns * ghz / (double)bytes);
    table_cell("%s", kernel);
    table_cell("%s", contestant_name(row->peer));
    table_number(peer_ns * ghz / (double)bytes);
    table_number(ratio);
    table_number(row->must);
    table_number(row->goal);
    table_end_row(verdict(row, ratio));
    return NULL;
}

static bool report_row(const struct options *options, const struct row *row)
{
    static struct sliced_job peer_jobs[MOST_JOBS];
    const size_t bytes = make_jobs(row);

    /* A peer that only stands in for a MAC writes its keystream over the message. */
    for (size_t i = 0; i < row->jobs; i++) {
        peer_jobs[i] = jobs[i];
        if (row->peer == OSMOCOM_GEA3)
            peer_jobs[i].out = (uint8_t *)jobs[i].in;
    }

    struct contestant *ours = contestant_open(row->ours, row->algorithm, jobs, row->jobs);
    struct contestant *peer = contestant_open(row->peer, row->algorithm, peer_jobs, row->jobs);
    const char *note = NULL;

    table_cell("%s", row->peer == OSMOCOM_A5 ? "A5/3" : row->algorithm);
    table_count(row->jobs);
    if (row->least_bytes == row->most_bytes)
        table_count(row->most_bytes);
    else
        table_cell("%zu-%zu", row->least_bytes, row->most_bytes);
    if (ours == NULL || bytes == 0)
        note = "FAILED: cannot set the jobs up";
    else
        note = peer == NULL ? "SKIP: the peer is absent" : race(options, row, bytes, ours, peer);
    if (note != NULL)
        table_end_row(note);
    contestant_close(ours);
    contestant_close(peer);
    return note == NULL || strncmp(note, "SKIP", 4) == 0;
}

/* With lengths given: from one job upwards, beside our own single calls. */
static bool report_growth(const struct options *options, const char *algorithm)
{
    static const size_t counts[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128};
    bool done = true;

    for (size_t i = 0; i < options->length_count; i++) {
        const size_t size = options->lengths[i];

        for (size_t j = 0; j < COUNT_OF(counts); j++)
            done &= report_row(
                options, &(struct row){algorithm, counts[j], size, size, .peer = OUR_SINGLE_CALLS});
    }
    return done;
}

static bool is_first_of_its_algorithm(const struct row *row)
{
    const struct row *first = rows;

    while (strcmp(first->algorithm, row->algorithm) != 0)
        first++;
    return first == row;
}

bool report_batches(const struct options *options)
{
    static const struct column columns[] = {
        {"algorithm", -16}, {"jobs", 4},   {"bytes", 7},          {"cycles/B", 8},
        {"kernel", -26},    {"peer", -18}, {"peer cycles/B", 13}, {"ratio", 6},
        {"must", 5},        {"goal", 5},   {"note", -4},          {NULL, 0},
    };
    size_t matches = 0;
    bool done = true;

    if (!contestants_load(options))
        return false;
    if ((features_of_this_cpu() & ~options->tier.masked & CPU_AVX512) == 0)
        table_remark("`must` and `goal` are set for AVX-512, which this run lacks");
    table_begin(columns);
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (!options_match(options, row->algorithm))
            continue;
        matches++;
        if (options->length_count == 0)
            done &= report_row(options, row);
        else if (is_first_of_its_algorithm(row))
            done &= report_growth(options, row->algorithm);
    }
    if (matches == 0)
        complain("nothing matches");
    return done && matches > 0;
}
