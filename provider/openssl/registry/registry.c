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
 * Every process that loads us pays for what is planned then. So a block cipher whose names are ours
 * whatever they cost waits for its first context. Of threads that race to plan it, one wins.
 */
struct registry {
    const OSSL_ALGORITHM *lists[COUNT_OF(kinds)];
    OSSL_ALGORITHM listed[ALGORITHM_COUNT + COUNT_OF(kinds)];
    const struct offer *offer_of[ALGORITHM_COUNT];
    void *_Atomic late_offers[ALGORITHM_COUNT]; /* planned copies of those that waited */
    void *_Atomic plans[CIPHER_COUNT];          /* in the order of all_ciphers */
    struct counted_functions *counted;          /* for each row; NULL unless there is a report */
    size_t offer_count;
    struct offer offers[];
};

const struct offer *registry_offer(const struct registry *registry, size_t number)
{
    return registry->offer_of[number];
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
    size_t place = 0;

    while (all_ciphers[place] != offer->algorithm->cipher)
        place++;

    struct cipher_plan *plan = registry->plans[place];

    if (plan != NULL)
        return plan;
    plan = host_allocate(offer->host, sizeof *plan);
    if (plan == NULL)
        return NULL;
    cipher_plan_make(plan, all_ciphers[place], offer->policy, &offer->host->allocator);
    return publish(&registry->plans[place], plan, offer->host);
}

static const struct offer *plan_late(struct registry *registry, size_t number)
{
    const struct offer *listed = registry->offer_of[number];
    const struct cipher_plan *plan = plan_for(registry, listed);
    struct offer *offer = plan != NULL ? host_allocate(listed->host, sizeof *offer) : NULL;
    struct bid unused[DIRECTION_COUNT];

    if (offer == NULL)
        return NULL;
    *offer = *listed;
    offer->plan = plan;
    offer->mode->plan(offer, unused);
    return publish(&registry->late_offers[number], offer, offer->host);
}

static const struct offer *planned_offer(struct registry *registry, size_t number)
{
    const struct offer *offer = registry->offer_of[number];

    if (offer->plan != NULL || offer->algorithm->cipher == NULL)
        return offer;
    offer = registry->late_offers[number];
    return offer != NULL ? offer : plan_late(registry, number);
}

void *registry_new_context(const struct provider *provider, size_t number)
{
    const struct offer *offer = planned_offer(provider->registry, number);

    if (offer == NULL)
        return NULL;
    return provider->registry->counted == NULL ? offer->mode->new_context(offer)
                                               : counted_context_new(offer);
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

/* Plans the offer. A name serves both directions, so it is not ours if either is lost. */
static bool wins_its_name(struct offer *offer)
{
    struct bid bids[DIRECTION_COUNT] = {0};

    if (offer->mode->plan != NULL)
        offer->mode->plan(offer, bids);
    return !default_provider_wins(offer, &bids[ENCRYPT]) &&
           !default_provider_wins(offer, &bids[DECRYPT]);
}

static void list_functions(struct offer *offer, const struct operation_kind *kind, size_t number)
{
    const OSSL_DISPATCH slot[] = {
        DISPATCH(kind->get_params_id, all_slots[number].get_params),
        DISPATCH(kind->new_context_id, all_slots[number].new_context),
        {0},
    };

    offer_functions(offer, offer->mode->describe != NULL ? slot : slot + 1);
    offer->mode->list_functions(offer);
}

static const OSSL_DISPATCH *functions_of(const struct registry *registry, size_t number)
{
    const struct offer *offer = registry->offer_of[number];

    return registry->counted == NULL ? offer->dispatch
                                     : counted_functions_make(&registry->counted[number], offer);
}

/* Returns the end of the list, or NULL if there is no memory. */
static OSSL_ALGORITHM *list_offers(struct registry *registry, const struct provider *provider,
                                   const struct operation_kind *kind, OSSL_ALGORITHM *listed)
{
    for (size_t number = 0; number < ALGORITHM_COUNT; number++) {
        const struct algorithm *algorithm = &all_algorithms[number];
        struct offer *offer = &registry->offers[registry->offer_count];

        if (all_modes[algorithm->mode]->operation != kind->operation ||
            is_declined(provider, algorithm))
            continue;
        *offer = (struct offer){algorithm, all_modes[algorithm->mode], &provider->host,
                                .policy = &provider->policy, .registry = registry};

        const bool waits = algorithm->cipher != NULL && !default_provider_may_win(offer);

        if (algorithm->cipher != NULL && !waits) {
            offer->plan = plan_for(registry, offer);
            if (offer->plan == NULL)
                return NULL;
        }
        if (waits || wins_its_name(offer)) {
            list_functions(offer, kind, number);
            registry->offer_of[number] = offer;
            registry->offer_count++;
            *listed++ = (OSSL_ALGORITHM){algorithm->names, PROVIDER_PROPERTIES,
                                         functions_of(registry, number), NULL};
        }
    }
    return listed;
}

struct registry *registry_new(const struct provider *provider)
{
    size_t most_offers = 0;

    for (size_t number = 0; number < ALGORITHM_COUNT; number++)
        most_offers += !is_declined(provider, &all_algorithms[number]);

    struct registry *registry =
        host_allocate(&provider->host, sizeof *registry + most_offers * sizeof(struct offer));

    if (registry == NULL)
        return NULL;
    memset(registry, 0, sizeof *registry);
    if (tally_start(provider->settings.report)) {
        registry->counted =
            host_allocate(&provider->host, ALGORITHM_COUNT * sizeof *registry->counted);
        if (registry->counted == NULL) {
            registry_free(registry, &provider->host.allocator);
            return NULL;
        }
    }

    OSSL_ALGORITHM *start = registry->listed;

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        OSSL_ALGORITHM *end = list_offers(registry, provider, &kinds[i], start);

        if (end == NULL) {
            registry_free(registry, &provider->host.allocator);
            return NULL;
        }
        registry->lists[i] = end > start ? start : NULL;
        start = end + 1;
    }
    return registry;
}

void registry_free(struct registry *registry, const struct allocator *allocator)
{
    if (registry == NULL)
        return;
    for (size_t i = 0; i < COUNT_OF(registry->plans); i++)
        release_aligned(allocator, registry->plans[i]);
    for (size_t i = 0; i < COUNT_OF(registry->late_offers); i++)
        release_aligned(allocator, registry->late_offers[i]);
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
