/* Which names are served, and that each has OpenSSL's aliases, OIDs, constants and parameters. */
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/bytes.h"
#include "evp/support/offer.h"
#include "support/check.h"

static void expect_name(const struct setup *setup, const char *stem, enum offer_mode mode,
                        size_t key_bytes, size_t block_bytes)
{
    const size_t iv_bytes = mode == AS_ECB ? 0 : mode == AS_GCM ? 12 : block_bytes;
    const size_t unit = is_block_mode(mode) ? block_bytes : 1;
    struct offer offer;
    char name[64];

    snprintf(name, sizeof name, "%s-%s", stem, offer_mode_name(mode));
    if (!CHECK(offer_open(&offer, setup, name), "%s [%s] is not served", name, setup->label))
        return;
    CHECK(strcmp(offer.name, name) == 0 && offer.key_bytes == key_bytes &&
              offer.iv_bytes == iv_bytes && (size_t)EVP_CIPHER_get_block_size(offer.evp) == unit,
          "%s has the wrong first name or sizes", name);
    offer_close(&offer);
}

static void expect_classic_modes(const struct setup *setup, const char *stem, size_t key_bytes,
                                 size_t block_bytes)
{
    static const enum offer_mode modes[] = {AS_ECB, AS_CBC, AS_CTR, AS_CFB, AS_CFB8, AS_OFB};

    for (size_t i = 0; i < COUNT_OF(modes); i++)
        expect_name(setup, stem, modes[i], key_bytes, block_bytes);
}

static void expect_wide_cipher(const struct setup *setup, const char *name)
{
    for (size_t bits = 128; bits <= 256; bits += 64) {
        char stem[32];

        snprintf(stem, sizeof stem, "%s-%zu", name, bits);
        expect_classic_modes(setup, stem, bits / 8, 16);
        expect_name(setup, stem, AS_GCM, bits / 8, 16);
        if (bits != 192)
            expect_name(setup, stem, AS_XTS, bits / 4, 16);
    }
}

static void expect_sm4_and_aria(const struct setup *setup)
{
    static const enum offer_mode sm4_modes[] = {AS_ECB, AS_CBC, AS_CTR, AS_CFB,
                                                AS_OFB, AS_XTS, AS_GCM};
    static const char *const arias[] = {"ARIA-128", "ARIA-192", "ARIA-256"};

    for (size_t i = 0; i < COUNT_OF(sm4_modes) && !stock_keeps_sm4(); i++)
        expect_name(setup, "SM4", sm4_modes[i], sm4_modes[i] == AS_XTS ? 32 : 16, 16);
    for (size_t i = 0; i < COUNT_OF(arias); i++) {
        expect_classic_modes(setup, arias[i], 16 + 8 * i, 16);
        expect_name(setup, arias[i], AS_CFB1, 16 + 8 * i, 16);
        expect_name(setup, arias[i], AS_GCM, 16 + 8 * i, 16);
    }
}

/* The released names are spelt here, so that a row cannot drop out of the list unnoticed. */
static void expect_every_name_unless_preferred(const struct setup *setup)
{
    static const char *const wide[] = {"AES", "CAMELLIA", "SERPENT", "TWOFISH"};
    static const struct {
        const char *stem;
        size_t key_bytes;
    } narrow[] = {{"BF", 16},       {"DES", 8},     {"DES-EDE", 16},
                  {"DES-EDE3", 24}, {"KASUMI", 16}, {"MISTY1", 16}};

    if (setup_constant_time(setup) == CONSTANT_TIME_PREFERRED)
        return;
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        expect_wide_cipher(setup, wide[i]);
    for (size_t i = 0; i < COUNT_OF(narrow); i++)
        expect_classic_modes(setup, narrow[i].stem, narrow[i].key_bytes, 8);
    expect_sm4_and_aria(setup);
}

static const char *after_first_name(const char *names)
{
    const char *colon = strchr(names, ':');

    return colon != NULL ? colon + 1 : NULL;
}

static bool has_first_name_of(const char *names, const char *other)
{
    const size_t length = strcspn(other, ":");

    for (; names != NULL; names = after_first_name(names))
        if (strcspn(names, ":") == length && strncasecmp(names, other, length) == 0)
            return true;
    return false;
}

static size_t names_in_common(const char *names, const char *others)
{
    size_t count = 0;

    for (; others != NULL; others = after_first_name(others))
        count += has_first_name_of(names, others);
    return count;
}

static const OSSL_ALGORITHM *table_of(const OSSL_PROVIDER *provider, int operation)
{
    static const OSSL_ALGORITHM empty = {0};
    int no_cache = 0;
    const OSSL_ALGORITHM *table = OSSL_PROVIDER_query_operation(provider, operation, &no_cache);

    return table != NULL ? table : &empty;
}

/* The tables themselves, since fetching merges the aliases of all providers. */
static int compare_aliases(OSSL_PROVIDER *stock, void *sliced)
{
    static const int operations[] = {OSSL_OP_CIPHER, OSSL_OP_DIGEST, OSSL_OP_MAC, OSSL_OP_KDF};

    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        const OSSL_ALGORITHM *stock_table = table_of(stock, operations[i]);

        for (const OSSL_ALGORITHM *entry = table_of(sliced, operations[i]);
             entry->algorithm_names != NULL; entry++) {
            const char *ours = entry->algorithm_names;

            CHECK(strstr(entry->property_definition, "provider=sliced") != NULL,
                  "%s lacks provider=sliced", ours);
            for (size_t j = 0; stock_table[j].algorithm_names != NULL; j++) {
                const char *theirs = stock_table[j].algorithm_names;
                const size_t common = names_in_common(ours, theirs);

                if (common > 0)
                    CHECK(common == names_in_common(theirs, theirs) &&
                              strncmp(ours, theirs, strcspn(theirs, ":")) == 0,
                          "we have %s where OpenSSL has %s", ours, theirs);
            }
        }
    }
    return 1;
}

static void expect_listed(const struct offer *offer, const OSSL_PARAM *ours,
                          const OSSL_PARAM *theirs, const char *list)
{
    for (; theirs != NULL && theirs->key != NULL; theirs++) {
        const OSSL_PARAM *match = OSSL_PARAM_locate_const(ours, theirs->key);

        /* OpenSSL 3 gives CCM the lists of GCM, and ignores these. */
        if (offer->mode == AS_CCM &&
            strstr("tlsivgen tlsivinv iv-generated", theirs->key) != NULL &&
            strlen(theirs->key) > 2)
            continue;
        CHECK(match != NULL, "%s: %s is not %s", offer->name, theirs->key, list);
    }
}

static void compare_with_twin(const struct offer *offer, const EVP_CIPHER *twin)
{
    const EVP_CIPHER *ours = offer->evp;

    CHECK(EVP_CIPHER_get_key_length(ours) == EVP_CIPHER_get_key_length(twin) &&
              EVP_CIPHER_get_iv_length(ours) == EVP_CIPHER_get_iv_length(twin) &&
              EVP_CIPHER_get_block_size(ours) == EVP_CIPHER_get_block_size(twin),
          "%s has other sizes than OpenSSL's", offer->name);
    CHECK(EVP_CIPHER_get_nid(ours) == EVP_CIPHER_get_nid(twin) &&
              EVP_CIPHER_get_type(ours) == EVP_CIPHER_get_type(twin),
          "%s has another NID than OpenSSL's", offer->name);
    CHECK(EVP_CIPHER_get_flags(ours) == EVP_CIPHER_get_flags(twin),
          "%s has flags %#lx, and OpenSSL's %#lx", offer->name, EVP_CIPHER_get_flags(ours),
          EVP_CIPHER_get_flags(twin));
    expect_listed(offer, EVP_CIPHER_gettable_ctx_params(ours), EVP_CIPHER_gettable_ctx_params(twin),
                  "gettable");
    expect_listed(offer, EVP_CIPHER_settable_ctx_params(ours), EVP_CIPHER_settable_ctx_params(twin),
                  "settable");
}

/* A name that OpenSSL lacks must look like AES in the same mode. */
static void compare_with_aes(const struct offer *offer)
{
    const unsigned long kept = EVP_CIPH_MODE | EVP_CIPH_CUSTOM_IV | EVP_CIPH_FLAG_AEAD_CIPHER;
    char name[64];

    snprintf(name, sizeof name, "AES-128-%s", offer_mode_name(offer->mode));
    EVP_CIPHER *aes = try_fetch_cipher(stock_library(), name, NULL);

    if (aes != NULL)
        CHECK((EVP_CIPHER_get_flags(offer->evp) & kept) == (EVP_CIPHER_get_flags(aes) & kept),
              "%s has other flags than %s", offer->name, name);
    EVP_CIPHER_free(aes);
}

static void check_constants(const struct offer *offer)
{
    const OSSL_PARAM *gettable = EVP_CIPHER_gettable_ctx_params(offer->evp);
    EVP_CIPHER *twin = try_fetch_cipher(stock_library(), offer->name, NULL);

    if (twin != NULL)
        compare_with_twin(offer, twin);
    else
        compare_with_aes(offer);
    EVP_CIPHER_free(twin);
    CHECK(OSSL_PARAM_locate_const(gettable, "kernel") != NULL &&
              OSSL_PARAM_locate_const(gettable, "constant-time") != NULL,
          "%s does not list its own parameters", offer->name);
}

/* CMS and PKCS#12 name their ciphers by OID. */
static void check_fetch_by_oid(const struct offer *offer)
{
    const ASN1_OBJECT *object = OBJ_nid2obj(EVP_CIPHER_get_nid(offer->evp));
    char oid[64];

    if (object == NULL || OBJ_obj2txt(oid, sizeof oid, object, 1) <= 0)
        return;
    EVP_CIPHER *stock = try_fetch_cipher(stock_library(), oid, NULL);
    EVP_CIPHER *ours = try_fetch_cipher(offer->setup->library, oid, "?provider=sliced");

    if (stock != NULL)
        CHECK(has_kernel(ours) && EVP_CIPHER_is_a(ours, EVP_CIPHER_get0_name(stock)),
              "%s does not find our %s", oid, offer->name);
    EVP_CIPHER_free(stock);
    EVP_CIPHER_free(ours);
}

int main(void)
{
    struct setup required = setup_open_alone((struct setup_settings){.constant_time = "required"});

    OSSL_PROVIDER_do_all(stock_library(), compare_aliases, required.sliced);
    setup_close(&required);
    for_each_tier(expect_every_name_unless_preferred);
    for_each_name(check_constants);
    for_each_name(check_fetch_by_oid);
    for_each_sealer_name(check_constants);
    for_each_sealer_name(check_fetch_by_oid);
    return check_summary();
}
