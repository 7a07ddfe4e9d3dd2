/* A row of algorithms.txt: what an algorithm is, whatever the CPU and the settings. */
#ifndef SLICED_OPENSSL_REGISTRY_ALGORITHM_H
#define SLICED_OPENSSL_REGISTRY_ALGORITHM_H

/* ALGORITHM_COUNT, and enum mode_id and enum family with a constant for each that the list has. */
#include "algorithm_constants.h"
#include "primitives/block/cipher.h"

enum __attribute__((packed)) name_home {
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

/* It has no pointers, which the loader would have to relocate in every process. */
struct algorithm {
    enum mode_id mode;
    enum family family;
    enum name_home home;
    uint8_t since_minor; /* its home has it from this release of OpenSSL 3 */
    uint16_t quirks;
    uint8_t key_bytes;
    uint8_t cipher_place;          /* in all_ciphers */
    uint8_t digest_place;          /* in listed_digests */
    char names[LONGEST_NAMES + 1]; /* the name, then its aliases and OID, with colons between */
};

extern const struct algorithm all_algorithms[ALGORITHM_COUNT];
extern const char *const family_names[FAMILY_COUNT];

/* Every row's digest, truncated ones too, and then NULL. */
extern const struct digest *const listed_digests[];

/* At most one of these two is not NULL. */
static inline const struct cipher *cipher_of(const struct algorithm *algorithm)
{
    return all_ciphers[algorithm->cipher_place];
}

static inline const struct digest *digest_of(const struct algorithm *algorithm)
{
    return listed_digests[algorithm->digest_place];
}

static inline bool has_quirk(const struct algorithm *algorithm, enum quirk quirk)
{
    return (algorithm->quirks & quirk) != 0;
}

#endif
