/* Messages in the sealing modes, with the key, the text, the AAD and the tag secret. */
#include <openssl/err.h>

#include "core/bytes.h"
#include "evp/support/sealing.h"
#include "support/check.h"
#include "timing/taint.h"

enum {
    MOST_BYTES = 600, /* past the widest batch that Valgrind can run */
};

static void run_message(const struct offer *offer, size_t size)
{
    static uint8_t plain[MOST_BYTES + MOST_GROWTH_BYTES];
    static uint8_t sealed[MOST_BYTES + MOST_GROWTH_BYTES];
    const struct direct direct = direct_functions(offer->evp);
    const struct sealing sealing = random_sealing(offer, size);
    const size_t sealed_bytes = sealed_size(offer, size);

    mark_secret(sealing.key, offer->key_bytes);
    mark_secret(sealing.aad, sealing.aad_bytes);
    mark_secret(plain, size);
    mark_public(sealed, sizeof sealed);
    CHECK(sealing_run(&direct, &sealing, ENCRYPT, sealed, plain, size, IN_PIECES) == sealed_bytes &&
              is_secret(sealed, sealed_bytes) && is_secret(sealing.tag, sealing.tag_bytes),
          "%s: Valgrind lost track", offer->label);
    for (size_t damage = 0; damage < (offer->mode == AS_CTS ? 1U : 2U); damage++) {
        sealed[0] ^= (uint8_t)damage;
        CHECK(sealing_run(&direct, &sealing, DECRYPT, plain, sealed, sealed_bytes, IN_PIECES) ==
                  (damage == 0 ? size : SEALING_FAILED),
              "%s ends wrongly", offer->label);
    }
    ERR_clear_error();
}

static void taint_offer(const struct offer *offer)
{
    static const size_t sizes[] = {7, 45, MOST_BYTES - 9};

    if (!setup_promises_constant_time(offer->setup) || !offer_is_novel(offer, 0))
        return;
    for (size_t i = 0; i < COUNT_OF(sizes) - (offer->mode >= AS_CTS); i++)
        run_message(offer, sealable_size(offer, sizes[i]));
    CHECK(take_leaks() == 0, "%s leaks", offer->label);
}

void taint_sealing(const struct setup *setup)
{
    for_each_sealer(setup, taint_offer);
}
