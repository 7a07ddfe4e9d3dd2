#include "batch/algorithms.h"

#include "algorithm_constants.h"
#include "core/text.h"
#include "primitives/block/aes.h"
#include "primitives/block/aria.h"
#include "primitives/block/camellia.h"
#include "primitives/block/des.h"
#include "primitives/block/kasumi.h"
#include "primitives/block/serpent.h"
#include "primitives/block/sm4.h"

#define CBC(names, family, cipher, key_bytes, key_rows)                   \
    {                                                                     \
        names, &cbc_batch_mode, family, cipher, NULL, key_bytes, key_rows \
    }

/* EACH_SHA_DIGEST gives the names of the list of algorithms, and the same after "PBKDF2-". */
#define DIGEST_AND_PBKDF2(names, pbkdf2_names, its_digest, family)   \
    {names, &digest_batch_mode, &(family), .digest = &(its_digest)}, \
        {pbkdf2_names, &pbkdf2_batch_mode, &(family), .digest = &(its_digest)},

const struct batch_algorithm batch_algorithms[] = {
    {"KASUMI-F8", &f8_batch_mode, &kasumi_lanes, &kasumi_cipher, .key_bytes = 16, .key_rows = 2},
    {"KASUMI-F9", &f9_batch_mode, &kasumi_lanes, &kasumi_cipher, .key_bytes = 16, .key_rows = 2},
    CBC("AES-128-CBC", &aes_lanes, &aes_cipher, 16, 11),
    CBC("AES-192-CBC", &aes_lanes, &aes_cipher, 24, 13),
    CBC("AES-256-CBC", &aes_lanes, &aes_cipher, 32, 15),
    CBC("ARIA-128-CBC", &aria_lanes, &aria_cipher, 16, 13),
    CBC("ARIA-192-CBC", &aria_lanes, &aria_cipher, 24, 15),
    CBC("ARIA-256-CBC", &aria_lanes, &aria_cipher, 32, 17),
    CBC("CAMELLIA-128-CBC", &camellia_lanes, &camellia_cipher, 16, 13),
    CBC("CAMELLIA-192-CBC", &camellia_lanes, &camellia_cipher, 24, 17),
    CBC("CAMELLIA-256-CBC", &camellia_lanes, &camellia_cipher, 32, 17),
    CBC("SERPENT-128-CBC", &serpent_lanes, &serpent_cipher, 16, 33),
    CBC("SERPENT-192-CBC", &serpent_lanes, &serpent_cipher, 24, 33),
    CBC("SERPENT-256-CBC", &serpent_lanes, &serpent_cipher, 32, 33),
    CBC("SM4-CBC", &sm4_lanes, &sm4_cipher, 16, 8),
    CBC("DES-CBC", &des_lanes, &des_cipher, 8, 1),
    CBC("DES-EDE-CBC", &des_lanes, &des_cipher, 16, 3),
    CBC("DES-EDE3-CBC", &des_lanes, &des_cipher, 24, 3),
    CBC("KASUMI-CBC", &kasumi_lanes, &kasumi_cipher, 16, 2),
    CBC("MISTY1-CBC", &misty1_lanes, &misty1_cipher, 16, 2),
    EACH_SHA_DIGEST(DIGEST_AND_PBKDF2) /* and the end: */
    {0},
};

static bool has_name(const char *names, const char *name, size_t length)
{
    while (*names != '\0') {
        const size_t own_length = strcspn(names, ":");

        if (words_match((struct word){name, length}, (struct word){names, own_length}))
            return true;
        names += own_length + (names[own_length] == ':');
    }
    return false;
}

const struct batch_algorithm *batch_algorithm_find(const char *name, size_t length)
{
    for (const struct batch_algorithm *entry = batch_algorithms; entry->names != NULL; entry++)
        if (has_name(entry->names, name, length))
            return entry;
    return NULL;
}

const struct batch_algorithm *batch_algorithm_over(const struct batch_mode *mode,
                                                   const struct digest *digest)
{
    for (const struct batch_algorithm *entry = batch_algorithms; entry->names != NULL; entry++)
        if (entry->mode == mode && entry->digest == digest)
            return entry;
    return NULL;
}
