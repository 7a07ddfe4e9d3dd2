#include "openssl/registry/registry.h"

#include <stdatomic.h>

#include "core/bytes.h"
#include "openssl/registry/rivals.h"
#include "openssl/report/counted.h"
#include "openssl/report/tally.h"

static const struct operation_kind {
    int operation;
    int new_context_id;
    int get_params_id;
} kinds[] = {
    {OSSL_OP_CIPHER, OSSL_FUNC_CIPHER_NEWCTX, OSSL_FUNC_CIPHER_GET_PARAMS},
    {OSSL_OP_DIGEST, OSSL_FUNC_DIGEST_NEWCTX, OSSL_FUNC_DIGEST_GET_PARAMS},
    {OSSL_OP_MAC, OSSL_FUNC_MAC_NEWCTX, OSSL_FUNC_MAC_GET_PARAMS},
    {OSSL_OP_KDF, OSSL_FUNC_KDF_NEWCTX, OSSL_FUNC_KDF_GET_PARAMS},
};

/*
 * Every process that loads us pays for what is planned then, and for each page that is touched. So
 * a block cipher's offer waits for its first context. Of threads that race to make it, one wins.
 */
struct registry {
    const struct provider *provider;
    const OSSL_ALGORITHM *lists[COUNT_OF(kinds)];
    void *_Atomic offers[ALGORITHM_COUNT];
    void *_Atomic plans[CIPHER_COUNT];      /* in the order of all_ciphers */
    uint16_t functions_of[ALGORITHM_COUNT]; /* where in `functions` each row's begin */
    size_t function_count;
    struct counted_functions *counted; /* for each row; NULL unless there is a report */
    OSSL_DISPATCH functions[];         /* and after the room for them, the lists */
};

const struct offer *registry_offer(const struct registry *registry, size_t number)
{
    return registry->offers[number];
}

/* Takes `made`, and returns it or whatever another thread put there first. */
static void *publish(void *_Atomic *place, void *made, const struct host *host)
{
    void *first = NULL;

    if (atomic_compare_exchange_strong(place, &first, made))
        return made;
    release_aligned(&host->allocator, made);
    return first;
}

static const struct cipher_plan *plan_for(struct registry *registry, const struct offer *offer)
{
    void *_Atomic *place = &registry->plans[offer->algorithm->cipher_place];
    struct cipher_plan *plan = *place;

    if (plan != NULL)
        return plan;
    plan = host_allocate(offer->host, sizeof *plan);
    if (plan == NULL)
        return NULL;
    cipher_plan_make(plan, cipher_of(offer->algorithm), offer->policy, &offer->host->allocator);
    return publish(place, plan, offer->host);
}

static struct offer unplanned_offer(struct registry *registry, size_t number)
{
    const struct algorithm *algorithm = &all_algorithms[number];

    return (struct offer){
        .algorithm = algorithm,
        .mode = all_modes[algorithm->mode],
        .host = &registry->provider->host,
        .policy = &registry->provider->policy,
        .registry = registry,
        .dispatch = &registry->functions[registry->functions_of[number]],
    };
}

/* False if there is no memory. */
static bool plan_offer(struct registry *registry, struct offer *offer,
                       struct bid bids[DIRECTION_COUNT])
{
    if (cipher_of(offer->algorithm) != NULL) {
        offer->plan = plan_for(registry, offer);
        if (offer->plan == NULL)
            return false;
    }
    if (offer->mode->plan != NULL)
        offer->mode->plan(offer, bids);
    return true;
}

static const struct offer *keep(struct registry *registry, const struct offer *offer, size_t number)
{
    struct offer *kept = host_allocate(offer->host, sizeof *kept);

    if (kept == NULL)
        return NULL;
    *kept = *offer;
    return publish(&registry->offers[number], kept, offer->host);
}

__attribute__((noinline)) static const struct offer *plan_late(struct registry *registry,
                                                               size_t number)
{
    struct offer offer = unplanned_offer(registry, number);
    struct bid unused[DIRECTION_COUNT];

    return plan_offer(registry, &offer, unused) ? keep(registry, &offer, number) : NULL;
}

void *registry_new_context(const struct provider *provider, size_t number)
{
    struct registry *registry = provider->registry;
    const struct offer *offer = registry->offers[number];

    if (offer == NULL)
        offer = plan_late(registry, number);
    if (offer == NULL)
        return NULL;
    return registry->counted == NULL ? offer->mode->new_context(offer) : counted_context_new(offer);
}

int registry_get_params(OSSL_PARAM *params, size_t number)
{
    const struct algorithm *algorithm = &all_algorithms[number];
    const struct mode *mode = all_modes[algorithm->mode];

    return mode->describe(algorithm, mode, params);
}

static bool is_declined(const struct provider *provider, const struct algorithm *algorithm)
{
    return settings_decline(&provider->settings, algorithm->family,
                            home_of(algorithm, &provider->host));
}

enum verdict {
    UNDECIDED,
    OURS,
    LEFT_TO_OPENSSL,
    NO_MEMORY,
};

/* Plans the offer. A name serves both directions, so it is not ours if either is lost. */
static enum verdict contest(struct registry *registry, struct offer *offer)
{
    struct bid bids[DIRECTION_COUNT] = {0};

    if (!plan_offer(registry, offer, bids))
        return NO_MEMORY;
    return default_provider_wins(offer, &bids[ENCRYPT]) ||
                   default_provider_wins(offer, &bids[DECRYPT])
               ? LEFT_TO_OPENSSL
               : OURS;
}

/* Of a block cipher in a mode, since bids are the same for every size of key. */
struct verdicts {
    uint8_t of[CIPHER_COUNT][MODE_COUNT];
};

static enum verdict decide(struct registry *registry, struct offer *offer, size_t number,
                           struct verdicts *earlier)
{
    const struct algorithm *algorithm = offer->algorithm;

    if (cipher_of(algorithm) == NULL) {
        const enum verdict verdict = contest(registry, offer);

        return verdict == OURS && keep(registry, offer, number) == NULL ? NO_MEMORY : verdict;
    }
    if (!default_provider_may_win(offer))
        return OURS;

    uint8_t *verdict = &earlier->of[algorithm->cipher_place][algorithm->mode];

    if (*verdict == UNDECIDED)
        *verdict = (uint8_t)contest(registry, offer);
    return *verdict;
}

static const OSSL_DISPATCH *list_functions(struct registry *registry, struct offer *offer,
                                           const struct operation_kind *kind, size_t number)
{
    const struct slot own = slot_of(number);
    const OSSL_DISPATCH slot[] = {
        DISPATCH(kind->get_params_id, own.get_params),
        DISPATCH(kind->new_context_id, own.new_context),
        {0},
    };

    offer->dispatch[0] = (OSSL_DISPATCH){0};
    offer_functions(offer, offer->mode->describe != NULL ? slot : slot + 1);
    offer->mode->list_functions(offer);
    while (registry->functions[registry->function_count++].function_id != 0)
        continue;
    return registry->counted == NULL ? offer->dispatch
                                     : counted_functions_make(&registry->counted[number], offer);
}

/* Returns the end of the list, or NULL if there is no memory. */
static OSSL_ALGORITHM *list_offers(struct registry *registry, const struct operation_kind *kind,
                                   OSSL_ALGORITHM *listed)
{
    struct verdicts verdicts = {0};

    for (size_t number = 0; number < ALGORITHM_COUNT; number++) {
        const struct algorithm *algorithm = &all_algorithms[number];

        if (all_modes[algorithm->mode]->operation != kind->operation ||
            is_declined(registry->provider, algorithm))
            continue;
        registry->functions_of[number] = (uint16_t)registry->function_count;

        struct offer offer = unplanned_offer(registry, number);
        const enum verdict verdict = decide(registry, &offer, number, &verdicts);

        if (verdict == NO_MEMORY)
            return NULL;
        if (verdict == OURS)
            *listed++ = (OSSL_ALGORITHM){algorithm->names, PROVIDER_PROPERTIES,
                                         list_functions(registry, &offer, kind, number), NULL};
    }
    *listed = (OSSL_ALGORITHM){0};
    return listed;
}

static bool list_all(struct registry *registry, OSSL_ALGORITHM *start)
{
    if (tally_start(registry->provider->settings.report)) {
        registry->counted =
            host_allocate(&registry->provider->host, ALGORITHM_COUNT * sizeof *registry->counted);
        if (registry->counted == NULL)
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        OSSL_ALGORITHM *end = list_offers(registry, &kinds[i], start);

        if (end == NULL)
            return false;
        registry->lists[i] = end > start ? start : NULL;
        start = end + 1;
    }
    return true;
}

struct registry *registry_new(const struct provider *provider)
{
    size_t most_offers = 0;

    for (size_t number = 0; number < ALGORITHM_COUNT; number++)
        most_offers += !is_declined(provider, &all_algorithms[number]);

    const size_t most_functions = most_offers * MAX_DISPATCH_ENTRIES;
    struct registry *registry = host_allocate(
        &provider->host, sizeof *registry + most_functions * sizeof(OSSL_DISPATCH) +
                             (most_offers + COUNT_OF(kinds)) * sizeof(OSSL_ALGORITHM));

    if (registry == NULL)
        return NULL;
    memset(registry, 0, sizeof *registry);
    registry->provider = provider;
    if (list_all(registry, (void *)&registry->functions[most_functions]))
        return registry;
    registry_free(registry, &provider->host.allocator);
    return NULL;
}

void registry_free(struct registry *registry, const struct allocator *allocator)
{
    if (registry == NULL)
        return;
    for (size_t i = 0; i < COUNT_OF(registry->plans); i++)
        release_aligned(allocator, registry->plans[i]);
    for (size_t i = 0; i < COUNT_OF(registry->offers); i++)
        release_aligned(allocator, registry->offers[i]);
    release_aligned(allocator, registry->counted);
    release_aligned(allocator, registry);
}

const OSSL_ALGORITHM *registry_algorithms(const struct registry *registry, int operation)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].operation == operation)
            return registry->lists[i];
    return NULL;
}
