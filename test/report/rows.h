/* A report of the test's own, read as a user's script would. */
#ifndef SLICED_TEST_REPORT_ROWS_H
#define SLICED_TEST_REPORT_ROWS_H

#include <stdint.h>

#include "common/library.h"

struct sums {
    uint64_t calls;
    uint64_t messages;
    uint64_t bytes;
    char kernel[64]; /* of the last row */
};

/* The module is its only provider. A report is removed when the test's first process exits. */
struct private_library load_module(const char *module);
struct private_library load_module_with_report(const char *module);
const char *report_path(void);

/* Over the rows that have this algorithm, and this action unless it is NULL. */
struct sums sums_of(const char *algorithm, const char *action);

#endif
