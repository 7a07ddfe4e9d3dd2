/*
 * Stands between OpenSSL and an offer while there is a report. It wraps the offer's contexts in its
 * own, and knows them only through their functions.
 */
#ifndef SLICED_OPENSSL_REPORT_COUNTED_H
#define SLICED_OPENSSL_REPORT_COUNTED_H

#include "openssl/registry/offer.h"

struct counted_functions {
    OSSL_DISPATCH dispatch[MAX_DISPATCH_ENTRIES];
};

/* Returns the list to offer in place of the offer's own. */
const OSSL_DISPATCH *counted_functions_make(struct counted_functions *functions,
                                            const struct offer *offer);

/* The kind of context that those functions take. Queues an error if it returns NULL. */
void *counted_context_new(const struct offer *offer);

#endif
