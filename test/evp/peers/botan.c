#include <botan/ffi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/peers/peer.h"

/* Botan has ECB only as a bare block cipher, so one of the two is in use. */
struct botan_handle {
    botan_block_cipher_t block_cipher;
    botan_cipher_t mode;
};

static const struct {
    const char *ours;
    const char *botans;
} renamed[] = {
    {"CAMELLIA-128-", "Camellia-128"}, {"CAMELLIA-192-", "Camellia-192"},
    {"CAMELLIA-256-", "Camellia-256"}, {"SERPENT-", "Serpent"},
    {"TWOFISH-", "Twofish"},           {"BF-", "Blowfish"},
    {"DES-EDE", "TripleDES"},
};

/* What goes before and after the cipher's name. */
static const char *const mode_affixes[OFFER_MODE_COUNT][2] = {
    [AS_ECB] = {"", ""},     [AS_CBC] = {"", "/CBC/NoPadding"}, [AS_CTR] = {"CTR-BE(", ")"},
    [AS_CFB] = {"", "/CFB"}, [AS_CFB8] = {"", "/CFB(8)"},       [AS_OFB] = {"OFB(", ")"},
    [AS_GCM] = {"", "/GCM"}, [AS_XTS] = {"", "/XTS"},
};

static void spell_name(char *name, size_t room, const char *ours, enum offer_mode mode)
{
    const char *stem = ours;
    size_t length = (size_t)(strrchr(ours, '-') - ours);

    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        if (strncmp(ours, renamed[i].ours, strlen(renamed[i].ours)) == 0) {
            stem = renamed[i].botans;
            length = strlen(stem);
        }
    }
    snprintf(name, room, "%s%.*s%s", mode_affixes[mode][0], (int)length, stem,
             mode_affixes[mode][1]);
}

static void close_cipher(void *opaque)
{
    struct botan_handle *handle = opaque;

    if (handle->block_cipher != NULL)
        botan_block_cipher_destroy(handle->block_cipher);
    if (handle->mode != NULL)
        botan_cipher_destroy(handle->mode);
    free(handle);
}

static bool start(struct botan_handle *handle, const char *name, enum offer_mode mode,
                  const struct envelope *envelope)
{
    const uint8_t *key = envelope->key;

    if (mode == AS_ECB)
        return botan_block_cipher_init(&handle->block_cipher, name) == 0 &&
               botan_block_cipher_set_key(handle->block_cipher, key, envelope->key_bytes) == 0;
    return botan_cipher_init(&handle->mode, name, BOTAN_CIPHER_INIT_FLAG_ENCRYPT) == 0 &&
           botan_cipher_set_key(handle->mode, key, envelope->key_bytes) == 0 &&
           (mode != AS_GCM || botan_cipher_set_associated_data(handle->mode, envelope->aad,
                                                               envelope->aad_bytes) == 0) &&
           botan_cipher_start(handle->mode, envelope->iv, envelope->iv_bytes) == 0;
}

static void *open_cipher(const struct offer *offer, enum offer_mode mode,
                         const struct envelope *envelope)
{
    struct botan_handle *handle = mode_affixes[mode][0] != NULL ? calloc(1, sizeof *handle) : NULL;
    char name[64];

    if (handle == NULL)
        return NULL;
    spell_name(name, sizeof name, offer->name, mode);
    if (start(handle, name, mode, envelope))
        return handle;
    close_cipher(handle);
    return NULL;
}

static bool encrypt_in_mode(botan_cipher_t mode, struct envelope *envelope, uint8_t *out,
                            const uint8_t *in, size_t size)
{
    const size_t tag_bytes = envelope->tag_bytes > 0 ? FULL_TAG_BYTES : 0;
    uint8_t *sealed = malloc(size + FULL_TAG_BYTES);
    size_t written = 0;
    size_t read = 0;
    const bool ok = sealed != NULL &&
                    botan_cipher_update(mode, BOTAN_CIPHER_UPDATE_FLAG_FINAL, sealed,
                                        size + FULL_TAG_BYTES, &written, in, size, &read) == 0 &&
                    written == size + tag_bytes;

    if (ok) {
        memcpy(out, sealed, size);
        memcpy(envelope->tag, sealed + size, tag_bytes);
    }
    free(sealed);
    return ok;
}

static bool encrypt_message(void *opaque, struct envelope *envelope, uint8_t *out,
                            const uint8_t *in, size_t size)
{
    const struct botan_handle *handle = opaque;

    if (handle->mode != NULL)
        return encrypt_in_mode(handle->mode, envelope, out, in, size);

    const size_t blocks = size / (size_t)botan_block_cipher_block_size(handle->block_cipher);

    return botan_block_cipher_encrypt_blocks(handle->block_cipher, in, out, blocks) == 0;
}

const struct peer botan_peer = {"Botan", open_cipher, encrypt_message, close_cipher, NULL};
