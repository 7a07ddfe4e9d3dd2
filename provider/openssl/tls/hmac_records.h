/*
 * HMAC of a CBC record that was MACed before it was encrypted. Its padding is secret, and so then
 * is the length of its text. libssl gives the header in one update, and the text in the next.
 */
#ifndef SLICED_OPENSSL_TLS_HMAC_RECORDS_H
#define SLICED_OPENSSL_TLS_HMAC_RECORDS_H

#include "modes/mac/hmac.h"

enum {
    HMAC_RECORD_HEADER_BYTES = 13,
};

struct hmac_record {
    size_t padded_bytes; /* `tls-data-size`: the text, its MAC and padding. 0 for no record */
    bool has_header;
    uint8_t header[HMAC_RECORD_HEADER_BYTES];
    size_t tag_bytes; /* 0 before the text, and after a size that cannot be */
    uint8_t tag[MAX_DIGEST_BYTES];
};

/* Leaves `keyed` as it is. Like OpenSSL, it queues no error. */
bool hmac_record_update(struct hmac_record *record, const struct hmac *keyed, const uint8_t *in,
                        size_t size);

/* Copies the tag, and returns its size; or 0 if there is none that fits. */
size_t hmac_record_tag(const struct hmac_record *record, uint8_t *out, size_t room);

#endif
