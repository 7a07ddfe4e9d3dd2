/* The sealing modes call for call beside OpenSSL's: sound messages, odd orders and refusals. */
#include <openssl/err.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/support/script.h"
#include "evp/support/sealing.h"
#include "support/check.h"

enum {
    RANDOM_SCRIPTS = 100,
    MOST_SIV_STRINGS = 126,

    CHACHA = 1 << AS_POLY1305,
    OCB = 1 << AS_OCB,
    CCM = 1 << AS_CCM,
    SIV = 1 << AS_SIV,
    GCM_SIV = 1 << AS_GCM_SIV,
    CTS = 1 << AS_CTS,
    WRAP = 1 << AS_WRAP,
    WRAP_PAD = 1 << AS_WRAP_PAD,
};

static const struct {
    unsigned modes;
    const char *script; /* see script.h */
} scripts[] = {
    /* What a new context answers, and refuses. */
    {~0U, "E ? l1- K ? D ? l99- K ?"},
    {~0U & ~(WRAP | WRAP_PAD), "E l1"},
    {CHACHA | OCB | CCM, "E I0 I6 I12 ? I14 I16 T0 T3 T4 T5 T16 T17 t16 ? D t0 t3 t4 t17 g16 ?"},
    {SIV | GCM_SIV, "D K t15 t17 g16 E K u5 g15 g17 t16 g16"},
    {~0U & ~SIV, "E i u32- D i u32-"},
    {SIV, "E u32 f- a5-"},
    {OCB | CCM, "E k u16 a5"},
    {CHACHA | GCM_SIV, "E k a5 u20 f g16"},

    /* Empty messages, whose tags are checked like any other. */
    {CHACHA | OCB, "E K f g16 D K t16 f+ D K x16 f- D K x16 O- D K t16 O+ E K a0 u0 a9 z f g16"},
    {GCM_SIV, "E K a7 u0 f g16 D K t16 a7 f+ D K x16 f- D K x16 z- D K f-"},
    {GCM_SIV, "E K a7 f+ g16+ D K t16 a7 u0 f"},
    {SIV, "E K a7 f E K a7 u0 f+ g16+ D K t16 a7 u0 f+ D K x16 a7 z f- E K a0 a0 u3 f g16"},
    {CCM, "E K L0 a7 u0 f g12 D K t12 L0 a7 u0 f D K t12 L0 a7 z f+ D K x12 L0 a7 z f-"},
    {CCM, "E K L0 a7 f g12+ D K t12 L0 a7 u0 f D K x12 f- D K x12 O- D K f-"},

    /* Forgeries, and tags that are missing or late. */
    {CHACHA | OCB | GCM_SIV, "E K a5 u20 f g16 D K x16 a5 u20+ f-"},
    {SIV, "E K a5 u20 f g16 D K x16 a5 u20 f D K u20 f"},
    {CHACHA | OCB, "E K u20 f g16 D K u20 t16 f D K u20 f"},
    {OCB, "E K u20 f g16 D K u20 x16 f t16 f"},
    {SIV | GCM_SIV, "E K u20 f g16 D K t16 u20 x16 f-"},
    {CCM, "E K u20 f g12 D K u20 D K x12 u20 f- i t12 L20 u20 f u20"},

    /* A context that serves again. */
    {CHACHA | OCB | GCM_SIV, "E K u20 f g16 i u33 f g16 K u1 f g16"},
    {CHACHA, "E K u20 f g16 u20 f g16 f g16 I12 u5 k u5 f g16"},
    {OCB, "E K u20 f f u5 k u5 i u16 n u16 f g16 i u5 I11 u5 i u16 k u16-"},
    {SIV, "E K a5 n u20 f g16 n u20 k a5 u20 f g16"},
    {SIV | GCM_SIV, "E K s1 a5 u20 u40 f g16"},
    {GCM_SIV, "E K a5 n u20 f g16 E K a5 a0 a9 u20 u20 E K u20 f n u20 f g16"},
    {CCM, "E K u20 g12 u20 g12 i u20 L30 u30 g12 i L5 k L6 u6 g12"},

    /* Calls without input, which to some releases end the message and to others are nothing. */
    {CHACHA, "E K o9+ O+ o9+ O+ f+ g16+ D K t16 u18+ f+"},
    {CHACHA, "E K f g16 D K t16 u20 O- f-"},
    {CHACHA, "E K L9 a5 u9 f g16"},

    /* AAD that was taken is never dropped in silence. */
    {GCM_SIV, "E k a5 i u20- f- g16- i a5 u20+ f+ E k a5 i f-"},
    {GCM_SIV, "E K u20 f g16 D k a5 i t16 u20- f-"},
    {GCM_SIV, "E K L0+ u20+ f+ g16+ D K t16 u20+ f+"},
    {CCM, "E K L20 a5 i u20- g12- E K L0 a5 i f- g12- E K L20 a5 i L20 a7 u20 g12"},
    {CCM, "E K L0 a7 L0+ f+ g12+ D K t12 L0 a7 u0 f+ D K t12 L0 u0 f-"},
    {CCM, "E K L20 a5 u20 i f g12"},
    {SIV, "E K u0 f+ g16+ D K t16 u0 a5 f"},

    /* Text that was refused leaves no tag, and no final that vouches for the message. */
    {SIV | GCM_SIV, "E K u20 u20 f- g16- K u20 f g16 D K t16 u20 u20 f- K t16 u20 f+"},
    {SIV | GCM_SIV, "E K u20 u0 f+ g16+ D K t16 u20 f D K t16 u20 u0 f+"},
    {GCM_SIV, "E K u20 u20 f g16 E K o20 o20 f g16"},
    {CCM, "E K u20 u20 f g12 i u20+ g12+ E K L0 u20 g12- f+ g12-"},
    {CCM, "E K u20 u0- f+ g12+ D K t12 u20 D K t12 u20+"},

    /* The order of AAD, lengths and text. */
    {CHACHA | OCB, "E K a5 o0+ a7+ u20+ f+ g16+ D K t16 a5 a7 u20 f D K t16 a5 a7 u20 f+"},
    {CCM, "E K L20 u20 a5- E K L20 i a5- E K L20 k a5-"},
    {SIV, "E K g16- u20 k g16-"},
    {OCB, "E K L20-"},
    {CHACHA, "E K a5 u20 a5-"},
    {OCB, "E K u5 a20 u20 a3 u16 a30 f g16"},
    {OCB, "E K o32+ o5+ o16-"},
    {CCM, "E K a5 a0 L20 a5 u19 k L20 a5 a9 u20 g11 g16 g12 g12"},
    {CCM, "E I13 K L65536 u20 k L20 u20 g12"},

    /* CCM's lengths as they were when its key came. */
    {CCM, "E k I12 i L20 a5 u20 g12 D k I12 i t12 L20 a5 u20"},
    {CCM, "E I12 k I8 i u20 E k T16 i u20 g16 g12 D K t8 u20"},

    {CTS, "E K u15 a15 a17 u16 ? u16 f n u31 ? i v0 v3 u32 ? f E K o32 ?"},
    {WRAP, "E k a16 a0 u0 u7- u20- E k u8- E k u16 f u24 n u16 ? D k a24 u8- D k u16-"},
    {WRAP_PAD, "E k a1 a9 u1 f D k u16 n u12- E K u9 ? D K u24 ? D k u24-"},
};

/* RFC 5297 allows so many. */
static void check_siv_strings(struct twin *twin)
{
    static const uint8_t key[MOST_KEY_BYTES];
    const struct call text = {CALL_UPDATE, .data = key, .size = 20};

    for (size_t strings = MOST_SIV_STRINGS; strings <= MOST_SIV_STRINGS + 1; strings++) {
        uint8_t tag[FULL_TAG_BYTES];
        uint8_t sealed[20];

        for (int encrypting = 1; encrypting >= 0; encrypting--) {
            twin_succeeds(twin, (struct call){CALL_RESET, key, .number = encrypting});
            for (size_t i = 0; i < strings; i++)
                twin_succeeds(twin, (struct call){CALL_AAD, .data = key, .size = i % 20});
            if (!encrypting) {
                twin_succeeds(twin, control_call(EVP_CTRL_AEAD_SET_TAG, sizeof tag, tag));
                twin_succeeds(twin,
                              (struct call){CALL_UPDATE, .data = sealed, .size = sizeof sealed});
                continue;
            }
            CHECK(side_call(&twin->ours, text)->succeeded == (strings == MOST_SIV_STRINGS),
                  "%s gives the wrong answer to %zu strings", twin->offer->name, strings);
            memcpy(sealed, side_call(&twin->stock, text)->bytes, sizeof sealed);
            memcpy(tag,
                   side_call(&twin->stock, control_call(EVP_CTRL_AEAD_GET_TAG, sizeof tag, key))
                       ->bytes,
                   sizeof tag);
        }
    }
}

/* Each is refused before a byte is read. */
static void check_lengths_past_limits(const struct offer *offer)
{
    const struct direct direct = direct_functions(offer->evp);
    const struct sealing sealing = random_sealing(offer, 0);
    const size_t limit = offer->mode >= AS_WRAP ? (size_t)1 << 31 : ((size_t)1 << 36) + 1;
    void *context = direct.new_context(direct.provider);
    size_t written = 0;

    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        CHECK(sealing_start(&direct, context, &sealing, direction, limit, WHOLE) &&
                  direct.update(context, sealing.aad, &written, limit, sealing.aad, limit) == 0,
              "%s takes %zu bytes of text", offer->name, limit);
        if (offer->mode == AS_GCM_SIV)
            CHECK(direct.update(context, NULL, &written, limit, sealing.aad, limit) == 0,
                  "%s takes %zu bytes of AAD", offer->name, limit);
    }
    direct.free_context(context);
    ERR_clear_error();
}

static void check_offer(const struct offer *offer)
{
    struct twin twin;

    if (takes_one_call(offer->mode) && offer->mode != AS_CTS)
        check_lengths_past_limits(offer);
    if (!twin_open(&twin, offer)) {
        skip("%s call for call: this OpenSSL lacks it", offer->name);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        if ((scripts[i].modes >> offer->mode & 1) != 0)
            script_run(&twin, scripts[i].script);
    for (size_t i = 0; i < RANDOM_SCRIPTS && script_run_random(&twin); i++)
        continue;
    if (offer->mode == AS_SIV)
        check_siv_strings(&twin);
    twin_close(&twin);
}

int main(void)
{
    for_each_sealer_name(check_offer);
    return check_summary();
}
