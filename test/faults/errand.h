/*
 * A short, whole use of one algorithm through EVP: a new context, a key, a message, a copy. These
 * tests run errands in hard conditions, and expect what the same errand gives in easy ones.
 */
#ifndef SLICED_TEST_FAULTS_ERRAND_H
#define SLICED_TEST_FAULTS_ERRAND_H

#include <sliced.h>

#include "evp/support/setup.h"

enum {
    MOST_ERRANDS = 384,
    ERRAND_TEXT_BYTES = 4096 + 1392, /* the widest batch, and a tail */
    ERRAND_RESULT_BYTES = 32768,
    MOST_ERRAND_JOBS = ERRAND_TEXT_BYTES / 16,
};

enum errand_kind {
    CIPHER_ERRAND,
    DIGEST_ERRAND,
    MAC_ERRAND,
    BATCH_ERRAND,
};

struct errand {
    const struct setup *setup;
    enum errand_kind kind;
    char name[32];
    size_t text_bytes; /* up to ERRAND_TEXT_BYTES; for a cipher, a multiple of 16 */
    size_t keys;       /* how many to go through on the one context */
    size_t secret;     /* picks the keys and the text */
};

struct errand_result {
    uint8_t bytes[ERRAND_RESULT_BYTES];
    char kernel[64]; /* of a digest, a MAC or a batch */
    /* No part of the result. Here they are off the stack, and at the same address every time. */
    struct sliced_job jobs[MOST_ERRAND_JOBS];
};

/* One for every algorithm that the setup offers. Returns their number. */
size_t errands_list(const struct setup *setup, struct errand errands[MOST_ERRANDS]);

/* Fails if another provider would serve it. It counts no checks, so any thread may call it. */
bool errand_run(const struct errand *errand, struct errand_result *result);

bool errand_gives(const struct errand *errand, const struct errand_result *expected,
                  struct errand_result *scratch);

/* In easy conditions, where it must work. */
void errand_rehearse(const struct errand *errand, struct errand_result *expected);

#endif
