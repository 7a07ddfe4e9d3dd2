/*
 * Stands in for sliced.so in a configuration file, and passes everything on to it. Whenever the
 * algorithm WITNESS_CIPHER takes or derives data, it appends "process kernel bytes" to the file
 * WITNESS_LOG. Without such proof a program could pass on OpenSSL's own code.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <openssl/core_dispatch.h>
#include <openssl/params.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_FUNCTIONS = 64,
    MOST_ALGORITHMS = 512,
};

static char log_path[PATH_MAX];
static int log_file = -1;
static char watched_name[64];
static OSSL_FUNC_provider_query_operation_fn *real_query;
static OSSL_FUNC_cipher_update_fn *real_update;
static OSSL_FUNC_cipher_cipher_fn *real_one_shot;
static OSSL_FUNC_digest_update_fn *real_digest_update;
static OSSL_FUNC_kdf_derive_fn *real_derive;
static OSSL_FUNC_cipher_get_ctx_params_fn *real_get_params;

/* Again before each fork: sshd closes what it did not open, and its child can open nothing. */
static void open_log(void)
{
    log_file = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

static int record(int status, void *context, size_t bytes)
{
    char kernel[64] = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("kernel", kernel, sizeof kernel - 1),
                           OSSL_PARAM_END};
    char line[128];

    if (status != 1 || real_get_params(context, params) != 1 || kernel[0] == '\0')
        return status;

    /* dprintf would seek, which a sandbox may forbid. */
    const int length = snprintf(line, sizeof line, "%ld %s %zu\n", (long)getpid(), kernel, bytes);

    if (write(log_file, line, (size_t)length) != length)
        perror("witness");
    return status;
}

static int update(void *context, unsigned char *out, size_t *written, size_t room,
                  const unsigned char *in, size_t size)
{
    return record(real_update(context, out, written, room, in, size), context, size);
}

static int one_shot(void *context, unsigned char *out, size_t *written, size_t room,
                    const unsigned char *in, size_t size)
{
    return record(real_one_shot(context, out, written, room, in, size), context, size);
}

static int digest_update(void *context, const unsigned char *in, size_t size)
{
    return record(real_digest_update(context, in, size), context, size);
}

static int derive(void *context, unsigned char *key, size_t size, const OSSL_PARAM params[])
{
    return record(real_derive(context, key, size, params), context, size);
}

static void watch_function(OSSL_DISPATCH *entry, int operation)
{
    static const int get_params_ids[] = {[OSSL_OP_CIPHER] = OSSL_FUNC_CIPHER_GET_CTX_PARAMS,
                                         [OSSL_OP_DIGEST] = OSSL_FUNC_DIGEST_GET_CTX_PARAMS,
                                         [OSSL_OP_MAC] = OSSL_FUNC_MAC_GET_CTX_PARAMS,
                                         [OSSL_OP_KDF] = OSSL_FUNC_KDF_GET_CTX_PARAMS};
    const int id = entry->function_id;

    if (id == get_params_ids[operation]) {
        real_get_params = OSSL_FUNC_cipher_get_ctx_params(entry);
    } else if (operation == OSSL_OP_CIPHER && id == OSSL_FUNC_CIPHER_UPDATE) {
        real_update = OSSL_FUNC_cipher_update(entry);
        entry->function = (void (*)(void))update;
    } else if (operation == OSSL_OP_CIPHER && id == OSSL_FUNC_CIPHER_CIPHER) {
        real_one_shot = OSSL_FUNC_cipher_cipher(entry);
        entry->function = (void (*)(void))one_shot;
    } else if ((operation == OSSL_OP_DIGEST && id == OSSL_FUNC_DIGEST_UPDATE) ||
               (operation == OSSL_OP_MAC && id == OSSL_FUNC_MAC_UPDATE)) {
        real_digest_update = OSSL_FUNC_digest_update(entry);
        entry->function = (void (*)(void))digest_update;
    } else if (operation == OSSL_OP_KDF && id == OSSL_FUNC_KDF_DERIVE) {
        real_derive = OSSL_FUNC_kdf_derive(entry);
        entry->function = (void (*)(void))derive;
    }
}

static const OSSL_DISPATCH *watched(const OSSL_DISPATCH *real, int operation)
{
    static OSSL_DISPATCH functions[MOST_FUNCTIONS];

    for (size_t i = 0; i < MOST_FUNCTIONS - 1 && real[i].function_id != 0; i++) {
        functions[i] = real[i];
        watch_function(&functions[i], operation);
    }
    return functions;
}

static bool is_watched(const char *names)
{
    const size_t length = strcspn(names, ":");

    return length == strlen(watched_name) && memcmp(names, watched_name, length) == 0;
}

static const OSSL_ALGORITHM *query(void *provider, int operation, int *no_cache)
{
    static OSSL_ALGORITHM lists[OSSL_OP_KDF + 1][MOST_ALGORITHMS];
    const OSSL_ALGORITHM *real = real_query(provider, operation, no_cache);

    if (operation > OSSL_OP_KDF || real == NULL)
        return real;
    for (size_t i = 0; i < MOST_ALGORITHMS - 1 && real[i].algorithm_names != NULL; i++) {
        lists[operation][i] = real[i];
        if (is_watched(real[i].algorithm_names))
            lists[operation][i].implementation = watched(real[i].implementation, operation);
    }
    return lists[operation];
}

int OSSL_provider_init(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
                       const OSSL_DISPATCH **out, void **provider)
{
    static OSSL_DISPATCH functions[MOST_FUNCTIONS];
    const char *path = getenv("WITNESS_MODULE");
    const char *cipher = getenv("WITNESS_CIPHER");
    const char *log = getenv("WITNESS_LOG");
    const OSSL_DISPATCH *real = NULL;

    if (path == NULL || cipher == NULL || log == NULL)
        return 0;
    void *module = dlopen(path, RTLD_NOW);
    OSSL_provider_init_fn *real_init =
        module != NULL ? (OSSL_provider_init_fn *)dlsym(module, "OSSL_provider_init") : NULL;

    snprintf(watched_name, sizeof watched_name, "%s", cipher);
    snprintf(log_path, sizeof log_path, "%s", log);
    open_log();
    pthread_atfork(open_log, NULL, NULL);
    if (real_init == NULL || log_file < 0 || real_init(handle, in, &real, provider) != 1)
        return 0;
    for (size_t i = 0; i < MOST_FUNCTIONS - 1 && real[i].function_id != 0; i++) {
        functions[i] = real[i];
        if (real[i].function_id == OSSL_FUNC_PROVIDER_QUERY_OPERATION) {
            real_query = OSSL_FUNC_provider_query_operation(&real[i]);
            functions[i].function = (void (*)(void))query;
        }
    }
    *out = functions;
    return 1;
}
