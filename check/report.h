/* Everything that sliced-check finds out. */
#ifndef SLICED_CHECK_REPORT_H
#define SLICED_CHECK_REPORT_H

#include "common/algorithm.h"

enum {
    MAX_ROWS = 96,
    MAX_FEATURES = 32,
};

enum problem_kind {
    BAD_CONFIGURATION,
    NOT_ACTIVATED,
    MODULE_NOT_FOUND,
    NO_PREFERENCE,
    STRICT_PREFERENCE,
    NO_DEFAULT_PROVIDER,
    BAD_SETTING,
    WRONG_ANSWER,
    WEAKENED_POLICY,
};

struct problem {
    enum problem_kind kind;
    char *message; /* why, and what to change */
    struct problem *next;
};

/* Who serves one algorithm. What is unknown is NULL, empty or zero. */
struct row {
    char family[MAX_NAME_BYTES];
    char name[MAX_NAME_BYTES];
    const char *provider;
    struct kernel kernel;
    struct kernel timed_kernel; /* differs only in a trial */
    double mb_per_s;
    double openssl_mb_per_s;
};

struct report {
    char *configuration_path;
    const OSSL_PROVIDER *sliced; /* NULL unless it is loaded */
    const char *version;
    char features[MAX_FEATURES][MAX_NAME_BYTES];
    size_t feature_count;
    const char *tuning; /* the profile's name, and where its costs are from */
    struct row rows[MAX_ROWS];
    size_t row_count;
    bool has_speeds;
    bool is_trial; /* the speeds are of a module that programs do not get */
    bool covers_node;
    size_t right_answers;
    struct problem *problems;
};

__attribute__((format(printf, 3, 4))) void
report_problem(struct report *report, enum problem_kind kind, const char *format, ...);
void report_free(struct report *report);

/* The kind's name in the output, which scripts rely on. */
const char *problem_code(enum problem_kind kind);

/* Counts the right ones, and reports the wrong. */
void report_known_answers(struct report *report, OSSL_LIB_CTX *library);

#endif
