#include "evp/support/script.h"

#include <openssl/core_names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/support/sealing.h"
#include "support/check.h"

enum {
    MOST_SCRIPT_BYTES = 1024,
};

struct player {
    struct twin *twin;
    struct envelope envelope;
    bool decrypts;
    size_t read; /* of the present message's input */
    size_t sealed_bytes;
    uint8_t plain[MOST_CALL_BYTES];
    uint8_t sealed[2 * MOST_CALL_BYTES];
};

static struct call text_call(struct player *player, enum call_kind kind, size_t size)
{
    const uint8_t *text = player->decrypts ? player->sealed : player->plain;

    player->read += size;
    return (struct call){kind, .data = text + player->read - size, .size = size};
}

static struct call init_call(struct player *player, char letter)
{
    const struct envelope *envelope = &player->envelope;

    if (letter != 'n')
        player->read = 0;
    if (letter != 'n' && !player->decrypts)
        player->sealed_bytes = 0;
    return (struct call){CALL_INIT, letter == 'k' || letter == 'K' ? envelope->key : NULL,
                         letter == 'i' || letter == 'K' ? envelope->iv : NULL,
                         .number = KEEP_DIRECTION};
}

static struct call call_for(struct player *player, char letter, size_t size)
{
    static char variants[][4] = {"CS0", "CS1", "cs2", "CS3"};
    static unsigned speed;
    const int number = (int)size;

    switch (letter) {
    case 'E':
    case 'D':
        player->decrypts = letter == 'D';
        player->read = 0;
        return (struct call){CALL_RESET, .number = letter == 'E'};
    case 'a':
        return (struct call){CALL_AAD, .data = player->envelope.aad, .size = size};
    case 'L':
        return (struct call){CALL_AAD, .size = size};
    case 'u':
    case 'o':
        return text_call(player, letter == 'u' ? CALL_UPDATE : CALL_ONE_SHOT, size);
    case 'z':
    case 'O':
        return (struct call){.kind = letter == 'z' ? CALL_UPDATE : CALL_ONE_SHOT};
    case 'f':
        return (struct call){.kind = CALL_FINAL};
    case 'g':
        return control_call(EVP_CTRL_AEAD_GET_TAG, number, player->plain);
    case 't':
        return control_call(EVP_CTRL_AEAD_SET_TAG, number, player->envelope.tag);
    case 'x':
        return control_call(EVP_CTRL_AEAD_SET_TAG, number, player->plain);
    case 'T':
        return control_call(EVP_CTRL_AEAD_SET_TAG, number, NULL);
    case 'I':
        return control_call(EVP_CTRL_AEAD_SET_IVLEN, number, NULL);
    case 'l':
        return (struct call){CALL_KEY_LENGTH, .number = number};
    case 's':
        speed = (unsigned)size;
        return (struct call){CALL_SET, .param = OSSL_PARAM_uint(OSSL_CIPHER_PARAM_SPEED, &speed)};
    case 'v':
        return (struct call){CALL_SET, .param = OSSL_PARAM_utf8_string(OSSL_CIPHER_PARAM_CTS_MODE,
                                                                       variants[size], 3)};
    case 'c':
        return (struct call){.kind = CALL_COPY};
    case '?':
        return (struct call){.kind = CALL_GETTERS};
    default:
        REQUIRE(strchr("kiKn", letter) != NULL, "no call is spelt %c", letter);
        return init_call(player, letter);
    }
}

static void keep_output(struct player *player, const struct call *call)
{
    const struct outcome *ours = &player->twin->ours.last;
    const bool is_text =
        call->kind == CALL_UPDATE || call->kind == CALL_ONE_SHOT || call->kind == CALL_FINAL;

    if (!ours->succeeded || player->decrypts)
        return;
    if (call->control == EVP_CTRL_AEAD_GET_TAG)
        memcpy(player->envelope.tag, ours->bytes, call->size);
    if (is_text) {
        memcpy(player->sealed + player->sealed_bytes, ours->bytes, ours->length);
        player->sealed_bytes += ours->length;
    }
}

/* OpenSSL is spared a call that ours refuses, since it may crash. EVP_Cipher returns a length. */
static bool play_ours(struct player *player, struct call call, bool should_succeed)
{
    if (should_succeed)
        side_call(&player->twin->stock, call);

    const struct outcome *ours = side_call(&player->twin->ours, call);

    return (call.kind == CALL_ONE_SHOT ? ours->status >= 0 : ours->succeeded) == should_succeed;
}

bool script_run(struct twin *twin, const char *script)
{
    struct player player = {twin, .envelope = random_envelope(twin->offer)};

    twin->may_add_reasons = true;
    random_fill(player.envelope.iv, MAX_BLOCK_BYTES);
    random_fill(player.envelope.aad, MOST_AAD_BYTES);
    random_fill(player.plain, sizeof player.plain);
    for (const char *word = script; *word != '\0'; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        const char verdict = word[length - 1];
        const struct call call = call_for(
            &player, word[0], word[1] >= '0' && word[1] <= '9' ? strtoul(word + 1, NULL, 10) : 0);

        if (!CHECK(verdict == '+' || verdict == '-' ? play_ours(&player, call, verdict == '+')
                                                    : twin_call(twin, call),
                   "%s is wrong at the end of: %.*s", twin->offer->name,
                   (int)(word + length - script), script))
            return false;
        keep_output(&player, &call);
        word += length;
    }
    return true;
}

static char script[MOST_SCRIPT_BYTES];

static void say(char letter, size_t size)
{
    static const char *const harmless[] = {"c ", "? ", "l5- ", "x17 "};

    snprintf(strchr(script, '\0'), sizeof script - strlen(script), "%c%zu %s", letter, size,
             letter != 'E' && letter != 'D' && letter != 'T' && letter != 'I' && one_in(4)
                 ? harmless[random_below(COUNT_OF(harmless))]
                 : "");
}

static void say_in_pieces(char letter, size_t size, bool may_cut)
{
    const size_t first = may_cut ? random_size(size) : 0;

    if (first > 0 && first < size)
        say(letter, first);
    say(letter, first < size ? size - first : size);
}

static void say_message(const struct sealing *sealing, enum direction direction, size_t size)
{
    const enum offer_mode mode = sealing->offer->mode;

    say(direction == ENCRYPT ? 'E' : 'D', 0);
    if (mode == AS_CCM || mode == AS_OCB) {
        say('I', sealing->iv_bytes);
        say('T', sealing->tag_bytes);
    }
    say(mode == AS_SIV || sealing->iv == NULL || one_in(2) ? 'k' : 'K', 0);
    if (sealing->iv != NULL)
        say('i', 0);
    if (mode == AS_CTS)
        say('v', (size_t)(sealing->stealing[2] - '0'));
    if (direction == DECRYPT && sealing->tag_bytes > 0)
        say('t', sealing->tag_bytes);
    if (mode == AS_CCM)
        say('L', size);
    if (sealing->aad_bytes > 0)
        say('a', sealing->aad_bytes);
    say_in_pieces('u', size, !takes_one_call(mode));
    say('f', 0);
    if (direction == ENCRYPT && sealing->tag_bytes > 0)
        say('g', sealing->tag_bytes);
}

bool script_run_random(struct twin *twin)
{
    const struct offer *offer = twin->offer;
    const struct sealing sealing = random_sealing(offer, random_size(100));
    const size_t size = sealable_size(offer, 1 + random_size(300));

    script[0] = '\0';
    say_message(&sealing, ENCRYPT, size);
    say_message(&sealing, DECRYPT, sealed_size(offer, size));
    return script_run(twin, script);
}
