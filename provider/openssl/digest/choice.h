/*
 * The digest under HMAC or PBKDF2. We cannot fetch one, so we do the work only where a fetch would
 * give ours. Otherwise another provider's context fetches, and does it.
 */
#ifndef SLICED_OPENSSL_DIGEST_CHOICE_H
#define SLICED_OPENSSL_DIGEST_CHOICE_H

#include "openssl/host/passed_context.h"
#include "openssl/registry/offer.h"

/* The first of each in a list of parameters, or NULL. */
struct digest_request {
    const OSSL_PARAM *name;
    const OSSL_PARAM *properties;
    const OSSL_PARAM *engine; /* or any other that only OpenSSL's code can heed */
};

struct digest_choice {
    const struct offer *user; /* HMAC's or PBKDF2's */
    const struct offer *ours; /* NULL before there is a digest, and if it is not ours */
    struct passed_context passed;
};

static inline void keep_first(const OSSL_PARAM **first, const OSSL_PARAM *param)
{
    if (*first == NULL)
        *first = param;
}

static inline void digest_request_note(struct digest_request *request, const OSSL_PARAM *param)
{
    if (param_is(param, OSSL_ALG_PARAM_DIGEST))
        keep_first(&request->name, param);
    else if (param_is(param, OSSL_ALG_PARAM_PROPERTIES))
        keep_first(&request->properties, param);
    else if (param_is(param, "engine"))
        keep_first(&request->engine, param);
}

/* Sound properties count only beside a name. */
static inline bool digest_request_is_made(const struct digest_request *request)
{
    return request->name != NULL || request->engine != NULL ||
           (request->properties != NULL &&
            request->properties->data_type != OSSL_PARAM_UTF8_STRING);
}

/*
 * Leaves the choice with a digest of ours, or else with a passed context that has yet to hear the
 * request. One that was there stays. If it fails there is neither, and an error is queued.
 */
bool digest_choice_make(struct digest_choice *choice, const struct digest_request *request);

/* Gives parameters to the passed context. */
bool digest_choice_pass_on(const struct digest_choice *choice, const OSSL_PARAM *params);

/* So that HMAC and PBKDF2 are left to OpenSSL where SHA2-256 is. */
struct bid digest_user_bid(const struct offer *user);

#endif
