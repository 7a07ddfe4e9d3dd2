#include "batches/contestants.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <stdlib.h>
#include <string.h>

#include "core/bytes.h"
#include "libraries/symbols.h"
#include "table.h"

#define BATCH_FUNCTIONS(X)       \
    X(EVP_KDF_fetch)             \
    X(EVP_KDF_free)              \
    X(EVP_KDF_CTX_new)           \
    X(EVP_KDF_CTX_free)          \
    X(EVP_KDF_CTX_set_params)    \
    X(EVP_KDF_CTX_get_params)    \
    X(EVP_KDF_derive)            \
    X(EVP_CIPHER_fetch)          \
    X(EVP_CIPHER_free)           \
    X(EVP_CIPHER_CTX_new)        \
    X(EVP_CIPHER_CTX_free)       \
    X(EVP_CIPHER_CTX_get_params) \
    X(EVP_EncryptInit_ex2)       \
    X(EVP_EncryptUpdate)         \
    X(EVP_MD_fetch)              \
    X(EVP_MD_free)               \
    X(EVP_MD_CTX_new)            \
    X(EVP_MD_CTX_free)           \
    X(EVP_DigestInit_ex2)        \
    X(EVP_DigestUpdate)          \
    X(EVP_DigestFinal_ex)        \
    X(EVP_MAC_fetch)             \
    X(EVP_MAC_free)              \
    X(EVP_MAC_CTX_new)           \
    X(EVP_MAC_CTX_free)          \
    X(EVP_MAC_init)              \
    X(EVP_MAC_update)            \
    X(EVP_MAC_final)

#define AS_SYMBOL(function) {#function, (void *)&evp.function},

static struct {
    BATCH_FUNCTIONS(DECLARE_POINTER)
} evp;

static struct {
    int (*gea)(uint8_t *out, uint16_t size, int version, const uint8_t *key, uint32_t input,
               int direction);
    int (*a5)(int version, const uint8_t *key, uint32_t frame, uint8_t *down, uint8_t *up);
} osmocom;

struct contestant {
    enum contestant_kind kind;
    struct sliced_job *jobs;
    size_t count;
    bool counts_bits;
    EVP_KDF_CTX *batch;
    EVP_KDF_CTX *pbkdf2;
    EVP_CIPHER_CTX *cipher;
    EVP_MAC_CTX *mac;
    EVP_MD *md;
    EVP_MD_CTX *digest;
};

bool contestants_load(const struct options *options)
{
    const struct library_setup setup = options_setup(options);
    const struct symbol from_host[] = {BATCH_FUNCTIONS(AS_SYMBOL){NULL, NULL}};
    const struct symbol from_osmocom[] = {
        {"gprs_cipher_run", (void *)&osmocom.gea}, {"osmo_a5", (void *)&osmocom.a5}, {NULL, NULL}};
    char text[TEXT_SIZE];

    if (!sliced_library.load(&setup, text) || !load_symbols(options->host, from_host, text)) {
        complain("%s", text);
        return false;
    }
    if (!load_symbols("libosmogsm.so", from_osmocom, text)) {
        table_remark("SKIP libosmocore: %s", text);
        memset(&osmocom, 0, sizeof osmocom);
    }
    return true;
}

const char *contestant_name(enum contestant_kind kind)
{
    static const char *const names[] = {[OUR_BATCH] = "our batch",
                                        [OUR_SINGLE_CALLS] = "our single calls",
                                        [OPENSSL_SINGLE_CALLS] = "OpenSSL one by one",
                                        [OSMOCOM_GEA3] = "libosmocore GEA3",
                                        [OSMOCOM_A5] = "libosmocore A5/3"};

    return names[kind];
}

/* NULL unless the KDF is there, and takes the name. */
static EVP_KDF_CTX *open_kdf(const char *kdf_name, const char *query, const char *key,
                             const char *name)
{
    const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string(key, (char *)name, strlen(name)),
        OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_PROPERTIES, (char *)query, strlen(query)),
        OSSL_PARAM_END};
    EVP_KDF *kdf = evp.EVP_KDF_fetch(NULL, kdf_name, query);
    EVP_KDF_CTX *context = kdf != NULL ? evp.EVP_KDF_CTX_new(kdf) : NULL;

    evp.EVP_KDF_free(kdf);
    if (context != NULL && evp.EVP_KDF_CTX_set_params(context, params) == 1)
        return context;
    evp.EVP_KDF_CTX_free(context);
    return NULL;
}

static bool open_batch(struct contestant *self, const char *algorithm)
{
    self->batch = open_kdf(SLICED_BATCH_KDF, "provider=sliced", SLICED_PARAM_ALGORITHM, algorithm);
    return self->batch != NULL;
}

static bool open_single_calls(struct contestant *self, const char *algorithm, const char *query)
{
    static const char prefix[] = "PBKDF2-";

    if (strncmp(algorithm, prefix, strlen(prefix)) == 0) {
        self->pbkdf2 = open_kdf("PBKDF2", query, OSSL_KDF_PARAM_DIGEST, algorithm + strlen(prefix));
        return self->pbkdf2 != NULL;
    }

    EVP_CIPHER *cipher = evp.EVP_CIPHER_fetch(NULL, algorithm, query);
    EVP_MAC *mac = evp.EVP_MAC_fetch(NULL, algorithm, query);
    bool is_open = false;

    self->md = evp.EVP_MD_fetch(NULL, algorithm, query);
    if (cipher != NULL) {
        self->cipher = evp.EVP_CIPHER_CTX_new();
        is_open = evp.EVP_EncryptInit_ex2(self->cipher, cipher, NULL, NULL, NULL) == 1;
    } else if (mac != NULL) {
        self->mac = evp.EVP_MAC_CTX_new(mac);
        is_open = self->mac != NULL;
    } else if (self->md != NULL) {
        self->digest = evp.EVP_MD_CTX_new();
        is_open = self->digest != NULL;
    }
    evp.EVP_CIPHER_free(cipher);
    evp.EVP_MAC_free(mac);
    return is_open;
}

struct contestant *contestant_open(enum contestant_kind kind, const char *algorithm,
                                   struct sliced_job *jobs, size_t count)
{
    struct contestant *self = malloc(sizeof *self);
    bool is_open = osmocom.a5 != NULL;

    if (self == NULL)
        return NULL;
    *self = (struct contestant){kind, jobs, count, .counts_bits = strstr(algorithm, "-F") != NULL};
    if (kind == OUR_BATCH)
        is_open = open_batch(self, algorithm);
    else if (kind == OUR_SINGLE_CALLS)
        is_open = open_single_calls(self, algorithm, "provider=sliced");
    else if (kind == OPENSSL_SINGLE_CALLS)
        is_open = open_single_calls(self, algorithm, "provider=default");
    if (is_open)
        return self;
    contestant_close(self);
    return NULL;
}

void contestant_close(struct contestant *contestant)
{
    if (contestant == NULL)
        return;
    evp.EVP_KDF_CTX_free(contestant->batch);
    evp.EVP_KDF_CTX_free(contestant->pbkdf2);
    evp.EVP_CIPHER_CTX_free(contestant->cipher);
    evp.EVP_MAC_CTX_free(contestant->mac);
    evp.EVP_MD_CTX_free(contestant->digest);
    evp.EVP_MD_free(contestant->md);
    free(contestant);
}

/* What sliced_batch_run does, for a libcrypto that is loaded at run time. */
static bool run_batch(struct contestant *self)
{
    size_t job_size = sizeof *self->jobs;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_ptr(SLICED_PARAM_JOBS, (void *)&self->jobs, self->count * job_size),
        OSSL_PARAM_size_t(SLICED_PARAM_JOB_SIZE, &job_size), OSSL_PARAM_END};

    for (size_t i = 0; i < self->count; i++)
        self->jobs[i].status = SLICED_NOT_RUN;
    return evp.EVP_KDF_derive(self->batch, NULL, 0, params) == 1;
}

static bool derive(EVP_KDF_CTX *context, const struct sliced_job *job)
{
    size_t iterations = job->iterations;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, (void *)job->key, job->key_size),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, (void *)job->in, job->length),
        OSSL_PARAM_size_t(OSSL_KDF_PARAM_ITER, &iterations), OSSL_PARAM_END};

    return evp.EVP_KDF_derive(context, job->out, job->out_size, params) == 1;
}

static bool run_job(const struct contestant *self, const struct sliced_job *job)
{
    const size_t size = self->counts_bits ? (job->length + 7) / 8 : job->length;
    size_t tag_size = 0;
    int written = 0;

    if (self->kind == OSMOCOM_GEA3)
        return osmocom.gea(job->out, (uint16_t)size, 3, job->key, load_be32(job->iv), 0) == 0;
    if (self->kind == OSMOCOM_A5)
        return osmocom.a5(3, job->key, (load_be32(job->iv) >> 11) * 26 * 51, job->out,
                          job->out + A5_BITS / 2) == 0;
    if (self->cipher != NULL)
        return evp.EVP_EncryptInit_ex2(self->cipher, NULL, job->key, job->iv, NULL) == 1 &&
               evp.EVP_EncryptUpdate(self->cipher, job->out, &written, job->in, (int)size) == 1;
    if (self->pbkdf2 != NULL)
        return derive(self->pbkdf2, job);
    if (self->digest != NULL)
        return evp.EVP_DigestInit_ex2(self->digest, self->md, NULL) == 1 &&
               evp.EVP_DigestUpdate(self->digest, job->in, size) == 1 &&
               evp.EVP_DigestFinal_ex(self->digest, job->out, NULL) == 1;

    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, (void *)job->iv, job->iv_size), OSSL_PARAM_END};

    return evp.EVP_MAC_init(self->mac, job->key, job->key_size, params) == 1 &&
           evp.EVP_MAC_update(self->mac, job->in, size) == 1 &&
           evp.EVP_MAC_final(self->mac, job->out, &tag_size, job->out_size) == 1;
}

bool contestant_run_share(const struct contestant *self, size_t first, size_t stride, size_t calls)
{
    bool done = true;

    for (; calls > 0; calls--)
        for (size_t i = first; i < self->count; i += stride)
            done &= run_job(self, &self->jobs[i]);
    return done;
}

bool contestant_run(void *contestant, size_t calls)
{
    struct contestant *self = contestant;
    bool done = true;

    if (self->kind != OUR_BATCH)
        return contestant_run_share(self, 0, 1, calls);
    for (; calls > 0; calls--)
        done &= run_batch(self);
    return done;
}

const char *contestant_kernel(struct contestant *contestant, int *constant_time)
{
    const char *name = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(SLICED_PARAM_KERNEL, (void *)&name, 0),
                           OSSL_PARAM_int(SLICED_PARAM_CONSTANT_TIME, constant_time),
                           OSSL_PARAM_END};

    if (contestant->batch != NULL)
        evp.EVP_KDF_CTX_get_params(contestant->batch, params);
    else if (contestant->cipher != NULL)
        evp.EVP_CIPHER_CTX_get_params(contestant->cipher, params);
    return name;
}

void pack_a5_output(const struct sliced_job *job)
{
    uint8_t packed[A5_BITS] = {0};

    for (size_t i = 0; i < A5_BITS; i++)
        packed[i / 8] |= (uint8_t)(job->out[i] << (7 - i % 8));
    memcpy(job->out, packed, sizeof packed);
}
