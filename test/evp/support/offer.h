/* The cipher names that a loaded module offers, each checked for its provider and its kernels. */
#ifndef SLICED_TEST_EVP_OFFER_H
#define SLICED_TEST_EVP_OFFER_H

#include "evp/support/setup.h"
#include "openssl/registry/algorithm.h"

enum {
    MOST_KEY_BYTES = 128,
    KERNEL_NAME_BYTES = 64,
};

enum offer_mode {
    AS_ECB,
    AS_CBC,
    AS_CTR,
    AS_CFB,
    AS_CFB8,
    AS_CFB1,
    AS_OFB,
    AS_GCM,
    AS_XTS,
    AS_F8,
    /* The tests take these a message at a time: see sealing.h. */
    AS_GCM_SIV,
    AS_SIV,
    AS_OCB,
    AS_CCM,
    AS_POLY1305,
    AS_CTS,
    AS_WRAP,
    AS_WRAP_PAD,
    OFFER_MODE_COUNT,
};

struct offer {
    const struct setup *setup;
    EVP_CIPHER *evp;
    const char *name;
    const struct algorithm *algorithm; /* its row in the list */
    const struct cipher *cipher;
    enum offer_mode mode;
    size_t key_bytes;
    size_t iv_bytes;
    const struct kernel *kernels[DIRECTION_COUNT]; /* the bulk kernels; NULL for f8 and ChaCha20 */
    const struct kernel_traits *ghash;             /* NULL but for GCM and GCM-SIV */
    char label[400];
};

/* What a keyed context says of itself. */
struct kernel_report {
    char name[KERNEL_NAME_BYTES];
    char hash_name[KERNEL_NAME_BYTES]; /* GHASH's or Poly1305's */
    int constant_time;
};

typedef void offer_fn(const struct offer *offer);

static inline bool is_block_mode(enum offer_mode mode)
{
    return mode == AS_ECB || mode == AS_CBC;
}

static inline bool is_sealing_mode(enum offer_mode mode)
{
    return mode > AS_F8 && mode < OFFER_MODE_COUNT;
}

/* Whether `num` is a place in the mode's keystream. */
static inline bool uses_offset(enum offer_mode mode)
{
    return mode == AS_CTR || mode == AS_CFB || mode == AS_OFB;
}

/* The row of the list that has this first name, or NULL. */
const struct algorithm *algorithm_called(const char *name);

/* Valid until the next call. */
const char *first_name_of(const struct algorithm *algorithm);

/* Whether its kernel can cache counters, and whether the settings also allow that. */
bool offer_may_cache_counters(const struct offer *offer);
bool offer_may_use_cache(const struct offer *offer);

/* In blocks, of the bulk kernels in either direction. */
size_t offer_widest_batch(const struct offer *offer);

const char *offer_mode_name(enum offer_mode mode);
struct kernel_report report_of(EVP_CIPHER_CTX *context);

/*
 * Fetches the module's own cipher, and checks that the settings allow the kernels it reports.
 * Returns false if the module has no kernel for the name.
 */
bool offer_open(struct offer *offer, const struct setup *setup, const char *name);
void offer_close(struct offer *offer);

/* Where for_each_setup named a kernel, only the names that run on it. */
bool offer_concerns_setup(const struct offer *offer);

/* The first takes the block ciphers' streams, and the second the sealing modes. */
void for_each_offer(const struct setup *setup, offer_fn *visit);
void for_each_sealer(const struct setup *setup, offer_fn *visit);

/* Whether this is the first call with the offer's cipher, mode and kernels, and this `detail`. */
bool offer_is_novel(const struct offer *offer, uint64_t detail);

/* Visits each name once: on this CPU's best kernels, or under `required` if it falls back. */
void for_each_name(offer_fn *visit);
void for_each_sealer_name(offer_fn *visit);

#endif
