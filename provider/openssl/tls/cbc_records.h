/* The padding and MAC of a CBC record in SSL 3, TLS 1.0 to 1.2 and DTLS. */
#ifndef SLICED_OPENSSL_TLS_CBC_RECORDS_H
#define SLICED_OPENSSL_TLS_CBC_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TLS_MAX_MAC_BYTES = 64,
};

struct tls_cbc {
    unsigned version; /* 0 outside TLS */
    bool has_mac;     /* of the last record */
    size_t mac_bytes; /* 0 with encrypt-then-MAC */
};

/* Writes `size` bytes of padding, from 1 to 256. */
void tls_cbc_pad(const struct tls_cbc *tls, uint8_t *padding, size_t size);

/*
 * Takes the explicit IV, the MAC and the padding off a decrypted record's size, and copies the MAC.
 * With a MAC it runs in constant time, and fails only for what an onlooker knows already: bad
 * padding yields a wrong MAC instead, since an early failure would be a padding oracle.
 */
bool tls_cbc_unpad(struct tls_cbc *tls, uint8_t mac[TLS_MAX_MAC_BYTES], size_t block_bytes,
                   const uint8_t *record, size_t *size);

#endif
