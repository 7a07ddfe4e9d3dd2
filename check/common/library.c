#include "library.h"

#include <openssl/crypto.h>

#include "text.h"

struct private_library open_stock_library(void)
{
    OSSL_LIB_CTX *context = or_out_of_memory(OSSL_LIB_CTX_new());

    return (struct private_library){
        context, {OSSL_PROVIDER_load(context, "default"), OSSL_PROVIDER_load(context, "legacy")}};
}

void close_library(struct private_library *library)
{
    for (size_t i = sizeof library->providers / sizeof library->providers[0]; i-- > 0;)
        if (library->providers[i] != NULL)
            OSSL_PROVIDER_unload(library->providers[i]);
    OSSL_LIB_CTX_free(library->context);
}
