#include <stdio.h>
#include <string.h>

#include "print.h"

#define ROW_START "%-9s %-17s %-9s "
#define KERNEL_WIDTH "%-30s "
#define TIMING_WIDTH "%-13s"

static void print_surroundings(const struct report *report)
{
    printf("library:        %s\n", OpenSSL_version(OPENSSL_VERSION));
    printf("configuration:  %s\n", report->configuration_path);
    printf("sliced:         %s\n", report->sliced != NULL ? report->version : "not loaded");
    if (report->sliced == NULL)
        return;
    printf("Node:           %s\n", report->covers_node ? "loads it too" : "does not load it");
    printf("CPU features:  ");
    for (size_t i = 0; i < report->feature_count; i++)
        printf(" %s", report->features[i]);
    puts(report->feature_count > 0 ? "" : " none (a portable build)");
    printf("tuning:         %s\n", report->tuning);
    printf("known answers:  %zu right\n", report->right_answers);
}

static void print_rate(double mb_per_s)
{
    if (mb_per_s > 0)
        printf(" %8.0f", mb_per_s);
    else
        printf(" %8s", "-");
}

static void print_row(const struct report *report, const struct row *row)
{
    const bool with_speeds = report->has_speeds;
    const struct kernel *kernel = report->is_trial ? &row->timed_kernel : &row->kernel;
    const bool has_kernel = kernel->name[0] != '\0';
    const bool is_passed_on = row->provider != NULL && strcmp(row->provider, "sliced") == 0;
    const char *other_code = is_passed_on ? "(OpenSSL's code)" : "-";
    const char *timing = kernel->constant_time ? "yes" : "no";

    printf(ROW_START KERNEL_WIDTH, row->family, row->name,
           row->provider != NULL ? row->provider : "none", has_kernel ? kernel->name : other_code);
    printf(with_speeds ? TIMING_WIDTH : "%s", has_kernel ? timing : "-");
    if (with_speeds) {
        print_rate(row->mb_per_s);
        print_rate(row->openssl_mb_per_s);
        if (row->openssl_mb_per_s > 0)
            printf(" %6.2fx", row->mb_per_s / row->openssl_mb_per_s);
    }
    putchar('\n');
}

void print_text(const struct report *report)
{
    print_surroundings(report);
    printf("\n" ROW_START KERNEL_WIDTH TIMING_WIDTH, "family", "algorithm", "provider", "kernel",
           "constant-time");
    if (report->has_speeds)
        printf(" %8s %8s %7s", "MB/s", "OpenSSL", "gain");
    putchar('\n');
    for (size_t i = 0; i < report->row_count; i++)
        print_row(report, &report->rows[i]);
    if (report->has_speeds)
        puts("\nThe ciphers are timed encrypting, which in CBC goes one block at a time.");
    if (report->is_trial)
        puts("sliced is off. The kernels and MB/s are what switching it on would bring.");

    for (const struct problem *problem = report->problems; problem != NULL; problem = problem->next)
        printf("\nPROBLEM (%s): %s\n", problem_code(problem->kind), problem->message);
    if (report->problems == NULL)
        puts("\nOK: sliced is in use.");
}
