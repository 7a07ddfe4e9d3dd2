#ifndef SLICED_CHECK_PRINT_H
#define SLICED_CHECK_PRINT_H

#include "report.h"
#include "usage.h"

void print_text(const struct report *report);

/* sliced-check(1) documents the members. Scripts rely on them: add, and never change. */
void print_json(const struct report *report);

/* On standard error, since standard output is the program's. */
void print_usage(const struct usage *usage, double cpu_seconds);

#endif
