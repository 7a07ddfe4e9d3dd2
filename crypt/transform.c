#include "transform.h"

#include <inttypes.h>
#include <openssl/err.h>
#include <openssl/proverr.h>
#include <string.h>

#include "ciphers.h"
#include "common/text.h"

enum {
    TWEAK_BYTES = 16,
};

static bool check_iv(const struct transform *transform)
{
    const char *name = EVP_CIPHER_get0_name(transform->cipher);
    const size_t given = transform->request->iv_bytes;
    const size_t wanted =
        transform->has_sectors ? 0 : (size_t)EVP_CIPHER_get_iv_length(transform->cipher);

    if (given == wanted)
        return true;
    if (transform->has_sectors)
        return complain("%s counts sectors, and takes --first-sector in place of --iv", name);
    if (wanted == 0)
        return complain("%s has no IV. Leave out --iv, or name a mode that has one", name);
    if (given == 0)
        return complain("%s needs an IV. Give --iv with %zu hex digits", name, 2 * wanted);
    return complain("%s takes an IV of %zu bytes, which is %zu hex digits, and --iv has %zu digits",
                    name, wanted, 2 * wanted, 2 * given);
}

bool transform_open(struct transform *transform, const struct request *request)
{
    *transform =
        (struct transform){request, cipher_fetch(request->cipher),
                           or_out_of_memory(EVP_CIPHER_CTX_new()), .padding = request->padding};
    if (transform->cipher == NULL)
        return false;

    const char *name = EVP_CIPHER_get0_name(transform->cipher);
    const size_t block_bytes = (size_t)EVP_CIPHER_get_block_size(transform->cipher);

    transform->has_sectors = EVP_CIPHER_get_mode(transform->cipher) == EVP_CIPH_XTS_MODE;
    transform->unit_bytes = transform->has_sectors ? (size_t)request->sector_bytes : block_bytes;
    if (transform->padding == PADDING_UNSTATED)
        transform->padding = block_bytes > 1 ? PADDING_PKCS7 : PADDING_NONE;
    if (block_bytes == 1 && transform->padding != PADDING_NONE)
        return complain("%s has no padding. Leave out --padding, which is for ECB and CBC", name);
    if (request->mentions_sectors && !transform->has_sectors)
        return complain("%s has no sectors. --sector-size and --first-sector are for XTS", name);
    return check_iv(transform);
}

void transform_close(struct transform *transform)
{
    EVP_CIPHER_CTX_free(transform->context);
    EVP_CIPHER_free(transform->cipher);
}

static bool cipher_failed(const struct transform *transform)
{
    const unsigned long error = ERR_peek_last_error();
    const char *reason = ERR_reason_error_string(error);

    if (ERR_GET_REASON(error) == PROV_R_XTS_DUPLICATED_KEYS)
        reason = "the key's two halves are the same, which is unsafe for new data";
    return complain("%s failed: %s", EVP_CIPHER_get0_name(transform->cipher),
                    reason != NULL ? reason : "OpenSSL gives no reason");
}

bool transform_set_key(struct transform *transform, const struct key *key)
{
    /* Unless it is told, SM4-XTS steps its tweak by GB/T 17964, and dm-crypt does not. */
    const OSSL_PARAM tweaks[] = {OSSL_PARAM_utf8_string("xts_standard", "IEEE", strlen("IEEE")),
                                 OSSL_PARAM_END};
    const struct request *request = transform->request;
    EVP_CIPHER_CTX *context = transform->context;

    if (EVP_CipherInit_ex2(context, transform->cipher, NULL, NULL, request->encrypts,
                           transform->has_sectors ? tweaks : NULL) != 1 ||
        EVP_CIPHER_CTX_set_key_length(context, (int)key->size) != 1 ||
        EVP_CipherInit_ex2(context, NULL, key->bytes, request->iv_bytes > 0 ? request->iv : NULL,
                           -1, NULL) != 1)
        return cipher_failed(transform);
    /* OpenSSL would repeat this for every sector. */
    return transform->has_sectors || EVP_CIPHER_CTX_set_padding(context, 0) == 1 ||
           cipher_failed(transform);
}

bool transform_check_length(const struct transform *transform, uint64_t bytes)
{
    const bool encrypts = transform->request->encrypts;
    const size_t unit = transform->unit_bytes;

    if (bytes == 0)
        return encrypts || transform->padding != PADDING_PKCS7 ||
               complain(
                   "the input is empty or cut off: with PKCS #7 padding it has a block or more");
    if (bytes % unit == 0 || (encrypts && transform->padding != PADDING_NONE))
        return true;
    if (transform->has_sectors)
        return complain("the last sector has only %" PRIu64 " of its %zu bytes. The input is cut "
                        "off, or --sector-size is wrong",
                        bytes % unit, unit);
    return complain("the input has %" PRIu64 " bytes, which is not a whole number of %zu-byte "
                    "blocks. %s",
                    bytes, unit,
                    encrypts ? "It needs --padding pkcs7 or zero"
                             : "It is cut off, or has a header, or is in base64 or hex");
}

static bool update(const struct transform *transform, uint8_t *bytes, size_t size)
{
    int written = 0;

    return EVP_CipherUpdate(transform->context, bytes, &written, bytes, (int)size) == 1 ||
           cipher_failed(transform);
}

static bool start_sector(const struct transform *transform, uint64_t index)
{
    const uint64_t number = transform->request->first_sector + index;
    uint8_t tweak[TWEAK_BYTES] = {0};

    if (number < index)
        return complain("sector numbers go past %" PRIu64 ". Check --first-sector", UINT64_MAX);
    for (size_t i = 0; i < sizeof number; i++)
        tweak[i] = (uint8_t)(number >> 8 * i);
    return EVP_CipherInit_ex2(transform->context, NULL, NULL, tweak, -1, NULL) == 1 ||
           cipher_failed(transform);
}

static bool update_sectors(const struct transform *transform, uint8_t *sectors, size_t size,
                           uint64_t first_index)
{
    const size_t unit = transform->unit_bytes;

    for (size_t i = 0; i < size / unit; i++)
        if (!start_sector(transform, first_index + i) ||
            !update(transform, sectors + i * unit, unit))
            return false;
    return true;
}

/* Returns the new size. */
static size_t pad(const struct transform *transform, uint8_t *text, size_t size)
{
    const size_t missing = transform->unit_bytes - size % transform->unit_bytes;

    if (transform->padding == PADDING_PKCS7) {
        memset(text + size, (int)missing, missing);
        return size + missing;
    }
    if (size > 0 && text[size - 1] == 0)
        complain("note: the input ends in a zero byte, which decrypting with --padding zero drops");
    memset(text + size, 0, missing);
    return size + missing % transform->unit_bytes;
}

/* The provider checks the padding, in constant time. */
static bool decrypt_with_pkcs7(const struct transform *transform, uint8_t *text, size_t *size)
{
    const size_t before_last = *size - transform->unit_bytes;
    uint8_t *last = text + before_last;
    int kept = 0;

    if (!update(transform, text, before_last) ||
        EVP_CIPHER_CTX_set_padding(transform->context, 1) != 1 ||
        !update(transform, last, transform->unit_bytes))
        return false;
    if (EVP_CipherFinal_ex(transform->context, last, &kept) != 1)
        return complain("bad padding. The key or the cipher is wrong, the input is cut off, or it "
                        "has other padding: mcrypt's takes --padding zero");
    *size = before_last + (size_t)kept;
    return true;
}

/* Zero padding is never a whole block. The time shows only the length, as the output does. */
static size_t size_without_zeros(const uint8_t *text, size_t size, size_t block_bytes)
{
    for (size_t dropped = 1; dropped < block_bytes && size > 0 && text[size - 1] == 0; dropped++)
        size--;
    return size;
}

bool transform_piece(struct transform *transform, uint8_t *piece, size_t *size, bool is_last)
{
    const uint64_t start = transform->bytes_taken;

    transform->bytes_taken += *size;
    if (is_last && !transform_check_length(transform, transform->bytes_taken))
        return false;
    if (transform->has_sectors)
        return update_sectors(transform, piece, *size, start / transform->unit_bytes);
    if (!is_last || transform->padding == PADDING_NONE)
        return update(transform, piece, *size);
    if (transform->request->encrypts) {
        *size = pad(transform, piece, *size);
        return update(transform, piece, *size);
    }
    if (transform->padding == PADDING_PKCS7)
        return decrypt_with_pkcs7(transform, piece, size);
    if (!update(transform, piece, *size))
        return false;
    *size = size_without_zeros(piece, *size, transform->unit_bytes);
    return true;
}
