/* A profile of made-up costs, for tests of the planner and the modes. */
#ifndef SLICED_TEST_TOY_COSTS_H
#define SLICED_TEST_TOY_COSTS_H

#include "core/bytes.h"
#include "core/costs.h"
#include "support/check.h"

struct toy_cost {
    char kernel[32];
    enum work work;
    uint32_t blocks, fixed, per_pass, preparation;
};

/* All zero is empty. */
struct toy_costs {
    struct profile profile;
    struct cost slots[32];
    size_t count;
};

/* Adds or replaces a row. Plans made before then are of no more use. */
static inline void set_toy_cost(struct toy_costs *costs, struct toy_cost cost)
{
    const uint32_t key = cost_key(cost.kernel, cost.work);

    costs->profile.costs = costs->slots;
    costs->profile.slot_count = COUNT_OF(costs->slots);

    struct cost *slot = &costs->slots[cost_slot(&costs->profile, key)];

    costs->count += slot->key == 0;
    REQUIRE(costs->count < COUNT_OF(costs->slots), "too many toy costs");
    *slot = (struct cost){key, cost.blocks, cost.fixed, cost.per_pass, cost.preparation};
}

#endif
