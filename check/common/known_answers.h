#ifndef SLICED_CHECK_KNOWN_ANSWERS_H
#define SLICED_CHECK_KNOWN_ANSWERS_H

#include "algorithm.h"

enum {
    MOST_AAD_PARTS = 3, /* SIV keeps them apart */
};

struct bytes {
    uint8_t *data;
    size_t size;
};

struct known_answer {
    const char *name;
    struct bytes key;
    struct bytes iv;
    struct bytes aad[MOST_AAD_PARTS];
    struct bytes input;
    struct bytes output;
    struct bytes tag;
    char *stealing;     /* for CTS */
    char *digest;       /* for HMAC and PBKDF2 */
    size_t iterations;  /* for PBKDF2, whose key is the password and whose input is the salt */
    unsigned direction; /* for f9 */
    size_t bits;        /* likewise */
};

/* The standards' vectors, which vectors.pl writes out as C. The last has no name. */
extern const struct known_answer known_answers[];

/*
 * Tries each one that the provider offers, and returns how many were right. Adds a line to *wrong
 * with the name of each algorithm that failed.
 */
size_t run_known_answers(OSSL_LIB_CTX *library, char **wrong);

#endif
