#include "openssl/host/peers.h"

#include <pthread.h>
#include <stdatomic.h>

struct peers {
    OSSL_FUNC_provider_register_child_cb_fn *subscribe;
    OSSL_FUNC_provider_deregister_child_cb_fn *unsubscribe;
    OSSL_FUNC_provider_name_fn *name;
    OSSL_FUNC_provider_get0_provider_ctx_fn *provctx;
    OSSL_FUNC_provider_get0_dispatch_fn *dispatch;
    pthread_mutex_t lock; /* the core tells subscriptions apart by provider alone */

    /*
     * Held, since its contexts may outlive the library context. No module is: the legacy
     * provider's teardown reads the library context, so we must not be what delays it.
     */
    _Atomic(const OSSL_CORE_HANDLE *) default_provider;
    _Atomic(const OSSL_DISPATCH *) kept_delegates[OSSL_OP_KDF + 1]; /* its own, by operation */

    atomic_size_t era;     /* counts the possible changes, from 1 */
    atomic_size_t verdict; /* twice the era in which it was found, plus whether the test passed */
};

struct peers *peers_new(const struct host *host, const OSSL_DISPATCH *upcalls)
{
    struct peers *peers = host_allocate(host, sizeof *peers);

    if (peers == NULL)
        return NULL;
    *peers = (struct peers){
        .subscribe = OSSL_FUNC_provider_register_child_cb(
            dispatch_find(upcalls, OSSL_FUNC_PROVIDER_REGISTER_CHILD_CB)),
        .unsubscribe = OSSL_FUNC_provider_deregister_child_cb(
            dispatch_find(upcalls, OSSL_FUNC_PROVIDER_DEREGISTER_CHILD_CB)),
        .name = OSSL_FUNC_provider_name(dispatch_find(upcalls, OSSL_FUNC_PROVIDER_NAME)),
        .provctx = OSSL_FUNC_provider_get0_provider_ctx(
            dispatch_find(upcalls, OSSL_FUNC_PROVIDER_GET0_PROVIDER_CTX)),
        .dispatch = OSSL_FUNC_provider_get0_dispatch(
            dispatch_find(upcalls, OSSL_FUNC_PROVIDER_GET0_DISPATCH)),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .era = 1,
    };
    return peers;
}

void peers_free(const struct host *host)
{
    const OSSL_CORE_HANDLE *held = host->peers->default_provider;

    if (held != NULL)
        host->release_provider(held, false);
    release_aligned(&host->allocator, host->peers);
}

struct counting {
    const struct host *host;
    struct census *census;
    pthread_t thread; /* calls on any other are news of later changes */
    bool overflowed;
};

static int count_provider(const OSSL_CORE_HANDLE *provider, void *argument)
{
    struct counting *counting = argument;
    struct census *census = counting->census;

    if (!pthread_equal(counting->thread, pthread_self()))
        return true;
    if (provider == counting->host->handle)
        census->we_are_active = true;
    else if (census->count < MAX_PEERS)
        census->peers[census->count++] = provider;
    else
        counting->overflowed = true;
    return true;
}

static int ignore_provider(const OSSL_CORE_HANDLE *provider, void *argument)
{
    (void)provider;
    (void)argument;
    return true;
}

static int note_properties(const char *properties, void *argument)
{
    struct counting *counting = argument;
    const size_t size = strlen(properties) + 1;

    if (!pthread_equal(counting->thread, pthread_self()))
        return true;
    if (size <= MAX_PROPERTIES_BYTES)
        memcpy(counting->census->default_properties, properties, size);
    else
        counting->overflowed = true;
    return true;
}

static void hold_default_provider(const struct host *host, const struct census *census)
{
    for (size_t i = 0; i < census->count && host->peers->default_provider == NULL; i++)
        if (peer_is(host, census->peers[i], "default") &&
            host->hold_provider(census->peers[i], false))
            host->peers->default_provider = census->peers[i];
}

/*
 * A new subscriber is told at once what is active. We do not stay one: our teardown may come after
 * the library context has gone, when it would be too late to unsubscribe.
 */
bool peers_count(const struct host *host, struct census *census)
{
    struct peers *peers = host->peers;
    struct counting counting = {host, census, pthread_self(), false};

    *census = (struct census){0};
    pthread_mutex_lock(&peers->lock);

    const bool subscribed =
        peers->subscribe(host->handle, count_provider, ignore_provider, note_properties, &counting);

    if (subscribed)
        peers->unsubscribe(host->handle);
    hold_default_provider(host, census);
    pthread_mutex_unlock(&peers->lock);
    return subscribed && !counting.overflowed;
}

bool peer_is(const struct host *host, const OSSL_CORE_HANDLE *peer, const char *name)
{
    return strcmp(host->peers->name(peer), name) == 0;
}

void *peer_provctx(const struct host *host, const OSSL_CORE_HANDLE *peer)
{
    return host->peers->provctx(peer);
}

const OSSL_ALGORITHM *peer_query(const struct host *host, const OSSL_CORE_HANDLE *peer,
                                 int operation)
{
    OSSL_FUNC_provider_query_operation_fn *query = OSSL_FUNC_provider_query_operation(
        dispatch_find(host->peers->dispatch(peer), OSSL_FUNC_PROVIDER_QUERY_OPERATION));
    int no_store = 0;

    return query != NULL ? query(peer_provctx(host, peer), operation, &no_store) : NULL;
}

void peer_unquery(const struct host *host, const OSSL_CORE_HANDLE *peer, int operation,
                  const OSSL_ALGORITHM *algorithms)
{
    OSSL_FUNC_provider_unquery_operation_fn *unquery = OSSL_FUNC_provider_unquery_operation(
        dispatch_find(host->peers->dispatch(peer), OSSL_FUNC_PROVIDER_UNQUERY_OPERATION));

    if (unquery != NULL)
        unquery(peer_provctx(host, peer), operation, algorithms);
}

/* Not inlined, so that the census is off the stack by the time the delegate runs. */
__attribute__((noinline)) static const OSSL_CORE_HANDLE *seek_own_provider(const struct host *host)
{
    struct census census;

    (void)peers_count(host, &census);
    for (size_t i = 0; i < census.count && host->peers->default_provider == NULL; i++)
        if (peer_is(host, census.peers[i], "fips"))
            return census.peers[i];
    return host->peers->default_provider;
}

/* Like libcrypto, we keep the functions for as long as the provider, and give only the list back.
 */
static bool find_in(const struct host *host, const OSSL_CORE_HANDLE *peer, int operation,
                    const char *name, struct delegate *delegate)
{
    const size_t length = (size_t)(strchrnul(name, ':') - name);
    const OSSL_ALGORITHM *algorithms = peer_query(host, peer, operation);
    const OSSL_DISPATCH *functions = NULL;

    for (const OSSL_ALGORITHM *each = algorithms;
         functions == NULL && each != NULL && each->algorithm_names != NULL; each++) {
        const char *names = each->algorithm_names;

        if (names[0] == name[0] && strncmp(names, name, length) == 0 &&
            (names[length] == ':' || names[length] == '\0'))
            functions = each->implementation;
    }
    peer_unquery(host, peer, operation, algorithms);
    *delegate = (struct delegate){peer_provctx(host, peer), functions,
                                  peer != host->peers->default_provider ? peer : NULL};
    return functions != NULL;
}

bool delegate_find(const struct host *host, int operation, const char *name,
                   struct delegate *delegate)
{
    const OSSL_CORE_HANDLE *peer = host->peers->default_provider;

    if (peer == NULL)
        peer = seek_own_provider(host);
    return peer != NULL && find_in(host, peer, operation, name, delegate);
}

__attribute__((noinline)) static bool find_in_any_peer(const struct host *host, int operation,
                                                       const char *name, struct delegate *delegate)
{
    struct census census;

    (void)peers_count(host, &census);
    for (size_t i = 0; i < census.count; i++)
        if (find_in(host, census.peers[i], operation, name, delegate))
            return true;
    return false;
}

bool delegate_find_anywhere(const struct host *host, int operation, const char *name,
                            struct delegate *delegate)
{
    _Atomic(const OSSL_DISPATCH *) *kept = &host->peers->kept_delegates[operation];
    const OSSL_DISPATCH *functions = *kept;

    if (functions != NULL) {
        *delegate = (struct delegate){peer_provctx(host, host->peers->default_provider),
                                      .functions = functions};
        return true;
    }
    if (!delegate_find(host, operation, name, delegate))
        return find_in_any_peer(host, operation, name, delegate);
    if (delegate->module == NULL)
        *kept = delegate->functions;
    return true;
}

__attribute__((noinline)) static bool
test_default_properties(const struct host *host, bool (*test)(const char *query), size_t era)
{
    struct census census;

    if (!peers_count(host, &census))
        return false;

    const bool passed = test(census.default_properties);

    host->peers->verdict = 2 * era + passed;
    return passed;
}

bool default_properties_pass(const struct host *host, bool (*test)(const char *query))
{
    const size_t era = host->peers->era;
    const size_t verdict = host->peers->verdict;

    return verdict / 2 == era ? verdict % 2 != 0 : test_default_properties(host, test, era);
}

void peers_may_have_changed(const struct host *host)
{
    host->peers->era++;
}
