/* What is measured: an algorithm, and the way in which it is called. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include <stdbool.h>
#include <stddef.h>

enum {
    NAME_SIZE = 48,
    BULK_BYTES = 16384,
    MAX_MESSAGE_BYTES = 1 << 24,
};

enum kind {
    KIND_CIPHER,
    KIND_DIGEST,
    KIND_MAC,
    KIND_KDF, /* over a digest; a message is the secret */
};

enum chaining {
    CHAIN_ECB,
    CHAIN_CBC,
    CHAIN_CTR,
    CHAIN_CFB,
    CHAIN_CFB8,
    CHAIN_OFB,
    CHAIN_XTS,
    CHAIN_GCM,
    CHAIN_CFB1,
    CHAIN_CTS,
    CHAIN_WRAP,
    CHAIN_CCM,
    CHAIN_OCB,
    CHAIN_SIV,
    CHAIN_GCM_SIV,
    CHAIN_POLY1305,
    CHAIN_CHACHA20,
    CHAIN_OTHER,
};

struct algorithm {
    char name[NAME_SIZE];       /* "SERPENT-256-CTR", "HMAC-SHA2-256" */
    char fetched_as[NAME_SIZE]; /* "SERPENT-256-CTR", "HMAC" */
    char primitive[NAME_SIZE];  /* "SERPENT-256", "SHA2-256"; a digest's own name */
    enum kind kind;
    enum chaining chaining;
    bool is_aead;
    size_t key_bytes;
    size_t iv_bytes;
    unsigned iterations; /* of PBKDF2 */
    size_t block_bytes;  /* 1 for all but ECB and CBC */
};

struct job {
    struct algorithm algorithm;
    bool decrypt;
    bool new_key;                  /* for each call */
    bool new_iv;                   /* likewise */
    size_t bytes;                  /* for each call */
    const struct routine *routine; /* NULL for plain calls in place, which any library can make */
    size_t count;                  /* of contexts or endpoints, for a routine that has many */
};

/* Fills in the name and what follows from it. The sizes are left at zero. */
struct algorithm algorithm_named(const char *name, enum kind kind);

/* Whether a message must come in one update. */
static inline bool takes_one_update(const struct algorithm *algorithm)
{
    const enum chaining chaining = algorithm->chaining;

    return algorithm->kind == KIND_KDF || chaining == CHAIN_CTS || chaining == CHAIN_WRAP ||
           chaining == CHAIN_CCM || chaining == CHAIN_SIV || chaining == CHAIN_GCM_SIV;
}

/*
 * Anything up to 2,048 bytes gets a new IV for each call, and so does all that is no stream. So
 * does ChaCha20, which intel-ipsec-mb cannot resume.
 */
struct job job_make(const struct algorithm *algorithm, bool decrypt, size_t bytes);

/* Gives each call a new key, and with it a new IV. */
void job_rekey(struct job *job);

/* Why the algorithm cannot take this job's messages in place, or NULL if it can. */
const char *job_length_fault(const struct job *job);

/* Whether each block of a cipher must wait for the one before. */
bool job_is_serial(const struct job *job);

const char *job_direction(const struct job *job);

#endif
