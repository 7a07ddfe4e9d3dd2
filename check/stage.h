/* A temporary folder with what a program needs to load sliced and report, under the same policy. */
#ifndef SLICED_CHECK_STAGE_H
#define SLICED_CHECK_STAGE_H

#include <stdbool.h>

struct stage {
    char *folder;
    char *configuration; /* NULL if the one in force has sliced on already */
    char *report;
};

/* Sets OPENSSL_CONF and SLICED_REPORT. False, having said why, if not. To be closed either way. */
bool stage_open(struct stage *stage);
void stage_close(struct stage *stage, bool keeps_files);

#endif
