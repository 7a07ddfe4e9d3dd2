/* What the benchmark needs of a cryptographic library. A process loads only one. */
#ifndef BENCH_LIBRARIES_LIBRARY_H
#define BENCH_LIBRARIES_LIBRARY_H

#include <stdint.h>
#include <strings.h>

#include "core/cpu.h"
#include "job.h"

enum {
    TEXT_SIZE = 200,
    AEAD_TAG_SIZE = 16,
    PBKDF2_OUTPUT_SIZE = 20, /* one block of any digest */
    MAX_OUTPUT_SIZE = 64,
};

struct library_setup {
    const char *path;
    cpu_features masked;
    /* For our provider alone. */
    const char *module;
    const char *kernels;
    const char *constant_time; /* the setting; NULL leaves it at its default */
    bool is_baseline;
};

static inline bool has_setting(const struct library_setup *setup, const char *constant_time)
{
    return strcasecmp(setup->constant_time != NULL ? setup->constant_time : "standard",
                      constant_time) == 0;
}

/* A kernel that is named may be a table, and an older build may have another default. */
static inline bool promises_constant_time(const struct library_setup *setup)
{
    return has_setting(setup, "required") ||
           (has_setting(setup, "standard") && setup->kernels == NULL && !setup->is_baseline);
}

/* One message. */
struct call {
    const uint8_t *key; /* NULL keeps the last */
    const uint8_t *iv;  /* NULL continues the stream. PBKDF2's salt */
    uint8_t *data;      /* a cipher works in place */
    uint8_t *tag;       /* receives a tag or digest; an AEAD's decryption reads it */
};

struct library {
    /* Writes the library's name and version to `text`, or else why it did not load. */
    bool (*load)(const struct library_setup *setup, char text[TEXT_SIZE]);

    /* NULL if the library lacks the algorithm. The job outlives the session. */
    void *(*open)(const struct job *job);
    bool (*run)(void *session, const struct call *call);
    void (*close)(void *session);

    /* For our provider alone: its algorithms, and the kernel of a session that has run. */
    const struct algorithm *(*algorithm_at)(size_t index);
    bool (*name_kernel)(void *session, char text[TEXT_SIZE]);
};

extern const struct library sliced_library;
extern const struct library openssl_library;
extern const struct library gcrypt_library;
extern const struct library botan_library;
extern const struct library ipsec_mb_library;

#endif
