#include "evp/support/offer.h"

#include <openssl/core_dispatch.h>
#include <stdio.h>
#include <string.h>

#include "modes/aead/gcm.h"
#include "support/check.h"
#include "support/emulated.h"
#include "support/kernel_lookup.h"

const char *offer_mode_name(enum offer_mode mode)
{
    static const char *const names[OFFER_MODE_COUNT] = {
        [AS_ECB] = "ECB",     [AS_CBC] = "CBC",         [AS_CTR] = "CTR",
        [AS_CFB] = "CFB",     [AS_CFB8] = "CFB8",       [AS_CFB1] = "CFB1",
        [AS_OFB] = "OFB",     [AS_GCM] = "GCM",         [AS_XTS] = "XTS",
        [AS_F8] = "F8",       [AS_GCM_SIV] = "GCM-SIV", [AS_SIV] = "SIV",
        [AS_OCB] = "OCB",     [AS_CCM] = "CCM",         [AS_POLY1305] = "POLY1305",
        [AS_CTS] = "CBC-CTS", [AS_WRAP] = "WRAP",       [AS_WRAP_PAD] = "WRAP-PAD",
    };

    return names[mode];
}

/* The longest that follows a dash in the name. OFFER_MODE_COUNT for a bare stream cipher. */
static enum offer_mode mode_in(const char *name)
{
    enum offer_mode found = OFFER_MODE_COUNT;
    size_t longest = 0;

    for (enum offer_mode mode = 0; mode < OFFER_MODE_COUNT; mode++) {
        const char *text = offer_mode_name(mode);
        const char *place = strcasestr(name, text);

        if (place != NULL && place > name && place[-1] == '-' && strlen(text) > longest) {
            found = mode;
            longest = strlen(text);
        }
    }
    return found;
}

const char *first_name_of(const struct algorithm *algorithm)
{
    static _Thread_local char name[64];

    snprintf(name, sizeof name, "%.*s", (int)strcspn(algorithm->names, ":"), algorithm->names);
    return name;
}

const struct algorithm *algorithm_called(const char *name)
{
    const size_t length = strlen(name);

    for (size_t i = 0; i < ALGORITHM_COUNT; i++)
        if (strcspn(all_algorithms[i].names, ":") == length &&
            memcmp(all_algorithms[i].names, name, length) == 0)
            return &all_algorithms[i];
    return NULL;
}

static const struct algorithm *listed_cipher(const char *name)
{
    const struct algorithm *algorithm = algorithm_called(name);

    if (algorithm == NULL)
        REQUIRE(false, "%s: no such cipher in the list", name);
    return algorithm;
}

bool offer_may_cache_counters(const struct offer *offer)
{
    if (offer->mode != AS_CTR && offer->mode != AS_GCM)
        return false;

    const struct kernel *bulk = offer->kernels[ENCRYPT];
    const struct gcm_kernel *fused = first_kernel(kernels_of(KERNEL_GCM, bulk));

    return bulk->caching_ctr != NULL || (fused != NULL && fused->crypt_caching[ENCRYPT] != NULL);
}

bool offer_may_use_cache(const struct offer *offer)
{
    return offer_may_cache_counters(offer) && !setup_requires_constant_time(offer->setup);
}

size_t offer_widest_batch(const struct offer *offer)
{
    size_t widest = 1;

    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
        if (offer->kernels[direction] != NULL && offer->kernels[direction]->batch > widest)
            widest = offer->kernels[direction]->batch;
    return widest;
}

struct kernel_report report_of(EVP_CIPHER_CTX *context)
{
    struct kernel_report report = {.constant_time = -1};
    OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string("kernel", report.name, sizeof report.name - 1),
        OSSL_PARAM_utf8_string("ghash-kernel", report.hash_name, sizeof report.hash_name - 1),
        OSSL_PARAM_utf8_string("poly1305-kernel", report.hash_name, sizeof report.hash_name - 1),
        OSSL_PARAM_int("constant-time", &report.constant_time), OSSL_PARAM_END};

    REQUIRE(EVP_CIPHER_CTX_get_params(context, params) == 1 && report.name[0] != '\0' &&
                (report.constant_time == 0 || report.constant_time == 1),
            "%s does not report its kernel", EVP_CIPHER_CTX_get0_name(context));
    return report;
}

static struct kernel_report report_for(const struct offer *offer, enum direction direction)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    uint8_t key[MOST_KEY_BYTES];

    for (size_t i = 0; i < sizeof key; i++)
        key[i] = (uint8_t)i;
    REQUIRE(EVP_CipherInit_ex2(context, offer->evp, key, NULL, direction == ENCRYPT, NULL) == 1,
            "%s [%s] refuses a key", offer->name, offer->setup->label);
    const struct kernel_report report = report_of(context);

    EVP_CIPHER_CTX_free(context);
    return report;
}

static const struct kernel_traits *allowed_kernel(const struct offer *offer,
                                                  struct kernel_walk kernels, const char *name)
{
    const struct setup *setup = offer->setup;
    const struct kernel_traits *kernel = kernel_called(kernels, name);

    if (kernel == NULL)
        REQUIRE(false, "%s: there is no kernel %s", offer->label, name);
    CHECK((kernel->needs & ~setup->features) == 0, "%s uses a disabled feature", offer->label);
    CHECK(setup->settings.kernels != NULL || !kernel->by_name_only, "%s was not asked for",
          offer->label);
    return kernel;
}

static const struct kernel *checked_kernel(const struct offer *offer,
                                           const struct kernel_report *report)
{
    const struct setup *setup = offer->setup;
    const bool names_kernels = setup->settings.kernels != NULL;

    if (setup_promises_constant_time(setup) ||
        (offer->algorithm->family == FAMILY_AES && !names_kernels))
        CHECK(report->constant_time == 1, "%s is not constant-time", offer->label);
    if (offer->mode == AS_F8 || offer->cipher == NULL)
        return NULL;

    const struct kernel_traits *kernel =
        allowed_kernel(offer, cipher_kernels(offer->cipher), report->name);

    CHECK(kernel->constant_time || report->constant_time == 0, "%s claims to be constant-time",
          offer->label);
    return (const struct kernel *)kernel;
}

bool offer_open(struct offer *offer, const struct setup *setup, const char *name)
{
    *offer =
        (struct offer){setup, .evp = try_fetch_cipher(setup->library, name, "provider=sliced")};
    if (!has_kernel(offer->evp)) {
        offer_close(offer);
        return false;
    }
    REQUIRE(EVP_CIPHER_get0_provider(offer->evp) == setup->sliced, "%s is not ours", name);
    offer->name = EVP_CIPHER_get0_name(offer->evp);
    offer->algorithm = listed_cipher(offer->name);
    offer->cipher = cipher_of(offer->algorithm);
    offer->mode = mode_in(offer->name);
    offer->key_bytes = (size_t)EVP_CIPHER_get_key_length(offer->evp);
    offer->iv_bytes = (size_t)EVP_CIPHER_get_iv_length(offer->evp);

    const struct kernel_report encrypting = report_for(offer, ENCRYPT);
    const struct kernel_report decrypting = report_for(offer, DECRYPT);

    snprintf(offer->label, sizeof offer->label, "%s on %s/%s %s [%s]", offer->name, encrypting.name,
             decrypting.name, encrypting.hash_name, setup->label);
    offer->kernels[ENCRYPT] = checked_kernel(offer, &encrypting);
    offer->kernels[DECRYPT] = checked_kernel(offer, &decrypting);
    if (offer->mode == AS_GCM || offer->mode == AS_GCM_SIV)
        offer->ghash = allowed_kernel(offer, ghash_kernels(), encrypting.hash_name);
    return true;
}

void offer_close(struct offer *offer)
{
    EVP_CIPHER_free(offer->evp);
    offer->evp = NULL;
}

static bool ran_on_real_cpu(const struct offer *offer)
{
    return offer->kernels[ENCRYPT] != NULL &&
           tested_without_emulator(offer->kernels[ENCRYPT]->traits.needs |
                                   offer->kernels[DECRYPT]->traits.needs |
                                   (offer->ghash != NULL ? offer->ghash->needs : 0));
}

bool offer_concerns_setup(const struct offer *offer)
{
    const struct setup *setup = offer->setup;
    const char *named = setup->settings.kernels;

    if (setup->is_one_of_many && ran_on_real_cpu(offer))
        return false;
    if (setup->only_if_stricter)
        return offer_may_cache_counters(offer);
    if (setup->only_gcm)
        return offer->ghash != NULL && CHECK(strcmp(offer->ghash->name, named) == 0,
                                             "%s ignores the setting", offer->label);
    if (setup->only_cipher == NULL)
        return true;
    if (offer->cipher != setup->only_cipher)
        return false;
    return offer->mode == AS_F8 || strcmp(offer->kernels[ENCRYPT]->traits.name, named) == 0 ||
           strcmp(offer->kernels[DECRYPT]->traits.name, named) == 0;
}

/* Goes through the names that `setup` lists, and takes each from `first_choice` if that has it. */
static void walk(const struct setup *setup, const struct setup *first_choice, bool seals,
                 offer_fn *visit)
{
    int no_cache = 0;
    const OSSL_ALGORITHM *table =
        OSSL_PROVIDER_query_operation(setup->sliced, OSSL_OP_CIPHER, &no_cache);
    size_t visits = 0;

    for (const OSSL_ALGORITHM *entry = table; entry != NULL && entry->algorithm_names != NULL;
         entry++) {
        const char *names = entry->algorithm_names;
        struct offer offer;
        char name[64];

        snprintf(name, sizeof name, "%.*s", (int)strcspn(names, ":"), names);
        const enum offer_mode mode = mode_in(name);

        if (mode == OFFER_MODE_COUNT || is_sealing_mode(mode) != seals ||
            is_passed_on(setup, name) ||
            (setup->only_cipher != NULL && cipher_of(listed_cipher(name)) != setup->only_cipher))
            continue;
        /* OpenSSL silently drops an entry that has another algorithm's alias. */
        if (!CHECK(offer_open(&offer, first_choice, name) || offer_open(&offer, setup, name),
                   "%s is listed but cannot be fetched", names))
            continue;
        if (offer_concerns_setup(&offer)) {
            visit(&offer);
            visits++;
        }
        offer_close(&offer);
    }
    if (visits == 0 && setup->only_cipher != NULL && !seals)
        skip("%s through EVP: it is the bulk kernel of no name", setup->settings.kernels);
    OSSL_PROVIDER_unquery_operation(setup->sliced, OSSL_OP_CIPHER, table);
}

void for_each_offer(const struct setup *setup, offer_fn *visit)
{
    walk(setup, setup, false, visit);
}

void for_each_sealer(const struct setup *setup, offer_fn *visit)
{
    walk(setup, setup, true, visit);
}

static void walk_names(bool seals, offer_fn *visit)
{
    struct setup standard = setup_open((struct setup_settings){0});
    struct setup required = setup_open((struct setup_settings){.constant_time = "required"});

    walk(&required, &standard, seals, visit);
    setup_close(&required);
    setup_close(&standard);
}

void for_each_name(offer_fn *visit)
{
    walk_names(false, visit);
}

void for_each_sealer_name(offer_fn *visit)
{
    walk_names(true, visit);
}

bool offer_is_novel(const struct offer *offer, uint64_t detail)
{
    enum {
        MOST_SEEN = 4096
    };
    /* DES with one, two and three keys counts as three ciphers. */
    const uint64_t facts[] = {(uintptr_t)offer->cipher,
                              offer->algorithm->family == FAMILY_DES ? offer->key_bytes : 0,
                              offer->mode,
                              offer->cipher == NULL ? offer->setup->features : 0,
                              (uintptr_t)offer->kernels[ENCRYPT],
                              (uintptr_t)offer->kernels[DECRYPT],
                              (uintptr_t)offer->ghash,
                              detail};
    static uint8_t seen[MOST_SEEN][sizeof facts];
    static size_t count;

    for (size_t i = 0; i < count; i++)
        if (memcmp(seen[i], facts, sizeof facts) == 0)
            return false;
    REQUIRE(count < MOST_SEEN, "too many kernels");
    memcpy(seen[count++], facts, sizeof facts);
    return true;
}
