#include "ciphers.h"

#include <openssl/provider.h>
#include <stdlib.h>
#include <string.h>

#include "common/module.h"
#include "common/text.h"

/* The module leaves a name to the default provider on a CPU where that is faster. */
#define QUERY "?provider=sliced"

static OSSL_PROVIDER *sliced;
static OSSL_PROVIDER *default_provider;

bool ciphers_load(void)
{
    char *path = module_path();

    /* That setting is for programs that have other providers to turn to. */
    unsetenv("SLICED_DECLINE");
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    default_provider = OSSL_PROVIDER_load(NULL, "default");
    sliced = OSSL_PROVIDER_load(NULL, path);
    if (sliced == NULL)
        complain("OpenSSL cannot load %s. Install sliced again", path);
    free(path);
    return sliced != NULL;
}

void ciphers_unload(void)
{
    if (sliced != NULL)
        OSSL_PROVIDER_unload(sliced);
    if (default_provider != NULL)
        OSSL_PROVIDER_unload(default_provider);
}

/* NULL if there is none. */
static const char *objection_to(const EVP_CIPHER *cipher)
{
    const unsigned long flags = EVP_CIPHER_get_flags(cipher);

    if ((flags & EVP_CIPH_FLAG_AEAD_CIPHER) != 0)
        return "is authenticated, and a stream would give out text before its tag is checked";
    if (EVP_CIPHER_get_mode(cipher) == EVP_CIPH_WRAP_MODE)
        return "wraps keys, and needs a whole message at once, so it cannot take a stream";
    if ((flags & EVP_CIPH_FLAG_CTS) != 0)
        return "steals ciphertext, and needs a whole message at once, so it cannot take a stream";
    return EVP_CIPHER_get_key_length(cipher) == 0 ? "does not encrypt" : NULL;
}

static void note_name(EVP_CIPHER *cipher, void *state)
{
    STACK_OF(OPENSSL_STRING) *names = state;

    if (objection_to(cipher) == NULL)
        sk_OPENSSL_STRING_push(names, text_format("%s", EVP_CIPHER_get0_name(cipher)));
}

static void free_name(char *name)
{
    free(name);
}

/* Without its mode. */
static int stem_length(const char *name)
{
    const char *hyphen = strrchr(name, '-');

    return (int)(hyphen != NULL ? (size_t)(hyphen - name) : strlen(name));
}

/* By cipher, and then by mode: DES-OFB comes before DES-EDE-CBC. */
static int compare_names(const char *const *left, const char *const *right)
{
    const int left_stem = stem_length(*left);
    const int right_stem = stem_length(*right);
    const int order =
        strncmp(*left, *right, (size_t)(left_stem < right_stem ? left_stem : right_stem));

    if (order != 0)
        return order;
    return left_stem != right_stem ? left_stem - right_stem : strcmp(*left, *right);
}

char *ciphers_listed(void)
{
    STACK_OF(OPENSSL_STRING) *names = or_out_of_memory(sk_OPENSSL_STRING_new(compare_names));
    char *list = text_empty();
    const char *last = "";

    EVP_CIPHER_do_all_provided(NULL, note_name, names);
    sk_OPENSSL_STRING_sort(names);
    for (int i = 0; i < sk_OPENSSL_STRING_num(names); i++) {
        const char *name = sk_OPENSSL_STRING_value(names, i);
        const int stem = stem_length(name);

        if (stem != stem_length(last) || strncmp(name, last, (size_t)stem) != 0)
            text_append(&list, "%s  %s", i > 0 ? "\n" : "", name);
        else if (strcmp(name, last) != 0)
            text_append(&list, ", %s", name + stem);
        last = name;
    }
    sk_OPENSSL_STRING_pop_free(names, free_name);
    return list;
}

EVP_CIPHER *cipher_fetch(const char *name)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, QUERY);

    if (cipher == NULL) {
        complain("no cipher is named \"%s\". Names are like TWOFISH-256-CBC and BF-ECB, and "
                 "\"sliced-crypt --help\" lists them",
                 name);
    } else if (objection_to(cipher) != NULL) {
        complain("%s %s", EVP_CIPHER_get0_name(cipher), objection_to(cipher));
        EVP_CIPHER_free(cipher);
        cipher = NULL;
    }
    return cipher;
}

char *cipher_name_for_key(const EVP_CIPHER *cipher, size_t key_bytes)
{
    const char *name = EVP_CIPHER_get0_name(cipher);
    const size_t bits = key_bytes * (EVP_CIPHER_get_mode(cipher) == EVP_CIPH_XTS_MODE ? 4 : 8);
    char *other =
        text_format("%.*s-%zu%s", (int)strcspn(name, "-"), name, bits, name + stem_length(name));
    EVP_CIPHER *found = EVP_CIPHER_fetch(NULL, other, QUERY);

    if (found == NULL) {
        free(other);
        return NULL;
    }
    EVP_CIPHER_free(found);
    return other;
}
