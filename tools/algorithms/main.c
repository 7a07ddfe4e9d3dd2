/*
 * Prints docs/algorithms.md from the module's own tables. Usage: algorithms_page FOLDER_OF_MODULE
 */
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"
#include "names.h"

static const char introduction[] =
    "# Algorithms\n"
    "\n"
    "`./run docs` writes this page from the module's own tables. Do not edit it.\n"
    "\n"
    "- Names may be in any letter case. Sizes are in bytes.\n"
    "- \"In OpenSSL\" is the provider that has the same name. Only programs that fetch by name\n"
    "  see a new one: [clients.md](clients.md).\n"
    "- A name that the default provider has is left to it on a CPU where it is faster and\n"
    "  constant-time too: [configuring.md](configuring.md#fallback).\n"
    "- CTR counts big-endian over the whole block, and wraps. CFB feeds back a whole block.\n"
    "- An XTS key is two keys of the size in the name. A GCM IV may be 1 to 128 bytes long.\n"
    "- SM4-XTS steps its tweak as GB/T 17964 does, unless the parameter `xts_standard` is `IEEE`.\n"
    "- Blowfish takes keys of 1 to 72 bytes, ignores any excess, and never pads one.\n"
    "- DES ignores parity, and accepts weak and repeated keys.\n"
    "- Serpent is in NESSIE's byte order, like libgcrypt and Linux; it is not \"tnepres\".\n"
    "- A cipher with 8-byte blocks is unsafe for much data under one key. Use it for old data and\n"
    "  old peers only.\n";

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: algorithms_page FOLDER_OF_MODULE\n", stderr);
        return 2;
    }
    /* Under these settings every CPU gets every name. */
    clearenv();
    setenv("SLICED_CONSTANT_TIME", "required", 1);

    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    OSSL_PROVIDER *sliced = OSSL_PROVIDER_set_default_search_path(library, argv[1]) == 1
                                ? OSSL_PROVIDER_load(library, "sliced")
                                : NULL;

    if (sliced == NULL) {
        fprintf(stderr, "algorithms_page: cannot load sliced.so from %s\n", argv[1]);
        return 1;
    }
    fputs(introduction, stdout);
    print_names(library, sliced);
    print_kernels();
    OSSL_PROVIDER_unload(sliced);
    OSSL_LIB_CTX_free(library);
    return fflush(stdout) == 0 ? 0 : 1;
}
