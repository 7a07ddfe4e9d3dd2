/*
 * Published answers, from every vector file in a folder, on every tier and with every kernel.
 * Usage: known_answers FOLDER
 */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "evp/support/chacha.h"
#include "evp/support/keyed_hash.h"
#include "evp/support/sealing.h"
#include "evp/support/stanza.h"
#include "primitives/hash/digest.h"
#include "support/check.h"
#include "support/this_cpu.h"

enum {
    MOST_TEXT_BYTES = 32768,
    KASUMI_KEY_BYTES = 16,
    A5_BLOCK_BITS = 114,
};

static struct stanza_list vectors;
static bool *answered; /* for each stanza, whether any setup has served it */
static uint8_t output[MOST_TEXT_BYTES];

static const char *algorithm_of(const struct stanza *stanza)
{
    if (stanza_text(stanza, "Cipher") != NULL)
        return stanza_text(stanza, "Cipher");
    if (stanza_text(stanza, "Digest") != NULL)
        return stanza_text(stanza, "Digest");
    if (stanza_text(stanza, "Hmac") != NULL)
        return "HMAC";
    if (stanza_text(stanza, "Pbkdf2") != NULL)
        return "PBKDF2";
    if (stanza_text(stanza, "Poly1305") != NULL)
        return "POLY1305";
    return stanza_text(stanza, "Mac") != NULL ? "KASUMI-F9" : "KASUMI-F8";
}

static enum feeding either_feeding(void)
{
    return one_in(2) ? WHOLE : IN_PIECES;
}

static void check_cipher(const struct offer *offer, const struct stanza *stanza)
{
    const struct stanza_field *plain = stanza_hex(stanza, "Plaintext");
    const struct stanza_field *cipher = stanza_hex(stanza, "Ciphertext");
    const size_t size = plain->size;
    struct envelope given = {0};

    REQUIRE(size == cipher->size && size <= sizeof output, "%s: bad lengths", stanza->place);
    given.key_bytes = stanza_copy(stanza, "Key", given.key, sizeof given.key);
    given.iv_bytes = stanza_copy(stanza, "IV", given.iv, sizeof given.iv);
    given.aad_bytes = stanza_copy(stanza, "AAD", given.aad, sizeof given.aad);
    given.tag_bytes = stanza_copy(stanza, "Tag", given.tag, sizeof given.tag);
    CHECK(message_run(offer->evp, &given, DECRYPT, output, cipher->bytes, size, either_feeding()) &&
              memcmp(output, plain->bytes, size) == 0,
          "%s: %s decrypts wrongly", stanza->place, offer->label);

    const size_t half = given.key_bytes / 2;
    struct envelope made = given;

    memset(made.tag, 0, sizeof made.tag);
    const bool encrypted =
        message_run(offer->evp, &made, ENCRYPT, output, plain->bytes, size, either_feeding());

    if (offer->mode == AS_XTS && memcmp(given.key, given.key + half, half) == 0)
        CHECK(!encrypted, "%s: %s encrypts with equal key halves", stanza->place, offer->label);
    else
        CHECK(encrypted && memcmp(output, cipher->bytes, size) == 0 &&
                  memcmp(made.tag, given.tag, given.tag_bytes) == 0,
              "%s: %s encrypts wrongly", stanza->place, offer->label);
}

/* SIV's further strings are AAD2 and AAD3. */
static void check_sealing(const struct offer *offer, const struct stanza *stanza)
{
    static const char *const strings[MOST_AAD_STRINGS] = {"AAD", "AAD2", "AAD3"};
    const struct stanza_field *texts[] = {stanza_hex(stanza, "Plaintext"),
                                          stanza_hex(stanza, "Ciphertext")};
    const struct direct direct = direct_functions(offer->evp);
    struct envelope given = {0};
    uint8_t tag[FULL_TAG_BYTES] = {0};
    struct sealing sealing = {offer, given.key, .aad = given.aad, .tag = tag,
                              .stealing = stanza_text(stanza, "Stealing")};

    stanza_copy(stanza, "Key", given.key, sizeof given.key);
    sealing.iv_bytes = stanza_copy(stanza, "IV", given.iv, sizeof given.iv);
    sealing.iv = sealing.iv_bytes > 0 ? given.iv : NULL;
    sealing.tag_bytes = stanza_copy(stanza, "Tag", given.tag, sizeof given.tag);
    for (size_t i = 0; i < MOST_AAD_STRINGS && stanza_text(stanza, strings[i]) != NULL; i++) {
        sealing.aad_bytes += stanza_copy(stanza, strings[i], given.aad + sealing.aad_bytes,
                                         sizeof given.aad - sealing.aad_bytes);
        if (offer->mode == AS_SIV)
            sealing.string_ends[sealing.string_count++] = sealing.aad_bytes;
    }
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        const struct stanza_field *in = texts[direction];
        const struct stanza_field *out = texts[!direction];

        CHECK(sealing_run(&direct, &sealing, direction, output, in->bytes, in->size,
                          either_feeding()) == out->size &&
                  memcmp(output, out->bytes, out->size) == 0 &&
                  memcmp(tag, given.tag, sizeof tag) == 0,
              "%s: %s is wrong in direction %d", stanza->place, offer->label, direction);
    }
}

static bool bit_at(const uint8_t *bytes, size_t index)
{
    return (bytes[index / 8] >> (7 - index % 8) & 1) != 0;
}

static bool output_has_bits(size_t offset, const struct stanza_field *expected, size_t bits)
{
    for (size_t i = 0; i < bits; i++)
        if (i / 8 >= expected->size || bit_at(output, offset + i) != bit_at(expected->bytes, i))
            return false;
    return true;
}

static size_t number_or_zero(const struct stanza *stanza, const char *name)
{
    return stanza_text(stanza, name) != NULL ? stanza_number(stanza, name) : 0;
}

/* f8, A5/3, A5/4, GEA3 and GEA4 are all KGCORE, with the inputs that TS 55.216 gives them. */
static struct envelope kgcore_envelope(const struct stanza *stanza)
{
    struct envelope envelope = {.key_bytes = KASUMI_KEY_BYTES, .iv_bytes = 8};
    const char *count_name = stanza_text(stanza, "CC") != NULL      ? "CC"
                             : stanza_text(stanza, "Count") != NULL ? "Count"
                                                                    : "Input";
    const struct stanza_field *count = stanza_hex(stanza, count_name);
    const size_t bearer = number_or_zero(stanza, "Bearer") + number_or_zero(stanza, "CB");
    const size_t direction = number_or_zero(stanza, "Direction") + number_or_zero(stanza, "CD");

    if (stanza_copy(stanza, "Key", envelope.key, KASUMI_KEY_BYTES) == KASUMI_KEY_BYTES / 2)
        memcpy(envelope.key + KASUMI_KEY_BYTES / 2, envelope.key, KASUMI_KEY_BYTES / 2);
    REQUIRE(count->size <= 4, "%s: %s is too long", stanza->place, count_name);
    memcpy(envelope.iv + 4 - count->size, count->bytes, count->size);
    envelope.iv[4] = (uint8_t)(bearer * 8 + direction * 4);
    if (stanza_text(stanza, "Block1") != NULL)
        envelope.iv[5] = 0x0f;
    if (stanza_text(stanza, "Keystream") != NULL)
        envelope.iv[5] = 0xff;
    stanza_copy(stanza, "CA", envelope.iv + 5, 1);
    stanza_copy(stanza, "CE", envelope.iv + 6, 2);
    return envelope;
}

static void check_kgcore(const struct offer *offer, const struct stanza *stanza)
{
    const bool is_a5 = stanza_text(stanza, "Block1") != NULL;
    const bool is_gea = stanza_text(stanza, "Keystream") != NULL;
    const bool is_f8 = stanza_text(stanza, "Ciphertext") != NULL;
    const size_t bits = is_a5    ? (size_t)2 * A5_BLOCK_BITS
                        : is_gea ? 8 * stanza_number(stanza, "Bytes")
                                 : stanza_number(stanza, "Bits");
    const size_t size = (bits + 7) / 8;
    struct envelope envelope = kgcore_envelope(stanza);

    REQUIRE(size <= sizeof output, "%s: too long", stanza->place);
    memset(output, 0, size);
    stanza_copy(stanza, "Plaintext", output, size);
    bool ok = message_run(offer->evp, &envelope, ENCRYPT, output, output, size, either_feeding());

    if (is_a5) {
        ok = ok && output_has_bits(0, stanza_hex(stanza, "Block1"), A5_BLOCK_BITS) &&
             output_has_bits(A5_BLOCK_BITS, stanza_hex(stanza, "Block2"), A5_BLOCK_BITS);
    } else {
        const char *answer = is_f8 ? "Ciphertext" : is_gea ? "Keystream" : "Output";

        ok = ok && output_has_bits(0, stanza_hex(stanza, answer), bits);
    }
    CHECK(ok, "%s: %s is wrong", stanza->place, offer->label);
}

static void check_f9(const struct setup *setup, EVP_MAC *mac, const struct stanza *stanza)
{
    const struct stanza_field *key = stanza_hex(stanza, "Key");
    const struct stanza_field *message = stanza_hex(stanza, "Message");
    const struct stanza_field *expected = stanza_hex(stanza, "Mac");
    const size_t cut = random_below(message->size + 1);
    unsigned direction = (unsigned)stanza_number(stanza, "Direction");
    size_t bits = stanza_number(stanza, "Bits");
    size_t size = 0;
    uint8_t iv[8] = {0};
    const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, iv, sizeof iv),
                                 OSSL_PARAM_uint("direction", &direction),
                                 OSSL_PARAM_size_t("bits", &bits), OSSL_PARAM_END};
    EVP_MAC_CTX *context = EVP_MAC_CTX_new(mac);

    stanza_copy(stanza, "Count", iv, 4);
    stanza_copy(stanza, "Fresh", iv + 4, 4);
    CHECK(EVP_MAC_init(context, key->bytes, key->size, params) == 1 &&
              EVP_MAC_update(context, message->bytes, cut) == 1 &&
              EVP_MAC_update(context, message->bytes + cut, message->size - cut) == 1 &&
              EVP_MAC_final(context, output, &size, sizeof output) == 1 && size == expected->size &&
              memcmp(output, expected->bytes, size) == 0,
          "%s: KASUMI-F9 [%s] is wrong", stanza->place, setup->label);
    EVP_MAC_CTX_free(context);
}

static void check_digest(const struct setup *setup, EVP_MD *digest, const struct stanza *stanza)
{
    const struct stanza_field *input = stanza_hex(stanza, "Input");
    const struct stanza_field *expected = stanza_hex(stanza, "Output");
    const size_t cut = random_below(input->size + 1);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    unsigned size = 0;

    CHECK(EVP_DigestInit_ex2(context, digest, NULL) == 1 &&
              EVP_DigestUpdate(context, input->bytes, cut) == 1 &&
              EVP_DigestUpdate(context, input->bytes + cut, input->size - cut) == 1 &&
              EVP_DigestFinal_ex(context, output, &size) == 1 && size == expected->size &&
              memcmp(output, expected->bytes, size) == 0,
          "%s: %s [%s] is wrong", stanza->place, algorithm_of(stanza), setup->label);
    EVP_MD_CTX_free(context);
}

static void check_digest_kernel(const struct setup *setup, const EVP_MD *digest)
{
    const struct kernel_policy policy = {
        setup->features, .constant_time = setup_constant_time(setup), .profile = this_cpu_profile(),
        .avoids_512_bits = this_cpu_avoids_512_bits()};
    char kernel[64] = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("kernel", kernel, sizeof kernel), OSSL_PARAM_END};
    EVP_MD_CTX *context = EVP_MD_CTX_new();

    REQUIRE(EVP_DigestInit_ex2(context, digest, NULL) == 1 &&
                EVP_MD_CTX_get_params(context, params) == 1,
            "%s names no kernel", EVP_MD_get0_name(digest));
    for (const struct digest *const *ours = all_digests; *ours != NULL; ours++)
        if (EVP_MD_is_a(digest, (*ours)->name))
            CHECK(strcmp(kernel, digest_choose(*ours, &policy).kernel->name) == 0,
                  "%s [%s] runs on %s", (*ours)->name, setup->label, kernel);
    EVP_MD_CTX_free(context);
}

static bool check_digests(const struct setup *setup, const struct stanza *first, size_t count)
{
    EVP_MD *digest = EVP_MD_fetch(setup->library, algorithm_of(first), "provider=sliced");

    if (digest == NULL)
        return false;
    REQUIRE(EVP_MD_get0_provider(digest) == setup->sliced, "%s is not ours", algorithm_of(first));
    check_digest_kernel(setup, digest);
    for (size_t i = 0; i < count; i++)
        check_digest(setup, digest, first + i);
    EVP_MD_free(digest);
    return true;
}

static bool check_macs(const struct setup *setup, const struct stanza *first, size_t count)
{
    EVP_MAC *mac = EVP_MAC_fetch(setup->library, algorithm_of(first), "provider=sliced");

    if (mac == NULL)
        return false;
    REQUIRE(EVP_MAC_get0_provider(mac) == setup->sliced, "%s is not ours", algorithm_of(first));
    for (size_t i = 0; i < count; i++)
        check_f9(setup, mac, first + i);
    EVP_MAC_free(mac);
    return true;
}

static bool check_ciphers(const struct setup *setup, const struct stanza *first, size_t count)
{
    struct offer offer;

    if (!offer_open(&offer, setup, algorithm_of(first)))
        return false;
    const bool is_concerned = offer_concerns_setup(&offer);

    for (size_t i = 0; is_concerned && i < count; i++) {
        if (is_sealing_mode(offer.mode))
            check_sealing(&offer, first + i);
        else if (stanza_text(first + i, "Cipher") != NULL)
            check_cipher(&offer, first + i);
        else
            check_kgcore(&offer, first + i);
    }
    offer_close(&offer);
    return is_concerned;
}

/* Checks stanzas that share an algorithm, and returns whether the setup serves it. */
static bool check_group(const struct setup *setup, const struct stanza *first, size_t count)
{
    const struct cipher *only = setup->only_cipher;

    if (only != NULL && strncmp(algorithm_of(first), only->name, strlen(only->name)) != 0)
        return false;
    if (stanza_text(first, "Digest") != NULL)
        return check_digests(setup, first, count);
    if (stanza_text(first, "Hmac") != NULL || stanza_text(first, "Pbkdf2") != NULL)
        return check_keyed_hash_answers(setup, first, count);
    if (stanza_text(first, "Poly1305") != NULL)
        return check_poly1305_answers(setup, first, count);
    if (stanza_text(first, "Mac") != NULL)
        return check_macs(setup, first, count);
    return check_ciphers(setup, first, count);
}

static size_t group_size(size_t first)
{
    const char *algorithm = algorithm_of(&vectors.stanzas[first]);
    size_t end = first + 1;

    while (end < vectors.count && strcmp(algorithm_of(&vectors.stanzas[end]), algorithm) == 0)
        end++;
    return end - first;
}

static void check_setup(const struct setup *setup)
{
    for (size_t i = 0; i < vectors.count; i += group_size(i)) {
        answered[i] |= check_group(setup, &vectors.stanzas[i], group_size(i));
        ERR_clear_error();
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: known_answers FOLDER\n", stderr);
        return EXIT_FAILURE;
    }
    stanzas_read_folder(&vectors, argv[1]);
    if (vectors.count == 0) {
        skip("known answers: there are no vector files in %s", argv[1]);
        return check_summary();
    }
    answered = calloc(vectors.count, sizeof *answered);
    REQUIRE(answered != NULL, "out of memory");
    for_each_setup(check_setup);
    for (size_t i = 0; i < vectors.count; i += group_size(i))
        if (!answered[i])
            skip("%s: the module does not offer %s", vectors.stanzas[i].place,
                 algorithm_of(&vectors.stanzas[i]));
    free(answered);
    stanzas_free(&vectors);
    return check_summary();
}
