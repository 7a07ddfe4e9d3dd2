/*
 * usage: encrypter CONFIGURATION CIPHER CALLS BYTES
 * Prints the provider that served. It names its configuration, as a set-group-ID program must.
 */
#include <openssl/conf.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

int main(int argc, char **argv)
{
    static const unsigned char key[EVP_MAX_KEY_LENGTH] = "a secret key, not for a report";
    static unsigned char text[1 << 16];
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written = 0;

    if (argc != 5 || OSSL_LIB_CTX_load_config(library, argv[1]) != 1)
        return 2;

    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, argv[2], NULL);

    if (EVP_EncryptInit_ex2(context, cipher, key, key, NULL) != 1)
        return 1;
    for (long calls = strtol(argv[3], NULL, 10); calls > 0; calls--)
        if (EVP_EncryptUpdate(context, text, &written, text, (int)strtol(argv[4], NULL, 10)) != 1)
            return 1;
    printf("%s%s\n", OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)),
           getauxval(AT_SECURE) != 0 ? ", privileged" : "");
    return 0;
}
