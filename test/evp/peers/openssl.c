#include <stdio.h>
#include <string.h>

#include "evp/peers/peer.h"

static void *open_cipher(const struct offer *offer, enum offer_mode mode,
                         const struct envelope *envelope)
{
    const int stem = (int)(strrchr(offer->name, '-') - offer->name);
    char name[64];

    snprintf(name, sizeof name, "%.*s-%s", stem, offer->name, offer_mode_name(mode));
    EVP_CIPHER *cipher = try_fetch_cipher(stock_library(), name, NULL);
    EVP_CIPHER_CTX *context = cipher != NULL ? message_start(cipher, envelope, ENCRYPT) : NULL;

    EVP_CIPHER_free(cipher);
    return context;
}

static bool encrypt_message(void *handle, struct envelope *envelope, uint8_t *out,
                            const uint8_t *in, size_t size)
{
    int length = 0;

    if (envelope->iv_bytes == 0)
        return EVP_EncryptUpdate(handle, out, &length, in, (int)size) == 1;
    return message_finish(handle, envelope, out, in, size, WHOLE);
}

static void close_cipher(void *handle)
{
    EVP_CIPHER_CTX_free(handle);
}

/* Not on a copy, which older releases cannot make of every mode. */
static bool seal(const struct sealing *sealing, uint8_t *out, const uint8_t *in, size_t size)
{
    EVP_CIPHER *cipher = try_fetch_cipher(stock_library(), sealing->offer->name, NULL);

    if (cipher == NULL)
        return false;

    const struct direct direct = direct_functions(cipher);
    void *context = direct.new_context(direct.provider);
    const bool sealed = sealing_start(&direct, context, sealing, ENCRYPT, size, WHOLE) &&
                        sealing_finish(&direct, context, sealing, ENCRYPT, out, in, size, WHOLE) ==
                            sealed_size(sealing->offer, size);

    direct.free_context(context);
    EVP_CIPHER_free(cipher);
    return sealed;
}

const struct peer openssl_peer = {"OpenSSL", open_cipher, encrypt_message, close_cipher, seal};
