#include "job.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_PACKET_BYTES = 2048,
    MIN_XTS_BYTES = 16,
};

struct algorithm algorithm_named(const char *name, enum kind kind)
{
    /* The first that the name contains counts. */
    static const struct {
        const char *text;
        enum chaining chaining;
    } modes[] = {
        {"-CBC-CTS", CHAIN_CTS},       {"-GCM-SIV", CHAIN_GCM_SIV}, {"-CFB8", CHAIN_CFB8},
        {"-CFB1", CHAIN_CFB1},         {"-ECB", CHAIN_ECB},         {"-CBC", CHAIN_CBC},
        {"-CTR", CHAIN_CTR},           {"-CFB", CHAIN_CFB},         {"-OFB", CHAIN_OFB},
        {"-XTS", CHAIN_XTS},           {"-GCM", CHAIN_GCM},         {"-WRAP", CHAIN_WRAP},
        {"-CCM", CHAIN_CCM},           {"-OCB", CHAIN_OCB},         {"-SIV", CHAIN_SIV},
        {"-POLY1305", CHAIN_POLY1305},
    };
    struct algorithm algorithm = {.kind = kind, .chaining = CHAIN_OTHER};

    for (size_t i = 0; i + 1 < NAME_SIZE && name[i] != '\0'; i++)
        algorithm.name[i] = (char)toupper((unsigned char)name[i]);
    memcpy(algorithm.fetched_as, algorithm.name, NAME_SIZE);
    memcpy(algorithm.primitive, algorithm.name, NAME_SIZE);
    if (strcmp(algorithm.name, "CHACHA20") == 0)
        algorithm.chaining = CHAIN_CHACHA20;
    for (size_t i = 0; i < sizeof modes / sizeof modes[0]; i++) {
        char *mode = strstr(algorithm.primitive, modes[i].text);

        if (mode != NULL) {
            algorithm.chaining = modes[i].chaining;
            *mode = '\0';
            break;
        }
    }
    return algorithm;
}

struct job job_make(const struct algorithm *algorithm, bool decrypt, size_t bytes)
{
    const bool is_message = algorithm->chaining == CHAIN_XTS || algorithm->is_aead ||
                            algorithm->chaining == CHAIN_CHACHA20 || algorithm->kind == KIND_MAC ||
                            takes_one_update(algorithm) || bytes <= MAX_PACKET_BYTES;

    return (struct job){
        .algorithm = *algorithm,
        .decrypt = decrypt,
        .new_iv = is_message && algorithm->iv_bytes > 0,
        .bytes = bytes,
    };
}

void job_rekey(struct job *job)
{
    job->new_key = true;
    job->new_iv = job->algorithm.iv_bytes > 0;
}

const char *job_length_fault(const struct job *job)
{
    const enum chaining chaining = job->algorithm.chaining;

    if (chaining == CHAIN_WRAP)
        return "its output is not as long as its input";
    if (job->decrypt &&
        (chaining == CHAIN_OCB || chaining == CHAIN_SIV || chaining == CHAIN_GCM_SIV))
        return "its decryption in place cannot be repeated";
    if (job->algorithm.block_bytes > 1 && job->bytes % job->algorithm.block_bytes != 0)
        return "not a whole number of blocks";
    if (chaining == CHAIN_XTS && job->bytes < MIN_XTS_BYTES)
        return "shorter than a block";
    return NULL;
}

bool job_is_serial(const struct job *job)
{
    switch (job->algorithm.chaining) {
    case CHAIN_CBC:
    case CHAIN_CTS:
    case CHAIN_CFB:
    case CHAIN_CFB8:
    case CHAIN_CFB1:
        return !job->decrypt;
    case CHAIN_OFB:
    case CHAIN_CCM:
    case CHAIN_WRAP:
        return true;
    default:
        return false;
    }
}

const char *job_direction(const struct job *job)
{
    if (job->algorithm.kind != KIND_CIPHER)
        return "each";
    return job->decrypt ? "decrypt" : "encrypt";
}
