/* The calls of each sealing mode, on sound messages and on forged ones. */
#include "abi/remains.h"
#include "abi/residue.h"
#include "core/bytes.h"
#include "evp/support/sealing.h"
#include "support/check.h"

enum {
    AAD_BYTES = 37,
    MOST_BYTES = 1100,
};

static struct {
    struct direct direct;
    struct sealing sealing;
    enum direction direction;
    size_t size;
    bool is_forged;
    void *context;
    uint8_t keys[SECRET_SETS][MOST_KEY_BYTES];
    uint8_t tags[SECRET_SETS][FULL_TAG_BYTES];
    uint8_t texts[SECRET_SETS][DIRECTION_COUNT][MOST_BYTES + MOST_GROWTH_BYTES];
    uint8_t text[MOST_BYTES + MOST_GROWTH_BYTES];
} subject;

static int watch_init(void *context, const uint8_t *key, size_t key_bytes, const uint8_t *iv,
                      size_t iv_bytes, const OSSL_PARAM *params)
{
    return (int)WATCH(subject.direct.init[subject.direction], context, key, key_bytes, iv, iv_bytes,
                      params);
}

/* Text that may be cut is cut inside a block. */
static int watch_update(void *context, uint8_t *out, size_t *written, size_t room,
                        const uint8_t *in, size_t size)
{
    const size_t first = out != NULL && !takes_one_call(subject.sealing.offer->mode) ? size / 2 : 0;
    static size_t early;

    early = 0;
    if (first > 0 && (int)WATCH(subject.direct.update, context, out, &early, room, in, first) != 1)
        return 0;

    const int status = (int)WATCH(subject.direct.update, context, first > 0 ? out + early : out,
                                  written, room, first > 0 ? in + first : in, size - first);

    *written += early;
    return status;
}

static int watch_final(void *context, uint8_t *out, size_t *written, size_t room)
{
    return (int)WATCH(subject.direct.final, context, out, written, room);
}

static void script(size_t set)
{
    const struct sealing *sealing = &subject.sealing;
    const size_t size =
        subject.direction == ENCRYPT ? subject.size : sealed_size(sealing->offer, subject.size);
    struct direct watched = subject.direct;

    watched.init[subject.direction] = watch_init;
    watched.update = watch_update;
    watched.final = watch_final;
    memcpy(sealing->key, subject.keys[set], sealing->offer->key_bytes);
    memcpy(sealing->tag, subject.tags[set], sealing->tag_bytes);
    memcpy(subject.text, subject.texts[set][subject.direction], size);
    subject.text[0] ^= subject.is_forged;
    REQUIRE(sealing_start(&watched, subject.context, sealing, subject.direction, size, WHOLE) &&
                (sealing_finish(&watched, subject.context, sealing, subject.direction, subject.text,
                                subject.text, size, WHOLE) == SEALING_FAILED) == subject.is_forged,
            "%s ends wrongly", sealing->offer->label);
    (void)WATCH(subject.direct.free_context, WATCH(subject.direct.copy_context, subject.context));
}

static void check_size(const struct offer *offer, size_t size)
{
    subject.size = sealable_size(offer, size);
    subject.sealing = random_sealing(offer, AAD_BYTES);
    random_fill(subject.keys, sizeof subject.keys);
    for (size_t set = 0; set < SECRET_SETS; set++) {
        memcpy(subject.sealing.key, subject.keys[set], offer->key_bytes);
        random_fill(subject.texts[set][ENCRYPT], subject.size);
        /* Ciphertext is public, so it stays the same where the mode lets it. */
        if (offer->mode == AS_POLY1305 && set > 0)
            sealing_run(&subject.direct, &subject.sealing, ENCRYPT, subject.texts[set][ENCRYPT],
                        subject.texts[0][DECRYPT], subject.size, WHOLE);
        REQUIRE(sealing_run(&subject.direct, &subject.sealing, ENCRYPT, subject.texts[set][DECRYPT],
                            subject.texts[set][ENCRYPT], subject.size, WHOLE) != SEALING_FAILED,
                "%s refuses a message", offer->label);
        memcpy(subject.tags[set], subject.sealing.tag, subject.sealing.tag_bytes);
    }
    subject.context = subject.direct.new_context(subject.direct.provider);
    for (size_t way = 0; way < (offer->mode == AS_CTS ? 2U : 3U); way++) {
        subject.direction = way == 0 ? ENCRYPT : DECRYPT;
        subject.is_forged = way == 2;

        const char *fault = secret_left_by(script);

        CHECK(fault == NULL, "%s, %zu bytes in way %zu: %s", offer->label, subject.size, way,
              fault);
    }
    subject.direct.free_context(subject.context);
}

static void check_offer(const struct offer *offer)
{
    static const size_t sizes[] = {7, 45, 64, MOST_BYTES - 9};

    if (!offer_is_novel(offer, 0))
        return;
    subject.direct = direct_functions(offer->evp);
    for (size_t i = 0; i < COUNT_OF(sizes) - (offer->mode >= AS_WRAP); i++)
        check_size(offer, sizes[i]);
}

void check_sealing_residue(const struct setup *setup)
{
    for_each_sealer(setup, check_offer);
}
