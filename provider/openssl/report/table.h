/*
 * A report's text. It is counted in place, in a mapping of the file, so it takes no system call
 * after loading and is complete however a process ends. Every process that names the file shares
 * it.
 */
#ifndef SLICED_OPENSSL_REPORT_TABLE_H
#define SLICED_OPENSSL_REPORT_TABLE_H

#include <stdatomic.h>

#define TABLE_HEADING                                                                              \
    "\n# program       algorithm               kernel                          action  least-size" \
    "         calls      messages               bytes\n"
#define LABEL_FORMAT "%-15.15s %-23.*s %-31.31s %-7.7s %10u"
#define COUNTS_FORMAT "%14d%14d%20d\n"

enum {
    TABLE_ROWS = 512,
    LABEL_BYTES = 90,
    FREE_ROW = '\t', /* every byte of one; a terminal does not scroll for them */
    TAKEN_ROW = '#', /* its first byte, until the rest is written */
};

/* A count is decimal, after at least one space. */
struct row {
    atomic_char first;
    char rest_of_label[LABEL_BYTES - 1];
    atomic_char calls[14];
    atomic_char messages[14];
    atomic_char bytes[20];
    char line_end;
};

struct table {
    char heading[sizeof TABLE_HEADING - 1];
    struct row rows[TABLE_ROWS];
    char line_end;
};

/*
 * The table at the end of the file, which is appended unless one with room is there. It stays for
 * the life of the process. NULL, with the reason in *why, if it cannot be had.
 */
struct table *table_map(const char *path, const char **why);

#endif
