/* Makes the same EVP calls on our cipher and on OpenSSL's own, and compares all that comes back. */
#ifndef SLICED_TEST_EVP_TWIN_H
#define SLICED_TEST_EVP_TWIN_H

#include "evp/support/offer.h"

enum {
    MOST_CALL_BYTES = 1024,
    KEEP_DIRECTION = -1,
};

enum call_kind {
    CALL_RESET,  /* CALL_INIT that passes the cipher too, and so starts afresh */
    CALL_INIT,   /* key, iv, param; number is 1 to encrypt, 0 to decrypt, or KEEP_DIRECTION */
    CALL_UPDATE, /* data, size, in_place */
    CALL_AAD,    /* data, size */
    CALL_ONE_SHOT,
    CALL_FINAL,
    CALL_PADDING,    /* number */
    CALL_KEY_LENGTH, /* number */
    CALL_CONTROL,    /* control, number; its buffer starts as data, or is NULL if that is */
    CALL_SET,        /* param */
    CALL_GET,        /* param, without its data */
    CALL_GETTERS,    /* the lengths, the offset and both IVs */
    CALL_TLS_MAC,
    CALL_COPY, /* and frees the original */
    CALL_KIND_COUNT,
};

struct call {
    enum call_kind kind;
    const uint8_t *key;
    const uint8_t *iv;
    const uint8_t *data;
    size_t size;
    bool in_place;
    int control;
    int number;
    OSSL_PARAM param;
};

struct outcome {
    bool succeeded;
    int status;
    size_t length;       /* as the call reported it */
    size_t shown;        /* how many of `bytes` are the call's result */
    unsigned long error; /* the first that was queued */
    uint8_t bytes[MOST_CALL_BYTES + 2 * MAX_BLOCK_BYTES];
};

struct twin_side {
    EVP_CIPHER *cipher;
    EVP_CIPHER_CTX *context;
    struct outcome last;
};

struct twin {
    const struct offer *offer;
    struct twin_side ours;
    struct twin_side stock;
    bool may_add_reasons; /* where OpenSSL fails and queues none */
    char history[2048];   /* the latest calls, for a failure's message */
};

/* A control whose `number` is the size of its data, or else is -1 for a whole GCM IV. */
static inline struct call control_call(int control, int number, const uint8_t *data)
{
    return (struct call){CALL_CONTROL, .control = control, .number = number, .data = data,
                         .size = number < 0 ? 12 : (size_t)number};
}

/* False if OpenSSL lacks the name. The contexts start with the cipher alone, set to encrypt. */
bool twin_open(struct twin *twin, const struct offer *offer);
void twin_close(struct twin *twin);

/* Makes the call on both sides, and checks that the outcomes agree. */
bool twin_call(struct twin *twin, struct call call);

/* The same, and checks that the call succeeds. */
bool twin_succeeds(struct twin *twin, struct call call);

/* Whether this OpenSSL lets a program set `num` inside a stream's block. Newer ones do not. */
bool stock_takes_offsets(void);

/* For the calls on which the sides may differ. */
const struct outcome *side_call(struct twin_side *side, struct call call);

#endif
