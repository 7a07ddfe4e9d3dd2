#include "evp/support/episode.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/proverr.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/support/message.h"
#include "support/check.h"

enum {
    POOL_BYTES = 4096,
};

/* As much of a context's state as it takes to see a listed difference coming. */
struct episode {
    struct twin *twin;
    enum offer_mode mode;
    int encrypting;
    int key_is_for; /* the direction at the time of the key, or KEEP_DIRECTION without one */
    size_t waiting; /* bytes that a block mode has taken and not given back */
    bool has_iv;
    bool mid_message;
    bool is_forged; /* GCM has refused a tag for this message */
    size_t aad_bytes;
    bool aad_is_padded; /* by OpenSSL's GCM, for an empty text, though more may follow */
};

static uint8_t pool[POOL_BYTES];

static const uint8_t *some_bytes(void)
{
    return pool + random_below(POOL_BYTES - MOST_CALL_BYTES);
}

static OSSL_PARAM random_param(void)
{
    static const char *const names[] = {"keylen",     "ivlen",     "padding", "num",
                                        "iv",         "tag",       "taglen",  "nothing",
                                        "updated-iv", "tlsaadpad", "use-bits"};
    static const struct {
        unsigned type;
        size_t size;
    } shapes[] = {
        {OSSL_PARAM_UNSIGNED_INTEGER, 4}, {OSSL_PARAM_UNSIGNED_INTEGER, 8},
        {OSSL_PARAM_INTEGER, 4},          {OSSL_PARAM_INTEGER, 8},
        {OSSL_PARAM_UNSIGNED_INTEGER, 2}, {OSSL_PARAM_UTF8_STRING, 16},
        {OSSL_PARAM_OCTET_STRING, 4},     {OSSL_PARAM_OCTET_STRING, 16},
        {OSSL_PARAM_OCTET_STRING, 17},    {OSSL_PARAM_OCTET_PTR, 16},
    };
    const size_t shape = random_below(COUNT_OF(shapes));

    return (OSSL_PARAM){names[random_below(COUNT_OF(names))], shapes[shape].type, NULL,
                        shapes[shape].size, OSSL_PARAM_UNMODIFIED};
}

static OSSL_PARAM random_setting(const struct episode *episode)
{
    static const int64_t numbers[] = {0, 1, 8, 12, 16, 32, 128, 129, -1};
    static int64_t value[4];
    const struct offer *offer = episode->twin->offer;
    OSSL_PARAM param;

    do
        param = random_param();
    while (param.data_type == OSSL_PARAM_OCTET_PTR);
    value[0] = one_in(4) ? (int64_t)random_below(256) : numbers[random_below(COUNT_OF(numbers))];
    /* OpenSSL reads past its block, and its CTR takes whatever keystream was there before. */
    if (strcmp(param.key, "num") == 0 && uses_offset(episode->mode) && stock_takes_offsets())
        value[0] &= episode->mode == AS_CTR ? 0 : (int64_t)offer->cipher->block_bytes - 1;
    /* Its DES-CFB1 takes a count of bits for bytes. */
    if (strcmp(param.key, "use-bits") == 0 && strcmp(offer->name, "DES-CFB1") == 0)
        value[0] = 0;
    /* EVP hands the provider as many bytes of key as it was told, and the pool has no more. */
    if (strcmp(param.key, "keylen") == 0 && value[0] <= 0)
        value[0] = 5;
    param.data = value;
    return param;
}

static struct call random_init(const struct episode *episode, enum call_kind kind)
{
    static const uint8_t equal_halves[MOST_CALL_BYTES];
    struct call call = {kind, .number = one_in(2) ? KEEP_DIRECTION : (int)random_below(2)};

    if (!one_in(kind == CALL_RESET ? 5 : 2))
        call.key = episode->mode == AS_XTS && one_in(8) ? equal_halves : some_bytes();
    if (!one_in(kind == CALL_RESET ? 5 : 3))
        call.iv = some_bytes();
    if (one_in(8))
        call.param = random_setting(episode);
    return call;
}

static struct call random_data(const struct episode *episode, enum call_kind kind)
{
    const size_t most = episode->mode == AS_CFB1 ? 4 : episode->mode == AS_CFB8 ? 40 : 300;
    struct call call = {kind, .data = some_bytes(), .size = random_size(most)};

    if (one_in(3) && most == 300)
        call.size = 16 * random_below(6);
    /* OpenSSL writes the block that it held back over input that it has not read. */
    call.in_place =
        kind != CALL_AAD && (kind == CALL_ONE_SHOT || episode->waiting == 0) && one_in(2);
    return call;
}

static struct call random_control(void)
{
    static const int controls[] = {EVP_CTRL_AEAD_SET_IVLEN, EVP_CTRL_AEAD_GET_TAG,
                                   EVP_CTRL_AEAD_SET_TAG};
    struct call call = {CALL_CONTROL, .control = controls[random_below(3)], .data = some_bytes(),
                        .size = 32, .number = one_in(2) ? 16 : (int)random_below(19)};

    if (call.control == EVP_CTRL_AEAD_SET_IVLEN && one_in(4))
        call.number = 127 + (int)random_below(3);
    return call;
}

static struct call random_call(const struct episode *episode)
{
    const bool is_gcm = episode->mode == AS_GCM;

    switch (random_below(20)) {
    case 0:
    case 1:
    case 2:
        return random_init(episode, CALL_INIT);
    case 3:
    case 4:
        return (struct call){.kind = CALL_FINAL};
    case 5:
        return random_data(episode, CALL_ONE_SHOT);
    case 6:
        return (struct call){CALL_PADDING, .number = (int)random_below(2)};
    case 7:
        return (struct call){CALL_KEY_LENGTH, .number = 1 + (int)random_size(80)};
    case 8:
        return (struct call){CALL_SET, .param = random_setting(episode)};
    case 9:
        return (struct call){CALL_GET, .param = random_param()};
    case 10:
    case 11:
        return (struct call){.kind = CALL_GETTERS};
    case 12:
        return (struct call){.kind = CALL_COPY};
    case 13:
    case 14:
        return is_gcm || one_in(8) ? random_control() : random_data(episode, CALL_UPDATE);
    case 15:
        return random_data(episode, is_gcm ? CALL_AAD : CALL_UPDATE);
    default:
        return random_data(episode, CALL_UPDATE);
    }
}

static bool takes_text(const struct call *call)
{
    return call->kind == CALL_UPDATE || call->kind == CALL_AAD || call->kind == CALL_ONE_SHOT ||
           call->kind == CALL_FINAL;
}

/* Whether ECB, CBC or XTS would put a block through the cipher. */
static bool runs_block(const struct episode *episode, const struct call *call, size_t block)
{
    if (call->kind == CALL_FINAL)
        return episode->mode != AS_XTS && (episode->waiting > 0 || episode->encrypting);
    return takes_text(call) && call->size + (call->kind == CALL_UPDATE) * episode->waiting >= block;
}

/* What docs/differences.md lists is left to differences.c and hazards.c. */
static bool is_listed_difference(const struct episode *episode, const struct call *call)
{
    const struct offer *offer = episode->twin->offer;
    const size_t block = offer->cipher->block_bytes;
    const bool is_turned =
        episode->key_is_for != KEEP_DIRECTION && episode->key_is_for != episode->encrypting;

    /* hazards.c holds this quirk against OpenSSL. */
    if (is_turned && has_quirk(offer->algorithm, QUIRK_ONE_WAY_KEY) &&
        runs_block(episode, call, block))
        return true;
    if (call->kind == CALL_ONE_SHOT && episode->mode == AS_CBC && call->size % block != 0)
        return true;
    /* OpenSSL's copy believes that it has a key, and crashes on its first use. */
    if (call->kind == CALL_COPY && episode->mode == AS_XTS)
        return episode->key_is_for == KEEP_DIRECTION;
    if (episode->mode != AS_GCM)
        return false;
    if (call->kind == CALL_INIT && episode->mid_message && call->iv == NULL)
        return call->key != NULL;
    if (call->kind == CALL_AAD && episode->aad_is_padded)
        return true;
    /* OpenSSL's later tags are garbage, which a short one can match by chance. */
    if (call->kind == CALL_FINAL && episode->is_forged)
        return true;
    /* The sides would each make up an IV; from 4.0, even to answer a question about it. */
    const bool asks = call->kind == CALL_GET || call->kind == CALL_GETTERS;

    return (takes_text(call) || (asks && OPENSSL_version_major() >= 4)) && episode->encrypting &&
           !episode->has_iv;
}

/* Returns false where the sides' states may now differ, until they start afresh. */
static bool follow(struct episode *episode, const struct call *call)
{
    const struct outcome *outcome = &episode->twin->stock.last;

    if (call->kind == CALL_RESET || call->kind == CALL_INIT) {
        episode->encrypting = EVP_CIPHER_CTX_is_encrypting(episode->twin->stock.context);
        episode->waiting = 0;
        episode->has_iv |= call->iv != NULL;
        episode->mid_message &= call->iv == NULL;
        episode->is_forged &= call->iv == NULL;
        episode->aad_is_padded &= call->iv == NULL;
        if (call->iv != NULL)
            episode->aad_bytes = 0;
        if (call->key != NULL)
            episode->key_is_for = episode->encrypting;
        return outcome->succeeded;
    }
    episode->mid_message |= takes_text(call);
    if (call->kind == CALL_AAD && outcome->succeeded)
        episode->aad_bytes += call->size;
    if (call->kind == CALL_ONE_SHOT && call->size == 0)
        episode->aad_is_padded = episode->aad_bytes % MAX_BLOCK_BYTES != 0;
    if (call->kind == CALL_FINAL && outcome->succeeded) {
        episode->mid_message = false;
        episode->waiting = 0;
    }
    if (call->kind == CALL_UPDATE && outcome->succeeded)
        episode->waiting += call->size - outcome->length;
    if (outcome->succeeded)
        return true;
    /* OpenSSL keeps a tag that it refuses, and a block whose padding it has refused. */
    if (call->control == EVP_CTRL_AEAD_SET_TAG ||
        (call->kind == CALL_SET && strcmp(call->param.key, "tag") == 0))
        return false;
    episode->is_forged |= call->kind == CALL_FINAL && episode->mode == AS_GCM;
    return call->kind != CALL_FINAL || ERR_GET_REASON(outcome->error) != PROV_R_BAD_DECRYPT;
}

bool episode_run(struct twin *twin, size_t calls)
{
    struct episode episode = {twin, twin->offer->mode, .key_is_for = KEEP_DIRECTION};

    struct call call = random_init(&episode, CALL_RESET);

    for (size_t i = 0; i < calls; i++) {
        if (!twin_call(twin, call))
            return false;
        if (!follow(&episode, &call))
            break;
        do
            call = random_call(&episode);
        while (is_listed_difference(&episode, &call));
    }
    return true;
}

void episodes_prepare(void)
{
    random_fill(pool, sizeof pool);
}
