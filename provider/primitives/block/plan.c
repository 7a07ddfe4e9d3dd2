#include "primitives/block/plan.h"

#include "core/words.h"

/* Allocating a workspace, and in the end wiping and freeing it. */
#define WORKSPACE_COST(bytes) ((150 + (bytes) / 32) * TICKS_PER_CYCLE)

static enum direction direction_of(enum operation operation)
{
    const uint32_t inverse =
        OP_BIT(OP_ECB_DECRYPT) | OP_BIT(OP_CBC_DECRYPT) | OP_BIT(OP_XTS_DECRYPT);

    return (OP_BIT(operation) & inverse) != 0 ? DECRYPT : ENCRYPT;
}

static const struct kernel *kernel_of(const struct candidate *candidate)
{
    return (const struct kernel *)(const void *)candidate->kernel;
}

bool kernel_can_do(const struct kernel *kernel, enum operation operation)
{
    return kernel->code_for(operation) != NULL ||
           (ecb_code(kernel, direction_of(operation)) != NULL &&
            (kernel->batch == 1 || !is_serial(operation)));
}

static bool is_resident(const struct key_form *form)
{
    return form->bytes <= MAX_RESIDENT_FORM_BYTES;
}

/* The room that a batch may need in a buffer: to be padded, or to go through ECB. */
static size_t buffer_bytes(const struct cipher_plan *plan, const struct kernel *kernel)
{
    return needs_padding(kernel) ? kernel->batch * plan->cipher->block_bytes : 0;
}

static bool needs_workspace(const struct cipher_plan *plan, const struct kernel *kernel)
{
    return kernel->traits.workspace_bytes > 0 ||
           (kernel->form != NULL && !is_resident(kernel->form)) ||
           buffer_bytes(plan, kernel) > STACK_BUFFER_BYTES ||
           (needs_padding(kernel) && kernel->traits.stack_bytes > MAX_STACK_BELOW_BUFFER);
}

uint64_t route_cost(const struct route_step *step, size_t blocks)
{
    uint64_t cost = 0;

    for (; blocks > 0; step++) {
        const size_t share = route_share(step, blocks);

        cost += share > 0 ? cost_of(step->cost, share) : 0;
        blocks -= share;
    }
    return cost;
}

/* The fewest blocks on which this step beats the steps after it; at most a batch. */
static size_t crossover(const struct route_step *step, const struct route_step *after)
{
    size_t low = 1;
    size_t high = step->kernel->batch;

    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (route_cost(after, middle) >= cost_of(step->cost, middle))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Whether a step is clearly cheaper than the wider one before it, on the fewest blocks it takes. */
static bool is_worth_keeping(const struct route_step *step, const struct route_step *wider)
{
    return is_clearly_dearer(cost_of(wider->cost, step->least_blocks),
                             route_cost(step, step->least_blocks));
}

static bool takes_any_count(const struct kernel *kernel, enum operation operation)
{
    return kernel->batch == 1 || kernel->tail == TAIL_SCALED || is_serial(operation);
}

/* Every call pays for a choice of kernels, so one that scales gives way only for much. */
static bool is_far_quicker(const struct cost *cost, const struct cost *scaled)
{
    return 4 * cost_of(cost, 1) < 3 * cost_of(scaled, 1);
}

static bool may_follow(const struct candidate *next, const struct route_step *last,
                       enum operation operation)
{
    const struct kernel *kernel = kernel_of(next);

    if (!takes_any_count(last->kernel, operation))
        return kernel->batch < last->kernel->batch || takes_any_count(kernel, operation);
    return !is_serial(operation) && last->kernel->batch > 1 && kernel->batch == 1 &&
           is_far_quicker(next->cost, last->cost);
}

/* Works back from the last step. Each new one displaces those that would gain little or nothing. */
static void choose_steps(struct route_step *steps, const struct cipher_plan *plan,
                         enum operation operation, const struct ranking *ranking, bool is_lean)
{
    struct route_step list[MAX_CANDIDATES];
    size_t count = 0;

    /* The portable reference sees to it that the last takes any count. */
    for (const struct candidate *next = ranking->candidates;
         next < ranking->candidates + ranking->count; next++)
        if ((count == 0 || may_follow(next, &list[count - 1], operation)) &&
            kernel_can_do(kernel_of(next), operation) &&
            !(is_lean && needs_workspace(plan, kernel_of(next))))
            list[count++] = (struct route_step){kernel_of(next), next->cost, .least_blocks = 1};

    struct route_step *const end = list + count;
    struct route_step *first = end;

    for (size_t i = count; i-- > 0;) {
        struct route_step step = list[i];

        while (first < end && !is_worth_keeping(first, &step))
            first++;
        step.least_blocks = first < end ? crossover(&step, first) : 1;
        while (first < end && first->least_blocks >= step.least_blocks)
            first++;
        if (end - first == MAX_ROUTE_STEPS)
            first++;
        *--first = step;
    }
    memcpy(steps, first, (size_t)(end - first) * sizeof *steps);
}

static size_t place_form(struct cipher_plan *plan, const struct key_form *form)
{
    size_t *used = is_resident(form) ? &plan->storage_bytes : &plan->workspace.secret_bytes;

    for (size_t i = 0; i < plan->form_count; i++)
        if (plan->forms[i].form == form)
            return i;
    plan->forms[plan->form_count] = (struct placed_form){form, *used};
    *used += round_up(form->bytes, CACHE_LINE);
    return plan->form_count++;
}

static size_t uneven_bits(const struct route_step *step, enum operation operation)
{
    const size_t batch = step->kernel->batch;

    if (step->run == NULL)
        return SIZE_MAX;
    if (is_serial(operation) || (step->least_blocks == 1 && !needs_padding(step->kernel)))
        return 0;
    return (batch & (batch - 1)) == 0 ? batch - 1 : SIZE_MAX;
}

static void plan_call(struct cipher_plan *plan, struct route *route, struct route_step *step)
{
    const struct kernel *kernel = step->kernel;
    const struct key_form *form = kernel->form;

    route->constant_time &= kernel->traits.constant_time;
    step->run = kernel->code_for(route->operation);
    step->uneven_bits = uneven_bits(step, route->operation);
    if (form != NULL && form->prepare[route->direction] != NULL) {
        const size_t place = place_form(plan, form);

        step->keys_offset = (uint32_t)plan->forms[place].offset;
        step->needs = FORM_BIT(place, route->direction);
        plan->resident_forms |= is_resident(form) ? step->needs : 0;
    }
    if (needs_workspace(plan, kernel)) {
        step->needs |= WORKSPACE_BIT;
        plan->buffer_offset = larger(plan->buffer_offset, kernel->traits.workspace_bytes);
        plan->buffer_bytes =
            larger(plan->buffer_bytes, larger(buffer_bytes(plan, kernel), STACK_BUFFER_BYTES));
    }
}

static void plan_calls(struct cipher_plan *plan, struct route *route, struct route_step *step)
{
    do
        plan_call(plan, route, step);
    while (step++->least_blocks > 1);
}

/* A kernel that the settings name runs, whatever it costs. */
static uint64_t workspace_cost(const struct cipher_plan *plan, const struct route *route,
                               const struct kernel_policy *policy)
{
    uint32_t counted = plan->resident_forms | WORKSPACE_BIT;
    uint64_t cost = WORKSPACE_COST(plan->workspace.secret_bytes);
    const struct route_step *step = route->steps;

    if (kernel_is_named(&step->kernel->traits, policy))
        return 0;
    do {
        cost += (step->needs & ~counted) != 0 ? step->cost->preparation : 0;
        counted |= step->needs;
    } while (step++->least_blocks > 1);
    return cost;
}

static void lay_out_workspace(struct cipher_plan *plan)
{
    const size_t frame_bytes = plan->buffer_offset;

    plan->frame_offset = plan->workspace.secret_bytes;
    plan->buffer_offset = plan->frame_offset + round_up(frame_bytes, CACHE_LINE);
    plan->workspace.bytes = plan->buffer_offset + plan->buffer_bytes;
}

/*
 * Takes the ranking for parallel work, and overwrites it. If its first kernel has a schedule, that
 * stays: a table would save little, and leak the key.
 */
static void choose_key_schedule(struct cipher_plan *plan, struct ranking *ranking,
                                const struct kernel_policy *policy)
{
    const struct candidate *candidate = ranking->candidates;

    if (kernel_of(candidate)->set_key == NULL)
        rank_kernels(ranking, cipher_kernels(plan->cipher), WORK_KEY, policy);
    while (kernel_of(candidate)->set_key == NULL)
        candidate++;
    plan->set_key = kernel_of(candidate)->set_key;
    plan->set_key_wipes = kernel_of(candidate)->set_key_wipes;
    for (enum operation operation = 0; operation < OP_COUNT; operation++)
        plan->routes[operation].constant_time = candidate->kernel->constant_time;
}

static void choose_routes(struct cipher_plan *plan, struct ranking *ranking, enum work work,
                          const struct kernel_policy *policy)
{
    rank_kernels(ranking, cipher_kernels(plan->cipher), work, policy);
    for (enum operation operation = 0; operation < OP_COUNT; operation++) {
        struct route *route = &plan->routes[operation];

        if (work_of(operation) != work)
            continue;
        route->operation = operation;
        route->direction = direction_of(operation);
        choose_steps(route->steps, plan, operation, ranking, false);
        choose_steps(route->lean_steps, plan, operation, ranking, true);
    }
}

static uint32_t find_inverse(const struct cipher_plan *plan)
{
    const struct route_step *first = plan->routes[OP_ECB_DECRYPT].steps;

    if (first->needs == 0 || (first->needs & WORKSPACE_BIT) != 0 ||
        first->kernel->form->bytes != plan->cipher->schedule_bytes ||
        first->kernel->form->bytes > MAX_INVERSE_BYTES)
        return 0;
    for (const struct route *route = plan->routes; route < plan->routes + OP_COUNT; route++) {
        const struct route_step *step = route->steps;

        do
            if (route->direction == DECRYPT && step->needs != first->needs)
                return 0;
        while (step++->least_blocks > 1);
    }
    return first->needs;
}

void cipher_plan_make(struct cipher_plan *plan, const struct cipher *cipher,
                      const struct kernel_policy *policy, const struct allocator *allocator)
{
    struct ranking ranking; /* one for all, since a batch plans within the limit on stack */

    memset(plan, 0, sizeof *plan);
    plan->cipher = cipher;
    plan->storage_bytes = round_up(cipher->schedule_bytes, CACHE_LINE);
    plan->workspace.allocator = allocator;
    choose_routes(plan, &ranking, WORK_SERIAL, policy);
    choose_routes(plan, &ranking, WORK_PARALLEL, policy);
    choose_key_schedule(plan, &ranking, policy);
    if (plan->routes[OP_CTR].steps->kernel->caching_ctr != NULL) {
        plan->may_cache_counters = policy->constant_time != CONSTANT_TIME_REQUIRED;
        plan->workspace.secret_bytes = sizeof(struct counter_cache);
    }
    /* Forms that only decryption reads come last, so that most modes can leave them out. */
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        plan->encrypting_storage_bytes = plan->storage_bytes;
        for (struct route *route = plan->routes; route < plan->routes + OP_COUNT; route++) {
            if (route->direction != direction)
                continue;
            plan_calls(plan, route, route->steps);
            plan_calls(plan, route, route->lean_steps);
            route->workspace_cost = workspace_cost(plan, route, policy);
        }
    }
    lay_out_workspace(plan);
    plan->inverse = find_inverse(plan);
}
