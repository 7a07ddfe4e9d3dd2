#include "timing/paths.h"

#include "core/bytes.h"
#include "support/check.h"
#include "support/kernel_lookup.h"
#include "support/this_cpu.h"

enum {
    STITCHED_BLOCKS = 131, /* enough for a stitched kernel to use every power of H */
};

static const enum operation operations[OFFER_MODE_COUNT][DIRECTION_COUNT] = {
    [AS_ECB] = {OP_ECB_ENCRYPT, OP_ECB_DECRYPT},
    [AS_CBC] = {OP_CBC_ENCRYPT, OP_CBC_DECRYPT},
    [AS_CTR] = {OP_CTR, OP_CTR},
    [AS_CFB] = {OP_CFB_ENCRYPT, OP_CFB_DECRYPT},
    [AS_CFB8] = {OP_CFB8_ENCRYPT, OP_CFB8_DECRYPT},
    [AS_CFB1] = {OP_OFB, OP_OFB},
    [AS_OFB] = {OP_OFB, OP_OFB},
    [AS_GCM] = {OP_CTR, OP_CTR},
    [AS_XTS] = {OP_XTS_ENCRYPT, OP_XTS_DECRYPT},
    [AS_F8] = {OP_CBC_ENCRYPT, OP_CBC_ENCRYPT},
};

uint64_t fingerprint_word(uint64_t fingerprint, uint64_t word)
{
    return rotate_left64((fingerprint ^ word) * UINT64_C(0x9e3779b97f4a7c15), 31) + 1;
}

uint64_t fingerprint_text(uint64_t fingerprint, const char *text)
{
    for (; *text != '\0'; text++)
        fingerprint = fingerprint_word(fingerprint, (uint8_t)*text);
    return fingerprint;
}

bool is_first_sight(uint64_t fingerprint)
{
    static uint64_t seen[8192];
    static size_t count;

    for (size_t i = 0; i < count; i++)
        if (seen[i] == fingerprint)
            return false;
    REQUIRE(count < COUNT_OF(seen), "too many paths");
    seen[count++] = fingerprint;
    return true;
}

/* The plan that the module made, if the setup names one kernel at most. */
static void make_plan(struct cipher_plan *plan, const struct offer *offer)
{
    const struct setup *setup = offer->setup;
    const char *name = setup->settings.kernels;
    const struct kernel_traits *named =
        name != NULL ? kernel_called(cipher_kernels(offer->cipher), name) : NULL;
    const struct kernel_policy policy = {
        setup->features, setup_constant_time(setup), &named,
        named != NULL,   this_cpu_profile(),         this_cpu_avoids_512_bits()};

    cipher_plan_make(plan, offer->cipher, &policy, NULL);
}

static void add_size(struct paths *paths, const struct offer *offer, size_t size)
{
    size = fitting_size(offer, size);
    for (size_t i = 0; i < paths->count; i++)
        if (paths->sizes[i] == size)
            return;
    paths->sizes[paths->count++] = size;
}

static size_t unit_of(const struct offer *offer)
{
    return offer->mode == AS_CFB8 || offer->mode == AS_CFB1 ? 1 : offer->cipher->block_bytes;
}

/* Each step gets a batch with the longest tail, and its least count with a partial block. */
static void add_steps(struct paths *paths, const struct offer *offer, const struct route_step *step)
{
    const size_t unit = unit_of(offer);

    do {
        add_size(paths, offer, (2 * step->kernel->batch - 1) * unit);
        add_size(paths, offer, step->least_blocks * unit + unit / 2 + 1);
        paths->fingerprint = fingerprint_word(paths->fingerprint, (uintptr_t)step->kernel);
        paths->has_lean_route |= (step->needs & WORKSPACE_BIT) != 0;
    } while (step++->least_blocks > 1);
}

/* Of whole blocks, which go to the route as they are. CFB1's go one at a time. */
static void find_earning_size(struct paths *paths, const struct offer *offer,
                              const struct route *route)
{
    uint64_t best_gain = 0;

    for (size_t i = 0; i < paths->count; i++) {
        const size_t blocks = offer->mode == AS_CFB1 ? 1 : paths->sizes[i] / unit_of(offer);
        const uint64_t without = route_cost(route->lean_steps, blocks);
        const uint64_t with = route_cost(route->steps, blocks);

        if (wants_workspace(route->steps, blocks) && without > with + best_gain) {
            best_gain = without - with;
            paths->earning_size = blocks * unit_of(offer);
            paths->most_earning_messages = route->workspace_cost / best_gain + 1;
        }
    }
}

struct paths paths_of(const struct offer *offer, enum direction direction)
{
    const enum operation operation = operations[offer->mode][direction];
    struct cipher_plan plan;
    struct paths paths = {0};

    make_plan(&plan, offer);

    const struct route *route = &plan.routes[operation];
    const struct kernel *bulk = route->steps->kernel;
    const bool is_stitched =
        offer->mode == AS_GCM && first_kernel(kernels_of(KERNEL_GCM, bulk)) != NULL;
    const bool is_ecb = offer->mode == AS_ECB;

    add_steps(&paths, offer, route->steps);
    if (paths.has_lean_route) {
        add_steps(&paths, offer, route->lean_steps);
        find_earning_size(&paths, offer, route);
    }
    if (is_stitched)
        add_size(&paths, offer, STITCHED_BLOCKS * offer->cipher->block_bytes);
    paths.may_cache_counters = operation == OP_CTR && bulk->caching_ctr != NULL;

    /* ECB stands for the other modes in trying each key size and key schedule. */
    const uint64_t facts[] = {
        (uintptr_t)offer->cipher,
        offer->mode,
        direction,
        (uintptr_t)offer->ghash,
        paths.may_cache_counters && plan.may_cache_counters,
        paths.has_lean_route && route->workspace_cost == 0,
        is_ecb ? offer->key_bytes : 0,
        is_ecb ? (uintptr_t)plan.set_key : 0,
    };

    for (size_t i = 0; i < COUNT_OF(facts); i++)
        paths.fingerprint = fingerprint_word(paths.fingerprint, facts[i]);
    return paths;
}
