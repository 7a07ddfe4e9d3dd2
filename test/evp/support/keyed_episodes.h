/*
 * The same random calls, valid and not, on our HMAC or PBKDF2 and on OpenSSL's own, over digests
 * that are ours and that are not. Every output, refusal and reason must agree, but for what
 * docs/differences.md lists, and our kernels must run exactly where the digest is ours.
 */
#ifndef SLICED_TEST_EVP_KEYED_EPISODES_H
#define SLICED_TEST_EVP_KEYED_EPISODES_H

#include "evp/support/keyed_hash.h"

/* These do nothing where the setup leaves the algorithm to OpenSSL. */
void hmac_episode(const struct setup *setup, size_t calls);
void pbkdf2_episode(const struct setup *setup, size_t calls);

/* What the two share. */
enum {
    OUR_SIDE,
    STOCK_SIDE,
    SIDES,
    MOST_LISTED = 10,
    MATERIAL_BYTES = 700,
};

struct param_list {
    OSSL_PARAM params[MOST_LISTED + 1]; /* all zero past the count */
    size_t count;
    bool names_digest;
    bool names_ours;
};

static inline void list_add(struct param_list *list, OSSL_PARAM param)
{
    list->params[list->count++] = param;
}

/* Mostly a good name alone; at times a bad one, or with properties or an engine. */
void list_add_digest(struct param_list *list, const struct setup *setup);

/* Up to MATERIAL_BYTES, which stay as they are. */
const uint8_t *some_bytes(void);

struct answer {
    int status;
    unsigned long error; /* the last */
};

/* Of the call that has just given this status. Empties the queue of errors. */
struct answer answer_of(int status);

/* Fails a check if they differ. Returns whether both succeeded. */
bool both_succeed(const struct answer answers[SIDES], const char *call, const struct setup *setup);

#endif
