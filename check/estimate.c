#include <stdio.h>
#include <string.h>

#include "common/library.h"
#include "usage.h"

enum {
    MOST_TIMED_ITERATIONS = 1000,
    MOST_CALLS_PER_MESSAGE = 256,
};

static const double seconds_per_size = 0.015;

static uint64_t rounded_ratio(uint64_t amount, uint64_t count)
{
    return count > 0 ? (amount + count / 2) / count : 0;
}

static size_t at_most(uint64_t value, size_t limit)
{
    return value < limit ? (size_t)value : limit;
}

/* A call of these counts' mean size, or a shorter one that stands for *scale of itself. */
static struct workload workload_for(const struct use *use, struct counts counts,
                                    const struct algorithm *algorithm, double *scale)
{
    const size_t block =
        algorithm->cipher != NULL ? (size_t)EVP_CIPHER_get_block_size(algorithm->cipher) : 1;
    const uint64_t bytes = rounded_ratio(counts.bytes, counts.calls);
    const uint64_t calls_per_message = rounded_ratio(use->total.calls, use->total.messages);
    struct workload workload = {.sets_key = strcmp(use->action, "key") == 0,
                                .is_aad = strcmp(use->action, "aad") == 0,
                                .bytes =
                                    (at_most(bytes, MOST_TIMED_BYTES) + block - 1) / block * block};

    *scale = bytes > MOST_TIMED_BYTES ? (double)bytes / MOST_TIMED_BYTES : 1;
    if (algorithm->kdf != NULL) {
        const uint64_t iterations = rounded_ratio(counts.messages, counts.calls);

        workload.iterations = at_most(iterations, MOST_TIMED_ITERATIONS);
        *scale *= iterations > 0 ? (double)iterations / (double)workload.iterations : 0;
    } else if (calls_per_message == 1 || (calls_per_message <= MOST_CALLS_PER_MESSAGE &&
                                          calls_per_message * workload.bytes <= MOST_TIMED_BYTES)) {
        workload.calls_per_message = (size_t)calls_per_message;
    }
    return workload;
}

/* A time is 0 unless it is known at every size. */
static struct timing time_calls(const struct use *use, const struct algorithm *ours,
                                const struct algorithm *openssl)
{
    struct timing sum = {0};

    for (const struct counts *counts = use->by_size; counts < use->by_size + SIZE_CLASSES;
         counts++) {
        double scale = 0;

        if (counts->calls == 0)
            continue;

        const struct workload workload = workload_for(use, *counts, ours, &scale);
        const struct timing call = race(ours, openssl, workload, seconds_per_size);

        if (call.ours == 0)
            return (struct timing){0};
        if (call.openssl == 0)
            openssl = NULL;
        sum.ours += call.ours * scale * (double)counts->calls;
        sum.openssl += call.openssl * scale * (double)counts->calls;
    }
    return (struct timing){sum.ours, openssl != NULL ? sum.openssl : 0};
}

/* Made-up text has no right tag, so a mode that checks one is timed encrypting. */
static bool is_timed_decrypting(const struct use *use, const EVP_CIPHER *cipher)
{
    return cipher != NULL && strcmp(use->action, "decrypt") == 0 &&
           (EVP_CIPHER_get_flags(cipher) & EVP_CIPH_FLAG_AEAD_CIPHER) == 0 &&
           EVP_CIPHER_get_mode(cipher) != EVP_CIPH_WRAP_MODE;
}

static void estimate_use(struct use *use, OSSL_LIB_CTX *stock)
{
    char digest[MAX_NAME_BYTES];
    struct algorithm ours;
    struct algorithm openssl;

    if (strcmp(use->kernel, "-") == 0 || !algorithm_open(&ours, NULL, use->name, "provider=sliced"))
        return;

    const bool has_rival = algorithm_open(&openssl, stock, use->name, NULL);

    /* A kernel's name starts with its digest's. */
    snprintf(digest, sizeof digest, "%.*s", (int)strcspn(use->kernel, "-"), use->kernel);
    ours.inner_digest = openssl.inner_digest = digest;
    ours.decrypts = openssl.decrypts = is_timed_decrypting(use, ours.cipher);
    use->seconds = time_calls(use, &ours, has_rival ? &openssl : NULL);
    algorithm_close(&openssl);
    algorithm_close(&ours);
}

void usage_estimate(struct usage *usage)
{
    struct private_library stock = open_stock_library();

    for (size_t i = 0; i < usage->count; i++)
        estimate_use(&usage->uses[i], stock.context);
    close_library(&stock);
}
