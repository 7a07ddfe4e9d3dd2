/*
 * The other providers in the library context that loaded us, and how to hand work to them.
 * A context that one of them makes for us belongs to that library context too.
 */
#ifndef SLICED_OPENSSL_HOST_PEERS_H
#define SLICED_OPENSSL_HOST_PEERS_H

#include "openssl/host/host.h"

enum {
    MAX_PEERS = 32,
    MAX_PROPERTIES_BYTES = 512,
};

/* What is active at one moment. Each handle stays valid for as long as the library context. */
struct census {
    const OSSL_CORE_HANDLE *peers[MAX_PEERS]; /* in the order in which they win ties; not us */
    size_t count;
    bool we_are_active;
    char default_properties[MAX_PROPERTIES_BYTES];
};

/* One algorithm of a peer. Its functions take this `provctx` wherever ours would take our own. */
struct delegate {
    void *provctx;
    const OSSL_DISPATCH *functions;
    const OSSL_CORE_HANDLE *module; /* from delegate_find; NULL for the default provider */
};

/* NULL if there is no memory. The upcalls are the core's, as host_bind gets them. */
struct peers *peers_new(const struct host *host, const OSSL_DISPATCH *upcalls);
void peers_free(const struct host *host);

/* Fails if there is no memory, or more to tell than a census holds. */
bool peers_count(const struct host *host, struct census *census);

bool peer_is(const struct host *host, const OSSL_CORE_HANDLE *peer, const char *name);
void *peer_provctx(const struct host *host, const OSSL_CORE_HANDLE *peer);

/* What a peer offers for an operation, or NULL. Give it back with peer_unquery. */
const OSSL_ALGORITHM *peer_query(const struct host *host, const OSSL_CORE_HANDLE *peer,
                                 int operation);
void peer_unquery(const struct host *host, const OSSL_CORE_HANDLE *peer, int operation,
                  const OSSL_ALGORITHM *algorithms);

/*
 * Finds the default provider's algorithm by the first of `name`'s names; if that provider has never
 * been loaded, the FIPS provider's. The answer stays valid until our teardown. Queues no error.
 */
bool delegate_find(const struct host *host, int operation, const char *name,
                   struct delegate *delegate);

/*
 * The same, but without either of those it takes any provider's, whose `module` the caller holds.
 * It is for a MAC or a KDF, and remembers one name of each.
 */
bool delegate_find_anywhere(const struct host *host, int operation, const char *name,
                            struct delegate *delegate);

/*
 * What `test`, always the same one, says of the default properties. A census takes a lock that
 * every thread wants, so the answer is kept until peers_may_have_changed.
 */
bool default_properties_pass(const struct host *host, bool (*test)(const char *query));

/* Any change empties libcrypto's cache of fetches, so that the next one asks us what we offer. */
void peers_may_have_changed(const struct host *host);

/* The entry with this id, for OSSL_FUNC_ accessors. If there is none, they make NULL of it. */
static inline const OSSL_DISPATCH *dispatch_find(const OSSL_DISPATCH *functions, int id)
{
    while (functions->function_id != id && functions->function_id != 0)
        functions++;
    return functions;
}

#endif
