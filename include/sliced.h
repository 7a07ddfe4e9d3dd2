/*
 * The sliced provider's batch interface: many independent messages at once, each with its own key.
 *
 * This header is all there is. It reaches the provider through libcrypto, 3.0 or later, and needs
 * no other library. It compiles as C99 or C++11. docs/batch.md is the manual.
 */
#ifndef SLICED_H
#define SLICED_H

#include <stddef.h>

enum sliced_status {
    SLICED_NOT_RUN = 0,    /* the whole call failed; OpenSSL's error queue says why */
    SLICED_DONE = 1,       /* after any other status, the job's output is untouched */
    SLICED_BAD_JOB = 2,    /* a wrong `size`, or a field that this provider does not know is set */
    SLICED_BAD_KEY = 3,    /* missing, or of the wrong size */
    SLICED_BAD_IV = 4,     /* likewise; or a wrong `direction` */
    SLICED_BAD_INPUT = 5,  /* missing, or for CBC no whole number of blocks */
    SLICED_BAD_OUTPUT = 6, /* missing or too small; or it overlaps the key, or part of the input */
    SLICED_BAD_ITERATIONS = 7, /* none for PBKDF2, or some for another algorithm */
};

/* Start from all zeroes, and leave zero what the algorithm does not take. Fields may be added. */
struct sliced_job {
    size_t size;              /* sizeof(struct sliced_job) */
    const unsigned char *key; /* PBKDF2's password */
    size_t key_size;
    const unsigned char *iv;
    size_t iv_size;
    const unsigned char *in; /* PBKDF2's salt */
    size_t length;           /* of the message: in BITS for f8 and f9, otherwise in bytes */
    unsigned char *out;
    size_t out_size;    /* the room at `out`, in bytes; PBKDF2 fills it */
    unsigned direction; /* f9's, 0 or 1 */
    int status;         /* an enum sliced_status, set by sliced_batch_run */
    size_t iterations;  /* PBKDF2's */
};

/*
 * What passes through EVP, for bindings that cannot use the functions below. The batch is a KDF
 * context. Its one-time parameter is the algorithm's name; a derivation of no bytes runs the jobs.
 */
#define SLICED_BATCH_KDF "SLICED-BATCH"
#define SLICED_PARAM_ALGORITHM "algorithm"         /* UTF-8 string */
#define SLICED_PARAM_JOBS "jobs"                   /* octet pointer to the whole array */
#define SLICED_PARAM_JOB_SIZE "job-size"           /* size_t: from one job to the next */
#define SLICED_PARAM_KERNEL "kernel"               /* UTF-8 pointer */
#define SLICED_PARAM_CONSTANT_TIME "constant-time" /* int */

#endif

/* The provider itself, which links no libcrypto, takes only what is above. */
#if !defined(SLICED_DEFINITIONS_ONLY) && !defined(SLICED_H_FUNCTIONS)
#define SLICED_H_FUNCTIONS

#include <openssl/kdf.h>
#include <openssl/params.h>

typedef EVP_KDF_CTX sliced_batch;

/*
 * Returns a batch for an algorithm such as "KASUMI-F8", with all the memory that it will need.
 * `library` is NULL for the default one, and must have the provider loaded. On failure returns
 * NULL and queues an error. One thread may use a batch at a time.
 */
static inline sliced_batch *sliced_batch_new(OSSL_LIB_CTX *library, const char *algorithm)
{
    EVP_KDF *kdf = EVP_KDF_fetch(library, SLICED_BATCH_KDF, "provider=sliced");
    sliced_batch *batch = kdf != NULL ? EVP_KDF_CTX_new(kdf) : NULL;
    OSSL_PARAM params[2];

    EVP_KDF_free(kdf);
    params[0] = OSSL_PARAM_construct_utf8_string(SLICED_PARAM_ALGORITHM, (char *)algorithm, 0);
    params[1] = OSSL_PARAM_construct_end();
    if (batch != NULL && EVP_KDF_CTX_set_params(batch, params) != 1) {
        EVP_KDF_CTX_free(batch);
        return NULL;
    }
    return batch;
}

/* Takes NULL too. */
static inline void sliced_batch_free(sliced_batch *batch)
{
    EVP_KDF_CTX_free(batch);
}

/*
 * Runs the jobs, in any order, and gives each a status. Returns 1 if all are done; otherwise
 * returns 0 and, given a batch, queues one error. No job's output may overlap the array, or
 * anything of another job's. Nothing of the jobs stays in the batch.
 */
static inline int sliced_batch_run(sliced_batch *batch, struct sliced_job *jobs, size_t count)
{
    size_t job_size = sizeof *jobs;
    void *array = jobs;
    OSSL_PARAM params[3];

    for (size_t i = 0; jobs != NULL && i < count; i++)
        jobs[i].status = SLICED_NOT_RUN;
    params[0] = OSSL_PARAM_construct_octet_ptr(SLICED_PARAM_JOBS, &array, count * job_size);
    params[1] = OSSL_PARAM_construct_size_t(SLICED_PARAM_JOB_SIZE, &job_size);
    params[2] = OSSL_PARAM_construct_end();
    return batch != NULL && EVP_KDF_derive(batch, NULL, 0, params) == 1;
}

/* The kernel that did the bulk of the last run, or NULL. The name lasts as long as the batch. */
static inline const char *sliced_batch_kernel(sliced_batch *batch)
{
    char *name = NULL;
    OSSL_PARAM params[2];

    params[0] = OSSL_PARAM_construct_utf8_ptr(SLICED_PARAM_KERNEL, &name, 0);
    params[1] = OSSL_PARAM_construct_end();
    return batch != NULL && EVP_KDF_CTX_get_params(batch, params) == 1 ? name : NULL;
}

/* 1 if, whatever the jobs, no branch or address will depend on their keys or data; otherwise 0. */
static inline int sliced_batch_is_constant_time(sliced_batch *batch)
{
    int answer = 0;
    OSSL_PARAM params[2];

    params[0] = OSSL_PARAM_construct_int(SLICED_PARAM_CONSTANT_TIME, &answer);
    params[1] = OSSL_PARAM_construct_end();
    return batch != NULL && EVP_KDF_CTX_get_params(batch, params) == 1 && answer == 1;
}

#endif
