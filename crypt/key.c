#include "key.h"

#include <stdlib.h>
#include <string.h>

#include "ciphers.h"
#include "common/text.h"

enum {
    MOST_BLOWFISH_KEY_BYTES = 72,
    FEWEST_SUSPECT_DIGITS = 16,
};

/* All that is learnt of a key, without a branch on any one byte. Random bytes have none of these.
 */
struct looks {
    bool has_byte_order_mark;
    bool ends_in_space;
    size_t hex_digits; /* if there is nothing else but space */
};

static unsigned is_within(unsigned byte, unsigned first, unsigned last)
{
    return byte - first <= last - first;
}

static unsigned is_space(unsigned byte)
{
    return (unsigned)(byte == ' ') | is_within(byte, '\t', '\r');
}

/* In ASCII or UTF-8. */
static unsigned is_text(unsigned previous, unsigned byte, unsigned next)
{
    return is_within(byte, ' ', '~') | is_space(byte) |
           (is_within(byte, 0xc2, 0xf4) & is_within(next, 0x80, 0xbf)) |
           (is_within(byte, 0x80, 0xbf) & is_within(previous, 0x80, 0xf4));
}

/* The key has zeros after it. */
static struct looks looks_of(const struct key *key)
{
    const uint8_t *bytes = key->bytes;
    unsigned all_text = key->size > 1;
    unsigned all_hex = 1;
    unsigned half_zeros = key->size > 4;
    unsigned last = 0;
    size_t digits = 0;

    for (size_t i = 0; i < key->size; last = bytes[i++]) {
        const unsigned is_digit =
            is_within(bytes[i], '0', '9') | is_within(bytes[i] | 32, 'a', 'f');

        all_text &= is_text(last, bytes[i], bytes[i + 1]);
        all_hex &= is_digit | is_space(bytes[i]);
        digits += is_digit;
        if (i > 2 && i % 2 == 1)
            half_zeros &= (unsigned)(bytes[i] == 0) ^ (unsigned)(last == 0);
    }
    const unsigned is_utf8 = CRYPTO_memcmp(bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0;
    const unsigned is_utf16 = (unsigned)(bytes[0] + bytes[1] == 0xff + 0xfe) & half_zeros;

    return (struct looks){
        .has_byte_order_mark = ((is_utf8 & all_text) | is_utf16) != 0,
        .ends_in_space = (all_text & is_space(last)) != 0,
        .hex_digits = digits * all_hex,
    };
}

static bool is_hex(struct looks looks)
{
    return looks.hex_digits >= FEWEST_SUSPECT_DIGITS && looks.hex_digits % 2 == 0;
}

/* Ends a sentence that starts with the file's name. NULL if it looks like raw bytes. */
static const char *mistake_in(struct looks looks)
{
    if (looks.has_byte_order_mark)
        return "starts with a byte order mark, as text from Windows does. Save the key without one";
    if (is_hex(looks))
        return "looks like hex, and a key file holds raw bytes. \"xxd -r -p\" converts it";
    if (looks.ends_in_space)
        return "is text that ends in a newline or a space. Write it with printf, and not with echo";
    return NULL;
}

static bool takes_any_length(const EVP_CIPHER *cipher)
{
    return strncmp(EVP_CIPHER_get0_name(cipher), "BF-", strlen("BF-")) == 0;
}

/* To be freed. */
static char *advice_on_length(const struct key *key, const char *name, const EVP_CIPHER *cipher)
{
    const char *mistake = mistake_in(looks_of(key));
    const size_t wanted = (size_t)EVP_CIPHER_get_key_length(cipher);
    char *other_cipher = cipher_name_for_key(cipher, key->size);
    char *advice = text_empty();

    if (mistake != NULL)
        text_append(&advice, ". %s %s", name, mistake);
    if (other_cipher != NULL)
        text_append(&advice, ". %s takes %zu", other_cipher, key->size);
    if (mistake == NULL && key->size > wanted && key->size <= wanted + strlen("\r\n") &&
        key->bytes[key->size - 1] == '\n')
        text_append(&advice, ". It ends in a newline");
    free(other_cipher);
    return advice;
}

static bool has_right_length(const struct key *key, const struct input *file,
                             const EVP_CIPHER *cipher)
{
    const size_t least = takes_any_length(cipher) ? 1 : (size_t)EVP_CIPHER_get_key_length(cipher);
    const size_t most = takes_any_length(cipher) ? MOST_BLOWFISH_KEY_BYTES : least;

    if (key->size >= least && key->size <= most)
        return true;

    char *advice = advice_on_length(key, file->name, cipher);

    complain("%s takes a key of %s%zu bytes, and %s has %s%zu%s", EVP_CIPHER_get0_name(cipher),
             least < most ? "1 to " : "", most, file->name, file->has_ended ? "" : "more than ",
             key->size, advice);
    free(advice);
    return false;
}

/* A wrong key of the right length gives garbage and no error. */
static bool looks_right(const struct key *key, const char *name, const EVP_CIPHER *cipher)
{
    const struct looks looks = looks_of(key);

    if (looks.has_byte_order_mark || looks.ends_in_space)
        return complain("%s %s. If all of its %zu bytes are the key, add --key-as-is", name,
                        mistake_in(looks), key->size);
    /* Many old programs did use a hash's digits as the key. */
    if (is_hex(looks) && takes_any_length(cipher))
        complain("note: %s looks like hex, and its %zu characters are taken as the key. If they "
                 "stand for bytes, \"xxd -r -p\" converts them",
                 name, key->size);
    return true;
}

bool key_read(struct key *key, struct input *file, const EVP_CIPHER *cipher, bool as_is)
{
    *key = (struct key){0};
    return input_read(file, key->bytes, sizeof key->bytes - 1, &key->size) &&
           has_right_length(key, file, cipher) && (as_is || looks_right(key, file->name, cipher));
}
