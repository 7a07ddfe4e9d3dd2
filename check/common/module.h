/* Our provider: on disk, and once OpenSSL has loaded it. */
#ifndef SLICED_CHECK_MODULE_H
#define SLICED_CHECK_MODULE_H

#include <openssl/provider.h>
#include <stdbool.h>

/* The sliced.so that was installed or built with this program, which may be gone. To be freed. */
char *module_path(void);

/* Likewise, sliced-switch. */
char *switch_path(void);

/* NULL unless it is active in the library. A configuration may give it any name. */
const OSSL_PROVIDER *module_find(OSSL_LIB_CTX *library);

/* A text that a provider gives about itself, or NULL. */
const char *provider_text(const OSSL_PROVIDER *provider, const char *key);

/* As a TLS program does at once. It can change who serves the cipher that the generator runs on. */
bool start_random_generator(void);

/* What programs get, of the algorithms that the provider has kernels for. */
struct contest {
    size_t offered;
    size_t lost;
    size_t won; /* against another provider */
};

struct contest contest_hold(const OSSL_PROVIDER *sliced);

/* Some may be lost, to a provider that the file prefers as well or to the random generator. */
bool contest_is_won(const struct contest *contest);

#endif
