/*
 * Every GHASH kernel against the standard's bit-by-bit multiplication, and as POLYVAL on the same
 * blocks reversed.
 *
 *     ghash [PATTERN...]
 */
#include <stdio.h>

#include "core/words.h"
#include "kernels/powers.h"
#include "kernels/selection.h"
#include "kernels/textbook.h"
#include "kernels/trampoline.h"
#include "support/check.h"

enum {
    LONGEST = (GHASH_LONG_RUN + 1) * 64,
    RANDOM_KEYS = 2,
};

/* A worked example: hashes[i] is the state before block i. */
struct example {
    uint8_t h[GHASH_BLOCK_BYTES];
    uint8_t text[LONGEST][GHASH_BLOCK_BYTES];
    uint8_t hashes[LONGEST + 1][GHASH_BLOCK_BYTES];
};

static struct guarded text_arena;
static struct guarded hash_arena;

/* Far enough for every remainder after a long run. */
static size_t longest_count(const struct ghash_kernel *kernel)
{
    return (GHASH_LONG_RUN + 1) * kernel->powers;
}

static void work_out(struct example *example, size_t blocks)
{
    random_fill(example->hashes[0], GHASH_BLOCK_BYTES);
    for (size_t i = 0; i < blocks; i++) {
        memcpy(example->hashes[i + 1], example->hashes[i], GHASH_BLOCK_BYTES);
        textbook_ghash(example->hashes[i + 1], example->h, example->text[i]);
    }
}

/* `gap` bytes away from the guard page. */
static uint8_t *place_near(struct guarded arena, enum edge edge, size_t gap, const void *bytes,
                           size_t size)
{
    uint8_t *place = place_at(arena, edge, gap + size) + (edge == AT_START ? gap : 0);

    return memcpy(place, bytes, size);
}

static void reverse_blocks(uint8_t *bytes, size_t blocks)
{
    for (; blocks > 0; blocks--, bytes += GHASH_BLOCK_BYTES)
        store128(bytes, from_le64_pair(load_be64(bytes + 8), load_be64(bytes)));
}

static bool check_run(const struct ghash_kernel *kernel, const struct ghash_kernel *maker,
                      const struct example *example, size_t blocks, enum edge edge, size_t gap)
{
    const size_t size = blocks * GHASH_BLOCK_BYTES;
    const struct ghash_table *table =
        powers_from(maker, example->h, blocks, kernel->powers, edge, IN_STEPS);
    const bool as_polyval = gap % 2 == 1 || (gap == 0 && one_in(3));
    ghash_fn *absorb = as_polyval ? kernel->absorb_polyval : kernel->absorb;
    uint8_t *text = place_near(text_arena, edge, gap, example->text, size);
    uint8_t *hash = place_near(hash_arena, edge, gap, example->hashes[0], GHASH_BLOCK_BYTES);

    reverse_blocks(text, as_polyval * blocks);
    reverse_blocks(hash, as_polyval);

    const char *complaint = CALL_KERNEL(absorb, table, hash, text, blocks);

    reverse_blocks(text, as_polyval * blocks);
    reverse_blocks(hash, as_polyval);
    if (complaint == NULL && memcmp(hash, example->hashes[blocks], GHASH_BLOCK_BYTES) != 0)
        complaint = "wrong hash";
    if (complaint == NULL && memcmp(text, example->text, size) != 0)
        complaint = "a write to the input";
    return CHECK(complaint == NULL, "%s%s, %zu blocks, %zu powers from %s: %s", kernel->traits.name,
                 as_polyval ? " as POLYVAL" : "", blocks, table->count, maker->traits.name,
                 complaint);
}

static bool check_every_count(const struct ghash_kernel *kernel, struct example *example)
{
    bool ok = true;

    work_out(example, longest_count(kernel));
    for (size_t blocks = 1; ok && blocks <= longest_count(kernel); blocks++)
        for (enum edge edge = 0; ok && edge < EDGE_COUNT; edge++)
            ok = check_run(kernel, kernel, example, blocks, edge, 0) &&
                 check_run(kernel, any_maker_for(kernel->traits.needs), example, blocks, edge,
                           1 + random_below(CACHE_LINE));
    return ok;
}

/* Between them, these keys try each carry in preparing a key. */
static bool check_one_bit_keys(const struct ghash_kernel *kernel, struct example *example)
{
    const size_t blocks = 3;
    bool ok = true;

    for (size_t bit = 0; ok && bit < 8 * sizeof example->h; bit++) {
        memset(example->h, 0, sizeof example->h);
        example->h[bit / 8] = (uint8_t)(1 << bit % 8);
        work_out(example, blocks);
        ok = check_run(kernel, kernel, example, blocks, AT_END, 0);
    }
    return ok;
}

static void check_kernel(const struct ghash_kernel *kernel)
{
    static struct example example;

    REQUIRE(longest_count(kernel) <= LONGEST, "%s outgrows this test's examples",
            kernel->traits.name);
    CHECK(kernel->traits.constant_time, "%s is not constant-time", kernel->traits.name);

    memset(&example, 0xff, sizeof example);
    bool ok = check_every_count(kernel, &example);

    for (size_t i = 0; ok && i < RANDOM_KEYS; i++) {
        random_fill(&example, sizeof example);
        ok = check_every_count(kernel, &example);
    }
    if (ok && check_one_bit_keys(kernel, &example))
        printf("ran GHASH %s\n", kernel->traits.name);
}

/* Test case 2 of McGrew and Viega's specification of GCM. */
static void check_textbook(void)
{
    static const uint8_t h[] = "\x66\xe9\x4b\xd4\xef\x8a\x2c\x3b\x88\x4c\xfa\x59\xca\x34\x2b\x2e";
    static const uint8_t c[] = "\x03\x88\xda\xce\x60\xb6\xa3\x92\xf3\x28\xc2\xb9\x71\xb2\xfe\x78";
    static const uint8_t s[] = "\xf3\x8c\xbb\x1a\xd6\x92\x23\xdc\xc3\x45\x7a\xe5\xb6\xb0\xf8\x85";
    static const uint8_t lengths[GHASH_BLOCK_BYTES] = {[15] = 128};
    uint8_t hash[GHASH_BLOCK_BYTES] = {0};

    textbook_ghash(hash, h, c);
    textbook_ghash(hash, h, lengths);
    REQUIRE(memcmp(hash, s, sizeof hash) == 0, "the textbook GHASH is wrong");
}

int main(int argc, char **argv)
{
    selection_init(argv + 1, (size_t)(argc - 1));
    text_arena = guarded_new(LONGEST * GHASH_BLOCK_BYTES + CACHE_LINE);
    hash_arena = guarded_new(GHASH_BLOCK_BYTES + CACHE_LINE);
    check_textbook();
    for (struct kernel_walk walk = ghash_kernels(); kernel_next(&walk);)
        if (selection_includes("GHASH", walk.traits))
            check_kernel(walk.entry);
    selection_finish();
    return check_summary();
}
