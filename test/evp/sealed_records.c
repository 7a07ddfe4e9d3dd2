/* TLS 1.2 and DTLS records in CCM and ChaCha20-Poly1305, as libssl presents them, beside OpenSSL.
 */
#include <string.h>

#include "evp/support/tls.h"
#include "evp/support/twin.h"
#include "support/check.h"

static struct {
    struct twin twin;
    struct envelope envelope; /* its AAD is the header */
    size_t nonce_bytes;
    size_t tag_bytes;
} wire;

static void connect_for(int encrypting)
{
    struct twin *twin = &wire.twin;
    const bool is_ccm = twin->offer->mode == AS_CCM;

    twin_succeeds(twin, (struct call){CALL_RESET, .number = encrypting});
    if (is_ccm) {
        twin_succeeds(twin, control_call(EVP_CTRL_AEAD_SET_IVLEN, 12, NULL));
        twin_succeeds(twin, control_call(EVP_CTRL_AEAD_SET_TAG, (int)wire.tag_bytes, NULL));
    }
    twin_succeeds(twin, (struct call){CALL_INIT, wire.envelope.key,
                                      is_ccm ? NULL : wire.envelope.iv, .number = KEEP_DIRECTION});
    twin_call(twin, control_call(EVP_CTRL_AEAD_SET_IV_FIXED, 5, wire.envelope.iv));
    if (is_ccm || one_in(2))
        twin_succeeds(twin, control_call(EVP_CTRL_AEAD_SET_IV_FIXED, is_ccm ? FIXED_IV_BYTES : 12,
                                         wire.envelope.iv));
}

static const struct outcome *transfer(const uint8_t *record, size_t size, size_t announced)
{
    uint8_t *header = wire.envelope.aad;

    header[HEADER_BYTES - 2] = (uint8_t)(announced >> 8);
    header[HEADER_BYTES - 1] = (uint8_t)announced;
    if (twin_call(&wire.twin, control_call(EVP_CTRL_AEAD_TLS1_AAD, HEADER_BYTES, header)) &&
        wire.twin.ours.last.succeeded)
        twin_call(&wire.twin, (struct call){CALL_UPDATE, .data = record, .size = size,
                                            .in_place = wire.nonce_bytes > 0 || one_in(2)});
    return &wire.twin.ours.last;
}

static void check_record(size_t payload_bytes)
{
    static const uint8_t zeros[MOST_CALL_BYTES];
    const char *label = wire.twin.offer->label;
    const size_t size = wire.nonce_bytes + payload_bytes + wire.tag_bytes;
    uint8_t plain[MOST_CALL_BYTES];
    uint8_t record[MOST_CALL_BYTES];

    random_fill(plain, size);
    connect_for(1);
    for (size_t i = 0; i < 2; i++) {
        random_fill(wire.envelope.aad, HEADER_BYTES);
        memcpy(record, transfer(plain, size, size - wire.tag_bytes)->bytes, size);
    }
    connect_for(0);
    for (size_t at = 0; at < size; at += payload_bytes < 40 ? 1 : 23) {
        record[at] ^= 0x10;

        const struct outcome *opened = transfer(record, size, size);

        CHECK(!opened->succeeded &&
                  memcmp(opened->bytes + wire.nonce_bytes, zeros, payload_bytes) == 0,
              "%s accepts, or does not wipe, a record damaged at byte %zu", label, at);
        record[at] ^= 0x10;
    }

    const struct outcome *opened = transfer(record, size, size);

    CHECK(opened->succeeded && opened->length == payload_bytes &&
              memcmp(opened->bytes + wire.nonce_bytes, plain + wire.nonce_bytes, payload_bytes) ==
                  0,
          "%s opens %zu bytes wrongly", label, payload_bytes);
    CHECK(wire.nonce_bytes > 0 ||
              side_call(&wire.twin.ours, (struct call){.kind = CALL_FINAL})->succeeded,
          "%s refuses a final after a record", label);
    CHECK(!transfer(record, size, size + 1)->succeeded, "%s accepts a wrong length", label);
    CHECK(!side_call(&wire.twin.ours, (struct call){.kind = CALL_FINAL})->succeeded,
          "%s takes a final after a bad record", label);
    wire.envelope.aad[random_below(HEADER_BYTES - 2)] ^= 1;
    CHECK(!transfer(record, size, size)->succeeded, "%s accepts a damaged header", label);
}

static void check_offer(const struct offer *offer)
{
    if ((offer->mode != AS_CCM && offer->mode != AS_POLY1305) || !twin_open(&wire.twin, offer))
        return;
    wire.envelope = random_envelope(offer);
    wire.nonce_bytes = offer->mode == AS_CCM ? NONCE_BYTES : 0;
    for (wire.tag_bytes = offer->mode == AS_CCM ? 8 : 16; wire.tag_bytes <= 16;
         wire.tag_bytes += 8) {
        for (size_t size = 0; size < 900; size += 1 + size / 2)
            check_record(size);
        for (size_t size = 1; size < wire.nonce_bytes + wire.tag_bytes; size++)
            CHECK(!transfer(wire.envelope.key, size, size)->succeeded, "%s opens %zu bytes",
                  offer->label, size);
    }
    twin_close(&wire.twin);
}

int main(void)
{
    for_each_sealer_name(check_offer);
    return check_summary();
}
