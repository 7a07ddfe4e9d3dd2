/*
 * The sealing modes against OpenSSL and libgcrypt, on every tier and kernel: every length beside
 * guard pages, buffers that overlap, and each bit of a message damaged.
 */
#include <openssl/err.h>
#include <string.h>

#include "core/words.h"
#include "evp/peers/oracle.h"
#include "support/check.h"
#include "support/guard.h"
#include "support/thin.h"

enum {
    EVERY_LENGTH_TO = 1100, /* past two of the widest batches */
    FEW_LENGTHS_TO = 50,
    /* Past OCB's table of masks three times, and CCM's two-byte lengths. */
    LONG_BYTES = 4 * 32768 + 1000,
    ROOM = 2 * (LONG_BYTES + MOST_GROWTH_BYTES),
    CANARY = 0xa5,
};

static struct {
    struct direct direct;
    struct sealing sealing;
    uint8_t tag[FULL_TAG_BYTES];
    const char *peer;
    size_t sizes[DIRECTION_COUNT]; /* of each direction's input */
    uint8_t texts[DIRECTION_COUNT][LONG_BYTES + MOST_GROWTH_BYTES];
} message;

static struct guarded input_pages;
static struct guarded output_pages;
static size_t messages_made;

/* False if no library here can make it. */
static bool make_message(const struct offer *offer, size_t size, size_t aad_bytes)
{
    message.sealing = random_sealing(offer, aad_bytes);
    message.sizes[ENCRYPT] = sealable_size(offer, size);
    message.sizes[DECRYPT] = sealed_size(offer, message.sizes[ENCRYPT]);
    message.peer = oracle_seal(&message.sealing, message.texts[DECRYPT], message.texts[ENCRYPT],
                               message.sizes[ENCRYPT]);
    memcpy(message.tag, message.sealing.tag, message.sealing.tag_bytes);
    messages_made += message.peer != NULL;
    return message.peer != NULL;
}

/* Unwrapping writes the padding too. */
static size_t room_for(enum direction direction)
{
    const size_t size = message.sizes[!direction];

    return message.sealing.offer->mode == AS_WRAP_PAD ? round_up(size, 8) : size;
}

static void check_run(enum direction direction, uint8_t *out, uint8_t *in, enum feeding feeding)
{
    const struct sealing *sealing = &message.sealing;
    const size_t size = message.sizes[direction];

    memcpy(in, message.texts[direction], size);
    if (direction == ENCRYPT)
        memset(sealing->tag, 0, sealing->tag_bytes);
    CHECK(sealing_run(&message.direct, sealing, direction, out, in, size, feeding) ==
                  message.sizes[!direction] &&
              memcmp(out, message.texts[!direction], message.sizes[!direction]) == 0 &&
              memcmp(sealing->tag, message.tag, sealing->tag_bytes) == 0,
          "%s differs from %s in direction %d, %s, written %td further on: %zu bytes, %zu of IV, "
          "%zu of AAD and %zu of tag",
          sealing->offer->label, message.peer, direction, feeding == WHOLE ? "whole" : "in pieces",
          out - in, size, sealing->iv_bytes, sealing->aad_bytes, sealing->tag_bytes);
    memcpy(sealing->tag, message.tag, sealing->tag_bytes);
}

static void check_message(void)
{
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        const size_t size = message.sizes[direction];
        const size_t room = room_for(direction);
        const size_t gap = one_in(3) ? 0 : random_size(size);
        uint8_t *first = output_pages.start;

        output_pages.end[-1 - (ptrdiff_t)room] = CANARY;
        check_run(direction, output_pages.end - room, input_pages.end - size, random_below(2));
        CHECK(output_pages.end[-1 - (ptrdiff_t)room] == CANARY, "%s writes before its output",
              message.sealing.offer->label);
        if (one_in(2))
            check_run(direction, first + gap, first, WHOLE);
        else
            check_run(direction, first, first + gap, random_below(2));
    }
}

/* A second update's output runs ahead of its input, by what the first held back. */
static void check_overlap_after_held_bytes(size_t held, ptrdiff_t distance)
{
    const struct direct *direct = &message.direct;
    const size_t size = message.sizes[ENCRYPT];
    void *context = direct->new_context(direct->provider);
    uint8_t *in = output_pages.start + 4 * MAX_BLOCK_BYTES;
    size_t written = 0;

    memcpy(in, message.texts[ENCRYPT] + held, size - held);
    CHECK(sealing_start(direct, context, &message.sealing, ENCRYPT, size, WHOLE) &&
              direct->update(context, in, &written, 0, message.texts[ENCRYPT], held) == 1 &&
              sealing_finish(direct, context, &message.sealing, ENCRYPT, in + distance, in,
                             size - held, WHOLE) == size &&
              memcmp(in + distance, message.texts[DECRYPT], size) == 0 &&
              memcmp(message.sealing.tag, message.tag, message.sealing.tag_bytes) == 0,
          "%s is wrong with %zu bytes held and the rest written %td further on",
          message.sealing.offer->label, held, distance);
    direct->free_context(context);
}

static bool is_refused(void)
{
    static const uint8_t zeros[FEW_LENGTHS_TO + MOST_GROWTH_BYTES];
    const size_t room = room_for(DECRYPT);
    uint8_t *out = memset(output_pages.end - room, CANARY, room);
    const bool failed =
        sealing_run(&message.direct, &message.sealing, DECRYPT, out, message.texts[DECRYPT],
                    message.sizes[DECRYPT], WHOLE) == SEALING_FAILED;

    ERR_clear_error();
    return failed &&
           (!takes_one_call(message.sealing.offer->mode) || memcmp(out, zeros, room) == 0);
}

static void damage_each_bit(uint8_t *bytes, size_t size, const char *what)
{
    const size_t turn = random_word();

    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        CHECK(!takes_variant(bit % 8, 8, turn + bit / 8) || is_refused(),
              "%s accepts, or does not wipe, a message with bit %zu of its %s damaged",
              message.sealing.offer->label, bit, what);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
}

static void check_name(const struct offer *offer)
{
    const struct sealing *sealing = &message.sealing;

    message.direct = direct_functions(offer->evp);
    messages_made = 0;
    for (size_t size = 0; size <= FEW_LENGTHS_TO; size++)
        if (make_message(offer, size, random_size(100)))
            check_message();
    if (messages_made == 0)
        skip("%s: no installed library has it", offer->name);
    if (offer->mode == AS_CTS || !make_message(offer, one_in(2) ? 5 : 37, 21))
        return;
    damage_each_bit(sealing->tag, sealing->tag_bytes, "tag");
    damage_each_bit(sealing->aad, sealing->aad_bytes, "AAD");
    damage_each_bit(sealing->iv, sealing->iv_bytes, "IV");
    damage_each_bit(message.texts[DECRYPT], message.sizes[DECRYPT], "text");
    for (size_t held = 1; offer->mode == AS_OCB && held < 16; held++)
        for (ptrdiff_t distance = -40; distance <= 40; distance++)
            if (make_message(offer, 16 + random_below(70), 0))
                check_overlap_after_held_bytes(held, distance);
}

/* Only the AEADs have code of their own for long texts. */
static void check_kernels(const struct offer *offer)
{
    const struct kernel *kernel = offer->kernels[ENCRYPT];
    const bool is_quick =
        offer->mode < AS_CTS && offer->setup->settings.kernels == NULL &&
        (kernel == NULL || (kernel->traits.needs & (CPU_AESNI | CPU_VAES)) != 0) &&
        (offer->cipher == NULL || offer->algorithm->family == FAMILY_AES);
    const size_t turn = random_word();

    if (!offer_is_novel(offer, 0))
        return;
    message.direct = direct_functions(offer->evp);
    for (size_t size = 0; size <= EVERY_LENGTH_TO; size += is_quick ? 1 : 1 + size / 3)
        if (takes_variant(size % 7, 7, turn) && make_message(offer, size, random_size(size)))
            check_message();
    if (offer->setup->settings.kernels == NULL && offer->mode < AS_CTS &&
        (is_quick || offer->mode == AS_OCB) &&
        make_message(offer, LONG_BYTES - random_below(1000), 65280 - 1 + random_below(2)))
        check_message();
}

static void check_setup(const struct setup *setup)
{
    for_each_sealer(setup, check_kernels);
}

int main(void)
{
    input_pages = guarded_new(ROOM);
    output_pages = guarded_new(ROOM);
    random_fill(message.texts[ENCRYPT], LONG_BYTES);
    oracle_list_absent();
    for_each_sealer_name(check_name);
    for_each_setup(check_setup);
    guarded_free(input_pages);
    guarded_free(output_pages);
    return check_summary();
}
