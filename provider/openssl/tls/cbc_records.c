#include "openssl/tls/cbc_records.h"

#include "core/masks.h"
#include "core/secret.h"
#include "core/words.h"

/* As they go on the wire. OpenSSL 4.0's headers need not define the oldest. */
enum record_version {
    SSL_3 = 0x0300,
    TLS_1_0 = 0x0301,
    TLS_1_1 = 0x0302,
    TLS_1_2 = 0x0303,
    DTLS_1_0 = 0xfeff,
    DTLS_1_2 = 0xfefd,
    DTLS_BEFORE_THE_STANDARD = 0x0100,
};

enum {
    MAX_PADDING_BYTES = 256,

    /*
     * After bad padding, every byte of the MAC is this. libssl compares it in constant time with
     * the MAC that it computes, so the record passes only if that MAC is this one constant: a
     * preimage, out of reach even with the key, and without it no likelier than guessing a random
     * value. A decoy made from the record would not do, because an attacker can steer that.
     */
    DECOY_BYTE = 0xff,
};

void tls_cbc_pad(const struct tls_cbc *tls, uint8_t *padding, size_t size)
{
    memset(padding, tls->version == SSL_3 ? 0 : (int)size - 1, size - 1);
    padding[size - 1] = (uint8_t)(size - 1);
}

static bool has_explicit_iv(unsigned version)
{
    return version == TLS_1_1 || version == TLS_1_2 || version == DTLS_1_0 || version == DTLS_1_2 ||
           version == DTLS_BEFORE_THE_STANDARD;
}

/* All ones if the record ends in good padding, with room for a MAC before it. */
static uint64_t check_padding(const struct tls_cbc *tls, size_t block_bytes, const uint8_t *record,
                              size_t size)
{
    const uint64_t last = record[size - 1];
    uint64_t wrong = ~mask_below(last + tls->mac_bytes, size);

    if (tls->version == SSL_3) {
        /* SSL 3 leaves the bytes open, but allows no more of them than a block. */
        wrong |= ~mask_below(last, block_bytes);
    } else {
        for (size_t i = 1; i < smaller(size, MAX_PADDING_BYTES); i++)
            wrong |= ~mask_below(last, i) & (record[size - 1 - i] ^ last);
    }
    return mask_equal(wrong & 0xff, 0);
}

/*
 * Copies the MAC that lies `padding` bytes from the end, where `padding` is secret. The end of the
 * record moves up by each of that number's bits in turn, or else is written back unmoved.
 */
static void extract_mac(uint8_t *mac, size_t mac_bytes, const uint8_t *record, size_t size,
                        uint64_t padding)
{
    uint8_t window[TLS_MAX_MAC_BYTES + 2 * MAX_PADDING_BYTES] = {0};
    uint8_t *end = window + sizeof window;
    const size_t copied = smaller(size, mac_bytes + MAX_PADDING_BYTES);

    memcpy(end - copied, record + size - copied, copied);
    for (size_t shift = MAX_PADDING_BYTES; shift > 0; shift /= 2) {
        const uint64_t moves = ~mask_equal(padding & shift, 0);

        /* The shifts still to come add up to less than this one, so no more can matter. */
        for (uint8_t *byte = end - 1; byte > end - mac_bytes - shift; byte--)
            *byte = select_byte(moves, *(byte - shift), *byte);
    }
    memcpy(mac, end - mac_bytes, mac_bytes);
    wipe(window, sizeof window);
}

/* Not inlined, so that wipe_stack reaches whatever it spills. */
__attribute__((noinline)) static bool unpad(struct tls_cbc *tls, uint8_t *mac, size_t block_bytes,
                                            const uint8_t *record, size_t *size)
{
    const size_t iv_bytes = has_explicit_iv(tls->version) ? block_bytes : 0;

    tls->has_mac = false;
    if (iv_bytes == 0 && tls->version != SSL_3 && tls->version != TLS_1_0)
        return false;
    if (tls->mac_bytes > TLS_MAX_MAC_BYTES || *size < iv_bytes + tls->mac_bytes + 1)
        return false;

    const uint8_t *body = record + iv_bytes;
    const size_t body_bytes = *size - iv_bytes;
    const uint64_t good = check_padding(tls, block_bytes, body, body_bytes);
    const uint64_t padding = good & (body[body_bytes - 1] + UINT64_C(1));

    *size = body_bytes - (size_t)padding - tls->mac_bytes;
    /* With encrypt-then-MAC the record is already authentic, and its padding no secret. */
    if (tls->mac_bytes == 0)
        return good != 0;
    extract_mac(mac, tls->mac_bytes, body, body_bytes, padding);
    for (size_t i = 0; i < tls->mac_bytes; i++)
        mac[i] = select_byte(good, mac[i], DECOY_BYTE);
    tls->has_mac = true;
    return true;
}

bool tls_cbc_unpad(struct tls_cbc *tls, uint8_t mac[TLS_MAX_MAC_BYTES], size_t block_bytes,
                   const uint8_t *record, size_t *size)
{
    const bool accepted = unpad(tls, mac, block_bytes, record, size);

    wipe_stack();
    return accepted;
}
