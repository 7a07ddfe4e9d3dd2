/*
 * Usage: trace rows|entries [PATTERN...]
 *
 * Prints the instructions that kernels execute, for tuning/Model/Tracer.pm. A pattern is a shell's.
 * It is for KERNEL:WORK, a row of a profile; or for KERNEL:SUBJECT:OPERATION, as in `bench
 * kernels`, with "-cached" after an operation that uses the counter cache. With none, `rows` lists
 * them all. What this CPU cannot run is listed as `lacking`.
 */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bounds/rival_calls.h"
#include "bounds/steps.h"
#include "costs/needed.h"
#include "primitives/hash/digest.h"
#include "tier.h"

enum {
    LABEL_SIZE = 3 * NAME_SIZE,
    COUNTER_CACHE_PERIOD_BYTES = 4096,
    MOST_KEY_STEPS = 1 << 14, /* Blowfish's schedule has millions */
};

static char **patterns;
static uint8_t *trial_data;
static bool failed;

static void print_heading(const char *title, const char *label, const struct kernel_traits *kernel)
{
    char features[LABEL_SIZE];

    spell_features(features, sizeof features, kernel->needs);
    printf("%s %s %s\n", title, label, features);
}

static bool is_asked_for(const char *label)
{
    for (char **pattern = patterns; *pattern != NULL; pattern++)
        if (fnmatch(*pattern, label, 0) == 0)
            return true;
    return false;
}

static bool can_run(const struct kernel_traits *kernel)
{
    return (kernel->needs & ~features_of_this_cpu()) == 0;
}

static bool uses_counter_cache(const struct entry_point *entry)
{
    return entry->note != NULL && entry->note[0] != '\0';
}

/* What a call must have to be in the steady state, where that is more than its batches suggest. */
static size_t least_bytes(const struct kernel_traits *kernel, const struct entry_point *entry)
{
    const struct digest_kernel *digest = (const void *)kernel;

    if (kernel->kind == KERNEL_HASH && digest->compress_short != NULL)
        return (SHORT_RUN_BLOCKS + 1) * entry->unit_bytes;
    return uses_counter_cache(entry) ? COUNTER_CACHE_PERIOD_BYTES : 0;
}

static bool trace_sheet(void *unused, const struct kernel_sheet *sheet)
{
    char label[LABEL_SIZE];

    (void)unused;
    for (const struct entry_point *entry = sheet->entries; entry < sheet->entries + sheet->count;
         entry++) {
        snprintf(label, sizeof label, "%s:%s:%s%s", sheet->traits->name, sheet->subject,
                 entry->name, uses_counter_cache(entry) ? "-cached" : "");
        if (entry->unit_bytes == 0 || !is_asked_for(label))
            continue;
        print_heading("trace", label, sheet->traits);
        printf("unit_bytes %zu\nbatch %zu\nlisted %zu\n", entry->unit_bytes, sheet->batch,
               listed_cycles(sheet, entry));
        print_growing_calls(entry, trial_data, sheet->batch, least_bytes(sheet->traits, entry));
    }
    return true;
}

static bool has_entries_to_trace(void *unused, const struct kernel_traits *kernel)
{
    char label[LABEL_SIZE];

    (void)unused;
    for (char **pattern = patterns; *pattern != NULL; pattern++) {
        const size_t length = strcspn(*pattern, ":");

        snprintf(label, sizeof label, "%.*s", (int)length, *pattern);
        if (fnmatch(label, kernel->name, 0) != 0)
            continue;
        if (can_run(kernel))
            return true;
        snprintf(label, sizeof label, "%s%s", kernel->name, *pattern + length);
        print_heading("lacking", label, kernel);
    }
    return false;
}

static void trace_preparation(struct cost_row *row, const struct entry_point *entry, uint8_t *data)
{
    (void)row;
    print_steps("preparation", entry, data, entry->variant, MOST_KEY_STEPS);
}

static void trace_work(struct cost_row *row, const struct entry_point *entry, uint8_t *data)
{
    static const char *const tails[] = {
        [TAIL_PADDED] = "padded", [TAIL_MASKED] = "masked", [TAIL_SCALED] = "scaled"};
    const size_t few = row->points[FEW].units;
    const size_t batch = row->points[ONE_BATCH].units;

    if (row->work == WORK_KEY) {
        print_steps("call", entry, data, 1, MOST_KEY_STEPS);
        return;
    }
    printf("batch %zu\ntail %s\n", batch, tails[row->tail]);
    if (few < batch)
        print_steps("call", entry, data, few, SIZE_MAX - 1);
    print_growing_calls(entry, data, batch, least_bytes(row->kernel, entry));
}

static void trace_row(void *unused, const struct kernel_traits *kernel, enum work work)
{
    static const struct row_meter meter = {trace_preparation, trace_work};
    /* The operation after this one comes first. It is neither the cheapest nor the dearest. */
    struct cost_row row = {.kernel = kernel, .work = work, .operation = OP_CBC_DECRYPT - 1};
    char label[LABEL_SIZE];

    (void)unused;
    snprintf(label, sizeof label, "%s:%s", kernel->name, work_names[work]);
    if (*patterns == NULL)
        print_heading("needed", label, kernel);
    if (!is_asked_for(label))
        return;
    print_heading(can_run(kernel) ? "trace" : "lacking", label, kernel);
    if (can_run(kernel))
        failed |= task_for_rival(kernel, work).names != NULL
                      ? !meter_rival_row(trace_work, &row, trial_data)
                      : !meter_our_rows(&meter, &row, 1, trial_data);
}

int main(int argc, char **argv)
{
    trial_data = new_trial_data(LONGEST_RUN_BYTES);
    if (argc < 2 || trial_data == NULL)
        return EXIT_FAILURE;
    patterns = argv + 2;
    if (strcmp(argv[1], "rows") == 0)
        for_each_needed_row(trace_row, NULL);
    else
        failed = !visit_kernel_sheets(
            &(struct sheet_visitor){has_entries_to_trace, trace_sheet, NULL, 0});
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
