#include "openssl/tls/hmac_records.h"

#include "core/masks.h"
#include "core/words.h"

enum {
    MOST_PADDING_BYTES = 256,
    SPARE_BLOCKS = 3, /* for the MAC, and for the shorter texts that OpenSSL gets right too */
    TOO_MANY_BYTES = 1 << 20,
};

static bool is_for_tls(const struct digest *digest)
{
    return digest != &whirlpool_digest && digest != &sha512_224_digest &&
           digest != &sha512_256_digest;
}

static bool authenticate(struct hmac_record *record, const struct hmac *keyed, const uint8_t *in,
                         size_t size)
{
    const struct digest *digest = keyed->hash.digest;
    const size_t most = record->padded_bytes;
    const size_t least =
        most - smaller(most, MOST_PADDING_BYTES + SPARE_BLOCKS * digest->block_bytes);
    const uint64_t is_in_range =
        ~mask_below(size, least) & ~mask_below(most, size) & mask_equal((uint64_t)size >> 63, 0);
    struct hmac hmac = *keyed;

    hmac_restart(&hmac);
    hash_update(&hmac.hash, record->header, sizeof record->header);
    hmac_finish_hiding_size(&hmac, record->tag, in, size, least, most);
    hmac_wipe(&hmac);
    record->tag_bytes = (size_t)(digest->digest_bytes & is_in_range);
    return (is_in_range & 1) != 0;
}

bool hmac_record_update(struct hmac_record *record, const struct hmac *keyed, const uint8_t *in,
                        size_t size)
{
    if (in == NULL)
        return false;
    if (record->has_header)
        return record->padded_bytes < TOO_MANY_BYTES && is_for_tls(keyed->hash.digest) &&
               authenticate(record, keyed, in, size);
    if (size != sizeof record->header)
        return false;
    memcpy(record->header, in, sizeof record->header);
    record->has_header = true;
    return true;
}

size_t hmac_record_tag(const struct hmac_record *record, uint8_t *out, size_t room)
{
    if (record->tag_bytes > room)
        return 0;
    memcpy(out, record->tag, record->tag_bytes);
    wipe_registers();
    return record->tag_bytes;
}
