#include "core/planner.h"

const char *constant_time_name(enum constant_time setting)
{
    static const char *const names[] = {"preferred", "standard", "required"};

    return names[setting - CONSTANT_TIME_PREFERRED];
}

/* The kernel's place in the `kernels` setting, or named_count if it is not there. */
static size_t place_in_setting(const struct kernel_traits *kernel,
                               const struct kernel_policy *policy)
{
    size_t place = 0;

    while (place < policy->named_count && policy->named[place] != kernel)
        place++;
    return place;
}

bool kernel_is_named(const struct kernel_traits *kernel, const struct kernel_policy *policy)
{
    return place_in_setting(kernel, policy) < policy->named_count;
}

static bool is_allowed(const struct kernel_traits *kernel, const struct kernel_policy *policy)
{
    if ((kernel->needs & ~policy->features) != 0)
        return false;
    if (kernel_is_named(kernel, policy))
        return kernel->constant_time || policy->constant_time != CONSTANT_TIME_REQUIRED;
    if (kernel->by_name_only || (kernel->uses_512_bits && policy->avoids_512_bits))
        return false;
    return kernel->constant_time || policy->constant_time == CONSTANT_TIME_PREFERRED;
}

const struct cost *kernel_cost(const struct kernel_traits *kernel, enum work work,
                               const struct kernel_policy *policy)
{
    static const struct cost unmeasured = {.blocks = 1, .per_pass = UINT32_MAX};
    const struct cost *cost =
        profile_cost(policy->profile != NULL ? policy->profile : all_profiles, kernel->name, work);

    return cost != NULL ? cost : &unmeasured;
}

/* Of two that cost about the same: the newer instructions, whose bits are higher; or the wider. */
static uint64_t precedence(const struct candidate *candidate)
{
    return (uint64_t)candidate->kernel->needs << 32 | candidate->cost->blocks;
}

static bool comes_before(const struct candidate *one, const struct candidate *other,
                         const struct kernel_policy *policy)
{
    const size_t place = place_in_setting(one->kernel, policy);
    const size_t other_place = place_in_setting(other->kernel, policy);
    const uint64_t cost = cost_of(one->cost, LONG_RUN_BLOCKS);
    const uint64_t other_cost = cost_of(other->cost, LONG_RUN_BLOCKS);

    if (place != other_place)
        return place < other_place;
    if (precedence(one) > precedence(other))
        return !is_clearly_dearer(cost, other_cost);
    if (precedence(one) < precedence(other))
        return is_clearly_dearer(other_cost, cost);
    return cost < other_cost;
}

void rank_kernels(struct ranking *ranking, struct kernel_walk walk, enum work work,
                  const struct kernel_policy *policy)
{
    struct candidate *list = ranking->candidates;

    ranking->count = 0;
    while (kernel_next(&walk) && ranking->count < MAX_CANDIDATES) {
        if (!is_allowed(walk.traits, policy))
            continue;

        const struct candidate next = {walk.traits, kernel_cost(walk.traits, work, policy)};
        size_t place = ranking->count++;

        for (; place > 0 && comes_before(&next, &list[place - 1], policy); place--)
            list[place] = list[place - 1];
        list[place] = next;
    }
}

struct candidate best_kernel(struct kernel_walk walk, enum work work,
                             const struct kernel_policy *policy)
{
    struct ranking ranking = {0};

    rank_kernels(&ranking, walk, work, policy);
    return ranking.candidates[0];
}
