/* PBKDF2 with HMAC (RFC 8018). Each block of its output is a chain of iterations of its own. */
#ifndef SLICED_MODES_KDF_PBKDF2_H
#define SLICED_MODES_KDF_PBKDF2_H

#include "modes/mac/hmac.h"

struct pbkdf2_input {
    const uint8_t *password;
    size_t password_bytes;
    const uint8_t *salt;
    size_t salt_bytes;
    size_t iterations; /* at least 1 */
};

static inline size_t pbkdf2_blocks(const struct digest *digest, size_t out_bytes)
{
    return out_bytes / digest->digest_bytes + (out_bytes % digest->digest_bytes != 0);
}

/* Blocks are numbered in 32 bits. */
static inline bool pbkdf2_can_give(const struct digest *digest, size_t out_bytes)
{
    return out_bytes / digest->digest_bytes < UINT32_MAX;
}

/* The output may overlap the input. */
void pbkdf2_derive(const struct digest *digest, const struct digest_kernel *kernel,
                   const struct pbkdf2_input *input, uint8_t *out, size_t out_bytes);

/* Its steps, for running chains side by side. `salted` is what all of an input's chains share. */
void pbkdf2_absorb_input(struct hmac *salted, const struct digest *digest,
                         const struct digest_kernel *kernel, const struct pbkdf2_input *input);

/* Does the first iteration of a block, counted from 0. */
void pbkdf2_start_chain(struct hmac_chain *chain, const struct hmac *salted, size_t block);
void pbkdf2_iterate(const struct digest *digest, const struct digest_kernel *kernel,
                    struct hmac_chain *chain, size_t count);
void pbkdf2_make_padding(struct hmac_padding *padding, const struct digest *digest);

#endif
