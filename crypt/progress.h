/* A line on standard error that shows how far the work has come, if a person is there to see it. */
#ifndef SLICED_CRYPT_PROGRESS_H
#define SLICED_CRYPT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool is_wanted;
    uint64_t expected_bytes; /* 0 if that is unknown */
    uint64_t bytes;
    double started_at;
    double shown_at;
};

struct progress progress_start(uint64_t expected_bytes, int output);
void progress_add(struct progress *progress, uint64_t bytes);

/* Erases the line. */
void progress_end(const struct progress *progress);

#endif
