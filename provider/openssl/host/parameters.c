#include "openssl/host/parameters.h"

#include "core/text.h"

#include "core/bytes.h"

/* A double holds every whole number below this. */
#define EXACT_IN_DOUBLE (UINT64_C(1) << 53)

static bool is_integer(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_INTEGER ||
           param->data_type == OSSL_PARAM_UNSIGNED_INTEGER;
}

/* An integer parameter is in the machine's byte order. Byte 0 is the least significant. */
static uint8_t *integer_byte(const OSSL_PARAM *param, size_t index)
{
    return (uint8_t *)param->data + (HOST_IS_BIG_ENDIAN ? param->data_size - 1 - index : index);
}

static bool get_integer(const OSSL_PARAM *param, uint64_t *value)
{
    const size_t size = param->data_size;

    if (size == 0 ||
        (param->data_type == OSSL_PARAM_INTEGER && *integer_byte(param, size - 1) >= 0x80))
        return false;
    *value = 0;
    for (size_t i = size; i-- > 0;) {
        if (*value >> 56 != 0)
            return false;
        *value = *value << 8 | *integer_byte(param, i);
    }
    return true;
}

static bool get_real(const OSSL_PARAM *param, uint64_t *value)
{
    double real = 0;

    if (param->data_type != OSSL_PARAM_REAL || param->data_size != sizeof real)
        return false;
    memcpy(&real, param->data, sizeof real);
    if (!(real >= 0 && real < 0x1p64))
        return false;
    *value = (uint64_t)real;
    return (double)*value == real;
}

static bool get_number(const OSSL_PARAM *param, uint64_t limit, uint64_t *value)
{
    return param->data != NULL &&
           (is_integer(param) ? get_integer(param, value) : get_real(param, value)) &&
           *value <= limit;
}

bool param_get_size(const OSSL_PARAM *param, size_t *value)
{
    uint64_t number = 0;

    if (!get_number(param, SIZE_MAX, &number))
        return false;
    *value = (size_t)number;
    return true;
}

bool param_convert_to_uint(const OSSL_PARAM *param, unsigned *value)
{
    uint64_t number = 0;

    if (!get_number(param, ~0U, &number))
        return false;
    *value = (unsigned)number;
    return true;
}

static bool set_integer(OSSL_PARAM *param, uint64_t value)
{
    const size_t size = param->data_size;
    const size_t sign_bits = param->data_type == OSSL_PARAM_INTEGER ? 1 : 0;

    if (size == 0 || (size <= sizeof value && value >> (8 * size - 1 - sign_bits) > 1))
        return false;
    for (size_t i = 0; i < size; i++, value >>= 8)
        *integer_byte(param, i) = (uint8_t)value;
    return true;
}

static bool set_real(OSSL_PARAM *param, uint64_t value)
{
    const double real = (double)value;

    if (param->data_size != sizeof real || value >= EXACT_IN_DOUBLE)
        return false;
    memcpy(param->data, &real, sizeof real);
    return true;
}

bool param_set_number(OSSL_PARAM *param, uint64_t value, size_t width)
{
    const bool is_real = param->data_type == OSSL_PARAM_REAL;

    param->return_size = 0;
    if (!is_real && !is_integer(param))
        return false;
    param->return_size = is_real ? sizeof(double) : width;
    if (param->data == NULL)
        return true;
    if (!(is_real ? set_real(param, value) : set_integer(param, value)))
        return false;
    param->return_size = param->data_size;
    return true;
}

static bool set_string(OSSL_PARAM *param, unsigned type, const void *bytes, size_t size)
{
    if (param->data_type != type)
        return false;
    param->return_size = size;
    if (param->data == NULL)
        return true;
    if (param->data_size < size)
        return false;
    memmove(param->data, bytes, size);
    return true;
}

static bool set_pointer(OSSL_PARAM *param, unsigned type, const void *bytes, size_t size)
{
    if (param->data_type != type)
        return false;
    param->return_size = size;
    if (param->data != NULL)
        memcpy(param->data, (const void *)&bytes, sizeof bytes);
    return true;
}

bool param_spells(const OSSL_PARAM *param, const char *word)
{
    return param->data_type == OSSL_PARAM_UTF8_STRING && param->data != NULL &&
           words_match(word_of(param->data), word_of(word));
}

bool param_set_octets(OSSL_PARAM *param, const void *bytes, size_t size)
{
    return set_string(param, OSSL_PARAM_OCTET_STRING, bytes, size);
}

bool param_set_octet_pointer(OSSL_PARAM *param, const void *bytes, size_t size)
{
    return set_pointer(param, OSSL_PARAM_OCTET_PTR, bytes, size);
}

bool param_set_octets_or_pointer(OSSL_PARAM *param, const void *bytes, size_t size)
{
    return param_set_octet_pointer(param, bytes, size) || param_set_octets(param, bytes, size);
}

bool param_set_text(OSSL_PARAM *param, const char *text)
{
    const size_t length = strlen(text);

    if (set_pointer(param, OSSL_PARAM_UTF8_PTR, text, length))
        return true;
    if (!set_string(param, OSSL_PARAM_UTF8_STRING, text, length))
        return false;
    if (param->data != NULL && param->data_size > length)
        ((char *)param->data)[length] = '\0';
    return true;
}
