#include "openssl/host/host.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/params.h>
#include <stdarg.h>
#include <stdlib.h>

#include "openssl/host/peers.h"

const char *host_text(const struct host *host, const char *key)
{
    const char *text = NULL;
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr(key, (void *)&text, 0), OSSL_PARAM_END};

    return host->get_params(host->handle, request) ? text : NULL;
}

/* Every OpenSSL from 3.0.0 has all of these. */
bool host_bind(struct host *host, const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *upcalls)
{
    *host = (struct host){
        .handle = handle,
        .allocator.allocate =
            OSSL_FUNC_CRYPTO_malloc(dispatch_find(upcalls, OSSL_FUNC_CRYPTO_MALLOC)),
        .allocator.release = OSSL_FUNC_CRYPTO_free(dispatch_find(upcalls, OSSL_FUNC_CRYPTO_FREE)),
        .get_params = OSSL_FUNC_core_get_params(dispatch_find(upcalls, OSSL_FUNC_CORE_GET_PARAMS)),
        .new_error = OSSL_FUNC_core_new_error(dispatch_find(upcalls, OSSL_FUNC_CORE_NEW_ERROR)),
        .set_error_debug =
            OSSL_FUNC_core_set_error_debug(dispatch_find(upcalls, OSSL_FUNC_CORE_SET_ERROR_DEBUG)),
        .vset_error = OSSL_FUNC_core_vset_error(dispatch_find(upcalls, OSSL_FUNC_CORE_VSET_ERROR)),
        .set_error_mark =
            OSSL_FUNC_core_set_error_mark(dispatch_find(upcalls, OSSL_FUNC_CORE_SET_ERROR_MARK)),
        .pop_error_to_mark = OSSL_FUNC_core_pop_error_to_mark(
            dispatch_find(upcalls, OSSL_FUNC_CORE_POP_ERROR_TO_MARK)),
        .hold_provider =
            OSSL_FUNC_provider_up_ref(dispatch_find(upcalls, OSSL_FUNC_PROVIDER_UP_REF)),
        .release_provider =
            OSSL_FUNC_provider_free(dispatch_find(upcalls, OSSL_FUNC_PROVIDER_FREE)),
    };

    const char *version = host_text(host, OSSL_PROV_PARAM_CORE_VERSION);
    char *rest = NULL;

    if (version != NULL) {
        host->major_version = strtoul(version, &rest, 10);
        host->minor_version = *rest == '.' ? strtoul(rest + 1, &rest, 10) : 0;
        host->patch_version = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;
    }
    host->peers = peers_new(host, upcalls);
    return host->peers != NULL;
}

void host_unbind(const struct host *host)
{
    peers_free(host);
}

static void set_error(const struct host *host, uint32_t code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    host->vset_error(host->handle, code, format, arguments);
    va_end(arguments);
}

void host_raise(const struct host *host, uint32_t reason, const char *detail, const char *file,
                int line, const char *function)
{
    /* A bare reason would land in a library of our own, where applications do not look for it. */
    const uint32_t code =
        reason >> ERR_LIB_OFFSET != 0 ? reason : (uint32_t)ERR_LIB_PROV << ERR_LIB_OFFSET | reason;

    host->new_error(host->handle);
    host->set_error_debug(host->handle, file, line, function);
    set_error(host, code, detail != NULL ? "%s" : NULL, detail);
}

static void *noting_failure(const struct host *host, void *memory)
{
    if (memory == NULL)
        host_raise(host, ERR_R_MALLOC_FAILURE, NULL, __FILE__, __LINE__, __func__);
    return memory;
}

void *host_allocate(const struct host *host, size_t size)
{
    return noting_failure(host, allocate_aligned(&host->allocator, size));
}

void *host_allocate_packed(const struct host *host, size_t size)
{
    return noting_failure(host, allocate_packed(&host->allocator, size));
}
