#include "core/costs.h"

#include "core/text.h"

static bool claims(const struct cpu_claim *claim, const struct cpu_model *model)
{
    return model->family == claim->family && model->model >= claim->first_model &&
           model->model <= claim->last_model &&
           words_match(word_of(model->vendor), word_of(claim->vendor));
}

const struct profile *profile_for(const struct cpu_model *model)
{
    for (const struct cpu_claim *claim = all_cpu_claims; claim->vendor[0] != '\0'; claim++)
        if (claims(claim, model))
            return &all_profiles[claim->profile];
    return all_profiles;
}

/* FNV-1a, as in tuning/profiles.pl. */
uint32_t cost_key(const char *kernel, enum work work)
{
    const uint32_t prime = 0x01000193;
    uint32_t hash = (0x811c9dc5 ^ (uint32_t)work) * prime;

    for (; *kernel != '\0'; kernel++)
        hash = (hash ^ (uint8_t)*kernel) * prime;
    return hash;
}

size_t cost_slot(const struct profile *profile, uint32_t key)
{
    size_t slot = key % profile->slot_count;

    while (profile->costs[slot].key != key && profile->costs[slot].key != 0)
        slot = slot + 1 < profile->slot_count ? slot + 1 : 0;
    return slot;
}

const struct cost *profile_cost(const struct profile *profile, const char *kernel, enum work work)
{
    const struct cost *cost = &profile->costs[cost_slot(profile, cost_key(kernel, work))];

    return cost->key != 0 ? cost : NULL;
}
