/* GCM's IV in TLS 1.2, DTLS and SSH: a fixed part, and then a nonce that counts the messages. */
#ifndef SLICED_OPENSSL_TLS_GCM_NONCES_H
#define SLICED_OPENSSL_TLS_GCM_NONCES_H

#include "openssl/tls/aead_records.h"

/* The parameters tlsivfixed, tlsivgen and tlsivinv. */
bool gcm_set_fixed_iv(struct aead_context *context, const uint8_t *fixed, size_t size);
bool gcm_start_with_next_nonce(struct aead_context *context, uint8_t *nonce, size_t size);
bool gcm_start_with_given_nonce(struct aead_context *context, const uint8_t *nonce, size_t size);

start_record_fn gcm_start_record;

#endif
