#include "openssl/host/passed_context.h"

#include <openssl/err.h>

_Static_assert(OSSL_FUNC_MAC_NEWCTX == OSSL_FUNC_KDF_NEWCTX &&
                   OSSL_FUNC_MAC_DUPCTX == OSSL_FUNC_KDF_DUPCTX &&
                   OSSL_FUNC_MAC_FREECTX == OSSL_FUNC_KDF_FREECTX,
               "a MAC's numbers serve for a KDF too");

/* As a program's own context would, ours keeps the module loaded. */
static bool adopt(struct passed_context *passed, const struct host *host, void *context)
{
    passed->context = context;
    if (context == NULL)
        return FAIL(host, ERR_R_INIT_FAIL);
    if (passed->delegate.module != NULL)
        (void)host->hold_provider(passed->delegate.module, false);
    return true;
}

bool passed_context_open(struct passed_context *passed, const struct host *host, int operation,
                         const char *name)
{
    passed->context = NULL;
    if (!delegate_find_anywhere(host, operation, name, &passed->delegate))
        return FAIL_BECAUSE(host, PROV_R_NOT_SUPPORTED,
                            "this takes the default provider, which is not loaded");
    return adopt(passed, host,
                 OSSL_FUNC_mac_newctx(passed_function(passed, OSSL_FUNC_MAC_NEWCTX))(
                     passed->delegate.provctx));
}

bool passed_context_copy(struct passed_context *copy, const struct host *host,
                         const struct passed_context *passed)
{
    *copy = *passed;
    if (passed->context == NULL)
        return true;

    OSSL_FUNC_mac_dupctx_fn *duplicate =
        OSSL_FUNC_mac_dupctx(passed_function(passed, OSSL_FUNC_MAC_DUPCTX));

    return adopt(copy, host, duplicate != NULL ? duplicate(passed->context) : NULL);
}

void passed_context_close(struct passed_context *passed, const struct host *host)
{
    if (passed->context == NULL)
        return;
    OSSL_FUNC_mac_freectx(passed_function(passed, OSSL_FUNC_MAC_FREECTX))(passed->context);
    passed->context = NULL;
    if (passed->delegate.module != NULL)
        host->release_provider(passed->delegate.module, false);
}
