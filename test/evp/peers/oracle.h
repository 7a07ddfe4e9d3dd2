/* The right answer, from whichever independent libraries are installed. */
#ifndef SLICED_TEST_EVP_ORACLE_H
#define SLICED_TEST_EVP_ORACLE_H

#include "evp/support/sealing.h"

/* Whether any library has the offer's cipher. If none has, prints a skip, once for each cipher. */
bool oracle_knows(const struct offer *offer);

/*
 * Encrypts, and writes the full tag, with a library chosen at random: in its own mode or, where it
 * has none, in a textbook one. Returns the library's name. `out` and `in` do not overlap.
 */
const char *oracle_encrypt(const struct offer *offer, struct envelope *envelope, uint8_t *out,
                           const uint8_t *in, size_t size);

/* The bare block cipher under the envelope's key, on one block. */
void oracle_encipher(const struct offer *offer, const struct envelope *envelope, uint8_t *block);

/* Prints a skip for each optional library that the tests were built without. */
void oracle_list_absent(void);

/* The same for a sealing mode. NULL if no library can make this message. */
const char *oracle_seal(const struct sealing *sealing, uint8_t *out, const uint8_t *in,
                        size_t size);

#endif
