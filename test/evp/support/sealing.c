#include "evp/support/sealing.h"

#include <openssl/core_names.h>

#include "core/words.h"
#include "support/check.h"
#include "support/guard.h"

static uint8_t *random_at_guard(struct guarded *pages, size_t room, size_t size)
{
    if (pages->start == NULL)
        *pages = guarded_new(room);
    random_fill(pages->end - size, size);
    return pages->end - size;
}

static void choose_lengths(struct sealing *sealing)
{
    const enum offer_mode mode = sealing->offer->mode;
    const bool is_unusual = one_in(2);

    if (mode == AS_CCM && is_unusual) {
        sealing->iv_bytes = 7 + random_below(6); /* 13 is too few for the longer texts */
        sealing->tag_bytes = 4 + 2 * random_below(7);
    } else if (mode == AS_OCB && is_unusual) {
        sealing->iv_bytes = 1 + random_below(15);
        sealing->tag_bytes = 4 + random_below(13);
    } else if (mode == AS_POLY1305 && is_unusual) {
        sealing->tag_bytes = 4 + random_below(13);
    } else if (mode == AS_WRAP || mode == AS_WRAP_PAD) {
        sealing->iv_bytes = is_unusual ? sealing->iv_bytes : 0;
    } else if (mode == AS_SIV) {
        sealing->string_count = (sealing->aad_bytes > 0) + random_below(MOST_AAD_STRINGS);
        for (size_t i = sealing->string_count, end = sealing->aad_bytes; i-- > 0;
             end = random_below(end + 1))
            sealing->string_ends[i] = end;
    }
}

struct sealing random_sealing(const struct offer *offer, size_t aad_bytes)
{
    static const char *const variants[] = {"CS1", "cs2", "CS3"};
    static struct guarded pages[4];
    const bool has_tag = offer->mode < AS_CTS;
    struct sealing sealing = {
        offer,
        .iv_bytes = offer->iv_bytes,
        .aad_bytes = has_tag ? aad_bytes : 0,
        .tag_bytes = has_tag ? FULL_TAG_BYTES : 0,
        .stealing = offer->mode == AS_CTS ? variants[random_below(COUNT_OF(variants))] : NULL,
    };

    choose_lengths(&sealing);
    sealing.key = random_at_guard(&pages[0], MOST_KEY_BYTES, offer->key_bytes);
    if (sealing.iv_bytes > 0)
        sealing.iv = random_at_guard(&pages[1], MOST_IV_BYTES, sealing.iv_bytes);
    sealing.aad = random_at_guard(&pages[2], MOST_SEALING_AAD_BYTES, sealing.aad_bytes);
    sealing.tag = random_at_guard(&pages[3], FULL_TAG_BYTES, sealing.tag_bytes);
    return sealing;
}

size_t sealable_size(const struct offer *offer, size_t size)
{
    if (offer->mode == AS_WRAP)
        return larger(round_up(size, 8), 16);
    return larger(size, offer->mode == AS_CTS ? 16 : offer->mode == AS_WRAP_PAD);
}

size_t sealed_size(const struct offer *offer, size_t size)
{
    return offer->mode == AS_WRAP || offer->mode == AS_WRAP_PAD ? round_up(size, 8) + 8 : size;
}

bool takes_one_call(enum offer_mode mode)
{
    return mode != AS_OCB && mode != AS_POLY1305;
}

/* Returns how much came out. Without `out`, it feeds AAD. */
static size_t feed(const struct direct *direct, void *context, uint8_t *out, const uint8_t *in,
                   size_t size, enum feeding feeding)
{
    size_t read = 0;
    size_t total = 0;

    do {
        const size_t left = size - read;
        const size_t piece =
            feeding == WHOLE || left == 0 || one_in(5) ? left : 1 + random_size(left) % left;
        static size_t written;

        if (direct->update(context, out != NULL ? out + total : NULL, &written,
                           piece + MAX_BLOCK_BYTES, in + read, piece) != 1)
            return SEALING_FAILED;
        read += piece;
        total += written;
    } while (read < size);
    return total;
}

static bool feed_aad(const struct direct *direct, void *context, const struct sealing *sealing,
                     enum feeding feeding)
{
    size_t start = 0;

    for (size_t i = 0; i < sealing->string_count; start = sealing->string_ends[i++])
        if (feed(direct, context, NULL, sealing->aad + start, sealing->string_ends[i] - start,
                 WHOLE) == SEALING_FAILED)
            return false;
    return start == sealing->aad_bytes ||
           feed(direct, context, NULL, sealing->aad, sealing->aad_bytes,
                sealing->offer->mode == AS_CCM ? WHOLE : feeding) != SEALING_FAILED;
}

bool sealing_start(const struct direct *direct, void *context, const struct sealing *sealing,
                   enum direction direction, size_t size, enum feeding feeding)
{
    const enum offer_mode mode = sealing->offer->mode;
    size_t iv_bytes = sealing->iv_bytes;
    size_t written = 0;
    const OSSL_PARAM lengths[] = {
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_IVLEN, &iv_bytes),
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, sealing->tag_bytes),
        OSSL_PARAM_END};
    const OSSL_PARAM variant[] = {
        OSSL_PARAM_utf8_string(OSSL_CIPHER_PARAM_CTS_MODE, (char *)sealing->stealing, 3),
        OSSL_PARAM_END};
    const OSSL_PARAM tag[] = {
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, sealing->tag, sealing->tag_bytes),
        OSSL_PARAM_END};

    return ((mode != AS_CCM && mode != AS_OCB) || direct->set_params(context, lengths) == 1) &&
           direct->init[direction](context, sealing->key, sealing->offer->key_bytes, sealing->iv,
                                   iv_bytes, mode == AS_CTS ? variant : NULL) == 1 &&
           (direction == ENCRYPT || sealing->tag_bytes == 0 ||
            direct->set_params(context, tag) == 1) &&
           (mode != AS_CCM || direct->update(context, NULL, &written, size, NULL, size) == 1) &&
           feed_aad(direct, context, sealing, feeding);
}

size_t sealing_finish(const struct direct *direct, void *context, const struct sealing *sealing,
                      enum direction direction, uint8_t *out, const uint8_t *in, size_t size,
                      enum feeding feeding)
{
    const size_t total = feed(direct, context, out, in, size,
                              takes_one_call(sealing->offer->mode) ? WHOLE : feeding);
    OSSL_PARAM tag[] = {
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, sealing->tag, sealing->tag_bytes),
        OSSL_PARAM_END};
    size_t last = 0;

    if (total == SEALING_FAILED ||
        direct->final(context, out + total, &last, MAX_BLOCK_BYTES) != 1 ||
        (direction == ENCRYPT && sealing->tag_bytes > 0 && direct->get_params(context, tag) != 1))
        return SEALING_FAILED;
    return total + last;
}

size_t sealing_run(const struct direct *direct, const struct sealing *sealing,
                   enum direction direction, uint8_t *out, const uint8_t *in, size_t size,
                   enum feeding feeding)
{
    void *context = direct->new_context(direct->provider);

    if (context == NULL)
        return SEALING_FAILED;

    void *copy = sealing_start(direct, context, sealing, direction, size, feeding)
                     ? direct->copy_context(context)
                     : NULL;

    direct->free_context(context);
    if (copy == NULL)
        return SEALING_FAILED;

    const size_t total = sealing_finish(direct, copy, sealing, direction, out, in, size, feeding);

    direct->free_context(copy);
    return total;
}
