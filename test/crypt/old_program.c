/*
 * Encrypts standard input as the programs that wrote old data did, with none of our code.
 *
 * usage: old_program mcrypt ALGORITHM MODE KEY_FILE IV_HEX
 *        old_program disk ALGORITHM SECTOR_BYTES KEY_FILE FIRST_SECTOR
 */
#include <gcrypt.h>
#include <mcrypt.h>
#include <openssl/crypto.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint8_t key[128];
static size_t key_bytes;
static uint8_t text[8 << 20];
static size_t text_bytes;

/* As PHP's mcrypt_encrypt, which fills the last block with zeros. */
static bool encrypt_with_mcrypt(char *algorithm, char *mode, const char *iv_hex)
{
    MCRYPT cipher = mcrypt_module_open(algorithm, NULL, mode, NULL);
    uint8_t iv[32] = {0};

    if (cipher == MCRYPT_FAILED || OPENSSL_hexstr2buf_ex(iv, sizeof iv, NULL, iv_hex, '\0') != 1 ||
        mcrypt_generic_init(cipher, key, (int)key_bytes, iv) < 0)
        return false;
    while (mcrypt_enc_is_block_mode(cipher) &&
           text_bytes % (size_t)mcrypt_enc_get_block_size(cipher))
        text_bytes++;
    return text_bytes == 0 || mcrypt_generic(cipher, text, (int)text_bytes) == 0;
}

static bool encrypt_disk(const char *algorithm, size_t sector_bytes, uint64_t sector)
{
    gcry_cipher_hd_t cipher = NULL;

    gcry_check_version(NULL);
    if (gcry_cipher_open(&cipher, gcry_cipher_map_name(algorithm), GCRY_CIPHER_MODE_XTS, 0) != 0 ||
        gcry_cipher_setkey(cipher, key, key_bytes) != 0)
        return false;
    for (size_t at = 0; at < text_bytes; at += sector_bytes, sector++) {
        const uint64_t plain64[2] = {htole64(sector), 0};

        if (gcry_cipher_setiv(cipher, plain64, sizeof plain64) != 0 ||
            gcry_cipher_encrypt(cipher, text + at, sector_bytes, NULL, 0) != 0)
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    FILE *key_file = argc == 6 ? fopen(argv[4], "re") : NULL;

    if (key_file == NULL)
        return 2;
    key_bytes = fread(key, 1, sizeof key, key_file);
    fclose(key_file);
    text_bytes = fread(text, 1, sizeof text / 2, stdin);

    const bool is_done =
        strcmp(argv[1], "mcrypt") == 0
            ? encrypt_with_mcrypt(argv[2], argv[3], argv[5])
            : encrypt_disk(argv[2], strtoul(argv[3], NULL, 10), strtoull(argv[5], NULL, 10));

    return is_done && feof(stdin) && fwrite(text, 1, text_bytes, stdout) == text_bytes ? 0 : 1;
}
