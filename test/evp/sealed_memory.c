/* What the sealing modes leave on the heap, and what they do when an allocation fails. */
#include <openssl/err.h>
#include <string.h>

#include "evp/support/arena.h"
#include "evp/support/sealing.h"
#include "support/check.h"

enum {
    MOST_BYTES = 9000, /* enough for a wide kernel to earn a workspace */
    AAD_BYTES = 37,
};

static struct direct direct;
static struct sealing sealing;
static size_t size;
static uint8_t plain[MOST_BYTES + MOST_GROWTH_BYTES];
static uint8_t sealed[MOST_BYTES + MOST_GROWTH_BYTES];
static uint8_t opened[MOST_BYTES + MOST_GROWTH_BYTES];
static uint8_t remains[ARENA_BYTES];

static void change_secrets(void)
{
    random_fill(sealing.key, sealing.offer->key_bytes);
    random_fill(plain, size);
}

static bool there_and_back(size_t failing_allocation)
{
    arena_start(failing_allocation);

    const size_t sealed_bytes = sealing_run(&direct, &sealing, ENCRYPT, sealed, plain, size, WHOLE);
    const bool finished =
        sealed_bytes != SEALING_FAILED &&
        sealing_run(&direct, &sealing, DECRYPT, opened, sealed, sealed_bytes, WHOLE) == size;

    arena.active = false;
    CHECK(finished ? memcmp(opened, plain, size) == 0 : ERR_peek_error() != 0,
          "%s neither works nor gives a reason when allocation %zu fails", sealing.offer->label,
          failing_allocation);
    ERR_clear_error();
    return finished;
}

/* Freed memory holds no secret if it is the same whatever the key and the text were. */
static void check_freed_memory(void)
{
    change_secrets();
    CHECK(there_and_back(0) && arena.allocations > 0, "%s fails", sealing.offer->label);
    memcpy(remains, arena.bytes, arena.used);
    change_secrets();
    CHECK(there_and_back(0) && arena.releases == arena.allocations &&
              memcmp(remains, arena.bytes, arena.used) == 0,
          "%s leaks, or leaves a secret at byte %zu of its freed memory", sealing.offer->label,
          first_difference(remains, arena.bytes, arena.used));
}

/* The last tag and IV stay, as in OpenSSL, so every message here is the same forgery. */
static void check_new_key_forgets(void)
{
    static const uint8_t next_key[MOST_KEY_BYTES];

    for (size_t run = 0; run < 2; run++) {
        change_secrets();
        arena_start(0);

        void *context = direct.new_context(direct.provider);

        REQUIRE(sealing_start(&direct, context, &sealing, DECRYPT, size, WHOLE), "%s refuses a key",
                sealing.offer->label);
        sealing_finish(&direct, context, &sealing, DECRYPT, opened, plain, size, WHOLE);
        direct.init[DECRYPT](context, next_key, sealing.offer->key_bytes, sealing.iv,
                             sealing.iv_bytes, NULL);
        CHECK(run == 0 || memcmp(remains, arena.bytes, arena.used) == 0,
              "%s keeps byte %zu of an earlier key or text", sealing.offer->label,
              first_difference(remains, arena.bytes, arena.used));
        memcpy(remains, arena.bytes, arena.used);
        direct.free_context(context);
        arena.active = false;
        ERR_clear_error();
    }
}

static void check_offer(const struct offer *offer)
{
    if (!offer_is_novel(offer, 0))
        return;
    direct = direct_functions(offer->evp);
    sealing = random_sealing(offer, AAD_BYTES);
    size = sealable_size(offer, offer->mode >= AS_WRAP ? 29 : MOST_BYTES - 3);
    check_freed_memory();
    for (size_t failing = 1, count = arena.allocations; failing <= count; failing++)
        there_and_back(failing);
    size = sealable_size(offer, offer->mode == AS_WRAP_PAD ? 32 : 93);
    check_new_key_forgets();
}

static void check_tier(const struct setup *setup)
{
    for_each_sealer(setup, check_offer);
}

int main(void)
{
    arena_install();
    /* The first error allocates the queue's room, which is not the module's. */
    ERR_raise(ERR_LIB_USER, 1);
    ERR_clear_error();
    for_each_tier(check_tier);
    return check_summary();
}
