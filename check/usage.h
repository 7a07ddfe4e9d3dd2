/* What a program used, from the provider's report. */
#ifndef SLICED_CHECK_USAGE_H
#define SLICED_CHECK_USAGE_H

#include "race.h"

enum {
    SIZE_CLASSES = 8, /* from 0, 16, 64 and so on */
};

struct counts {
    uint64_t calls;
    uint64_t messages; /* or a KDF's iterations */
    uint64_t bytes;
};

/* One thing that was done with one algorithm, on one kernel. */
struct use {
    char name[MAX_NAME_BYTES];
    char kernel[MAX_NAME_BYTES]; /* "-" for OpenSSL's own code */
    char action[MAX_NAME_BYTES];
    struct counts total;
    struct counts by_size[SIZE_CLASSES];
    struct timing seconds; /* for all of its calls */
};

struct usage {
    bool was_loaded;
    struct use *uses; /* by name and action; to be freed */
    size_t count;
};

/* Adds up the rows of every program. A line that is not a row is passed over. */
struct usage usage_read(const char *path);

/* Times each use at its sizes, as the configuration in force serves it and on OpenSSL's own code.
 */
void usage_estimate(struct usage *usage);

#endif
