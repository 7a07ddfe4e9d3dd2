/* What is done to the bytes: cipher, padding and sectors. Whatever returns false has said why. */
#ifndef SLICED_CRYPT_TRANSFORM_H
#define SLICED_CRYPT_TRANSFORM_H

#include "key.h"
#include "request.h"

struct transform {
    const struct request *request;
    EVP_CIPHER *cipher;
    EVP_CIPHER_CTX *context;
    bool has_sectors;
    size_t unit_bytes; /* of a sector or a block; 1 for a stream */
    enum padding padding;
    uint64_t bytes_taken;
};

/* Checks that the request suits its cipher. It is to be closed either way, which wipes the key. */
bool transform_open(struct transform *transform, const struct request *request);
void transform_close(struct transform *transform);

bool transform_set_key(struct transform *transform, const struct key *key);

/* Whether a whole input may be of this length. */
bool transform_check_length(const struct transform *transform, uint64_t bytes);

/*
 * Turns the next piece, in place. Each but the last is whole units. The last has room for
 * EVP_MAX_BLOCK_LENGTH more, changes its size with the padding, and is empty only if it is the
 * first.
 */
bool transform_piece(struct transform *transform, uint8_t *piece, size_t *size, bool is_last);

#endif
