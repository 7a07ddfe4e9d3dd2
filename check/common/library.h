#ifndef SLICED_CHECK_LIBRARY_H
#define SLICED_CHECK_LIBRARY_H

#include <openssl/provider.h>

/* A library that no configuration touches. */
struct private_library {
    OSSL_LIB_CTX *context;
    OSSL_PROVIDER *providers[3];
};

/* With the default and legacy providers, and room for one more. */
struct private_library open_stock_library(void);
void close_library(struct private_library *library);

#endif
