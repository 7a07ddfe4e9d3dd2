/* A row of algorithms.txt: what an algorithm is, whatever the CPU and the settings. */
#ifndef SLICED_OPENSSL_REGISTRY_ALGORITHM_H
#define SLICED_OPENSSL_REGISTRY_ALGORITHM_H

#include <stdbool.h>
#include <stddef.h>

/* ALGORITHM_COUNT, and enum mode_id and enum family with a constant for each that the list has. */
#include "algorithm_constants.h"

enum name_home {
    IN_DEFAULT_PROVIDER,
    IN_LEGACY_PROVIDER,
    NOT_IN_OPENSSL,
};

/* Habits that OpenSSL gives some algorithms and not others. */
enum quirk {
    QUIRK_ONE_WAY_KEY = 1 << 0,    /* changing direction takes the key again */
    QUIRK_ANY_KEY_LENGTH = 1 << 1, /* `keylen` can be set */
    QUIRK_DES = 1 << 2,            /* makes random keys, and minds an IV's length even in ECB */
    QUIRK_TRIPLE_DES = 1 << 3,     /* answers `decrypt-only` */
    QUIRK_BARE_ALGID = 1 << 4,     /* its AlgorithmIdentifier has no parameters */
    QUIRK_SAVES_STATE = 1 << 5,    /* can be serialised */
    QUIRK_INVERSE = 1 << 6,        /* wraps keys with the cipher's decryption */
    QUIRK_GB_XTS = 1 << 7,         /* has `xts_standard`, GB's by default; takes equal keys */
    QUIRK_SSL3 = 1 << 8,           /* takes `ssl3-ms` */
};

struct algorithm {
    const char *names; /* the name, then its aliases and OID, with colons between */
    enum mode_id mode;
    enum family family;
    enum name_home home;
    unsigned quirks;
    unsigned since_minor; /* its home has it from this release of OpenSSL 3 */
    size_t key_bytes;
    const struct cipher *cipher; /* at most one of these two */
    const struct digest *digest;
};

extern const struct algorithm all_algorithms[ALGORITHM_COUNT];
extern const char *const family_names[FAMILY_COUNT];

static inline bool has_quirk(const struct algorithm *algorithm, enum quirk quirk)
{
    return (algorithm->quirks & quirk) != 0;
}

#endif
