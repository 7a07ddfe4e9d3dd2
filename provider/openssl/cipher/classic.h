/* The ciphers without a tag, which OpenSSL gives one set of parameters. */
#ifndef SLICED_OPENSSL_CIPHER_CLASSIC_H
#define SLICED_OPENSSL_CIPHER_CLASSIC_H

#include "modes/classic/blocks.h"
#include "modes/classic/cts.h"
#include "modes/classic/f8.h"
#include "modes/classic/stream.h"
#include "modes/classic/xts.h"
#include "openssl/cipher/keyed.h"
#include "openssl/tls/cbc_records.h"
#include "primitives/block/aes.h"

#define PARAM_XTS_STANDARD "xts_standard"

/* What every update reads comes last, beside the keys, since a server's contexts are mostly cold.
 */
struct classic_context {
    struct keyed_context common;
    size_t key_bytes;
    struct tls_cbc tls; /* the last record's MAC is in the spare room */
    bool counts_bits;   /* CFB1 with `use-bits` */
    enum direction keyed_direction;
    stream_fn *crypt; /* a stream mode's, for the present direction */

    /* The key is in, and right for the direction, and an update is no record and counts bytes. */
    bool is_plain;
    bool padding;
    bool has_iv;
    uint8_t cts_variant;
    bool has_gb_tweaks; /* XTS with `xts_standard` at GB */
    union {             /* an init starts each afresh */
        struct block_buffer buffer;
        const uint8_t *mac_in_record; /* a stream mode's */
        bool has_had_update;          /* in a mode that takes only one */
        struct {
            struct xts_tweak tweak;
            const void *prepared;
        } xts;
        struct {
            struct f8_stream stream;
            bool has_started;
        } f8;
    };
    struct stream stream; /* its `iv` also serves CBC */
    uint8_t original_iv[MAX_BLOCK_BYTES];
};

_Static_assert((size_t)TLS_MAX_MAC_BYTES <= CACHE_LINE, "the spare room cannot hold a MAC");

struct classic_mode {
    struct mode mode;
    unsigned evp_mode;
    enum operation operations[DIRECTION_COUNT];
    uint32_t other_operations; /* OP_BITs that it also runs, on tweaks and ends */
    bool takes_whole_blocks;
    size_t wrapping_iv_bytes;       /* key wrap's */
    const OSSL_DISPATCH *functions; /* update, final and the one-shot */
    stream_fn *stream[DIRECTION_COUNT];

    /* Optional, for a mode with two keys. Queues an error if it fails. */
    bool (*set_keys)(struct classic_context *context, const uint8_t *key, size_t size);

    /* Optional, in place of the usual parameters. The first queues its own errors. */
    bool (*set_param)(struct classic_context *context, const OSSL_PARAM *param);
    OSSL_FUNC_cipher_settable_ctx_params_fn *settable;
    OSSL_FUNC_cipher_gettable_ctx_params_fn *gettable;
};

void classic_list_functions(struct offer *offer);
void classic_plan(struct offer *offer, struct bid bids[DIRECTION_COUNT]);
void *classic_new_context(const struct offer *offer);
bool classic_describe(const struct algorithm *algorithm, const struct mode *mode,
                      OSSL_PARAM *params);

/* The `mode` member of each classic_mode. */
#define CLASSIC_MODE                                                               \
    {                                                                              \
        OSSL_OP_CIPHER, classic_list_functions, classic_plan, classic_new_context, \
            classic_describe                                                       \
    }

static inline const struct classic_mode *classic_mode_of(const struct mode *mode)
{
    return (const struct classic_mode *)(const void *)mode;
}

/* Follows every change that bears on `is_plain`. */
static inline void classic_note_state(struct classic_context *context)
{
    const struct keyed_context *common = &context->common;

    context->is_plain = common->has_key && context->keyed_direction == common->direction &&
                        context->tls.version == 0 && !context->counts_bits;
}

/* If the context is cold, AES's keys then come with it, not after it. */
static inline void classic_prefetch_keys(const struct classic_context *context)
{
    const uint8_t *keys = (const uint8_t *)context + round_up(sizeof *context, CACHE_LINE);

#pragma GCC unroll 4
    for (size_t at = 0; at < sizeof(struct aes_schedule); at += CACHE_LINE)
        __builtin_prefetch(keys + at);
}

/* Queues an error unless the key is in. */
bool classic_check_key(const struct classic_context *context);

/* Before running a block: queues an error unless the key will do for the present direction. */
bool classic_check_direction(const struct classic_context *context);

/* Queues an error unless there is room, and both buffers are there if there are any bytes. */
static inline bool classic_check_buffers(const struct classic_context *context, const uint8_t *out,
                                         size_t room, const uint8_t *in, size_t size)
{
    if (room < size)
        return CONTEXT_FAIL(&context->common, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    return size == 0 || (out != NULL && in != NULL) ||
           CONTEXT_FAIL_BECAUSE(&context->common, PROV_R_CIPHER_OPERATION_FAILED,
                                "a buffer is NULL");
}

/* What every mode's list of gettable parameters has. */
#define CLASSIC_GETTABLE_PARAMS                                         \
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),                  \
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),               \
        OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, NULL),               \
        OSSL_PARAM_uint(OSSL_CIPHER_PARAM_NUM, NULL),                   \
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_IV, NULL, 0),         \
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, NULL, 0), \
        OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_TLS_MAC, NULL, 0),       \
        OSSL_PARAM_utf8_string(PARAM_KERNEL, NULL, 0), OSSL_PARAM_int(PARAM_CONSTANT_TIME, NULL)

/* Those that classic_set_usual_param takes. */
#define CLASSIC_SETTABLE_PARAMS                               \
    OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, NULL),         \
        OSSL_PARAM_uint(OSSL_CIPHER_PARAM_NUM, NULL),         \
        OSSL_PARAM_uint(OSSL_CIPHER_PARAM_USE_BITS, NULL),    \
        OSSL_PARAM_uint(OSSL_CIPHER_PARAM_TLS_VERSION, NULL), \
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_TLS_MAC_SIZE, NULL)

/* The end of a mode whose every update is whole, which OpenSSL allows even without a key. */
OSSL_FUNC_cipher_final_fn classic_empty_final;

/* cts_mode.c */
extern const char *const cts_variant_names[CTS_VARIANT_COUNT];

/* block_modes.c */
OSSL_FUNC_cipher_cipher_fn classic_run_whole_blocks;

/* classic_params.c */
bool classic_set_usual_param(struct classic_context *context, const OSSL_PARAM *param);
void classic_offer_params(struct offer *offer);
OSSL_FUNC_cipher_set_ctx_params_fn classic_set_params;

#endif
