/* usage: every_cipher sliced-crypt. Each name opens what another library wrote, or is refused. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "evp/peers/oracle.h"
#include "support/check.h"

enum {
    MOST_TEXT_BYTES = 600,
};

static char *program;

static void write_file(const char *path, const uint8_t *bytes, size_t size)
{
    FILE *file = fopen(path, "we");

    REQUIRE(file != NULL && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "%s", path);
}

static bool output_is(const uint8_t *expected, size_t size)
{
    uint8_t bytes[2 * MOST_TEXT_BYTES];
    FILE *file = fopen("out", "re");
    const bool is_same = file != NULL && fread(bytes, 1, sizeof bytes, file) == size &&
                         memcmp(bytes, expected, size) == 0;

    if (file != NULL)
        fclose(file);
    return unlink("out") == 0 && is_same;
}

/* From "in" to "out". Returns the exit status. */
static int run(const struct offer *offer, const struct envelope *envelope, char *verb)
{
    char iv[3 * MOST_IV_BYTES] = "";
    char *arguments[] = {program,
                         verb,
                         "--cipher",
                         (char *)offer->name,
                         "--key-file=key",
                         "--key-as-is",
                         "--padding=none",
                         "--iv",
                         iv,
                         "in",
                         "out",
                         NULL};
    pid_t child = 0;
    int status = 0;

    for (size_t i = 0; i < envelope->iv_bytes; i++)
        sprintf(iv + 2 * i, "%02x", envelope->iv[i]);
    write_file("key", envelope->key, envelope->key_bytes);
    REQUIRE(posix_spawn(&child, program, NULL, NULL, arguments, environ) == 0 &&
                waitpid(child, &status, 0) == child && WIFEXITED(status),
            "%s did not run to its end", program);
    return WEXITSTATUS(status);
}

static bool can_stream(const EVP_CIPHER *cipher)
{
    return (EVP_CIPHER_get_flags(cipher) & (EVP_CIPH_FLAG_AEAD_CIPHER | EVP_CIPH_FLAG_CTS)) == 0 &&
           EVP_CIPHER_get_mode(cipher) != EVP_CIPH_WRAP_MODE;
}

/* old_data.sh has XTS. Each name gets one direction, by the seed, since a process is dear. */
static void try_name(const struct offer *offer)
{
    struct envelope envelope = random_envelope(offer);
    uint8_t texts[DIRECTION_COUNT][2 * MOST_TEXT_BYTES];

    if (!can_stream(offer->evp)) {
        write_file("in", envelope.key, envelope.key_bytes);
        CHECK(run(offer, &envelope, "decrypt") == 1 && access("out", F_OK) != 0, "%s is served",
              offer->name);
    } else if (offer->mode != AS_XTS && oracle_knows(offer)) {
        const size_t size = fitting_size(offer, 1 + random_below(MOST_TEXT_BYTES));
        const bool encrypts = random_below(2) == 0;

        random_fill(texts[ENCRYPT], size);

        const char *peer = oracle_encrypt(offer, &envelope, texts[DECRYPT], texts[ENCRYPT], size);

        write_file("in", texts[encrypts ? ENCRYPT : DECRYPT], size);
        CHECK(run(offer, &envelope, encrypts ? "encrypt" : "decrypt") == 0 &&
                  output_is(texts[encrypts ? DECRYPT : ENCRYPT], size),
              "%s differs from %s on %zu bytes", offer->name, peer, size);
    }
}

int main(int argc, char **argv)
{
    char folder[] = "/tmp/sliced-crypt-XXXXXX";

    REQUIRE(argc == 2 && (program = realpath(argv[1], NULL)) != NULL, "usage: %s sliced-crypt",
            argv[0]);
    REQUIRE(mkdtemp(folder) != NULL && chdir(folder) == 0, "no folder to work in");
    oracle_list_absent();
    for_each_name(try_name);
    CHECK(unlink("in") == 0 && unlink("key") == 0 && rmdir(folder) == 0, "a file is left in %s",
          folder);
    free(program);
    return check_summary();
}
