/* The built module, loaded with given settings into a library context of its own. */
#ifndef SLICED_TEST_EVP_SETUP_H
#define SLICED_TEST_EVP_SETUP_H

#include <openssl/evp.h>
#include <openssl/provider.h>

#include "core/planner.h"
#include "primitives/block/cipher.h"

/* Values for the environment variables; NULL leaves one unset. */
struct setup_settings {
    const char *disable;
    const char *decline;
    const char *kernels;
    const char *constant_time;
    const char *tuning;
};

struct setup {
    OSSL_LIB_CTX *library;
    OSSL_PROVIDER *sliced;
    OSSL_PROVIDER *default_provider;
    struct setup_settings settings;
    cpu_features features;            /* those that `buildinfo` lists */
    const struct cipher *only_cipher; /* the owner of the kernel that for_each_setup named */
    bool only_gcm;                    /* that kernel is one for GHASH */
    bool is_one_of_many;              /* from for_each_tier or for_each_setup */
    bool only_if_stricter;            /* under `required`, after the same tier's default */
    char label[160];
};

typedef void setup_fn(const struct setup *setup);

/* The build folder, unless SLICED_MODULE_DIR names another. */
const char *module_folder(void);

/* Replaces whatever SLICED_ settings the environment had. */
void export_settings(struct setup_settings settings);

/* Loads the module, and the default provider beside it, or stops the test. */
struct setup setup_open(struct setup_settings settings);
struct setup setup_open_alone(struct setup_settings settings);
void setup_close(struct setup *setup);
enum constant_time setup_constant_time(const struct setup *setup);
bool setup_requires_constant_time(const struct setup *setup);

/* Whether every context must answer 1: under `required`, or by default if no table is named. */
bool setup_promises_constant_time(const struct setup *setup);

/*
 * Every distinct CPU tier that this machine can imitate: by default, under `preferred`, and under
 * `required`, where the walks over ciphers take only those that lose their counter cache.
 */
void for_each_tier(setup_fn *visit);

/*
 * Every tier, and then each cipher and GHASH kernel that this machine can run, named in `kernels`:
 * a table under `preferred`, and any other by default.
 */
void for_each_setup(setup_fn *visit);

/*
 * Every `stride`th set of this CPU's features, whether or not any real CPU has it. Half come with
 * several kernels of each cipher named at random, which makes routes that no tier has.
 */
void for_each_mix(size_t stride, setup_fn *visit);

/* OpenSSL without the module: its default provider, and its legacy one if that is installed. */
OSSL_LIB_CTX *stock_library(void);

/* Whether it runs SM4's own instructions here, and so keeps SM4 unless that is `required`. */
bool stock_keeps_sm4(void);

/* NULL, with no error queued, if the library has no such cipher. */
EVP_CIPHER *try_fetch_cipher(OSSL_LIB_CTX *library, const char *name, const char *query);
bool is_provider(const OSSL_PROVIDER *provider, const char *name);

/* From 3.5 the module also offers OpenSSL's own ciphers. These tell the two kinds apart. */
bool has_kernel(const EVP_CIPHER *cipher);
bool is_passed_on(const struct setup *setup, const char *name);

#endif
