#include <gcrypt.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/peers/peer.h"

static const struct {
    const char *stem;
    int algorithm;
} algorithms[] = {
    {"AES-128", GCRY_CIPHER_AES128},
    {"AES-192", GCRY_CIPHER_AES192},
    {"AES-256", GCRY_CIPHER_AES256},
    {"CAMELLIA-128", GCRY_CIPHER_CAMELLIA128},
    {"CAMELLIA-192", GCRY_CIPHER_CAMELLIA192},
    {"CAMELLIA-256", GCRY_CIPHER_CAMELLIA256},
    {"SERPENT-128", GCRY_CIPHER_SERPENT128},
    {"SERPENT-192", GCRY_CIPHER_SERPENT192},
    {"SERPENT-256", GCRY_CIPHER_SERPENT256},
    {"SM4", GCRY_CIPHER_SM4},
    {"TWOFISH-128", GCRY_CIPHER_TWOFISH128},
    {"TWOFISH-256", GCRY_CIPHER_TWOFISH},
    {"ChaCha20", GCRY_CIPHER_CHACHA20},
    {"BF", GCRY_CIPHER_BLOWFISH},
    {"DES", GCRY_CIPHER_DES},
    {"DES-EDE3", GCRY_CIPHER_3DES},
};

static const int modes[OFFER_MODE_COUNT] = {
    [AS_ECB] = GCRY_CIPHER_MODE_ECB,           [AS_CBC] = GCRY_CIPHER_MODE_CBC,
    [AS_CTR] = GCRY_CIPHER_MODE_CTR,           [AS_CFB] = GCRY_CIPHER_MODE_CFB,
    [AS_CFB8] = GCRY_CIPHER_MODE_CFB8,         [AS_OFB] = GCRY_CIPHER_MODE_OFB,
    [AS_GCM] = GCRY_CIPHER_MODE_GCM,           [AS_XTS] = GCRY_CIPHER_MODE_XTS,
    [AS_GCM_SIV] = GCRY_CIPHER_MODE_GCM_SIV,   [AS_SIV] = GCRY_CIPHER_MODE_SIV,
    [AS_OCB] = GCRY_CIPHER_MODE_OCB,           [AS_CCM] = GCRY_CIPHER_MODE_CCM,
    [AS_POLY1305] = GCRY_CIPHER_MODE_POLY1305, [AS_CTS] = GCRY_CIPHER_MODE_CBC,
    [AS_WRAP] = GCRY_CIPHER_MODE_AESWRAP,      [AS_WRAP_PAD] = GCRY_CIPHER_MODE_AESWRAP,
};

static int algorithm_for(const struct offer *offer)
{
    const size_t stem =
        (size_t)(strcasestr(offer->name, offer_mode_name(offer->mode)) - offer->name) - 1;

    gcry_check_version(NULL);
    for (size_t i = 0; i < COUNT_OF(algorithms); i++)
        if (strlen(algorithms[i].stem) == stem &&
            memcmp(algorithms[i].stem, offer->name, stem) == 0)
            return algorithms[i].algorithm;
    return GCRY_CIPHER_NONE;
}

static gcry_error_t set_iv(gcry_cipher_hd_t handle, enum offer_mode mode,
                           const struct envelope *envelope)
{
    if (mode == AS_CTR)
        return gcry_cipher_setctr(handle, envelope->iv, envelope->iv_bytes);
    return mode == AS_ECB ? 0 : gcry_cipher_setiv(handle, envelope->iv, envelope->iv_bytes);
}

static void *open_cipher(const struct offer *offer, enum offer_mode mode,
                         const struct envelope *envelope)
{
    gcry_cipher_hd_t handle = NULL;

    if (modes[mode] == 0 || gcry_cipher_open(&handle, algorithm_for(offer), modes[mode], 0))
        return NULL;
    if (gcry_cipher_setkey(handle, envelope->key, envelope->key_bytes) == 0 &&
        set_iv(handle, mode, envelope) == 0)
        return handle;
    gcry_cipher_close(handle);
    return NULL;
}

static bool encrypt_message(void *handle, struct envelope *envelope, uint8_t *out,
                            const uint8_t *in, size_t size)
{
    if (envelope->aad_bytes > 0 &&
        gcry_cipher_authenticate(handle, envelope->aad, envelope->aad_bytes) != 0)
        return false;
    return gcry_cipher_encrypt(handle, out, size, in, size) == 0 &&
           (envelope->tag_bytes == 0 ||
            gcry_cipher_gettag(handle, envelope->tag, FULL_TAG_BYTES) == 0);
}

static void close_cipher(void *handle)
{
    gcry_cipher_close(handle);
}

/* It wraps forwards under the usual IV, and steals as CS3. */
static bool takes(const struct sealing *sealing, size_t size)
{
    const struct offer *offer = sealing->offer;

    return !has_quirk(offer->algorithm, QUIRK_INVERSE) &&
           (offer->mode < AS_WRAP || sealing->iv == NULL) &&
           (offer->mode != AS_CTS || (strcmp(sealing->stealing, "CS3") == 0 && size > 16));
}

static bool begin(gcry_cipher_hd_t handle, const struct sealing *sealing, size_t size)
{
    const enum offer_mode mode = sealing->offer->mode;
    uint64_t lengths[] = {size, sealing->aad_bytes, sealing->tag_bytes};
    int tag_bytes = (int)sealing->tag_bytes;
    size_t start = 0;

    if (gcry_cipher_setkey(handle, sealing->key, sealing->offer->key_bytes) ||
        (mode == AS_OCB &&
         gcry_cipher_ctl(handle, GCRYCTL_SET_TAGLEN, &tag_bytes, sizeof tag_bytes)) ||
        (sealing->iv != NULL && gcry_cipher_setiv(handle, sealing->iv, sealing->iv_bytes)) ||
        (mode == AS_CCM &&
         gcry_cipher_ctl(handle, GCRYCTL_SET_CCM_LENGTHS, lengths, sizeof lengths)))
        return false;
    for (size_t i = 0; i < sealing->string_count; start = sealing->string_ends[i++])
        if (gcry_cipher_authenticate(handle, sealing->aad + start, sealing->string_ends[i] - start))
            return false;
    return (start == sealing->aad_bytes ||
            !gcry_cipher_authenticate(handle, sealing->aad, sealing->aad_bytes)) &&
           (mode != AS_OCB || !gcry_cipher_final(handle));
}

static bool seal(const struct sealing *sealing, uint8_t *out, const uint8_t *in, size_t size)
{
    const enum offer_mode mode = sealing->offer->mode;
    const unsigned flags = mode == AS_CTS        ? GCRY_CIPHER_CBC_CTS
                           : mode == AS_WRAP_PAD ? GCRY_CIPHER_EXTENDED
                                                 : 0;
    gcry_cipher_hd_t handle = NULL;
    uint8_t tag[FULL_TAG_BYTES];

    if (!takes(sealing, size) ||
        gcry_cipher_open(&handle, algorithm_for(sealing->offer), modes[mode], flags))
        return false;

    const bool sealed =
        begin(handle, sealing, size) &&
        !gcry_cipher_encrypt(handle, out, sealed_size(sealing->offer, size), in, size) &&
        (sealing->tag_bytes == 0 ||
         !gcry_cipher_gettag(handle, tag, mode == AS_POLY1305 ? sizeof tag : sealing->tag_bytes));

    if (sealed)
        memcpy(sealing->tag, tag, sealing->tag_bytes);
    gcry_cipher_close(handle);
    return sealed;
}

const struct peer gcrypt_peer = {"libgcrypt", open_cipher, encrypt_message, close_cipher, seal};
