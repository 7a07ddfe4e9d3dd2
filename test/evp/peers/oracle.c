#include "evp/peers/oracle.h"

#include <string.h>

#include "evp/peers/textbook.h"
#include "support/check.h"

static const struct peer *const peers[] = {
    &openssl_peer,
#if WITH_GCRYPT
    &gcrypt_peer,
#endif
#if WITH_BOTAN
    &botan_peer,
#endif
};

enum {
    PEER_COUNT = sizeof peers / sizeof peers[0], /* NOLINT(bugprone-sizeof-expression): a count */
    MOST_UNKNOWN_CIPHERS = 32,
};

void oracle_list_absent(void)
{
    if (!WITH_GCRYPT)
        skip("comparisons with libgcrypt: it was not found when the tests were built");
    if (!WITH_BOTAN)
        skip("comparisons with Botan: it was not found when the tests were built");
}

static void skip_once(const struct offer *offer)
{
    static const struct cipher *skipped[MOST_UNKNOWN_CIPHERS];
    size_t i = 0;

    while (skipped[i] != NULL && skipped[i] != offer->cipher)
        i++;
    if (skipped[i] == NULL)
        skip("%s and its like: no installed library has the cipher", offer->name);
    skipped[i] = offer->cipher;
}

bool oracle_knows(const struct offer *offer)
{
    struct envelope envelope = {.key_bytes = offer->key_bytes / (offer->mode == AS_XTS ? 2 : 1)};

    random_fill(envelope.key, envelope.key_bytes);
    for (size_t i = 0; i < PEER_COUNT; i++) {
        void *handle = peers[i]->open(offer, AS_ECB, &envelope);

        if (handle != NULL) {
            peers[i]->close(handle);
            return true;
        }
    }
    skip_once(offer);
    return false;
}

/* SM4-XTS has GB's tweaks in OpenSSL, and IEEE's in the others. */
static bool has_other_tweaks(const struct peer *peer, const struct offer *offer)
{
    return offer->mode == AS_XTS && offer->algorithm->family == FAMILY_SM4 &&
           (peer == &openssl_peer) != has_quirk(offer->algorithm, QUIRK_GB_XTS);
}

static bool encrypt_with(const struct peer *peer, const struct offer *offer,
                         struct envelope *envelope, uint8_t *out, const uint8_t *in, size_t size)
{
    void *handle = has_other_tweaks(peer, offer) ? NULL : peer->open(offer, offer->mode, envelope);

    if (handle == NULL)
        return textbook_encrypt(peer, offer, envelope, out, in, size);
    REQUIRE(peer->encrypt(handle, envelope, out, in, size), "%s refuses %zu bytes of %s",
            peer->name, size, offer->name);
    peer->close(handle);
    return true;
}

const char *oracle_encrypt(const struct offer *offer, struct envelope *envelope, uint8_t *out,
                           const uint8_t *in, size_t size)
{
    const size_t first = random_below(PEER_COUNT);

    for (size_t i = 0; i < PEER_COUNT; i++) {
        const struct peer *peer = peers[(first + i) % PEER_COUNT];

        if (encrypt_with(peer, offer, envelope, out, in, size))
            return peer->name;
    }
    check_failed(__FILE__, __LINE__, "no library takes %s with this key", offer->name);
    check_stop();
}

void oracle_encipher(const struct offer *offer, const struct envelope *envelope, uint8_t *block)
{
    struct offer in_ecb = *offer;
    struct envelope key_only = {.key_bytes = envelope->key_bytes};
    uint8_t in[MAX_BLOCK_BYTES];

    in_ecb.mode = AS_ECB;
    memcpy(key_only.key, envelope->key, envelope->key_bytes);
    memcpy(in, block, offer->cipher->block_bytes);
    oracle_encrypt(&in_ecb, &key_only, block, in, offer->cipher->block_bytes);
}

const char *oracle_seal(const struct sealing *sealing, uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t first = random_below(PEER_COUNT);

    for (size_t i = 0; i < PEER_COUNT; i++) {
        const struct peer *peer = peers[(first + i) % PEER_COUNT];

        if (peer->seal != NULL && peer->seal(sealing, out, in, size))
            return peer->name;
    }
    return NULL;
}
