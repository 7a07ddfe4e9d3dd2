#include "fuzz/misuse.h"

#include <openssl/err.h>

#include "core/bytes.h"
#include "evp/support/direct.h"
#include "fuzz/wild.h"
#include "support/check.h"

enum {
    MOST_TEXT_BYTES = 5000,
    MOST_SERIAL_BYTES = 48, /* for the modes that take a whole block for each byte or bit */
};

struct victim {
    const struct offer *offer;
    struct direct direct;
    void *context;
};

static void start(struct victim *victim)
{
    const enum direction direction = random_below(DIRECTION_COUNT);
    const size_t key_bytes = usually(victim->offer->key_bytes);
    const uint8_t *key = wild_buffer(INPUT, key_bytes);
    const size_t iv_bytes = usually(victim->offer->iv_bytes);
    const uint8_t *iv = wild_buffer(OUTPUT, iv_bytes);
    OSSL_PARAM params[MOST_PARAMS + 1];

    wild_params_make(params);
    victim->direct.init[direction](victim->context, key, key_bytes, iv, iv_bytes, params);
    wild_params_free(params);
}

static void exchange_params(struct victim *victim)
{
    OSSL_PARAM params[MOST_PARAMS + 1];

    wild_params_make(params);
    if (one_in(2))
        victim->direct.get_params(victim->context, params);
    else
        victim->direct.set_params(victim->context, params);
    wild_params_free(params);
}

static void feed(struct victim *victim)
{
    const enum offer_mode mode = victim->offer->mode;
    const size_t size =
        random_size(mode == AS_CFB1 || mode == AS_CFB8 ? MOST_SERIAL_BYTES : MOST_TEXT_BYTES);
    const size_t room =
        one_in(4) ? random_below(size + 1) : size + random_below(MAX_BLOCK_BYTES + 1);
    /* EVP tells key wrap of less room than it needs, so that takes the rest on trust. */
    const size_t real_room = mode >= AS_WRAP && room >= size ? size + MAX_BLOCK_BYTES : room;
    uint8_t *out = wild_buffer(OUTPUT, real_room);
    const uint8_t *in = room >= size && one_in(2) ? out : wild_buffer(INPUT, size);
    OSSL_FUNC_cipher_update_fn *call = one_in(4) && victim->direct.one_shot != NULL
                                           ? victim->direct.one_shot
                                           : victim->direct.update;
    size_t written = 0;

    /* With no output, an AEAD takes additional data and reports its size. */
    if (call(victim->context, out, &written, room, in, size) == 1 && out != NULL)
        CHECK(written <= real_room, "%s reports %zu bytes in %zu", victim->offer->label, written,
              room);
}

static void finish(struct victim *victim)
{
    const size_t room = random_below(MAX_BLOCK_BYTES + 1);
    size_t written = 0;

    if (victim->direct.final(victim->context, wild_buffer(OUTPUT, room), &written, room) == 1)
        CHECK(written <= room, "%s ends with %zu bytes in %zu", victim->offer->label, written,
              room);
}

static void replace_by_copy(struct victim *victim)
{
    void *copy = victim->direct.copy_context(victim->context);

    REQUIRE(copy != NULL, "%s cannot be copied", victim->offer->label);
    victim->direct.free_context(victim->context);
    victim->context = copy;
}

void misuse_cipher(const struct offer *offer)
{
    static void (*const calls[])(struct victim *) = {start, exchange_params, exchange_params, feed,
                                                     feed,  finish,          replace_by_copy};
    struct victim victim = {offer, direct_functions(offer->evp), NULL};

    victim.context = victim.direct.new_context(victim.direct.provider);
    REQUIRE(victim.context != NULL, "%s has no context", offer->label);
    while (random_script_left() > 0)
        calls[random_below(COUNT_OF(calls))](&victim);
    victim.direct.free_context(victim.context);
    ERR_clear_error();
}
