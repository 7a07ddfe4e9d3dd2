/* A counted context, and its functions that are alike for every kind of algorithm. */
#ifndef SLICED_OPENSSL_REPORT_CONTEXT_H
#define SLICED_OPENSSL_REPORT_CONTEXT_H

#include "openssl/host/peers.h"
#include "openssl/registry/offer.h"

/* The numbers that one kind of algorithm gives to those functions. */
struct common_ids {
    int free_context;
    int duplicate_context;
    int get_params;
    int set_params;
};

struct counted_context {
    void *inner;
    const struct offer *offer;
    const struct common_ids *ids;
    bool decrypts;
    bool is_in_message;
    bool has_secret_sizes;
    size_t iterations; /* 0 unless a KDF has been told */
};

/* The offer's own, for an OSSL_FUNC_ accessor. */
static inline const OSSL_DISPATCH *inner_function(const struct counted_context *context, int id)
{
    return dispatch_find(context->offer->dispatch, id);
}

/* These take the result of the offer's function, count only a success, and return the result. */
int count_start(struct counted_context *context, int result, bool has_key,
                const OSSL_PARAM *params);
int count_call(const struct counted_context *context, int result, const char *action, size_t bytes,
               uint64_t messages);

/* The first text after a start or an end begins a message. */
int count_text(struct counted_context *context, int result, size_t bytes);

/* Some parameters are keys, or begin messages. */
int count_params(struct counted_context *context, int result, const OSSL_PARAM *params);

void *counted_context_wrap(const struct offer *offer, const struct common_ids *ids);
void counted_context_free(void *context);
void *counted_context_duplicate(void *context);
int counted_context_get_params(void *context, OSSL_PARAM params[]);
int counted_context_set_params(void *context, const OSSL_PARAM params[]);

#endif
