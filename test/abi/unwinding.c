/*
 * Profilers, debuggers and crash handlers can unwind from any instruction of a generated kernel.
 *
 *     unwinding [PATTERN...]
 */
#include <stdio.h>

#include "abi/stepper.h"
#include "batch/algorithms.h"
#include "kernels/selection.h"
#include "kernels/textbook.h"
#include "modes/aead/gcm.h"
#include "modes/classic/xts.h"
#include "primitives/stream/chacha20.h"
#include "support/check.h"

enum {
    ROOM_BYTES = 32768,
    LANE_ROOM_BYTES = 1 << 20,
};

any_fn without_unwind_data;
any_fn hiding_a_saved_register;
any_fn misdescribing_cold_code;

static alignas(CACHE_LINE) uint8_t schedule[ROOM_BYTES];
static alignas(CACHE_LINE) uint8_t prepared[ROOM_BYTES];
static alignas(CACHE_LINE) uint8_t powers[ROOM_BYTES];
static alignas(CACHE_LINE) uint8_t text[ROOM_BYTES];

static struct counter_cache cache;

static struct stepping total;
static size_t functions;

/* Whether this is the function's first turn: kernels share some. */
static bool is_new(any_fn *function)
{
    static any_fn *seen[4096];

    for (size_t i = 0; i < functions; i++)
        if (seen[i] == function)
            return false;
    REQUIRE(functions < sizeof seen / sizeof seen[0], "too many functions");
    seen[functions++] = function;
    return true;
}

static void check_function(const char *name, any_fn *function, const uintptr_t *arguments)
{
    if (kernel_record_of(function) == NULL || !is_new(function))
        return;

    const struct stepping stepping = step_through(function, arguments);

    CHECK(stepping.fault == NULL && stepping.unwound > 0, "%s: %s, %td bytes into a function", name,
          stepping.fault != NULL ? stepping.fault : "no step was seen",
          (ptrdiff_t)(stepping.fault_at - (uintptr_t)function));
    total.steps += stepping.steps;
    total.unwound += stepping.unwound;
    total.in_subroutines += stepping.in_subroutines;
    total.in_cold_code += stepping.in_cold_code;
}

static alignas(CACHE_LINE) uint8_t workspace[ROOM_BYTES];

#define CHECK_FUNCTION(kernel, function, ...) \
    check_function((kernel)->traits.name, (any_fn *)(function), ARGUMENTS(__VA_ARGS__))

static const uint8_t *keys_for(const struct kernel *kernel, enum direction direction)
{
    prepare_fn *const prepare = preparation_of(kernel, direction);

    if (prepare == NULL)
        return schedule;
    prepare(prepared, schedule);
    CHECK_FUNCTION(kernel, prepare, prepared, schedule);
    return prepared;
}

static void check_operation(const struct kernel *kernel, enum operation operation)
{
    const uint8_t *keys = keys_for(kernel, operation_direction(operation));
    const size_t blocks = kernel->tail == TAIL_PADDED ? kernel->batch : 2 * kernel->batch - 1;
    uint8_t state[2 * MAX_BLOCK_BYTES] = {0};

    REQUIRE(kernel->traits.workspace_bytes <= sizeof workspace, "%s needs more room",
            kernel->traits.name);
    CHECK_FUNCTION(kernel, kernel->code_for(operation), keys, text, text, blocks, state, workspace);
    cache.made_for = 0;
    if (operation == OP_CTR) {
        CHECK_FUNCTION(kernel, kernel->caching_ctr, keys, text, text, 300, state, &cache);
        CHECK_FUNCTION(kernel, kernel->ctr_fragment, keys, text, text, 100, state, 3);
        for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
            CHECK_FUNCTION(kernel, kernel->cfb_fragment[direction], keys, text, text, 100, state,
                           3);
    }
}

/* Each call has an open block, a long run and a tail. */
static void check_gcm(const struct gcm_kernel *gcm)
{
    const size_t size = 300 * GCM_BLOCK_BYTES + 9;
    struct gcm_key key = {.hash.table = ghash_table_in(powers, gcm->powers, gcm->powers),
                          .cipher.storage = schedule};
    alignas(16) struct gcm_message message = {.text_bytes = size, .is_open = true};

    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        cache.made_for = 0;
        CHECK_FUNCTION(gcm, gcm->crypt[direction], &key, &message, text, text, size, NULL);
        CHECK_FUNCTION(gcm, gcm->crypt_caching[direction], &key, &message, text, text, size,
                       &cache);
        CHECK_FUNCTION(gcm, gcm->crypt_fragment[direction], &key, &message, text, text, 100, NULL);
    }
    CHECK_FUNCTION(gcm, gcm->hash_fragment, &key, &message, NULL, text, 100, NULL);
    CHECK_FUNCTION(gcm, gcm->make_tag, &key, &message, text);
}

static void check_xts(const struct xts_kernel *xts, const struct kernel *kernel)
{
    struct key_pair keys = {.first.storage = schedule, .second.storage = schedule};

    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        struct xts_tweak tweak = {0};
        const uint8_t *data_keys = keys_for(kernel, direction);

        CHECK_FUNCTION(xts, xts->crypt[direction], &keys, text, text,
                       2 * kernel->batch * XTS_BLOCK_BYTES + 1, &tweak, data_keys);
    }
}

static void check_fused_modes(const struct cipher *cipher, const struct kernel *kernel)
{
    for (struct kernel_walk walk = kernels_of(KERNEL_GCM, kernel); kernel_next(&walk);)
        if (selection_includes(cipher->name, walk.traits))
            check_gcm(walk.entry);
    for (struct kernel_walk walk = kernels_of(KERNEL_XTS, kernel); kernel_next(&walk);)
        if (selection_includes(cipher->name, walk.traits))
            check_xts(walk.entry, kernel);
}

static void check_cipher(const struct cipher *cipher)
{
    const size_t key_bytes = cipher->max_key_bytes;

    cipher->reference->set_key(schedule, text, key_bytes);
    for (struct kernel_walk walk = cipher_kernels(cipher); kernel_next(&walk);) {
        const struct kernel *kernel = walk.entry;

        check_fused_modes(cipher, kernel);
        if (!selection_includes(cipher->name, walk.traits))
            continue;
        CHECK_FUNCTION(kernel, kernel->set_key, schedule, text, key_bytes);
        for (enum operation operation = 0; operation < OP_COUNT; operation++)
            if (kernel->code_for(operation) != NULL)
                check_operation(kernel, operation);
    }
}

static void check_hashes(void)
{
    for (struct kernel_walk walk = ghash_kernels(); kernel_next(&walk);) {
        const struct ghash_kernel *kernel = walk.entry;

        if (!selection_includes("GHASH", walk.traits))
            continue;
        struct ghash_table table = ghash_table_in(powers, kernel->powers, 0);

        CHECK_FUNCTION(kernel, kernel->extend, &table, text, kernel->powers);
        CHECK_FUNCTION(kernel, kernel->absorb, &table, prepared, text,
                       (GHASH_LONG_RUN + 1) * kernel->powers - 1);
    }
    for (const struct digest *const *digest = all_digests; *digest != NULL; digest++) {
        for (struct kernel_walk walk = digest_kernels(*digest); kernel_next(&walk);) {
            const struct digest_kernel *kernel = walk.entry;

            if (!selection_includes((*digest)->name, walk.traits))
                continue;
            CHECK_FUNCTION(kernel, kernel->compress, prepared, text, 3);
            CHECK_FUNCTION(kernel, kernel->iterate, prepared, prepared, 1);
        }
    }
}

static void check_chacha20_and_poly1305(void)
{
    static struct chacha20 stream;
    static struct poly1305 poly;
    static struct poly1305_powers powers;

    for (struct kernel_walk walk = chacha20_kernels(); kernel_next(&walk);) {
        const struct chacha20_kernel *kernel = walk.entry;
        struct text_to_hash hashed = {text, 5, 5};

        if (!selection_includes("ChaCha20", walk.traits))
            continue;
        CHECK_FUNCTION(kernel, kernel->crypt, &stream, text, text, kernel->pass_bytes + 1,
                       poly.key);
        CHECK_FUNCTION(kernel, kernel->crypt_short, &stream, text, text, 1, NULL);
        CHECK_FUNCTION(kernel, kernel->crypt_hashing, &stream, text, text, 65, &poly, &hashed);
    }
    for (struct kernel_walk walk = poly1305_kernels(); kernel_next(&walk);) {
        const struct poly1305_kernel *kernel = walk.entry;

        if (!selection_includes("Poly1305", walk.traits))
            continue;
        poly1305_start(&poly);
        CHECK_FUNCTION(kernel, kernel->absorb, &poly, text, 1);
        CHECK_FUNCTION(kernel, kernel->absorb_in_lanes, &poly, text, 10 * kernel->lanes + 1,
                       &powers);
        CHECK_FUNCTION(kernel, kernel->finish, &poly, text, text, 1);
    }
}

static void check_lane_kernel(const struct lane_kernel *kernel, size_t key_rows)
{
    static alignas(CACHE_LINE) uint8_t rows[LANE_ROOM_BYTES];
    static alignas(CACHE_LINE) uint8_t keys[LANE_ROOM_BYTES];
    static union digest_state state;
    struct chain chain = {.in = text, .out = text, .digest = &state};
    struct chain *lanes[64];

    for (size_t i = 0; i < sizeof lanes / sizeof lanes[0]; i++)
        lanes[i] = &chain;
    CHECK_FUNCTION(kernel, kernel->slice_keys, keys, rows, key_rows, workspace);
    CHECK_FUNCTION(kernel, kernel->run_rows, keys, rows, 1, key_rows, workspace);
    CHECK_FUNCTION(kernel, kernel->run_chains, keys, lanes, 1, key_rows);
}

static void check_lanes(void)
{
    for (const struct batch_algorithm *algorithm = batch_algorithms; algorithm->names != NULL;
         algorithm++) {
        for (struct kernel_walk walk = lane_kernels(algorithm->family); kernel_next(&walk);)
            if ((algorithm->digest == NULL || algorithm->family->primitive == algorithm->digest) &&
                !algorithm->mode->derives_keys && selection_includes(algorithm->names, walk.traits))
                check_lane_kernel(walk.entry, algorithm->key_rows);
    }
}

static void check_fault_is_seen(any_fn *function, const char *expected)
{
    const char *fault = step_through(function, ARGUMENTS(0)).fault;

    CHECK(fault != NULL && strcmp(fault, expected) == 0, "expected \"%s\", found %s", expected,
          fault != NULL ? fault : "nothing");
}

int main(int argc, char **argv)
{
    check_fault_is_seen(without_unwind_data, "the caller is lost");
    check_fault_is_seen(hiding_a_saved_register, "r13 is lost");
    check_fault_is_seen(misdescribing_cold_code, "the caller is lost");

    selection_init(argv + 1, (size_t)(argc - 1));
    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++)
        check_cipher(*cipher);
    check_hashes();
    check_chacha20_and_poly1305();
    check_lanes();
    selection_finish();
    printf("%zu functions, %zu steps; unwound from %zu instructions, of which %zu in subroutines "
           "and %zu in cold code\n",
           functions, total.steps, total.unwound, total.in_subroutines, total.in_cold_code);
    if (total.in_subroutines == 0 || total.in_cold_code == 0)
        skip("unwinding from subroutines or cold code: no kernel that ran has any");
    return check_summary();
}
