/* libgcrypt. Its ABI is stable, and declaring the little used here spares the build its headers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libraries/symbols.h"

enum {
    GCRYCTL_RESET = 4,
    GCRYCTL_FINALIZE = 5,
    GCRYCTL_DISABLE_SECMEM = 37,
    GCRYCTL_INITIALIZATION_FINISHED = 38,
    GCRYCTL_DISABLE_HWF = 63,
    GCRYCTL_SET_CCM_LENGTHS = 69,
    DES_KEY_BYTES = 8,
};

/* Functions that return `unsigned` return zero for success. */
static struct {
    const char *(*check_version)(const char *least);
    unsigned (*control)(int command, ...);
    char *(*get_config)(int mode, const char *item);
    void (*free)(void *memory);
    int (*cipher_map_name)(const char *name);
    unsigned (*cipher_open)(void **handle, int algorithm, int mode, unsigned flags);
    void (*cipher_close)(void *handle);
    unsigned (*cipher_ctl)(void *handle, int command, void *argument, size_t size);
    unsigned (*setkey)(void *handle, const void *key, size_t size);
    unsigned (*setiv)(void *handle, const void *iv, size_t size);
    unsigned (*setctr)(void *handle, const void *counter, size_t size);
    unsigned (*encrypt)(void *handle, void *out, size_t size, const void *in, size_t in_size);
    unsigned (*decrypt)(void *handle, void *out, size_t size, const void *in, size_t in_size);
    unsigned (*gettag)(void *handle, void *tag, size_t size);
    unsigned (*checktag)(void *handle, const void *tag, size_t size);
    int (*md_map_name)(const char *name);
    unsigned (*md_get_algo_dlen)(int algorithm);
    unsigned (*md_open)(void **handle, int algorithm, unsigned flags);
    void (*md_close)(void *handle);
    void (*md_reset)(void *handle);
    void (*md_write)(void *handle, const void *data, size_t size);
    const uint8_t *(*md_read)(void *handle, int algorithm);
} gcry;

static const struct symbol symbols[] = {
    {"gcry_check_version", (void *)&gcry.check_version},
    {"gcry_control", (void *)&gcry.control},
    {"gcry_get_config", (void *)&gcry.get_config},
    {"gcry_free", (void *)&gcry.free},
    {"gcry_cipher_map_name", (void *)&gcry.cipher_map_name},
    {"gcry_cipher_open", (void *)&gcry.cipher_open},
    {"gcry_cipher_close", (void *)&gcry.cipher_close},
    {"gcry_cipher_ctl", (void *)&gcry.cipher_ctl},
    {"gcry_cipher_setkey", (void *)&gcry.setkey},
    {"gcry_cipher_setiv", (void *)&gcry.setiv},
    {"gcry_cipher_setctr", (void *)&gcry.setctr},
    {"gcry_cipher_encrypt", (void *)&gcry.encrypt},
    {"gcry_cipher_decrypt", (void *)&gcry.decrypt},
    {"gcry_cipher_gettag", (void *)&gcry.gettag},
    {"gcry_cipher_checktag", (void *)&gcry.checktag},
    {"gcry_md_map_name", (void *)&gcry.md_map_name},
    {"gcry_md_get_algo_dlen", (void *)&gcry.md_get_algo_dlen},
    {"gcry_md_open", (void *)&gcry.md_open},
    {"gcry_md_close", (void *)&gcry.md_close},
    {"gcry_md_reset", (void *)&gcry.md_reset},
    {"gcry_md_write", (void *)&gcry.md_write},
    {"gcry_md_read", (void *)&gcry.md_read},
    {NULL, NULL},
};

static const struct {
    cpu_features features;
    const char *name;
} hardware[] = {
    {CPU_SSSE3, "intel-ssse3"},   {CPU_SSSE3, "intel-sse4.1"},
    {CPU_AVX, "intel-avx"},       {CPU_AVX2, "intel-avx2"},
    {CPU_BMI2, "intel-bmi2"},     {CPU_AESNI, "intel-aesni"},
    {CPU_PCLMUL, "intel-pclmul"}, {CPU_SHA, "intel-shaext"},
    {CPU_SHA512, "intel-sha512"}, {CPU_GFNI, "intel-gfni"},
    {CPU_AVX512, "intel-avx512"}, {CPU_VAES | CPU_VPCLMUL, "intel-vaes-vpclmul"},
};

struct session {
    const struct job *job;
    void *cipher;
    bool is_two_key_des;
    void *digest;
    size_t digest_bytes;
};

/* The first masked feature that the library still uses, or NULL. */
static const char *feature_left_on(cpu_features masked)
{
    char *in_use = gcry.get_config(0, "hwflist");
    const char *left_on = NULL;

    for (size_t i = 0; in_use != NULL && i < sizeof hardware / sizeof hardware[0]; i++) {
        char entry[NAME_SIZE];

        snprintf(entry, sizeof entry, ":%s:", hardware[i].name);
        if ((masked & hardware[i].features) != 0 && strstr(in_use, entry) != NULL)
            left_on = hardware[i].name;
    }
    gcry.free(in_use);
    return left_on;
}

static bool load(const struct library_setup *setup, char text[TEXT_SIZE])
{
    if (!load_symbols(setup->path, symbols, text))
        return false;
    /* An older version refuses the names of features that it never uses. */
    for (size_t i = 0; i < sizeof hardware / sizeof hardware[0]; i++)
        if ((setup->masked & hardware[i].features) != 0)
            gcry.control(GCRYCTL_DISABLE_HWF, hardware[i].name, NULL);
    snprintf(text, TEXT_SIZE, "libgcrypt %s", gcry.check_version(NULL));
    gcry.control(GCRYCTL_DISABLE_SECMEM, 0);
    gcry.control(GCRYCTL_INITIALIZATION_FINISHED, 0);

    const char *left_on = feature_left_on(setup->masked);

    if (left_on != NULL)
        snprintf(text, TEXT_SIZE, "%s does not mask %s", setup->path, left_on);
    return left_on == NULL;
}

/* Most of its names are ours without the hyphen: "SERPENT256". */
static void spell_name(char name[NAME_SIZE], const char *ours)
{
    static const char *const others[][2] = {
        {"BF", "BLOWFISH"},
        {"DES-EDE", "3DES"},
        {"DES-EDE3", "3DES"},
        {"TWOFISH-256", "TWOFISH"},
        {"SHA2-256", "SHA256"},
        {"SHA2-384", "SHA384"},
        {"SHA2-512", "SHA512"},
        {"SHA2-224", "SHA224"},
        {"SHA2-512/224", "SHA512_224"},
        {"SHA2-512/256", "SHA512_256"},
    };

    for (size_t i = 0; i < sizeof others / sizeof others[0]; i++)
        if (strcmp(ours, others[i][0]) == 0)
            ours = others[i][1];
    for (; *ours != '\0'; ours++)
        if (*ours != '-')
            *name++ = *ours;
    *name = '\0';
}

static bool open_handle(struct session *session, const struct algorithm *algorithm)
{
    static const int mode_numbers[CHAIN_OTHER + 1] = {
        [CHAIN_ECB] = 1,      [CHAIN_CFB] = 2,      [CHAIN_CBC] = 3,       [CHAIN_OFB] = 5,
        [CHAIN_CTR] = 6,      [CHAIN_GCM] = 9,      [CHAIN_CFB8] = 12,     [CHAIN_XTS] = 13,
        [CHAIN_CHACHA20] = 4, [CHAIN_CCM] = 8,      [CHAIN_POLY1305] = 10, [CHAIN_OCB] = 11,
        [CHAIN_SIV] = 15,     [CHAIN_GCM_SIV] = 16,
    };
    char name[NAME_SIZE];

    spell_name(name, algorithm->primitive);
    if (algorithm->kind == KIND_DIGEST) {
        const int number = gcry.md_map_name(name);

        session->digest_bytes = gcry.md_get_algo_dlen(number);
        return number != 0 && gcry.md_open(&session->digest, number, 0) == 0;
    }
    session->is_two_key_des = strcmp(algorithm->primitive, "DES-EDE") == 0;
    /* Its XTS is IEEE's, and SM4's in OpenSSL is another. RFC 8452 has no 192-bit keys. */
    return mode_numbers[algorithm->chaining] != 0 && strcmp(algorithm->name, "SM4-XTS") != 0 &&
           strcmp(algorithm->name, "AES-192-GCM-SIV") != 0 &&
           gcry.cipher_open(&session->cipher, gcry.cipher_map_name(name),
                            mode_numbers[algorithm->chaining], 0) == 0;
}

static void *open_session(const struct job *job)
{
    struct session *session = calloc(1, sizeof *session);

    if (session == NULL || !open_handle(session, &job->algorithm)) {
        free(session);
        return NULL;
    }
    session->job = job;
    return session;
}

static void close_session(void *opaque)
{
    struct session *session = opaque;

    if (session->cipher != NULL)
        gcry.cipher_close(session->cipher);
    else
        gcry.md_close(session->digest);
    free(session);
}

static bool set_key(const struct session *session, const uint8_t *key)
{
    const size_t size = session->job->algorithm.key_bytes;
    uint8_t three_keys[3 * DES_KEY_BYTES];

    if (!session->is_two_key_des)
        return gcry.setkey(session->cipher, key, size) == 0;
    memcpy(three_keys, key, sizeof three_keys - DES_KEY_BYTES);
    memcpy(three_keys + sizeof three_keys - DES_KEY_BYTES, key, DES_KEY_BYTES);
    return gcry.setkey(session->cipher, three_keys, sizeof three_keys) == 0;
}

static bool start_message(void *handle, const struct job *job, const uint8_t *iv)
{
    const enum chaining chaining = job->algorithm.chaining;
    uint64_t lengths[] = {job->bytes, 0, AEAD_TAG_SIZE};

    if ((chaining == CHAIN_SIV || chaining == CHAIN_GCM_SIV) &&
        gcry.cipher_ctl(handle, GCRYCTL_RESET, NULL, 0) != 0)
        return false;
    if (iv != NULL && (chaining == CHAIN_CTR ? gcry.setctr : gcry.setiv)(
                          handle, iv, job->algorithm.iv_bytes) != 0)
        return false;
    if (chaining == CHAIN_CCM)
        return gcry.cipher_ctl(handle, GCRYCTL_SET_CCM_LENGTHS, lengths, sizeof lengths) == 0;
    return chaining != CHAIN_OCB || gcry.cipher_ctl(handle, GCRYCTL_FINALIZE, NULL, 0) == 0;
}

static bool run_cipher(const struct session *session, const struct call *call)
{
    const struct job *job = session->job;
    const bool is_aead = job->algorithm.is_aead;
    void *handle = session->cipher;

    if ((call->key != NULL && !set_key(session, call->key)) ||
        !start_message(handle, job, call->iv))
        return false;
    if (job->decrypt)
        return gcry.decrypt(handle, call->data, job->bytes, NULL, 0) == 0 &&
               (!is_aead || gcry.checktag(handle, call->tag, AEAD_TAG_SIZE) == 0);
    return gcry.encrypt(handle, call->data, job->bytes, NULL, 0) == 0 &&
           (!is_aead || gcry.gettag(handle, call->tag, AEAD_TAG_SIZE) == 0);
}

static bool run(void *opaque, const struct call *call)
{
    const struct session *session = opaque;

    if (session->cipher != NULL)
        return run_cipher(session, call);
    gcry.md_reset(session->digest);
    gcry.md_write(session->digest, call->data, session->job->bytes);
    memcpy(call->tag, gcry.md_read(session->digest, 0), session->digest_bytes);
    return true;
}

const struct library gcrypt_library = {
    .load = load,
    .open = open_session,
    .run = run,
    .close = close_session,
};
