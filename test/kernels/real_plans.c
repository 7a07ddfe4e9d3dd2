/* The plans that the real tables give, on every possible CPU and under every profile. */
#include <stdio.h>

#include "kernels/textbook.h"
#include "modes/aead/gcm.h"
#include "modes/classic/xts.h"
#include "support/check.h"
#include "support/kernel_lookup.h"

enum {
    CONTEXT_LIMIT = 32 * 1024,   /* with its workspace */
    CONTEXT_OVERHEAD = 2 * 1024, /* generous for IVs, buffers, parameters and GHASH's table */
};

static bool allows_no_table(const struct kernel_policy *policy)
{
    if (policy->constant_time == CONSTANT_TIME_STANDARD)
        return policy->named_count == 0 || policy->named[0]->constant_time;
    return policy->constant_time == CONSTANT_TIME_REQUIRED;
}

static bool may_run(const struct kernel_traits *kernel, const struct kernel_policy *policy)
{
    return (kernel->needs & ~policy->features) == 0 &&
           (kernel->constant_time || policy->constant_time == CONSTANT_TIME_PREFERRED ||
            (!allows_no_table(policy) && kernel_is_named(kernel, policy))) &&
           (!kernel->by_name_only || kernel_is_named(kernel, policy));
}

static const char *fault_in_keys(const struct cipher_plan *plan, const struct route *route,
                                 const struct route_step *step)
{
    const uint32_t form_bit = step->needs & ~WORKSPACE_BIT;

    if (preparation_of(step->kernel, route->direction) == NULL)
        return form_bit != 0 || step->keys_offset != 0 ? "does not read the schedule" : NULL;

    const size_t end = step->keys_offset + step->kernel->form->bytes;

    if (form_bit == 0 || step->keys_offset % CACHE_LINE != 0)
        return "has no place for its keys";
    if ((form_bit & plan->resident_forms) == 0)
        return (step->needs & WORKSPACE_BIT) == 0 || end > plan->workspace.secret_bytes
                   ? "has keys outside the wiped part of the workspace"
                   : NULL;
    if (step->keys_offset < plan->cipher->schedule_bytes ||
        end > (route->direction == ENCRYPT ? plan->encrypting_storage_bytes : plan->storage_bytes))
        return "has keys outside their storage";
    return NULL;
}

static const char *fault_in_room(const struct cipher_plan *plan, const struct route_step *step)
{
    const struct kernel *kernel = step->kernel;
    const bool has_workspace = (step->needs & WORKSPACE_BIT) != 0;
    const size_t frame_room = has_workspace ? plan->buffer_offset - plan->frame_offset : 0;
    const size_t batch_bytes = kernel->batch * plan->cipher->block_bytes;

    if (kernel->traits.workspace_bytes > frame_room)
        return "has no room for its frame";
    if (needs_padding(kernel) && batch_bytes > STACK_BUFFER_BYTES &&
        (!has_workspace || plan->buffer_offset + batch_bytes > plan->workspace.bytes))
        return "has no room for a batch";
    return NULL;
}

static const char *fault_in_steps(const struct cipher_plan *plan, const struct route *route,
                                  bool is_lean, const struct kernel_policy *policy)
{
    const struct route_step *steps = is_lean ? route->lean_steps : route->steps;

    for (const struct route_step *step = steps; step < steps + MAX_ROUTE_STEPS; step++) {
        const char *fault = fault_in_keys(plan, route, step);

        if (fault != NULL || (fault = fault_in_room(plan, step)) != NULL)
            return fault;
        if (!may_run(&step->kernel->traits, policy))
            return "may not run";
        if (route->constant_time && !step->kernel->traits.constant_time)
            return "belies the route's answer";
        if (is_lean && (step->needs & WORKSPACE_BIT) != 0)
            return "needs a workspace on the lean route";
        if (step->cost->per_pass == UINT32_MAX && policy->named_count == 0)
            return "has no cost";
        if (step > steps && step->least_blocks >= step[-1].least_blocks)
            return "can get no block";
        if (step->least_blocks == 1)
            return NULL;
    }
    return "is not the last, and none follows";
}

static const char *fault_in_fused_modes(const struct cipher_plan *plan,
                                        const struct kernel_policy *policy)
{
    const struct xts_kernel *xts = xts_choose(plan);
    struct aead_plan aead = {.cipher = plan};

    gcm_aead.plan(&aead, policy);

    const struct gcm_kernel *gcm = aead.kernel;

    if (!may_run(aead.hash, policy))
        return "GHASH may not run";
    if (allows_no_table(policy) && !aead.constant_time)
        return "GCM is not constant-time";
    if (gcm != &gcm_generic_kernel &&
        (!may_run(&gcm->traits, policy) || aead.hash == &ghash_reference.traits))
        return "the fused GCM may not run, or cannot read the table of powers";
    if (gcm != &gcm_generic_kernel && plan->workspace.secret_bytes < sizeof(struct counter_cache))
        return "the fused GCM has no room for its cache";
    if (xts->traits.name != NULL &&
        (!may_run(&xts->traits, policy) ||
         xts->traits.primitive != xts_route(plan, DECRYPT)->steps->kernel))
        return "the fused XTS may not run, or would decrypt with another kernel's keys";
    return NULL;
}

static const char *fault_in_plan(const struct cipher_plan *plan, const struct kernel_policy *policy)
{
    static char text[160];

    for (const struct route *route = plan->routes; route < plan->routes + OP_COUNT; route++) {
        const char *fault = fault_in_steps(plan, route, false, policy);

        if (fault == NULL)
            fault = fault_in_steps(plan, route, true, policy);
        if (fault != NULL) {
            snprintf(text, sizeof text, "a step of %s %s", operation_name(route->operation), fault);
            return text;
        }
        if (route->direction != operation_direction(route->operation))
            return "a route has the wrong direction";
        if (allows_no_table(policy) && !route->constant_time)
            return "a route is not constant-time";
    }
    if (policy->constant_time == CONSTANT_TIME_REQUIRED && plan->may_cache_counters)
        return "counters may be cached";
    return plan->cipher->block_bytes == 16 ? fault_in_fused_modes(plan, policy) : NULL;
}

/* Returns the size of the largest context that follows from the plan. */
static size_t check_plan(const struct cipher *cipher, const struct kernel_policy *policy)
{
    struct cipher_plan plan;

    cipher_plan_make(&plan, cipher, policy, NULL);

    const char *fault = fault_in_plan(&plan, policy);
    const size_t tweak_key_bytes = cipher->block_bytes == 16 ? plan.encrypting_storage_bytes : 0;

    REQUIRE(fault == NULL, "%s, features %#x, profile %s, %s named, %s: %s", cipher->name,
            policy->features, policy->profile->name,
            policy->named_count > 0 ? policy->named[0]->name : "none",
            constant_time_name(policy->constant_time), fault);
    return plan.storage_bytes + tweak_key_bytes + plan.workspace.bytes + CONTEXT_OVERHEAD;
}

/* Features that none of these kernels needs cannot change a plan. */
static cpu_features features_that_matter(const struct cipher *cipher)
{
    cpu_features features = 0;

    for (struct kernel_walk walk = cipher_kernels(cipher); kernel_next(&walk);)
        features |= walk.traits->needs;
    for (struct kernel_walk walk = ghash_kernels(); kernel_next(&walk);)
        features |= cipher->block_bytes == 16 ? walk.traits->needs : 0;
    return features;
}

/* Tries each timing setting, with no kernel named and with each. */
static size_t check_cpu(const struct cipher *cipher, cpu_features features,
                        const struct profile *profile)
{
    const size_t choices = kernel_count(cipher_kernels(cipher)) + 1;
    size_t largest = 0;

    for (size_t i = 0; i < 3 * choices; i++) {
        const struct kernel_traits *named = kernel_at(cipher_kernels(cipher), i / 3);
        const struct kernel_policy policy = {features, CONSTANT_TIME_PREFERRED + (int)(i % 3),
                                             &named, named != NULL, .profile = profile};
        const size_t size = check_plan(cipher, &policy);

        largest = size > largest ? size : largest;
    }
    return largest;
}

static void check_plans(const struct cipher *cipher)
{
    const cpu_features relevant = features_that_matter(cipher);
    bool is_tried[CPU_ALL + 1] = {false};
    size_t largest = 0;

    for (cpu_features features = 0; features <= CPU_ALL; features++) {
        if (cpu_without(features, 0) != features || is_tried[features & relevant])
            continue;
        is_tried[features & relevant] = true;
        for (const struct profile *profile = all_profiles; profile->name != NULL; profile++) {
            const size_t size = check_cpu(cipher, features, profile);

            largest = size > largest ? size : largest;
        }
    }
    printf("%s: a context and its workspace take at most %zu bytes\n", cipher->name, largest);
    CHECK(largest <= CONTEXT_LIMIT, "%s's context is too large", cipher->name);
}

/* However many kernels are named, a plan has no more than every form of the key. */
static void check_room_for_every_form(const struct cipher *cipher)
{
    size_t storage = round_up(cipher->schedule_bytes, CACHE_LINE);

    for (struct kernel_walk walk = cipher_kernels(cipher); kernel_next(&walk);) {
        const struct key_form *form = ((const struct kernel *)walk.entry)->form;
        struct kernel_walk later = walk;
        bool is_last_reader = form != NULL;

        while (kernel_next(&later))
            is_last_reader &= ((const struct kernel *)later.entry)->form != form;
        if (is_last_reader)
            storage += round_up(form->bytes, CACHE_LINE);
    }

    const size_t keys = cipher->block_bytes == 16 ? 2 : 1; /* XTS has two */

    CHECK(keys * storage + sizeof(struct counter_cache) + CONTEXT_OVERHEAD <= CONTEXT_LIMIT,
          "%s's forms of the key take %zu bytes together", cipher->name, storage);
}

int main(void)
{
    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++) {
        check_plans(*cipher);
        check_room_for_every_form(*cipher);
    }
    return check_summary();
}
