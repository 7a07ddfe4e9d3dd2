/*
 * On every tier, all that the module serves by default says that it is constant-time. Under
 * `required` it serves every name, and says so even when the settings name every table kernel.
 */
#include <stdio.h>

#include "primitives/hash/digest.h"
#include "support/check.h"
#include "timing/batch_offers.h"
#include "timing/other_offers.h"

static char table_kernels[1024];
static const struct setup *strict;

static void add_table_kernels(struct kernel_walk walk)
{
    while (kernel_next(&walk)) {
        const struct kernel_traits *kernel = walk.traits;
        const size_t used = strlen(table_kernels);

        if (!kernel->constant_time)
            snprintf(table_kernels + used, sizeof table_kernels - used, "%s%s", used > 0 ? "," : "",
                     kernel->name);
    }
}

static bool lists(const OSSL_ALGORITHM *table, const char *names)
{
    for (; table != NULL && table->algorithm_names != NULL; table++)
        if (strcmp(table->algorithm_names, names) == 0)
            return true;
    return false;
}

static size_t count_missing(const struct setup *from, const struct setup *in)
{
    size_t missing = 0;
    int no_cache = 0;

    for (int operation = 1; operation <= OSSL_OP__HIGHEST; operation++) {
        const OSSL_ALGORITHM *offered =
            OSSL_PROVIDER_query_operation(in->sliced, operation, &no_cache);

        for (const OSSL_ALGORITHM *entry =
                 OSSL_PROVIDER_query_operation(from->sliced, operation, &no_cache);
             entry != NULL && entry->algorithm_names != NULL; entry++)
            missing += !lists(offered, entry->algorithm_names);
    }
    return missing;
}

/* Opening the offer has checked its answer in both directions. */
static void check_cipher(const struct offer *offer)
{
    CHECK(offer->kernels[ENCRYPT] == NULL || (offer->kernels[ENCRYPT]->traits.constant_time &&
                                              offer->kernels[DECRYPT]->traits.constant_time),
          "%s uses a table", offer->label);
}

static void check_digest(const struct setup *setup, const EVP_MD *digest)
{
    CHECK(digest_report(digest).constant_time == 1, "%s is not constant-time [%s]",
          EVP_MD_get0_name(digest), setup->label);
}

static void check_batch(const struct batch_offer *offer)
{
    CHECK(sliced_batch_is_constant_time(offer->batch), "a batch of %s is not constant-time [%s]",
          offer->name, offer->setup->label);
}

static void check_answers(const struct setup *setup)
{
    struct kernel_report f9;

    for_each_offer(setup, check_cipher);
    for_each_sealer(setup, check_cipher);
    for_each_digest(setup, check_digest);
    EVP_MAC_CTX_free(f9_open(setup, &f9));
    CHECK(f9.constant_time == 1, "KASUMI-F9 is not constant-time [%s]", setup->label);
    for_each_batch(setup, check_batch);
}

static void check_tier(const struct setup *setup)
{
    CHECK(count_missing(setup, strict) == 0, "[%s] has a name that `required` lacks", setup->label);
    if (setup_constant_time(setup) == CONSTANT_TIME_STANDARD)
        check_answers(setup);
    if (!setup_requires_constant_time(setup))
        return;

    struct setup_settings settings = setup->settings;

    settings.kernels = table_kernels;

    struct setup tempted = setup_open(settings);

    /* To the walks, a setup with `kernels` is about those kernels alone. */
    tempted.settings.kernels = NULL;
    CHECK(count_missing(strict, setup) == 0 && count_missing(strict, &tempted) == 0,
          "[%s] lacks a name", setup->label);
    check_answers(&tempted);
    setup_close(&tempted);
}

int main(void)
{
    struct setup best = setup_open((struct setup_settings){.constant_time = "required"});
    struct setup falling_back = setup_open((struct setup_settings){.disable = "all"});

    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++)
        add_table_kernels(cipher_kernels(*cipher));
    for (const struct digest *const *digest = all_digests; *digest != NULL; digest++)
        add_table_kernels(digest_kernels(*digest));
    CHECK(count_missing(&best, &falling_back) > 0, "the names that fall back went unmissed");
    strict = &best;
    for_each_tier(check_tier);
    setup_close(&falling_back);
    setup_close(&best);
    return check_summary();
}
