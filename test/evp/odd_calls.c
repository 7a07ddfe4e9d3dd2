/* Unusual calls that OpenSSL gets right, and that random episodes seldom or never make. */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/support/tls.h"
#include "evp/support/twin.h"
#include "support/check.h"

enum {
    TEXT_BYTES = 160,
    UNANSWERED = 7,
};

static uint8_t text[MOST_CALL_BYTES];
static struct envelope envelope;

static const struct call final = {.kind = CALL_FINAL};

static void start(struct twin *twin, int encrypting)
{
    twin_succeeds(twin, (struct call){CALL_RESET, envelope.key, envelope.iv, .number = encrypting});
}

static void set_number(struct twin *twin, const char *name, size_t value)
{
    twin_succeeds(twin, (struct call){CALL_SET, .param = OSSL_PARAM_size_t(name, &value)});
}

/* The whole blocks are done, and the call succeeds. CBC encryption is in hazards.c. */
static void check_part_of_block(struct twin *twin, int encrypting)
{
    const size_t block = twin->offer->cipher->block_bytes;

    for (size_t size = 1; size < 3 * block; size++) {
        const struct call call = {CALL_ONE_SHOT, .data = text, .size = size};

        start(twin, encrypting);
        CHECK(side_call(&twin->ours, call)->status == side_call(&twin->stock, call)->status &&
                  twin->ours.last.succeeded &&
                  memcmp(twin->ours.last.bytes, twin->stock.last.bytes, size / block * block) == 0,
              "%s differs from OpenSSL on %zu bytes in one shot", twin->offer->label, size);
    }
}

/* A key for the other direction does no harm until a block runs. */
static void check_turning_without_text(struct twin *twin, int encrypting)
{
    start(twin, !encrypting);
    twin_succeeds(twin, (struct call){CALL_INIT, .number = encrypting});
    twin_succeeds(twin, (struct call){CALL_PADDING, .number = 0});
    twin_succeeds(twin, final);
    twin_succeeds(twin, (struct call){CALL_UPDATE, .data = text, .size = 3});
    twin_call(twin, final);
    twin_succeeds(twin, (struct call){CALL_PADDING, .number = 1});
}

/* Only opening a CBC record minds the size. Without padding, the MAC stays in the record. */
static void check_mac_size(struct twin *twin, size_t mac_bytes)
{
    const bool is_padded = is_block_mode(twin->offer->mode);
    const struct call record = {CALL_UPDATE, .data = text, .size = TEXT_BYTES, .in_place = true};

    for (int encrypting = 0; encrypting < 2; encrypting++) {
        start(twin, encrypting);
        set_number(twin, OSSL_CIPHER_PARAM_TLS_VERSION, TLS_1_2);
        set_number(twin, OSSL_CIPHER_PARAM_TLS_MAC_SIZE, mac_bytes);
        twin_call(twin, record);
        CHECK(twin->ours.last.succeeded == (encrypting || (!is_padded && mac_bytes <= TEXT_BYTES)),
              "%s gives the wrong answer with a MAC of %zu bytes", twin->offer->label, mac_bytes);
        if (encrypting || !twin->ours.last.succeeded)
            continue;

        void *mac = NULL;
        OSSL_PARAM params[] = {OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_TLS_MAC, &mac, mac_bytes),
                               OSSL_PARAM_END};

        for (size_t i = 0; i < 2; i++) {
            const struct twin_side *side = i == 0 ? &twin->ours : &twin->stock;

            CHECK(EVP_CIPHER_CTX_get_params(side->context, params) == 1 &&
                      mac == side->last.bytes + TEXT_BYTES - mac_bytes,
                  "%s does not point to a MAC of %zu bytes", twin->offer->label, mac_bytes);
        }
    }
}

static void check_record_in_bits(struct twin *twin)
{
    start(twin, 0);
    set_number(twin, OSSL_CIPHER_PARAM_USE_BITS, 1);
    set_number(twin, OSSL_CIPHER_PARAM_TLS_VERSION, TLS_1_2);
    twin_succeeds(twin, (struct call){CALL_UPDATE, .data = text, .size = 16, .in_place = true});
}

/* Each IV makes a message, up to a carry through all but the first byte. */
static void check_counting_in_short_iv(struct twin *twin, int iv_bytes)
{
    uint8_t iv[MAX_BLOCK_BYTES];

    memset(iv, 0xff, sizeof iv);
    iv[0] = 5;
    iv[iv_bytes - 1]--;
    start(twin, 1);
    twin_succeeds(twin, control_call(EVP_CTRL_AEAD_SET_IVLEN, iv_bytes, NULL));
    twin_succeeds(twin, control_call(EVP_CTRL_GCM_SET_IV_FIXED, -1, iv));
    for (size_t message = 0; message < 4; message++) {
        twin_succeeds(twin, control_call(EVP_CTRL_GCM_IV_GEN, iv_bytes, text));
        twin_succeeds(twin, (struct call){CALL_UPDATE, .data = text, .size = 20});
        twin_succeeds(twin, final);
        twin_succeeds(twin, control_call(EVP_CTRL_AEAD_GET_TAG, FULL_TAG_BYTES, text));
    }
}

/* Which of the two counts depends on the version. From 3.6 OpenSSL refuses the list. */
static void check_repeated_param(struct twin *twin, const char *name, size_t first, size_t second)
{
    const OSSL_PARAM twice[] = {OSSL_PARAM_size_t(name, &first), OSSL_PARAM_size_t(name, &second),
                                OSSL_PARAM_END};
    const struct call get = {CALL_GET, .param = OSSL_PARAM_size_t(name, NULL)};

    start(twin, 1);
    CHECK(EVP_CIPHER_CTX_set_params(twin->ours.context, twice) == 1, "%s refuses %s twice",
          twin->offer->label, name);
    if (EVP_CIPHER_CTX_set_params(twin->stock.context, twice) == 1)
        twin_succeeds(twin, get);
    ERR_clear_error();
}

static int answer_to(EVP_CIPHER *cipher, const char *name)
{
    int answer = UNANSWERED;

    CHECK(EVP_CIPHER_get_params(cipher,
                                (OSSL_PARAM[]){OSSL_PARAM_int(name, &answer), OSSL_PARAM_END}) == 1,
          "%s fails when asked for %s", EVP_CIPHER_get0_name(cipher), name);
    return answer;
}

/* We are not told which version asks, so we answer as the newest does. */
static void check_newer_param(const struct twin *twin, const char *name, unsigned first_minor,
                              int answer)
{
    const bool stock_knows = OPENSSL_version_major() > 3 || OPENSSL_version_minor() >= first_minor;

    CHECK(answer_to(twin->ours.cipher, name) == answer &&
              answer_to(twin->stock.cipher, name) == (stock_knows ? answer : UNANSWERED),
          "%s gives the wrong answer to %s", twin->offer->name, name);
}

static void check_classic(struct twin *twin)
{
    const enum offer_mode mode = twin->offer->mode;

    for (int encrypting = 0; encrypting < 2 && is_block_mode(mode); encrypting++) {
        if (mode == AS_ECB || !encrypting)
            check_part_of_block(twin, encrypting);
        check_turning_without_text(twin, encrypting);
    }
    if (!is_block_mode(mode))
        check_mac_size(twin, 20);
    check_mac_size(twin, EVP_MAX_MD_SIZE + 1);
    check_mac_size(twin, TEXT_BYTES + 1);
    if (mode == AS_CFB1 && strcmp(twin->offer->name, "DES-CFB1") != 0)
        check_record_in_bits(twin);
    check_repeated_param(twin, OSSL_CIPHER_PARAM_PADDING, 0, 1);
}

static void check_offer(const struct offer *offer)
{
    const bool is_triple_des = offer->algorithm->family == FAMILY_DES && offer->key_bytes > 8;
    struct twin twin;

    if (!twin_open(&twin, offer))
        return;
    envelope = random_envelope(offer);
    check_newer_param(&twin, "decrypt-only", 4, is_triple_des ? 0 : UNANSWERED);
    check_newer_param(&twin, "encrypt-then-mac", 6, 0);
    if (offer->mode == AS_GCM) {
        for (int iv_bytes = 1; iv_bytes <= NONCE_BYTES; iv_bytes++)
            check_counting_in_short_iv(&twin, iv_bytes);
        check_repeated_param(&twin, OSSL_CIPHER_PARAM_AEAD_IVLEN, 13, 14);
    } else if (offer->mode != AS_XTS) {
        check_classic(&twin);
    }
    twin_close(&twin);
}

/* S/MIME asks for `micalg`, and uses a name of its own only if the digest says that it has none. */
static int micalg_status(OSSL_LIB_CTX *library, const char *name, const char *query)
{
    EVP_MD *digest = EVP_MD_fetch(library, name, query);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    char micalg[64] = "";

    REQUIRE(digest != NULL && EVP_DigestInit_ex2(context, digest, NULL) == 1, "no %s", name);

    const int status = EVP_MD_CTX_ctrl(context, EVP_MD_CTRL_MICALG, sizeof micalg, micalg);

    EVP_MD_CTX_free(context);
    EVP_MD_free(digest);
    return status;
}

/* OpenSSL knows these OIDs, though it has no such cipher. */
static void check_camellia_gcm_oids(const struct setup *setup)
{
    static const int nids[] = {NID_camellia_128_gcm, NID_camellia_192_gcm, NID_camellia_256_gcm};

    for (size_t i = 0; i < COUNT_OF(nids); i++) {
        char oid[64];

        REQUIRE(OBJ_obj2txt(oid, sizeof oid, OBJ_nid2obj(nids[i]), 1) > 0, "no OID");

        EVP_CIPHER *cipher = try_fetch_cipher(setup->library, oid, NULL);

        CHECK(has_kernel(cipher) && strcmp(EVP_CIPHER_get0_name(cipher), OBJ_nid2sn(nids[i])) == 0,
              "%s does not find %s", oid, OBJ_nid2sn(nids[i]));
        EVP_CIPHER_free(cipher);
    }
}

int main(void)
{
    struct setup required = setup_open((struct setup_settings){.constant_time = "required"});

    random_fill(text, sizeof text);
    for_each_name(check_offer);
    for (size_t i = 0; i < ALGORITHM_COUNT; i++) {
        const char *name = first_name_of(&all_algorithms[i]);

        if (digest_of(&all_algorithms[i]) != NULL)
            CHECK(micalg_status(required.library, name, "provider=sliced") ==
                      micalg_status(stock_library(), name, NULL),
                  "%s and OpenSSL differ on micalg", name);
    }
    check_camellia_gcm_oids(&required);
    setup_close(&required);
    return check_summary();
}
