/* A key file, and the mistakes that people make in writing one. */
#ifndef SLICED_CRYPT_KEY_H
#define SLICED_CRYPT_KEY_H

#include <openssl/evp.h>

#include "input.h"

enum {
    KEY_FILE_ROOM = 512, /* enough to recognise the longest key, in hex and UTF-16 */
};

struct key {
    uint8_t bytes[KEY_FILE_ROOM];
    size_t size;
};

/*
 * False, having said why, unless the cipher takes the file's bytes and, but for `as_is`, they do
 * not look like a mistake. The caller wipes the key either way.
 */
bool key_read(struct key *key, struct input *file, const EVP_CIPHER *cipher, bool as_is);

#endif
