#include "evp/peers/textbook.h"

#include <string.h>

#include "core/bytes.h"
#include "support/check.h"
#include "support/fields.h"

struct block_cipher {
    const struct peer *peer;
    void *handle;
    size_t block;
};

static struct block_cipher open_block_cipher(const struct peer *peer, const struct offer *offer,
                                             const uint8_t *key, size_t key_bytes)
{
    struct envelope envelope = {.key_bytes = key_bytes};

    memcpy(envelope.key, key, key_bytes);
    return (struct block_cipher){peer, peer->open(offer, AS_ECB, &envelope),
                                 offer->cipher->block_bytes};
}

static void encipher(const struct block_cipher *cipher, uint8_t *out, const uint8_t *in)
{
    static struct envelope empty;

    if (!cipher->peer->encrypt(cipher->handle, &empty, out, in, cipher->block))
        REQUIRE(false, "%s cannot encrypt a block", cipher->peer->name);
}

static size_t at_most(size_t size, size_t limit)
{
    return size < limit ? size : limit;
}

static void increment(uint8_t *big_endian, size_t size)
{
    while (size > 0 && ++big_endian[size - 1] == 0)
        size--;
}

/* SP 800-38A, sections 6.1 and 6.2. */
static void ecb_or_cbc(const struct block_cipher *cipher, const uint8_t *iv, uint8_t *out,
                       const uint8_t *in, size_t size)
{
    for (size_t at = 0; at < size; at += cipher->block) {
        memcpy(out + at, in + at, cipher->block);
        if (iv != NULL)
            exclusive_or(out + at, in + at, at == 0 ? iv : out + at - cipher->block, cipher->block);
        encipher(cipher, out + at, out + at);
    }
}

/* Section 6.3, for segments of whole bytes. */
static void cfb(const struct block_cipher *cipher, uint8_t *shift_register, size_t segment,
                uint8_t *out, const uint8_t *in, size_t size)
{
    uint8_t pad[MAX_BLOCK_BYTES] = {0};

    for (size_t at = 0; at < size; at += segment) {
        const size_t length = at_most(size - at, segment);

        encipher(cipher, pad, shift_register);
        exclusive_or(out + at, in + at, pad, length);
        memmove(shift_register, shift_register + segment, cipher->block - segment);
        memcpy(shift_register + cipher->block - segment, out + at, length);
    }
}

static void cfb1(const struct block_cipher *cipher, uint8_t *shift_register, uint8_t *out,
                 const uint8_t *in, size_t size)
{
    uint8_t pad[MAX_BLOCK_BYTES] = {0};

    memcpy(out, in, size);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        encipher(cipher, pad, shift_register);
        out[bit / 8] ^= (uint8_t)((pad[0] & 0x80) >> bit % 8);
        unsigned carry = out[bit / 8] >> (7 - bit % 8) & 1;

        for (size_t i = cipher->block; i-- > 0; carry >>= 8) {
            carry |= (unsigned)shift_register[i] << 1;
            shift_register[i] = (uint8_t)carry;
        }
    }
}

/* Section 6.4. */
static void ofb(const struct block_cipher *cipher, uint8_t *pad, uint8_t *out, const uint8_t *in,
                size_t size)
{
    for (size_t at = 0; at < size; at += cipher->block) {
        encipher(cipher, pad, pad);
        exclusive_or(out + at, in + at, pad, at_most(size - at, cipher->block));
    }
}

/* Section 6.5, counting in the last `width` bytes. */
static void ctr(const struct block_cipher *cipher, uint8_t *counter, size_t width, uint8_t *out,
                const uint8_t *in, size_t size)
{
    uint8_t pad[MAX_BLOCK_BYTES] = {0};

    for (size_t at = 0; at < size; at += cipher->block) {
        encipher(cipher, pad, counter);
        exclusive_or(out + at, in + at, pad, at_most(size - at, cipher->block));
        increment(counter + cipher->block - width, width);
    }
}

static void absorb(uint8_t *hash, const uint8_t *hash_key, const uint8_t *data, size_t size)
{
    for (size_t at = 0; at < size; at += 16) {
        exclusive_or(hash, hash, data + at, at_most(size - at, 16));
        gcm_multiply(hash, hash_key);
    }
}

static void ghash(uint8_t *hash, const uint8_t *hash_key, const uint8_t *aad, size_t aad_bytes,
                  const uint8_t *text, size_t text_bytes)
{
    uint8_t lengths[16];

    store_be64(lengths, 8 * aad_bytes);
    store_be64(lengths + 8, 8 * text_bytes);
    memset(hash, 0, 16);
    absorb(hash, hash_key, aad, aad_bytes);
    absorb(hash, hash_key, text, text_bytes);
    absorb(hash, hash_key, lengths, sizeof lengths);
}

/* SP 800-38D, algorithm 4. */
static void gcm(const struct block_cipher *cipher, struct envelope *envelope, uint8_t *out,
                const uint8_t *in, size_t size)
{
    uint8_t hash_key[16] = {0};
    uint8_t counter[16] = {[15] = 1};
    uint8_t tag_pad[16] = {0};

    encipher(cipher, hash_key, hash_key);
    if (envelope->iv_bytes == 12)
        memcpy(counter, envelope->iv, 12);
    else
        ghash(counter, hash_key, NULL, 0, envelope->iv, envelope->iv_bytes);
    encipher(cipher, tag_pad, counter);
    increment(counter + 12, 4);
    ctr(cipher, counter, 4, out, in, size);
    ghash(envelope->tag, hash_key, envelope->aad, envelope->aad_bytes, out, size);
    exclusive_or(envelope->tag, envelope->tag, tag_pad, 16);
}

/* GB/T 17964 multiplies the tweak by x as GCM does. */
static void xts_block(const struct block_cipher *cipher, bool is_gb, uint8_t *tweak, uint8_t *block)
{
    static const uint8_t x[16] = {0x40};

    exclusive_or(block, block, tweak, 16);
    encipher(cipher, block, block);
    exclusive_or(block, block, tweak, 16);
    if (is_gb)
        gcm_multiply(tweak, x);
    else
        xts_double(tweak);
}

/* IEEE 1619, section 5.3. */
static void xts(const struct block_cipher *cipher, bool is_gb, uint8_t *tweak, uint8_t *out,
                const uint8_t *in, size_t size)
{
    const size_t stolen = size % 16;
    const size_t whole = size - stolen;

    memcpy(out, in, whole);
    for (size_t at = 0; at < whole; at += 16)
        xts_block(cipher, is_gb, tweak, out + at);
    if (stolen > 0) {
        memcpy(out + whole, out + whole - 16, stolen);
        memcpy(out + whole - 16, in + whole, stolen);
        xts_block(cipher, is_gb, tweak, out + whole - 16);
    }
}

/* 3GPP TS 35.201, section 3.4. */
static void f8(const struct block_cipher *cipher, const uint8_t *register_a, uint8_t *out,
               const uint8_t *in, size_t size)
{
    uint8_t pad[8] = {0};
    uint8_t block_count[8] = {0};

    for (size_t at = 0; at < size; at += 8) {
        exclusive_or(pad, pad, register_a, 8);
        exclusive_or(pad, pad, block_count, 8);
        encipher(cipher, pad, pad);
        exclusive_or(out + at, in + at, pad, at_most(size - at, 8));
        increment(block_count, 8);
    }
}

/* XTS and f8 first encrypt the IV, under a key of its own. */
static bool encipher_iv(const struct peer *peer, const struct offer *offer,
                        const struct envelope *envelope, uint8_t *iv)
{
    const size_t size = offer->mode == AS_XTS ? envelope->key_bytes / 2 : envelope->key_bytes;
    uint8_t key[MOST_KEY_BYTES];

    for (size_t i = 0; i < size; i++)
        key[i] = offer->mode == AS_XTS ? envelope->key[size + i] : envelope->key[i] ^ 0x55;
    const struct block_cipher cipher = open_block_cipher(peer, offer, key, size);

    if (cipher.handle == NULL)
        return false;
    encipher(&cipher, iv, iv);
    peer->close(cipher.handle);
    return true;
}

bool textbook_encrypt(const struct peer *peer, const struct offer *offer, struct envelope *envelope,
                      uint8_t *out, const uint8_t *in, size_t size)
{
    const enum offer_mode mode = offer->mode;
    const size_t key_bytes = mode == AS_XTS ? envelope->key_bytes / 2 : envelope->key_bytes;
    uint8_t state[MAX_BLOCK_BYTES];

    memcpy(state, envelope->iv, sizeof state);
    if ((mode == AS_XTS || mode == AS_F8) && !encipher_iv(peer, offer, envelope, state))
        return false;
    const struct block_cipher cipher = open_block_cipher(peer, offer, envelope->key, key_bytes);

    if (cipher.handle == NULL)
        return false;
    if (is_block_mode(mode))
        ecb_or_cbc(&cipher, mode == AS_CBC ? state : NULL, out, in, size);
    else if (mode == AS_CFB || mode == AS_CFB8)
        cfb(&cipher, state, mode == AS_CFB ? cipher.block : 1, out, in, size);
    else if (mode == AS_CFB1)
        cfb1(&cipher, state, out, in, size);
    else if (mode == AS_OFB)
        ofb(&cipher, state, out, in, size);
    else if (mode == AS_CTR)
        ctr(&cipher, state, cipher.block, out, in, size);
    else if (mode == AS_GCM)
        gcm(&cipher, envelope, out, in, size);
    else if (mode == AS_XTS)
        xts(&cipher, has_quirk(offer->algorithm, QUIRK_GB_XTS), state, out, in, size);
    else
        f8(&cipher, state, out, in, size);
    peer->close(cipher.handle);
    return true;
}
