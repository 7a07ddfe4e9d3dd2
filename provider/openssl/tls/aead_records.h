/* An AEAD's records in TLS 1.2 and DTLS: any nonce that is sent, the payload, and the tag. */
#ifndef SLICED_OPENSSL_TLS_AEAD_RECORDS_H
#define SLICED_OPENSSL_TLS_AEAD_RECORDS_H

#include "core/short_bytes.h"
#include "openssl/aead/context.h"

enum {
    TLS_SEQUENCE_BYTES = 8, /* with which a header begins; also the size of a nonce that is sent */
    TLS_FIXED_IV_BYTES = 4, /* before such a nonce */
};

struct record_layout {
    size_t nonce_bytes;
    size_t tag_bytes;
};

/* Begins the message. It writes the record's nonce when sealing, and reads it when opening. */
typedef bool start_record_fn(struct aead_context *context, uint8_t *nonce, size_t payload_bytes);

/* The parameter tlsaad. Queues `reason` if it is an octet string, but no header. */
bool tls_set_aead_header(struct aead_context *context, const OSSL_PARAM *param,
                         struct record_layout layout, uint32_t reason);

/* The parameter tlsivfixed, where it must give the IV's first `size` bytes. */
bool tls_set_fixed_iv(struct aead_context *context, const OSSL_PARAM *param, size_t size);

static inline size_t tls_announced_bytes(const struct aead_context *context)
{
    return (size_t)context->record_header[TLS_HEADER_BYTES - 2] << 8 |
           context->record_header[TLS_HEADER_BYTES - 1];
}

/* Seals or opens the record whose header was just set. One with a nonce must be in place. */
bool tls_run_aead_record(struct aead_context *context, struct record_layout layout,
                         start_record_fn *start, uint8_t *out, size_t *out_size, const uint8_t *in,
                         size_t size);

#endif
