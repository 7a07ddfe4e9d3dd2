/* The settings, from the text that a person typed to what it means. */
#ifndef SLICED_OPENSSL_HOST_SETTINGS_H
#define SLICED_OPENSSL_HOST_SETTINGS_H

#include <stdio.h>

#include "core/planner.h"
#include "openssl/registry/algorithm.h"

enum setting {
    SETTING_DISABLE,
    SETTING_DECLINE,
    SETTING_KERNELS,
    SETTING_CONSTANT_TIME,
    SETTING_TUNING,
    SETTING_REPORT, /* a path; each before it is a list of words */
    SETTING_COUNT,
};

enum {
    MAX_NAMED_KERNELS = 256,
    MAX_REPORT_PATH_BYTES = 4096,
};

struct setting_name {
    const char *key;      /* in openssl.cnf */
    const char *variable; /* in the environment */
};

extern const struct setting_name setting_names[SETTING_COUNT];

/* Either may be NULL. The environment wins, unless it has no word in it. */
struct setting_text {
    const char *from_file;
    const char *from_environment;
};

/* Never points into the texts. */
struct settings {
    cpu_features disabled;
    enum constant_time constant_time;
    uint32_t declined_families;    /* a bit for each enum family */
    uint32_t declined_homes;       /* and for each enum name_home */
    const struct profile *profile; /* NULL for this CPU's own */
    const struct kernel_traits *named[MAX_NAMED_KERNELS];
    size_t named_count;
    char report[MAX_REPORT_PATH_BYTES]; /* empty for none */
};

/* Takes any text at all. A setting with unknown words gets one line in `complaints`. */
void settings_parse(struct settings *settings, const struct setting_text texts[SETTING_COUNT],
                    FILE *complaints);

/* Each that the `kernels` setting takes, and then NULL. */
const struct kernel_traits *nameable_kernel(size_t index);

/* The line for a report that cannot be kept. */
void settings_refuse_report(FILE *complaints, const char *path, const char *why);

static inline bool settings_decline(const struct settings *settings, enum family family,
                                    enum name_home home)
{
    return (settings->declined_families >> family & 1) != 0 ||
           (settings->declined_homes >> home & 1) != 0;
}

#endif
