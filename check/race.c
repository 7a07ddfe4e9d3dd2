#include "race.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <stdalign.h>
#include <string.h>

#include "common/clock.h"

enum {
    FEWEST_TURNS = 3,
};

/* Well under a time slice, so that some turns go uninterrupted on a busy machine. */
static const double turn_seconds = 0.0005;

static alignas(64) uint8_t text[MOST_TIMED_BYTES + 2 * EVP_MAX_BLOCK_LENGTH];

/* Under the same key, where the algorithm allows it. */
static bool start_message(const struct algorithm *algorithm)
{
    /* A repeated IV would flatter the kernels that cache counter blocks. */
    static uint8_t iv[EVP_MAX_IV_LENGTH];

    memset(iv, iv[0] + 1, sizeof iv);
    if (algorithm->cipher != NULL)
        return EVP_CipherInit_ex2(algorithm->cipher_context, NULL, NULL, iv, -1, NULL) == 1;
    if (algorithm->digest != NULL)
        return algorithm_start(algorithm);
    return EVP_MAC_is_a(algorithm->mac, "HMAC")
               ? EVP_MAC_init(algorithm->mac_context, NULL, 0, NULL) == 1
               : algorithm_set_key(algorithm);
}

/* CCM takes no new message until its tag has been read. */
static bool end_cipher_message(const struct algorithm *algorithm)
{
    EVP_CIPHER_CTX *context = algorithm->cipher_context;
    int written = 0;

    return EVP_CipherFinal_ex(context, text, &written) == 1 &&
           (EVP_CIPHER_get_mode(algorithm->cipher) != EVP_CIPH_CCM_MODE ||
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG,
                                EVP_CIPHER_CTX_get_tag_length(context), text) == 1);
}

static bool end_message(const struct algorithm *algorithm)
{
    size_t tag_bytes = 0;

    if (algorithm->cipher != NULL)
        return end_cipher_message(algorithm);
    if (algorithm->digest != NULL)
        return EVP_DigestFinal_ex(algorithm->digest_context, text, NULL) == 1;
    return EVP_MAC_final(algorithm->mac_context, text, &tag_bytes, EVP_MAX_MD_SIZE) == 1;
}

static bool make_call(const struct algorithm *algorithm, struct workload workload)
{
    const OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_KDF_PARAM_ITER, &workload.iterations),
                                 OSSL_PARAM_END};
    int written = 0;

    if (workload.sets_key)
        return algorithm_set_key(algorithm);
    if (algorithm->cipher != NULL)
        return EVP_CipherUpdate(algorithm->cipher_context, workload.is_aad ? NULL : text, &written,
                                text, (int)workload.bytes) == 1;
    if (algorithm->digest != NULL)
        return EVP_DigestUpdate(algorithm->digest_context, text, workload.bytes) == 1;
    if (algorithm->mac != NULL)
        return EVP_MAC_update(algorithm->mac_context, text, workload.bytes) == 1;
    return EVP_KDF_derive(algorithm->kdf_context, text, workload.bytes, params) == 1;
}

/* A message, or one call of an endless one. */
static bool run_cycle(const struct algorithm *algorithm, struct workload workload)
{
    if (workload.calls_per_message == 0)
        return make_call(algorithm, workload);

    bool works = start_message(algorithm);

    for (size_t i = 0; works && i < workload.calls_per_message; i++)
        works = make_call(algorithm, workload);
    return works && end_message(algorithm);
}

struct runner {
    const struct algorithm *algorithm; /* NULL once a call fails, which must not count as work */
    size_t cycles_per_turn;
    double best; /* for a call */
};

static struct runner runner_for(const struct algorithm *algorithm)
{
    const bool starts =
        algorithm != NULL && algorithm_start(algorithm) &&
        (algorithm->cipher == NULL || EVP_CIPHER_get_block_size(algorithm->cipher) == 1 ||
         EVP_CIPHER_CTX_set_padding(algorithm->cipher_context, 0) == 1);

    return (struct runner){starts ? algorithm : NULL, .cycles_per_turn = 1};
}

/* Turns grow until the clock's own cost is lost in them. */
static void take_turn(struct runner *runner, struct workload workload)
{
    const size_t calls =
        runner->cycles_per_turn * (workload.calls_per_message > 0 ? workload.calls_per_message : 1);
    const double start = seconds_now();

    for (size_t i = 0; runner->algorithm != NULL && i < runner->cycles_per_turn; i++)
        if (!run_cycle(runner->algorithm, workload))
            *runner = (struct runner){0};
    if (runner->algorithm == NULL)
        return;

    const double seconds = seconds_now() - start;

    if (seconds > 0 && (runner->best == 0 || seconds / (double)calls < runner->best))
        runner->best = seconds / (double)calls;
    if (seconds < turn_seconds / 2)
        runner->cycles_per_turn *= 2;
}

/* The two take short turns, so that a drifting clock or a busy neighbour costs both alike. */
struct timing race(const struct algorithm *ours, const struct algorithm *openssl,
                   struct workload workload, double seconds)
{
    struct runner runners[] = {runner_for(ours), runner_for(openssl)};
    const double end = seconds_now() + seconds;

    for (int turn = 0; runners[0].algorithm != NULL && (turn < FEWEST_TURNS || seconds_now() < end);
         turn++) {
        take_turn(&runners[0], workload);
        take_turn(&runners[1], workload);
    }
    ERR_clear_error();
    return (struct timing){runners[0].best, runners[1].best};
}
