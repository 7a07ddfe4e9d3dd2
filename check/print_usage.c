#include <inttypes.h>
#include <stdio.h>

#include "print.h"

#define ROW_FORMAT "%-20s %-7s %10s %14s  %-26s %-28s %11s\n"

enum {
    CELL_BYTES = 64,
};

/* The class with the most calls, other than `taken`. */
static const struct counts *commonest(const struct use *use, const struct counts *taken)
{
    static const struct counts none;
    const struct counts *best = &none;

    for (const struct counts *counts = use->by_size; counts < use->by_size + SIZE_CLASSES; counts++)
        if (counts != taken && counts->calls > 0 && counts->calls >= best->calls)
            best = counts;
    return best;
}

/* The mean size of the two commonest classes, and their shares of the calls. */
static void write_sizes(char cell[CELL_BYTES], const struct use *use)
{
    const struct counts *first = commonest(use, NULL);
    const struct counts *second = commonest(use, first);
    const double percent = 100 / (double)use->total.calls;

    if (use->total.bytes == 0 || first->calls == 0)
        snprintf(cell, CELL_BYTES, "-");
    else if (second->calls == 0)
        snprintf(cell, CELL_BYTES, "%" PRIu64, first->bytes / first->calls);
    else
        snprintf(cell, CELL_BYTES, "%" PRIu64 " (%.0f%%), %" PRIu64 " (%.0f%%)",
                 first->bytes / first->calls, percent * (double)first->calls,
                 second->bytes / second->calls, percent * (double)second->calls);
}

static void print_use(const struct use *use)
{
    char calls[CELL_BYTES];
    char bytes[CELL_BYTES];
    char sizes[CELL_BYTES];
    char saved[CELL_BYTES] = "-";

    snprintf(calls, sizeof calls, "%" PRIu64, use->total.calls);
    snprintf(bytes, sizeof bytes, "%" PRIu64, use->total.bytes);
    write_sizes(sizes, use);
    if (use->seconds.openssl > 0)
        snprintf(saved, sizeof saved, "%.3f", 1e3 * (use->seconds.openssl - use->seconds.ours));
    fprintf(stderr, ROW_FORMAT, use->name, use->action, calls, bytes, sizes, use->kernel, saved);
}

/* It names our own OpenSSL, since the program may have another. */
static void print_total(struct timing sum, double cpu_seconds)
{
    const double saved = sum.openssl - sum.ours;

    fprintf(stderr,
            "At those sizes, the calls take %.3f ms with sliced and %.3f ms in OpenSSL %s.\n",
            1e3 * sum.ours, 1e3 * sum.openssl, OpenSSL_version(OPENSSL_VERSION_STRING));
    fprintf(stderr,
            "So sliced %s about %.3f ms. The run took %.0f ms of CPU time, with the counting.\n",
            saved >= 0 ? "saves" : "costs", 1e3 * (saved >= 0 ? saved : -saved), 1e3 * cpu_seconds);
}

void print_usage(const struct usage *usage, double cpu_seconds)
{
    struct timing sum = {0};
    bool has_gaps = false;

    fprintf(stderr, "\n" ROW_FORMAT, "algorithm", "action", "calls", "bytes", "usual sizes",
            "kernel", "ms saved");
    for (const struct use *use = usage->uses; use < usage->uses + usage->count; use++) {
        print_use(use);
        has_gaps |= use->seconds.openssl == 0;
        sum.ours += use->seconds.openssl > 0 ? use->seconds.ours : 0;
        sum.openssl += use->seconds.openssl;
    }
    fputc('\n', stderr);
    if (sum.openssl > 0)
        print_total(sum, cpu_seconds);
    if (has_gaps)
        fputs("A \"-\" is for calls that OpenSSL lacks, that ran on its code, or that could not be "
              "timed.\n",
              stderr);
}
