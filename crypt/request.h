/* The command line, with each value checked as far as it can be without knowing the cipher. */
#ifndef SLICED_CRYPT_REQUEST_H
#define SLICED_CRYPT_REQUEST_H

#include <openssl/evp.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/algorithm.h"

enum padding {
    PADDING_UNSTATED,
    PADDING_PKCS7,
    PADDING_ZERO,
    PADDING_NONE,
};

struct request {
    bool wants_help; /* then nothing else is set */
    bool encrypts;
    char cipher[MAX_NAME_BYTES];
    const char *key_file;
    bool takes_key_as_is;
    uint8_t iv[EVP_MAX_IV_LENGTH];
    size_t iv_bytes; /* as typed, which may be more than `iv` holds */
    enum padding padding;
    bool mentions_sectors;
    uint64_t sector_bytes;
    uint64_t first_sector;
    const char *input;
    const char *output;
};

/* False, having said why, if the arguments make no sense. */
bool request_parse(struct request *request, int argc, char **argv);

#endif
