#include "kernels/counters.h"

#include "core/bytes.h"
#include "kernels/trial.h"
#include "support/check.h"
#include "support/thin.h"

enum {
    SPAN = 256,       /* blocks between carries out of the counter's last byte */
    CARRY_WIDTHS = 4, /* 8, 16, 24 and 32 bits */
};

static struct stream counter_stream(const struct keyed_kernel *reference,
                                    const struct keyed_kernel *keyed, const uint8_t *counter,
                                    size_t count)
{
    struct stream stream = stream_new(reference, OP_CTR, counter, count);

    if (keyed->gcm != NULL)
        stream_add_hashes(&stream);
    return stream;
}

/* `before` blocks, a carry out of exactly `bits` bits, and `after` blocks. */
static struct stream stream_across_carry(const struct keyed_kernel *reference,
                                         const struct keyed_kernel *keyed, unsigned bits,
                                         size_t before, size_t after)
{
    const uint32_t at_carry = (uint32_t)((random_word() | 1) << bits);
    uint8_t counter[MAX_BLOCK_BYTES];

    random_fill(counter, sizeof counter);
    store_be32(counter + reference->cipher->block_bytes - 4, at_carry - (uint32_t)before);
    return counter_stream(reference, keyed, counter, before + after);
}

static void check_carry_in_each_lane(const struct keyed_kernel *keyed, const struct stream *stream,
                                     unsigned bits)
{
    const size_t length = 2 * keyed->kernel->batch;
    const bool takes_any_count = count_step(keyed->kernel, stream->operation) == 1;

    /* Thinly, a lane gets one width of carry, and most lanes of a very wide kernel get none. */
    const size_t turns = CARRY_WIDTHS * (1 + keyed->kernel->batch / 32);

    for (size_t lane = 1; lane <= length; lane++) {
        struct trial trial = {keyed, stream, stream->count / 2 - lane, length, MISALIGNED, NULL};

        if (!takes_variant(bits / 8 - 1, turns, lane))
            continue;
        if (!trial_check(&trial))
            return;
        /* The code for a tail has lanes of its own. */
        trial.count = lane + 1;
        if (takes_any_count && !trial_check(&trial))
            return;
    }
}

void check_counter_carries(const struct keyed_kernel *reference, const struct keyed_kernel *kernels,
                           size_t kernel_count)
{
    size_t widest = 0;

    for (size_t i = 0; i < kernel_count; i++)
        if (kernels[i].kernel->code_for(OP_CTR) != NULL && kernels[i].kernel->batch > widest)
            widest = kernels[i].kernel->batch;
    for (unsigned bits = 8; widest > 0 && bits <= 32; bits += 8) {
        struct stream stream =
            stream_across_carry(reference, kernels, bits, 2 * widest, 2 * widest);

        for (size_t i = 0; i < kernel_count; i++)
            if (kernels[i].kernel->code_for(OP_CTR) != NULL)
                check_carry_in_each_lane(&kernels[i], &stream, bits);
        stream_free(&stream);
    }
}

/* As the provider first hands it over: marked empty, and otherwise uninitialised. */
static void make_fresh(struct counter_cache *cache)
{
    memset(cache->table, 0x77, sizeof cache->table);
    cache->made_for = 0;
}

static struct trial caching_trial(const struct keyed_kernel *keyed, const struct stream *stream,
                                  size_t first, size_t least_count, struct counter_cache *cache)
{
    const size_t count = round_up(least_count, count_step(keyed->kernel, stream->operation));

    return (struct trial){keyed, stream, first, count, random_below(PLACEMENT_COUNT), cache};
}

/* Starts at each offset in a span, and runs both a little way and across several spans. */
static bool check_every_offset(const struct keyed_kernel *reference,
                               const struct keyed_kernel *keyed, unsigned carry_bits,
                               struct counter_cache *cache)
{
    const size_t batch = keyed->kernel->batch;
    struct stream stream =
        stream_across_carry(reference, keyed, carry_bits, SPAN, 3 * SPAN + 3 * batch);
    bool ok = true;

    for (size_t first = 0; ok && first < SPAN; first++) {
        const size_t counts[] = {1 + random_below(2 * batch), SPAN - first, SPAN - first + 1,
                                 SPAN + random_below(2 * SPAN)};

        if (!takes_variant(carry_bits / 8 - 1, CARRY_WIDTHS, first))
            continue;
        for (size_t i = 0; ok && i < COUNT_OF(counts); i++) {
            if (!takes_variant(i, COUNT_OF(counts), first / CARRY_WIDTHS))
                continue;
            const struct trial trial = caching_trial(keyed, &stream, first, counts[i], cache);

            if (one_in(8))
                make_fresh(cache);
            ok = trial_check(&trial);
        }
    }
    stream_free(&stream);
    return ok;
}

static bool check_every_count(const struct keyed_kernel *reference,
                              const struct keyed_kernel *keyed, struct counter_cache *cache)
{
    const size_t batch = keyed->kernel->batch;
    struct stream stream = stream_across_carry(reference, keyed, 8, SPAN, 3 * batch);
    bool ok = true;

    for (size_t count = 1; ok && count <= 3 * batch; count++) {
        struct trial trial = caching_trial(keyed, &stream, random_below(SPAN), count, cache);

        for (trial.placement = 0; ok && trial.placement < PLACEMENT_COUNT; trial.placement++)
            if (takes_variant(trial.placement, PLACEMENT_COUNT, count))
                ok = trial_check(&trial);
    }
    stream_free(&stream);
    return ok;
}

static bool check_from(const struct keyed_kernel *reference, const struct keyed_kernel *keyed,
                       const uint8_t *counter, struct counter_cache *cache)
{
    struct stream stream = counter_stream(reference, keyed, counter, 2 * keyed->kernel->batch);
    const struct trial trial = caching_trial(keyed, &stream, 0, stream.count, cache);
    const bool ok = trial_check(&trial);

    stream_free(&stream);
    return ok;
}

/* Each counter differs in one bit from the one that the cache was last used for. */
static bool check_outdated(const struct keyed_kernel *reference, const struct keyed_kernel *keyed,
                           struct counter_cache *cache)
{
    /* Zero comes first, since its note must not read as "none", nor "none" as its note. */
    uint8_t counter[MAX_BLOCK_BYTES] = {0};

    make_fresh(cache);
    bool ok = check_from(reference, keyed, counter, cache);

    for (size_t bit = 0; ok && bit < 8 * keyed->cipher->block_bytes; bit++) {
        counter[bit / 8] ^= (uint8_t)(1 << bit % 8);
        ok = check_from(reference, keyed, counter, cache);
    }
    return ok;
}

/* Right answers alone would not show that the cache is kept, or even read. */
static bool check_cache_is_used(const struct keyed_kernel *reference,
                                const struct keyed_kernel *keyed, struct counter_cache *cache)
{
    const uint8_t zero[MAX_BLOCK_BYTES] = {0};
    const char *name = keyed_kernel_name(keyed);
    struct stream stream = counter_stream(reference, keyed, zero, SPAN + keyed->kernel->batch);
    const struct trial trial = caching_trial(keyed, &stream, 0, SPAN, cache);

    make_fresh(cache);
    bool ok = trial_check(&trial) &&
              CHECK(cache->made_for != 0, "%s leaves its cache marked empty, and so unwiped", name);

    random_fill(cache->table, sizeof cache->table);
    ok = ok && CHECK(trial_run(&trial) != NULL, "%s does not use a valid cache", name);
    make_fresh(cache);
    stream_free(&stream);
    return ok;
}

void check_counter_caching(const struct keyed_kernel *reference, const struct keyed_kernel *keyed)
{
    if (keyed->kernel->caching_ctr == NULL)
        return;
    const struct guarded memory = guarded_new(sizeof(struct counter_cache));
    bool ok = true;

    for (enum edge edge = 0; ok && edge < EDGE_COUNT; edge++) {
        struct counter_cache *cache = (void *)place_at(memory, edge, sizeof *cache);

        ok = check_cache_is_used(reference, keyed, cache) &&
             check_every_count(reference, keyed, cache);
    }

    struct counter_cache *cache = (void *)memory.start;

    /* GCM shares CTR's code for the cache, so one key size in full will do. */
    const bool in_full = keyed->gcm == NULL || keyed->key_bytes == keyed->cipher->min_key_bytes;

    ok = ok && (!in_full || check_outdated(reference, keyed, cache));
    for (unsigned bits = in_full ? 8 : 32; ok && bits <= 32; bits += 8)
        ok = check_every_offset(reference, keyed, bits, cache);
    guarded_free(memory);
}
