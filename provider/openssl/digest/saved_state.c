/* SHA-2's state in the format of OpenSSL 4.0's default provider, so either reads the other's. */
#include "core/bytes.h"
#include "openssl/digest/context.h"

/*
 * A saved state, all little-endian: an 8-byte name, the digest's size and the waiting bytes in 4
 * bytes each, the eight words, the count of bits in two words, and the block.
 */
enum {
    SAVED_NAME_BYTES = 8,
    SAVED_DIGEST_SIZE_AT = 8,
    SAVED_WAITING_AT = 12,
    SAVED_WORDS_AT = 16,
};

static const char *saved_name(const struct digest *digest)
{
    return digest->word_bytes == 4 ? "SHA256v1" : "SHA512v1";
}

static size_t saved_bytes(const struct digest *digest)
{
    return SAVED_WORDS_AT + 8 * digest->word_bytes + digest->length_bytes + digest->block_bytes;
}

int digest_context_serialize(void *dctx, unsigned char *out, size_t *outl)
{
    const struct hash *hash = &((const struct digest_context *)dctx)->hash;
    const struct digest *digest = hash->digest;
    const uint64_t low_bits = hash->bits[0] + UINT64_C(8) * hash->waiting;

    if (out == NULL ? outl == NULL : outl != NULL && *outl < saved_bytes(digest))
        return false;
    if (outl != NULL)
        *outl = saved_bytes(digest);
    if (out == NULL)
        return true;
    memcpy(out, saved_name(digest), SAVED_NAME_BYTES);
    store_le32(out + SAVED_DIGEST_SIZE_AT, (uint32_t)digest->digest_bytes);
    store_le32(out + SAVED_WAITING_AT, hash->waiting);
    out += SAVED_WORDS_AT;
    for (size_t i = 0; i < 8; i++, out += digest->word_bytes) {
        if (digest->word_bytes == 4)
            store_le32(out, hash->state.words32[i]);
        else
            store_le64(out, hash->state.words64[i]);
    }
    for (size_t i = 0; i < digest->length_bytes / 8; i++, out += 8)
        store_le64(out, i == 0 ? low_bits : hash->bits[1] + (low_bits < hash->bits[0]));
    memcpy(out, hash->block, digest->block_bytes);
    wipe_registers();
    return true;
}

int digest_context_deserialize(void *dctx, const unsigned char *in, size_t inl)
{
    struct digest_context *context = dctx;
    struct hash *hash = &context->hash;
    const struct digest *digest = hash->digest;

    if (in == NULL || inl != saved_bytes(digest) ||
        memcmp(in, saved_name(digest), SAVED_NAME_BYTES) != 0 ||
        load_le32(in + SAVED_DIGEST_SIZE_AT) != digest->digest_bytes ||
        load_le32(in + SAVED_WAITING_AT) >= digest->block_bytes)
        return false;
    hash_restart(hash);
    hash->waiting = load_le32(in + SAVED_WAITING_AT);
    in += SAVED_WORDS_AT;
    for (size_t i = 0; i < 8; i++, in += digest->word_bytes) {
        if (digest->word_bytes == 4)
            hash->state.words32[i] = load_le32(in);
        else
            hash->state.words64[i] = load_le64(in);
    }
    for (size_t i = 0; i < digest->length_bytes / 8; i++, in += 8)
        hash->bits[i] = load_le64(in);
    hash->bits[1] -= hash->bits[0] < UINT64_C(8) * hash->waiting;
    hash->bits[0] -= UINT64_C(8) * hash->waiting;
    memcpy(hash->block, in, hash->waiting);
    wipe_registers();
    context->is_open = true;
    return true;
}
