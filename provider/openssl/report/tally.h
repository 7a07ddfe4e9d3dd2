/* The process's one report. */
#ifndef SLICED_OPENSSL_REPORT_TALLY_H
#define SLICED_OPENSSL_REPORT_TALLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether calls are to be counted. The first file that opens serves every later load too. */
bool tally_start(const char *path);

/* What a call did. The texts are constants, and are told apart by their addresses. */
struct deed {
    const char *names;
    const char *kernel;
    const char *action;
};

/* From any thread, and any process that is forked from this one. */
void tally_add(struct deed deed, size_t bytes, uint64_t messages);

#endif
