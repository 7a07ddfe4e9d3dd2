#include "openssl/registry/rivals.h"

#include <string.h>

#include "primitives/block/aes.h"
#include "primitives/block/aria.h"
#include "primitives/block/camellia.h"
#include "primitives/block/des.h"
#include "primitives/block/sm4.h"
#include "primitives/hash/digest.h"
#include "primitives/stream/chacha20.h"

/*
 * A rival is constant-time only if all its modes are. OpenSSL's GHASH is a table without PCLMUL,
 * even beside AES-NI, and its bitsliced AES leaves the key schedule and single blocks to tables.
 */
const struct kernel_traits rivals[] = {
    {"openssl-aes-aesni-avx", CPU_AESNI | CPU_PCLMUL | CPU_AVX, .constant_time = true,
     .primitive = &aes_cipher},
    {"openssl-aes-aesni-sse", CPU_AESNI | CPU_PCLMUL, .constant_time = true,
     .primitive = &aes_cipher},
    {"openssl-aes-ssse3-pclmul", CPU_SSSE3 | CPU_PCLMUL, .primitive = &aes_cipher},
    {"openssl-aes-ssse3", CPU_SSSE3, .primitive = &aes_cipher},
    {"openssl-aes-table", .primitive = &aes_cipher},
    {"openssl-aria-table", .primitive = &aria_cipher},
    {"openssl-camellia-table", .primitive = &camellia_cipher},
    {"openssl-chacha20-avx2", CPU_AVX2, .constant_time = true, .primitive = &chacha20_primitive},
    {"openssl-chacha20-ssse3", CPU_SSSE3, .constant_time = true, .primitive = &chacha20_primitive},
    {"openssl-chacha20-x64", .constant_time = true, .primitive = &chacha20_primitive},
    {"openssl-poly1305-avx2", CPU_AVX2, .constant_time = true, .primitive = &poly1305_primitive},
    {"openssl-poly1305-avx", CPU_AVX, .constant_time = true, .primitive = &poly1305_primitive},
    {"openssl-poly1305-x64", .constant_time = true, .primitive = &poly1305_primitive},
    {"openssl-des-table", .primitive = &des_cipher},
    {"openssl-sha1-shani", CPU_SHA, .constant_time = true, .primitive = &sha1_digest},
    {"openssl-sha1-avx2", CPU_AVX2 | CPU_BMI2, .constant_time = true, .primitive = &sha1_digest},
    {"openssl-sha1-x64", .constant_time = true, .primitive = &sha1_digest},
    {"openssl-sha256-shani", CPU_SHA, .constant_time = true, .primitive = &sha256_digest},
    {"openssl-sha256-avx2", CPU_AVX2 | CPU_BMI2, .constant_time = true,
     .primitive = &sha256_digest},
    {"openssl-sha256-x64", .constant_time = true, .primitive = &sha256_digest},
    {"openssl-sha512-avx2", CPU_AVX2 | CPU_BMI2, .constant_time = true,
     .primitive = &sha512_digest},
    {"openssl-sha512-x64", .constant_time = true, .primitive = &sha512_digest},
    {"openssl-sm4-table", .primitive = &sm4_cipher},
    {0},
};

/*
 * Where both sides are at the limit of one instruction, as with AES-NI and SHA-NI, they tie, and no
 * error of measurement may then cost us a name. The rival's cost for a block is that of its long
 * runs, which flatters its short ones. Fixed costs are left out: only the rival's include EVP.
 */
enum {
    LONG_RUN_MARGIN_PERCENT = 10,
    SHORT_RUN_MARGIN_PERCENT = 50,
    MODEL_ERROR_PERCENT = 35,
};

static bool exceeds(uint64_t cost, uint64_t other, uint64_t margin_percent)
{
    return cost * 100 > other * (100 + margin_percent);
}

/* NULL unless one runs on this CPU, and is as constant-time as the setting asks. */
static const struct kernel_traits *rival_for(const void *primitive,
                                             const struct kernel_policy *policy)
{
    for (const struct kernel_traits *rival = rivals; rival->name != NULL; rival++)
        if (rival->primitive == primitive && (rival->needs & ~policy->features) == 0)
            return rival->constant_time || policy->constant_time == CONSTANT_TIME_PREFERRED ? rival
                                                                                            : NULL;
    return NULL;
}

/* We have no kernel for them. */
static bool uses_sm4_instructions(const struct offer *offer)
{
    return cipher_of(offer->algorithm) == &sm4_cipher && offer->host->uses_sm4_instructions;
}

bool default_provider_may_win(const struct offer *offer)
{
    const struct cipher *cipher = cipher_of(offer->algorithm);

    return home_of(offer->algorithm, offer->host) == IN_DEFAULT_PROVIDER &&
           offer->policy->constant_time != CONSTANT_TIME_REQUIRED &&
           (cipher == NULL || uses_sm4_instructions(offer) ||
            rival_for(cipher, offer->policy) != NULL);
}

/* A modelled loss must exceed the model's error too, unless it is only that of portable C. */
static uint64_t benefit_of_doubt(const struct kernel_traits *kernel, const struct profile *profile)
{
    if (profile == NULL || !profile->is_modelled || strstr(kernel->name, "-portable") != NULL)
        return 0;
    return MODEL_ERROR_PERCENT;
}

bool default_provider_wins(const struct offer *offer, const struct bid *bid)
{
    const struct kernel_policy *policy = offer->policy;

    if (bid->kernel == NULL || !default_provider_may_win(offer) ||
        kernel_is_named(bid->kernel, policy))
        return false;
    if (uses_sm4_instructions(offer))
        return true;

    const struct kernel_traits *rival = rival_for(bid->kernel->primitive, policy);

    if (rival == NULL)
        return false;

    const struct cost *cost = kernel_cost(rival, bid->work, policy);
    const uint64_t error = benefit_of_doubt(bid->kernel, policy->profile);

    return exceeds(bid->block_cost, cost->per_pass / cost->blocks,
                   SHORT_RUN_MARGIN_PERCENT + error) ||
           exceeds(bid->long_cost, cost_of(cost, LONG_RUN_BLOCKS), LONG_RUN_MARGIN_PERCENT + error);
}
