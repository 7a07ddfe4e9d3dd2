#include "openssl/registry/registry.h"

#include "core/bytes.h"
#include "openssl/registry/rivals.h"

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

/* Only what is not declined is planned, since every process that loads us pays for it. */
struct registry {
    const OSSL_ALGORITHM *lists[COUNT_OF(kinds)];
    OSSL_ALGORITHM listed[ALGORITHM_COUNT + COUNT_OF(kinds)];
    const struct offer *offer_of[ALGORITHM_COUNT];
    struct cipher_plan *plans[ALGORITHM_COUNT]; /* each once, and then NULL */
    size_t offer_count;
    struct offer offers[];
};

const struct offer *registry_offer(const struct registry *registry, size_t number)
{
    return registry->offer_of[number];
}

void *registry_new_context(const struct provider *provider, size_t number)
{
    const struct offer *offer = provider->registry->offer_of[number];

    return offer->mode->new_context(offer);
}

int registry_get_params(OSSL_PARAM *params, size_t number)
{
    const struct algorithm *algorithm = &all_algorithms[number];
    const struct mode *mode = all_modes[algorithm->mode];

    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!mode->get_param(algorithm, mode, param))
            return false;
    return true;
}

static const struct cipher_plan *
plan_for(struct registry *registry, const struct provider *provider, const struct cipher *cipher)
{
    struct cipher_plan **plan = registry->plans;

    while (*plan != NULL && (*plan)->cipher != cipher)
        plan++;
    if (*plan == NULL) {
        *plan = host_allocate(&provider->host, sizeof **plan);
        if (*plan != NULL)
            cipher_plan_make(*plan, cipher, &provider->policy, &provider->host.allocator);
    }
    return *plan;
}

static bool is_declined(const struct provider *provider, const struct algorithm *algorithm)
{
    return settings_decline(&provider->settings, algorithm->family,
                            home_of(algorithm, &provider->host));
}

/* Returns whether the algorithm is to be offered. */
static bool plan_offer(struct offer *offer, const struct operation_kind *kind, size_t number)
{
    const OSSL_DISPATCH slot[] = {
        DISPATCH(kind->get_params_id, all_slots[number].get_params),
        DISPATCH(kind->new_context_id, all_slots[number].new_context),
        {0},
    };
    struct bid bids[DIRECTION_COUNT] = {0};

    offer_functions(offer, offer->mode->get_param != NULL ? slot : slot + 1);
    offer->mode->plan(offer, bids);
    /* A name serves both directions, so we give it up if the default provider wins either. */
    return !default_provider_wins(offer, &bids[ENCRYPT]) &&
           !default_provider_wins(offer, &bids[DECRYPT]);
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
        if (algorithm->cipher != NULL) {
            offer->plan = plan_for(registry, provider, algorithm->cipher);
            if (offer->plan == NULL)
                return NULL;
        }
        if (plan_offer(offer, kind, number)) {
            registry->offer_of[number] = offer;
            registry->offer_count++;
            *listed++ =
                (OSSL_ALGORITHM){algorithm->names, PROVIDER_PROPERTIES, offer->dispatch, NULL};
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
    for (struct cipher_plan **plan = registry->plans; *plan != NULL; plan++)
        release_aligned(allocator, *plan);
    release_aligned(allocator, registry);
}

const OSSL_ALGORITHM *registry_algorithms(const struct registry *registry, int operation)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].operation == operation)
            return registry->lists[i];
    return NULL;
}
