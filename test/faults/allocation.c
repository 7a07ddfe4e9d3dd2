/*
 * The heap, for loading and for digests, MACs and batches; evp/memory.c does the same for ciphers.
 * Each allocation is 8 bytes off alignment, and each fails in turn.
 */
#include <openssl/err.h>
#include <stdio.h>
#include <string.h>

#include "evp/support/arena.h"
#include "faults/errand.h"
#include "support/check.h"

static struct errand_result expected;
static struct errand_result scratch;
static size_t largest[BATCH_ERRAND + 1];

static bool run_in_arena(const struct errand *errand, size_t failing_allocation)
{
    arena_start(failing_allocation);
    const bool finished = errand_run(errand, &scratch);

    arena.active = false;
    CHECK(arena.releases == arena.allocations, "%s [%s] leaks when allocation %zu fails",
          errand->name, errand->setup->label, failing_allocation);
    return finished;
}

/* Freed memory holds no secret if it is the same whatever the keys and the text were. */
static void check_footprint(const struct errand *errand)
{
    static uint8_t first_remains[ARENA_BYTES];
    struct errand other = *errand;

    other.secret++;
    run_in_arena(&other, 0);
    memcpy(first_remains, arena.bytes, arena.used);
    CHECK(run_in_arena(errand, 0) &&
              memcmp(scratch.bytes, expected.bytes, ERRAND_RESULT_BYTES) == 0,
          "%s [%s] is wrong on unaligned memory", errand->name, errand->setup->label);
    REQUIRE(arena.allocations > 0, "%s does not use OpenSSL's allocator", errand->name);
    CHECK(memcmp(first_remains, arena.bytes, arena.used) == 0,
          "%s [%s] leaves a secret in its freed memory", errand->name, errand->setup->label);
    /* A batch's scratch is on the heap so that it need not be on the stack. */
    CHECK(arena.largest <= (errand->kind == BATCH_ERRAND ? 1 << 20 : MOST_CONTEXT_BYTES),
          "%s [%s] takes %zu bytes", errand->name, errand->setup->label, arena.largest);
    if (arena.largest > largest[errand->kind])
        largest[errand->kind] = arena.largest;
}

static void check_failed_allocations(const struct errand *errand)
{
    const size_t count = arena.allocations;

    for (size_t failing = 1; failing <= count; failing++) {
        if (!run_in_arena(errand, failing))
            CHECK(ERR_peek_error() != 0, "%s gives no error when allocation %zu fails",
                  errand->name, failing);
        else /* Poly1305 can do without its lanes. */
            CHECK(strcmp(errand->name, "POLY1305") == 0 && ERR_peek_error() == 0 &&
                      memcmp(scratch.bytes, expected.bytes, ERRAND_RESULT_BYTES) == 0,
                  "%s goes on wrongly when allocation %zu fails", errand->name, failing);
        ERR_clear_error();
    }
}

static void check_tier(const struct setup *setup)
{
    struct errand errands[MOST_ERRANDS];
    const size_t count = errands_list(setup, errands);

    for (const struct errand *errand = errands; errand < errands + count; errand++) {
        if (errand->kind == CIPHER_ERRAND && strcmp(errand->name, "ChaCha20") != 0)
            continue;
        errand_rehearse(errand, &expected);
        check_footprint(errand);
        check_failed_allocations(errand);
    }
}

static bool loads(size_t failing_allocation)
{
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();

    OSSL_PROVIDER_set_default_search_path(library, module_folder());
    arena_start(failing_allocation);
    OSSL_PROVIDER *sliced = OSSL_PROVIDER_load(library, "sliced");
    const bool loaded = sliced != NULL;

    CHECK(loaded || ERR_peek_error() != 0, "loading fails without a reason");
    ERR_clear_error();
    if (loaded)
        OSSL_PROVIDER_unload(sliced);
    OSSL_LIB_CTX_free(library);
    arena.active = false;
    CHECK(arena.releases == arena.allocations, "loading leaks when allocation %zu fails",
          failing_allocation);
    return loaded;
}

int main(void)
{
    arena_install();
    REQUIRE(loads(0) && arena.allocations > 0, "the module does not load on unaligned memory");
    for (size_t failing = arena.allocations; failing > 0; failing--)
        CHECK(!loads(failing), "the module loads without allocation %zu", failing);
    for_each_tier(check_tier);
    printf("the largest digest takes %zu bytes, MAC %zu, batch %zu\n", largest[DIGEST_ERRAND],
           largest[MAC_ERRAND], largest[BATCH_ERRAND]);
    return check_summary();
}
