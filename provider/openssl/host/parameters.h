/*
 * Reading and answering OSSL_PARAMs, by the rules of libcrypto's accessors, which we do not link.
 * Each fails on a parameter of the wrong type, or a value that does not fit.
 */
#ifndef SLICED_OPENSSL_HOST_PARAMETERS_H
#define SLICED_OPENSSL_HOST_PARAMETERS_H

#include <openssl/core_names.h>
#include <openssl/params.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* What any of our contexts says of the code behind it. */
#define PARAM_KERNEL "kernel"
#define PARAM_CONSTANT_TIME "constant-time"

/* These define a function that lists the parameters of an algorithm, or of its contexts. */
#define DEFINE_PARAMS(function, ...)                                    \
    static const OSSL_PARAM *function(void *provctx)                    \
    {                                                                   \
        static const OSSL_PARAM list[] = {__VA_ARGS__, OSSL_PARAM_END}; \
        return (void)provctx, list;                                     \
    }
#define DEFINE_CONTEXT_PARAMS(function, ...)                            \
    static const OSSL_PARAM *function(void *context, void *provctx)     \
    {                                                                   \
        static const OSSL_PARAM list[] = {__VA_ARGS__, OSSL_PARAM_END}; \
        return (void)context, (void)provctx, list;                      \
    }

/* For walking a list, which may be NULL. */
static inline bool param_exists(const OSSL_PARAM *param)
{
    return param != NULL && param->key != NULL;
}

/*
 * `name` is a literal, so this unrolls into comparisons of which the first mostly decides.
 * OpenSSL 3.0 asks for two lengths on every init, where calls to strcmp would cost more than AES.
 */
__attribute__((always_inline)) static inline bool param_is(const OSSL_PARAM *param,
                                                           const char *name)
{
    const size_t size = __builtin_strlen(name) + 1;

#pragma GCC unroll 16
    for (size_t i = 0; i < size; i++)
        if (param->key[i] != name[i])
            return false;
    return true;
}

/* Whether an earlier one in the list has its name. OpenSSL mostly heeds only the first. */
static inline bool param_is_repeated(const OSSL_PARAM *list, const OSSL_PARAM *param)
{
    while (list != param && strcmp(list->key, param->key) != 0)
        list++;
    return list != param;
}

/* These take an integer of any width and signedness, or a double with a whole value. */
bool param_get_size(const OSSL_PARAM *param, size_t *value);
bool param_convert_to_uint(const OSSL_PARAM *param, unsigned *value);

/* Once padding is off, OpenSSL says so again on every init. */
static inline bool param_get_uint(const OSSL_PARAM *param, unsigned *value)
{
    if (param->data_type != OSSL_PARAM_UNSIGNED_INTEGER || param->data_size != sizeof *value ||
        param->data == NULL)
        return param_convert_to_uint(param, value);
    memcpy(value, param->data, sizeof *value);
    return true;
}

/* `width` is the size to report to a caller that only asks how much room is needed. */
bool param_set_number(OSSL_PARAM *param, uint64_t value, size_t width);

static inline bool param_set_size(OSSL_PARAM *param, size_t value)
{
    if (param->data_type != OSSL_PARAM_UNSIGNED_INTEGER || param->data_size != sizeof value ||
        param->data == NULL)
        return param_set_number(param, value, sizeof value);
    memcpy(param->data, &value, sizeof value);
    param->return_size = sizeof value;
    return true;
}

static inline bool param_set_uint(OSSL_PARAM *param, unsigned value)
{
    return param_set_number(param, value, sizeof value);
}

/* The bytes of an octet string, of which there are data_size; or NULL. */
static inline const uint8_t *param_octets(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_OCTET_STRING ? param->data : NULL;
}

/* Whether it is a UTF-8 string that has this word, in either case. */
bool param_spells(const OSSL_PARAM *param, const char *word);

bool param_set_octets(OSSL_PARAM *param, const void *bytes, size_t size);
bool param_set_octet_pointer(OSSL_PARAM *param, const void *bytes, size_t size);

/* These two copy or point, as the caller asks, so the value must outlive the call. */
bool param_set_octets_or_pointer(OSSL_PARAM *param, const void *bytes, size_t size);
bool param_set_text(OSSL_PARAM *param, const char *text);

/* Answers `kernel` and `constant-time`, and passes over any other parameter. */
static inline bool param_report_kernel(OSSL_PARAM *param, const char *name, bool constant_time)
{
    if (param_is(param, PARAM_KERNEL))
        return param_set_text(param, name);
    return !param_is(param, PARAM_CONSTANT_TIME) || param_set_uint(param, constant_time);
}

#endif
