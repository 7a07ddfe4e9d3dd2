/* One loading of the provider. No member here changes once OSSL_provider_init has returned. */
#ifndef SLICED_OPENSSL_REGISTRY_PROVIDER_CONTEXT_H
#define SLICED_OPENSSL_REGISTRY_PROVIDER_CONTEXT_H

#include "openssl/host/host.h"
#include "openssl/host/settings.h"

/* A query can name `provider` only once, so the second is for adding to one that does already. */
#define PROVIDER_PROPERTIES "provider=sliced,sliced.preferred=yes"

struct provider {
    struct host host;
    struct settings settings;
    struct kernel_policy policy;
    struct registry *registry;
    struct passing_on *passing_on; /* NULL unless we make opaque keys */
    char buildinfo[200];
};

#endif
