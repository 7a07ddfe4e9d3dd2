/*
 * An AEAD as OpenSSL presents it. A context's life, its key and IV, and the walk over parameters
 * are the same for all. OpenSSL gives each mode its own order of calls, which a file beside this
 * has.
 */
#ifndef SLICED_OPENSSL_AEAD_CONTEXT_H
#define SLICED_OPENSSL_AEAD_CONTEXT_H

#include "openssl/registry/offer.h"

enum {
    TLS_HEADER_BYTES = 13,
};

enum iv_state {
    IV_ABSENT,
    IV_GIVEN, /* the message starts with the first call that needs it, when the key is surely in */
    IV_IN_USE,
    IV_FORGED, /* a tag did not match: as in OpenSSL, text goes on, but no other tag will do */
    IV_SPENT,  /* nothing more happens until there is a new one */
};

/* In a mode that takes its text in one call. */
enum text_state {
    TEXT_AWAITED,
    TEXT_DONE,
    TEXT_FORGED,
    TEXT_REFUSED, /* a program that checks only the end must not take the message for whole */
};

/* In such a mode, if it hashes AAD under the nonce. */
enum aad_state {
    AAD_NONE,
    AAD_AWAITS_TEXT,
    AAD_LOST, /* to a new key or nonce. OpenSSL keeps it, so the text must not pass without it */
};

/* Less than a block, in a mode that takes whole ones. */
struct held_bytes {
    uint8_t bytes[MAX_BLOCK_BYTES];
    uint32_t size;
};

/* One allocation: this, the IV, the message's state, and the key's. */
struct aead_context {
    const struct offer *offer;
    const struct aead *aead;
    void *key;
    void *message;
    enum direction direction;
    enum iv_state iv_state;
    bool has_key;
    bool has_tag;
    bool record_is_next;
    uint8_t record_overhead; /* what libssl asks for after each header */
    uint8_t tag_bytes;
    uint8_t iv_bytes;
    uint8_t tag[AEAD_MAX_TAG_BYTES];
    uint8_t record_header[TLS_HEADER_BYTES];
    union {
        struct {
            uint64_t records_sealed;
            bool iv_is_random;
            bool iv_counts; /* it has a fixed part, and its last 8 bytes count the messages */
        } gcm;
        struct {
            struct held_bytes text;
            struct held_bytes aad;
        } ocb;
        struct {
            enum text_state text;
            bool repeats;      /* SIV's `speed`: text may come again */
            bool has_had_turn; /* otherwise no more may */
            enum aad_state aad;
            uint8_t keyed_iv_bytes; /* CCM's lengths when the key came */
            uint8_t keyed_tag_bytes;
        } one_call;
        struct {
            bool iv_is_finished;
            bool record_was_good;
        } chacha;
    };
    uint8_t iv[];
};

/* The parameters of one list. Each is NULL if the list lacks it. */
struct aead_settings {
    const OSSL_PARAM *tag;
    const OSSL_PARAM *iv_length;
    const OSSL_PARAM *key_length;
    const OSSL_PARAM *speed;
    const OSSL_PARAM *header;
    const OSSL_PARAM *fixed_iv;
    const OSSL_PARAM *nonce;
};

/* What an init has brought. */
enum aead_news {
    NEW_KEY = 1 << 0,
    NEW_IV = 1 << 1,
};

struct aead_mode {
    struct mode mode;
    unsigned evp_mode;
    const struct aead *aead;
    uint8_t first_iv_bytes; /* of a new context */
    uint8_t first_tag_bytes;
    const OSSL_DISPATCH *functions; /* update, final, the one-shot, and the lists of parameters */
    void (*note_init)(struct aead_context *context, unsigned news);

    /* These queue their own errors. Every mode's lengths and kernel are answered before. */
    bool (*get_param)(struct aead_context *context, OSSL_PARAM *param);
    bool (*set_params)(struct aead_context *context, const struct aead_settings *settings);
};

void aead_list_functions(struct offer *offer);
void aead_plan(struct offer *offer, struct bid bids[DIRECTION_COUNT]);
void *aead_new_context(const struct offer *offer);
bool aead_describe(const struct algorithm *algorithm, const struct mode *mode, OSSL_PARAM *params);

/* The `mode` member of each aead_mode. */
#define AEAD_MODE                                                                       \
    {                                                                                   \
        OSSL_OP_CIPHER, aead_list_functions, aead_plan, aead_new_context, aead_describe \
    }

/* The `functions` of each. */
#define AEAD_FUNCTIONS(update, final, one_shot, gettable, settable)                         \
    {                                                                                       \
        DISPATCH(OSSL_FUNC_CIPHER_UPDATE, update), DISPATCH(OSSL_FUNC_CIPHER_FINAL, final), \
            DISPATCH(OSSL_FUNC_CIPHER_CIPHER, one_shot),                                    \
            DISPATCH(OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS, gettable),                       \
            DISPATCH(OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS, settable),                       \
        {                                                                                   \
            0                                                                               \
        }                                                                                   \
    }

static inline const struct aead_mode *aead_mode_of(const struct mode *mode)
{
    return (const struct aead_mode *)(const void *)mode;
}

/*
 * A message on a cold context would otherwise wait for each part of its state in turn. The mode
 * says in which cache lines those lie with AES, so that nothing need be read first.
 */
__attribute__((always_inline)) static inline void
aead_context_prefetch(const struct aead_context *context, size_t first_line, size_t end_line)
{
#pragma GCC unroll 32
    for (size_t line = first_line; line < end_line; line++)
        __builtin_prefetch((const uint8_t *)context + CACHE_LINE * line);
}

/* Begins a message under the present IV. */
static inline void aead_context_start(struct aead_context *context, uint64_t text_bytes)
{
    const struct aead_terms terms = {context->iv, context->iv_bytes, context->tag_bytes,
                                     text_bytes};

    context->iv_state = IV_IN_USE;
    context->aead->start(context->key, context->message, &terms);
}

/* OpenSSL's convention: input without an output is AAD. */
static inline bool aead_context_take(struct aead_context *context, uint8_t *out, const uint8_t *in,
                                     size_t size)
{
    const struct aead *aead = context->aead;

    return out == NULL
               ? aead->add_aad(context->key, context->message, in, size)
               : aead->crypt[context->direction](context->key, context->message, out, in, size);
}

/* Makes the context's tag or, when decrypting, says whether that is the message's. */
static inline bool aead_context_finish(struct aead_context *context)
{
    if (context->direction == DECRYPT)
        return aead_verify(context->aead, context->key, context->message, context->tag,
                           context->tag_bytes);
    context->aead->finish(context->key, context->message, context->tag);
    return true;
}

/*
 * For a mode that takes its text in one call. Fails if the mode refuses that, and otherwise sets
 * the text's state. A forgery leaves zeros in the output.
 */
bool aead_context_take_whole(struct aead_context *context, uint8_t *out, const uint8_t *in,
                             size_t size);

static inline void aead_context_note_aad(struct aead_context *context)
{
    if (context->one_call.aad == AAD_NONE)
        context->one_call.aad = AAD_AWAITS_TEXT;
}

static inline void aead_context_lose_aad(struct aead_context *context)
{
    if (context->one_call.aad == AAD_AWAITS_TEXT)
        context->one_call.aad = AAD_LOST;
}

/* Whether that went well, and any tag that has been set since is still right. */
static inline bool aead_context_ended_well(struct aead_context *context)
{
    return context->one_call.text == TEXT_DONE &&
           (context->direction == ENCRYPT || aead_context_finish(context));
}

#endif
