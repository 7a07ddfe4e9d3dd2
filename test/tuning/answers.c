/* Under each profile that the `tuning` setting names, the module runs its choices and is right. */
#include <openssl/core_names.h>
#include <stdio.h>
#include <string.h>

#include "evp/peers/oracle.h"
#include "primitives/block/plan.h"
#include "primitives/hash/digest.h"
#include "support/check.h"
#include "support/this_cpu.h"

enum {
    MOST_BYTES = 2 * MAX_BATCH_BYTES + MAX_BLOCK_BYTES,
};

static struct kernel_policy policy;

static void check_message(const struct offer *offer, size_t size)
{
    static uint8_t plain[MOST_BYTES];
    static uint8_t expected[MOST_BYTES];
    static uint8_t actual[MOST_BYTES];
    struct envelope envelope = random_envelope(offer);
    struct envelope right = envelope;

    random_fill(plain, size);

    const char *peer = oracle_encrypt(offer, &right, expected, plain, size);

    CHECK(message_run(offer->evp, &envelope, ENCRYPT, actual, plain, size, WHOLE) &&
              memcmp(actual, expected, size) == 0 &&
              memcmp(envelope.tag, right.tag, envelope.tag_bytes) == 0,
          "%s: %zu bytes differ from %s", offer->label, size, peer);
    CHECK(message_run(offer->evp, &right, DECRYPT, actual, expected, size, WHOLE) &&
              memcmp(actual, plain, size) == 0,
          "%s: %zu bytes from %s do not decrypt", offer->label, size, peer);
}

/* On both sides of each crossover, after a whole batch of the first kernel. */
static void check_offer(const struct offer *offer)
{
    static const enum operation decryptions[OFFER_MODE_COUNT] = {
        [AS_CBC] = OP_CBC_DECRYPT, [AS_CTR] = OP_CTR, [AS_GCM] = OP_CTR, [AS_XTS] = OP_XTS_DECRYPT};
    const enum operation operation = decryptions[offer->mode];
    struct cipher_plan plan;

    if (operation == OP_ECB_ENCRYPT || !oracle_knows(offer))
        return;
    cipher_plan_make(&plan, offer->cipher, &policy, NULL);

    const struct route_step *step = plan.routes[operation].steps;
    const size_t batch = step->kernel->batch;

    CHECK(offer->kernels[DECRYPT] == step->kernel, "%s does not run %s", offer->label,
          step->kernel->traits.name);
    do {
        check_message(offer, (batch + step->least_blocks - 1) * offer->cipher->block_bytes);
        check_message(offer, (batch + step->least_blocks) * offer->cipher->block_bytes);
    } while (step++->least_blocks > 1);
}

static void check_digest(const struct setup *setup, const struct digest *digest)
{
    EVP_MD *ours = EVP_MD_fetch(setup->library, digest->name, "provider=sliced");
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const char *chosen = digest_choose(digest, &policy).kernel->name;
    char kernel[KERNEL_NAME_BYTES] = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("kernel", kernel, sizeof kernel), OSSL_PARAM_END};
    uint8_t text[2000];
    uint8_t actual[EVP_MAX_MD_SIZE];
    uint8_t expected[EVP_MAX_MD_SIZE];

    random_fill(text, sizeof text);
    if (ours == NULL && policy.constant_time != CONSTANT_TIME_REQUIRED)
        skip("%s [%s]: it is left to OpenSSL", digest->name, setup->label);
    else if (!EVP_Q_digest(stock_library(), digest->name, NULL, text, sizeof text, expected, NULL))
        skip("%s: OpenSSL lacks it here", digest->name);
    else
        CHECK(EVP_DigestInit_ex(context, ours, NULL) &&
                  EVP_DigestUpdate(context, text, sizeof text) &&
                  EVP_MD_CTX_get_params(context, params) && strcmp(kernel, chosen) == 0 &&
                  EVP_DigestFinal_ex(context, actual, NULL) &&
                  memcmp(actual, expected, digest->digest_bytes) == 0,
              "%s [%s] is wrong, or runs %s and not %s", digest->name, setup->label, kernel,
              chosen);
    EVP_MD_CTX_free(context);
    EVP_MD_free(ours);
}

static void check_in_force(const struct setup *setup, const struct profile *profile)
{
    const char *buildinfo = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, &buildinfo, 0),
                           OSSL_PARAM_END};
    const char *told =
        OSSL_PROVIDER_get_params(setup->sliced, params) ? strstr(buildinfo, "tuning: ") : NULL;
    char expected[80];

    snprintf(expected, sizeof expected, "tuning: %s, %s", profile->name, profile->source);
    CHECK(told != NULL && strcmp(told, expected) == 0, "the module says \"%s\", and should have %s",
          buildinfo, profile->name);
}

int main(void)
{
    struct setup setup = setup_open((struct setup_settings){0});

    check_in_force(&setup, this_cpu_profile());
    setup_close(&setup);
    for (const struct profile *profile = all_profiles; profile->name != NULL; profile++) {
        for (enum constant_time setting = CONSTANT_TIME_PREFERRED;
             setting <= CONSTANT_TIME_STANDARD; setting++) {
            setup = setup_open((struct setup_settings){
                .tuning = profile->name, .constant_time = constant_time_name(setting)});
            policy = (struct kernel_policy){setup.features, setting, .profile = profile,
                                            .avoids_512_bits = this_cpu_avoids_512_bits()};
            check_in_force(&setup, profile);
            for_each_offer(&setup, check_offer);
            for (const struct digest *const *digest = all_digests; *digest != NULL; digest++)
                check_digest(&setup, *digest);
            setup_close(&setup);
        }
    }
    return check_summary();
}
