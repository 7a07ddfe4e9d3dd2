/* The provider's ciphers, and which of them can take a stream. */
#ifndef SLICED_CRYPT_CIPHERS_H
#define SLICED_CRYPT_CIPHERS_H

#include <openssl/evp.h>
#include <stdbool.h>

/* Loads the module, whatever the machine's configuration says. False, having said why, if not. */
bool ciphers_load(void);
void ciphers_unload(void);

/* NULL, having said why, unless the name is of a cipher that can take a stream. */
EVP_CIPHER *cipher_fetch(const char *name);

/* The same cipher and mode with a key of this size, or NULL. To be freed. */
char *cipher_name_for_key(const EVP_CIPHER *cipher, size_t key_bytes);

/* Every name that cipher_fetch takes, aliases aside, with a line for each cipher. To be freed. */
char *ciphers_listed(void);

#endif
