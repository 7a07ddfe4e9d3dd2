/* Timing an algorithm against OpenSSL's own code for it. */
#ifndef SLICED_CHECK_RACE_H
#define SLICED_CHECK_RACE_H

#include "common/algorithm.h"

enum {
    MOST_TIMED_BYTES = 65536,
};

/* One call, and how it stands among others. */
struct workload {
    bool sets_key; /* and does nothing else */
    bool is_aad;
    size_t bytes;
    size_t calls_per_message; /* 0 for a message that never ends */
    size_t iterations;        /* for a KDF */
};

/* Seconds for one call, with its share of a message's start and end. 0 if a call failed. */
struct timing {
    double ours;
    double openssl;
};

/* Starts both, of which OpenSSL's may be NULL. */
struct timing race(const struct algorithm *ours, const struct algorithm *openssl,
                   struct workload workload, double seconds);

#endif
