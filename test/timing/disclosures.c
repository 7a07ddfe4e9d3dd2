/*
 * The only results of a secret that the module may branch on, because its caller learns them
 * anyway. Valgrind wraps each function in the module as built, and only the returned value becomes
 * public: the function's own branches and addresses are still watched.
 */
#include <valgrind/memcheck.h>

#include "modes/wrap/key_wrap.h"
#include "openssl/tls/cbc_records.h"
#include "timing/taint.h"

/* "Za" stands for any shared object's name. */
#define WRAPPER(function) I_WRAP_SONAME_FNNAME_ZU(Za, function)

static bool disclosing = true;

void allow_disclosures(bool allowed)
{
    disclosing = allowed;
}

static unsigned long disclose(unsigned long result)
{
    if (disclosing)
        mark_public(&result, sizeof result);
    return result;
}

/* Whether a tag is right, and whether the halves of an XTS key are equal and so refused. */
unsigned long WRAPPER(secrets_equal)(const uint8_t *a, const uint8_t *b, size_t size)
{
    OrigFn original;
    unsigned long equal = 0;

    VALGRIND_GET_ORIG_FN(original);
    CALL_FN_W_WWW(equal, original, a, b, size);
    return disclose(equal);
}

/* The length of PKCS#7 padding, or zero if it is bad: EVP returns the plaintext's length. */
unsigned long WRAPPER(pkcs7_padding_bytes)(const uint8_t *block, size_t block_bytes)
{
    OrigFn original;
    unsigned long padding = 0;

    VALGRIND_GET_ORIG_FN(original);
    CALL_FN_W_WW(padding, original, block, block_bytes);
    return disclose(padding);
}

/* The length of an unwrapped key, or zero if its check failed. */
unsigned long WRAPPER(unwrapped_length)(const struct wrapping *how, const uint8_t *block,
                                        const uint8_t *text, size_t size)
{
    OrigFn original;
    unsigned long length = 0;

    VALGRIND_GET_ORIG_FN(original);
    CALL_FN_W_WWWW(length, original, how, block, text, size);
    return disclose(length);
}

/* Whether a TLS record's padding is good, but only under encrypt-then-MAC, with no MAC inside. */
/* NOLINTBEGIN(readability-non-const-parameter): the original writes to it */
unsigned long WRAPPER(tls_cbc_unpad)(struct tls_cbc *tls, uint8_t *mac, size_t block_bytes,
                                     const uint8_t *record, size_t *size)
{
    OrigFn original;
    unsigned long good = 0;

    VALGRIND_GET_ORIG_FN(original);
    CALL_FN_W_5W(good, original, tls, mac, block_bytes, record, size);
    return tls->mac_bytes == 0 ? disclose(good) : good;
}
/* NOLINTEND(readability-non-const-parameter) */
