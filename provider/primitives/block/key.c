#include "primitives/block/key.h"

static uint32_t either_direction(size_t form)
{
    return FORM_BIT(form, ENCRYPT) | FORM_BIT(form, DECRYPT);
}

/* Wipes all that was derived from the schedule, so that nothing of an old key outlives it. */
static inline void forget_derived(struct cipher_key *key)
{
    const size_t schedule_bytes = key->plan->cipher->schedule_bytes;

    if ((key->ready & key->plan->resident_forms) != 0 && key->left_out == 0)
        wipe(key->storage + schedule_bytes, cipher_key_bytes_in_use(key) - schedule_bytes);
    key->ready = 0;
    key->left_out = 0;
    key->counter_blocks = 0;
    key->forgone = 0;
    cipher_key_drop_workspace(key);
}

void cipher_key_set(struct cipher_key *key, const uint8_t *bytes, size_t size)
{
    forget_derived(key);
    key->plan->set_key(key->storage, bytes, size);
    if (!key->plan->set_key_wipes)
        wipe_stack();
}

void cipher_key_set_inverse(struct cipher_key *key, const uint8_t *bytes, size_t size)
{
    const struct cipher_plan *plan = key->plan;
    const struct placed_form *inverse =
        &plan->forms[__builtin_ctz(plan->inverse) / DIRECTION_COUNT];
    alignas(CACHE_LINE) uint8_t schedule[MAX_INVERSE_BYTES];

    forget_derived(key);
    plan->set_key(schedule, bytes, size);
    inverse->form->prepare[DECRYPT](key->storage, schedule);
    key->ready = plan->inverse;
    key->left_out = (uint32_t)inverse->offset;
    wipe(schedule, sizeof schedule);
    if (!plan->set_key_wipes || !inverse->form->wipes)
        wipe_stack();
}

void cipher_key_copy(struct cipher_key *copy, const struct cipher_key *key, uint8_t *storage)
{
    memcpy(storage, key->storage, cipher_key_bytes_in_use(key));
    cipher_key_adopt(copy, key, storage);
    wipe_registers();
}

void cipher_key_destroy(struct cipher_key *key)
{
    cipher_key_drop_workspace(key);
    wipe(key->storage, cipher_key_bytes_in_use(key));
    key->ready = 0;
    key->left_out = 0;
}

void cipher_key_make_form(struct cipher_key *key, const struct route *route,
                          const struct route_step *step, void *keys)
{
    const uint32_t bit = step->needs & ~WORKSPACE_BIT;
    const struct key_form *form = step->kernel->form;

    /* The two directions take turns in one place. */
    key->ready &= ~either_direction((size_t)__builtin_ctz(bit) / DIRECTION_COUNT);
    key->ready |= bit;
    form->prepare[route->direction](keys, key->storage);
    if (!form->wipes)
        wipe_stack();
}

static bool start_workspace(struct cipher_key *key, bool worth_one_call)
{
    const struct cipher_plan *plan = key->plan;

    if (!lease_start(&key->workspace, &plan->workspace, worth_one_call))
        return false;
    key->ready &= plan->resident_forms;
    if (plan->routes[OP_CTR].steps->kernel->caching_ctr != NULL) {
        struct counter_cache *cache = (void *)key->workspace.memory;

        cache->made_for = 0;
        cache->power_count = 0;
    }
    return true;
}

/* A key may serve one message or millions, so it rents until the rent adds up to the price. */
bool cipher_key_earn_workspace(struct cipher_key *key, const struct route *route, size_t blocks)
{
    const uint64_t without = route_cost(route->lean_steps, blocks);
    const uint64_t with = route_cost(route->steps, blocks);
    const uint64_t gain = without > with ? without - with : 0;

    key->forgone += gain;
    if (key->forgone < route->workspace_cost)
        return false;
    key->forgone = 0;
    return start_workspace(key, gain >= route->workspace_cost);
}

struct counter_cache *cipher_key_open_cache(struct cipher_key *key, size_t blocks)
{
    const uint64_t before = key->counter_blocks;

    key->counter_blocks += blocks;
    if (key->counter_blocks < COUNTER_CACHE_DELAY)
        return NULL;
    if (lease_resume(&key->workspace) ||
        (before / COUNTER_CACHE_DELAY < key->counter_blocks / COUNTER_CACHE_DELAY &&
         start_workspace(key, blocks >= COUNTER_CACHE_DELAY)))
        return (void *)key->workspace.memory;
    return NULL;
}
