/* Every name, alias and OID of a digest, for HMAC and PBKDF2 to look up. algorithms.pl makes it. */
#ifndef SLICED_OPENSSL_REGISTRY_DIGEST_NAMES_H
#define SLICED_OPENSSL_REGISTRY_DIGEST_NAMES_H

#include <stdint.h>

/* It has no pointer, which loading would have to relocate. */
struct digest_name {
    uint16_t algorithm; /* its row of the list */
    uint16_t length;    /* 0 after the last */
    char text[28];
};

/* The shortest first. */
extern const struct digest_name digest_names[];

#endif
