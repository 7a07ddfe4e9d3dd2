/*
 * One whole message in a mode that cannot be driven as a stream: an AEAD other than GCM, key wrap,
 * or ciphertext stealing. It goes to a provider's own functions, ours or OpenSSL's.
 */
#ifndef SLICED_TEST_EVP_SEALING_H
#define SLICED_TEST_EVP_SEALING_H

#include "evp/support/direct.h"

enum {
    MOST_AAD_STRINGS = 3,
    MOST_SEALING_AAD_BYTES = 70000,
    MOST_GROWTH_BYTES = 16, /* of a wrapped key */
};

#define SEALING_FAILED SIZE_MAX

/* Everything about a message but its text. */
struct sealing {
    const struct offer *offer;
    uint8_t *key; /* NULL keeps the last, where the mode allows */
    uint8_t *iv;  /* NULL for key wrap's usual one */
    uint8_t *aad;
    uint8_t *tag; /* written by encryption, read by decryption */
    size_t iv_bytes;
    size_t aad_bytes;
    size_t tag_bytes;
    size_t string_count; /* SIV's AAD is cut into so many */
    size_t string_ends[MOST_AAD_STRINGS];
    const char *stealing; /* CS1, CS2 or CS3 */
};

/*
 * Random contents, and any lengths that the mode allows. The buffers end at guard pages, and last
 * until the next call.
 */
struct sealing random_sealing(const struct offer *offer, size_t aad_bytes);

/* The nearest length, from `size` up, that the mode takes; and the length of its ciphertext. */
size_t sealable_size(const struct offer *offer, size_t size);
size_t sealed_size(const struct offer *offer, size_t size);

/* Whether the mode takes its text at once, and so can withhold it from a forger. */
bool takes_one_call(enum offer_mode mode);

/* Gives the key, and all that comes before the text. */
bool sealing_start(const struct direct *direct, void *context, const struct sealing *sealing,
                   enum direction direction, size_t size, enum feeding feeding);

/* The text and the end. Returns the size of the output, or SEALING_FAILED. */
size_t sealing_finish(const struct direct *direct, void *context, const struct sealing *sealing,
                      enum direction direction, uint8_t *out, const uint8_t *in, size_t size,
                      enum feeding feeding);

/* Both, on a context of its own, which is replaced by a copy in between. */
size_t sealing_run(const struct direct *direct, const struct sealing *sealing,
                   enum direction direction, uint8_t *out, const uint8_t *in, size_t size,
                   enum feeding feeding);

#endif
