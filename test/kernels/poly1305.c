/*
 * Every Poly1305 kernel against arithmetic on whole numbers, on keys, texts and sums that lie at
 * the edges of every size of limb and of the final reduction.
 *
 *     poly1305 [PATTERN...]
 */
#include <stdio.h>

#include "core/multiplier.h"
#include "kernels/big_numbers.h"
#include "kernels/selection.h"
#include "kernels/trampoline.h"
#include "primitives/polyhash/poly1305.h"
#include "support/check.h"
#include "support/guard.h"
#include "support/thin.h"

enum {
    BLOCK = POLY1305_BLOCK_BYTES,
    LONGEST = 7 * POLY1305_MAX_LANES, /* every rest after two pairs of groups, and one more group */
    MAX_KERNELS = 16,
    KEY_KINDS = 6,
    TEXT_KINDS = 5,
    NEAR = 6,
};

/* sums[i] is the residue before block i. */
struct example {
    uint8_t key[POLY1305_KEY_BYTES];
    struct big first_sum; /* as the kernel gets it */
    uint8_t text[LONGEST][BLOCK];
    struct big sums[LONGEST + 1];
};

static const size_t limb_sizes[] = {26, 32, 44, 64};

static const struct poly1305_kernel *kernels[MAX_KERNELS];
static size_t kernel_count;
static struct example example;
static struct big inverse_of_r;
static size_t steered_blocks;
static struct guarded text_arena;
static struct guarded state_arena;
static struct guarded tag_arena;
static struct guarded powers_arena;
static struct poly1305_powers *powers;

/* Each limb is all zeros or all ones, but for its lowest bit. */
static void fill_with_edges(uint8_t block[BLOCK], size_t limb_bits)
{
    bool is_full = false;

    memset(block, 0, BLOCK);
    for (size_t bit = 0; bit < (size_t)8 * BLOCK; bit++) {
        const bool starts_limb = bit % limb_bits == 0;

        is_full = starts_limb ? !one_in(3) : is_full;
        block[bit / 8] |= (uint8_t)((is_full != (starts_limb && one_in(4))) << bit % 8);
    }
}

/* r is the largest, 0, 1, 2, made of edges, or random. */
static void choose_key(size_t kind)
{
    memset(example.key, kind == 0 ? 0xff : 0, BLOCK);
    if (kind >= 1 && kind <= 3)
        example.key[0] = (uint8_t)(kind - 1);
    else if (kind == 4)
        fill_with_edges(example.key, limb_sizes[random_below(COUNT_OF(limb_sizes))]);
    else if (kind > 0)
        random_fill(example.key, BLOCK);
    fill_with_edges(example.key + BLOCK, 64);
}

static void choose_text(size_t kind)
{
    memset(example.text, kind == 0 ? 0xff : 0, sizeof example.text);
    if (kind == 2)
        random_fill(example.text, sizeof example.text);
    for (size_t i = 0; kind > 2 && i < LONGEST; i++)
        fill_with_edges(example.text[i], kind == 3 ? 26 : 44);
}

static void work_out(size_t from, size_t blocks)
{
    if (from == 0)
        example.sums[0] = big_residue(example.first_sum);
    for (size_t i = from; i < blocks; i++)
        example.sums[i + 1] = big_absorb(example.sums[i], example.key, example.text[i], BLOCK);
}

static const char *absorb_piece(const struct poly1305_kernel *kernel, struct poly1305 *poly,
                                const uint8_t *text, size_t blocks, bool in_lanes)
{
    if (in_lanes && kernel->absorb_in_lanes != NULL && blocks >= kernel->lanes)
        return CALL_KERNEL(kernel->absorb_in_lanes, poly, text, blocks, powers);
    return blocks > 0 ? CALL_KERNEL(kernel->absorb, poly, text, blocks) : NULL;
}

/* In two calls, so that the second may find the powers made, and a sum that lanes have left. */
static void check_run(const struct poly1305_kernel *kernel, size_t blocks, size_t first,
                      bool in_lanes)
{
    const enum edge edge = (enum edge)random_below(EDGE_COUNT);
    struct poly1305 *poly = (void *)place_at(state_arena, edge, sizeof *poly);
    uint8_t *text = place_at(text_arena, edge, blocks * BLOCK);
    uint8_t *tag = place_at(tag_arena, edge, POLY1305_TAG_BYTES);
    const uint8_t *last = first < blocks && one_in(4) ? text + (blocks - 1) * BLOCK : NULL;
    uint8_t expected[POLY1305_TAG_BYTES];

    powers = (void *)place_at(powers_arena, edge, sizeof *powers);
    memset(powers, 0xff, sizeof *powers);
    memset(poly, 0xff, sizeof *poly);
    poly1305_start(poly);
    memcpy(poly->key, example.key, sizeof poly->key);
    memcpy(poly->sum, example.first_sum.words, sizeof poly->sum);
    memcpy(text, example.text, blocks * BLOCK);
    big_tag(expected, example.sums[blocks], example.key);

    const char *complaint = absorb_piece(kernel, poly, text, first, in_lanes);

    if (complaint == NULL)
        complaint = absorb_piece(kernel, poly, text + first * BLOCK,
                                 blocks - first - (last != NULL), in_lanes);
    if (complaint == NULL)
        complaint = CALL_KERNEL(kernel->finish, poly, tag, last, 1);
    if (complaint == NULL && memcmp(tag, expected, sizeof expected) != 0)
        complaint = "wrong tag";
    if (complaint == NULL && memcmp(text, example.text, blocks * BLOCK) != 0)
        complaint = "a write to the input";
    REQUIRE(complaint == NULL, "%s, %zu and %zu blocks%s: %s", kernel->traits.name, first,
            blocks - first, in_lanes ? " in lanes" : "", complaint);
}

static void check_count(size_t blocks)
{
    for (size_t i = 0; i < kernel_count; i++) {
        if (kernels[i] == &poly1305_reference && example.first_sum.words[2] > 4)
            continue; /* it never leaves such a sum */
        check_run(kernels[i], blocks, 0, true);
        check_run(kernels[i], blocks, random_below(blocks + 1), !one_in(4));
    }
}

static void check_every_count(void)
{
    example.first_sum = (struct big){{0}};
    for (size_t kind = 0; kind < (size_t)KEY_KINDS * TEXT_KINDS; kind++) {
        if (!takes_variant(kind / KEY_KINDS, TEXT_KINDS, kind % KEY_KINDS))
            continue;
        choose_key(kind % KEY_KINDS);
        choose_text(kind / KEY_KINDS);
        work_out(0, LONGEST);
        for (size_t blocks = 0; blocks <= LONGEST; blocks++)
            if (takes_variant(blocks % 3, 3, kind % KEY_KINDS))
                check_count(blocks);
    }
}

/* Tries other blocks before the last, until a last one exists that gives the wanted residue. */
static void steer_to(struct big wanted, size_t blocks)
{
    const struct big before_product = big_multiply(wanted, inverse_of_r);
    /* If r is 1, two blocks cannot reach every sum. */
    const size_t from = blocks - (big_r_of(example.key).words[0] == 1 ? 8 : 2);
    struct big last = {{0}};

    while (last.words[2] != 1) {
        random_fill(example.text[from], (blocks - 1 - from) * BLOCK);
        work_out(from, blocks - 1);
        last =
            big_residue(big_subtract(big_add(before_product, big_prime), example.sums[blocks - 1]));
    }
    store_le64(example.text[blocks - 1], last.words[0]);
    store_le64(example.text[blocks - 1] + 8, last.words[1]);
    work_out(blocks - 1, blocks);
    REQUIRE(memcmp(&example.sums[blocks], &wanted, sizeof wanted) == 0, "the steering failed");
}

/* Calls `check` with the numbers around each limb's end, and around 2^128 and the prime. */
static void for_each_edge(void (*check)(struct big edge))
{
    static const size_t ends[] = {26, 32, 44, 52, 64, 78, 88, 96, 104, 128, 129, 130};

    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const size_t below = ends[i] == 130 ? 2 * NEAR : 1;

        for (size_t step = 0; step <= 2 * below; step++)
            check(big_add(big_subtract(big_power_of_two(ends[i]), (struct big){{below}}),
                          (struct big){{step}}));
    }
}

static void check_last_sum(struct big edge)
{
    steer_to(big_residue(edge), steered_blocks);
    check_count(steered_blocks);
}

static void check_first_sum(struct big edge)
{
    example.first_sum = edge;
    work_out(0, POLY1305_MAX_LANES);
    check_count(0);
    check_count(1);
    check_count(POLY1305_MAX_LANES);
}

static void check_edges(size_t key_kind, size_t blocks)
{
    /* The most that asm/poly1305/Words.pm lets one kernel leave for the next. */
    static const struct big largest_sum = {{UINT64_MAX, UINT64_MAX, UINT64_C(3) << 62}};

    choose_key(key_kind);
    choose_text(0);
    for_each_edge(check_first_sum);
    check_first_sum((struct big){{UINT64_MAX, UINT64_MAX, 4}});
    check_first_sum(largest_sum);

    example.first_sum = (struct big){{0}};
    inverse_of_r = big_inverse(big_r_of(example.key));
    steered_blocks = blocks;
    work_out(0, blocks);
    for_each_edge(check_last_sum);
}

static uint32_t read_mxcsr(void)
{
    const uint32_t mxcsr = multiplier_make_even();

    multiplier_restore(mxcsr);
    return mxcsr;
}

/* The buffering above the kernels, also as on a CPU that needs MXCSR changed. */
static void check_pieces(size_t size)
{
    const uint32_t mxcsr = read_mxcsr();
    uint8_t expected[POLY1305_TAG_BYTES];

    big_poly1305(expected, example.key, example.text[0], size);
    multiplier_set_even(one_in(2));
    for (size_t i = 0; i < kernel_count; i++) {
        struct poly1305 poly;
        uint8_t tag[POLY1305_TAG_BYTES];

        poly1305_start(&poly);
        memcpy(poly.key, example.key, sizeof poly.key);
        for (size_t done = 0, piece = 0; done < size; done += piece) {
            piece = one_in(4) ? size - done : random_size(size - done);
            poly1305_update(kernels[i], &poly, powers, (const uint8_t *)example.text + done, piece);
        }
        poly1305_finish(kernels[i], &poly, tag);
        REQUIRE(memcmp(tag, expected, sizeof tag) == 0, "%s, %zu bytes in pieces: wrong tag",
                kernels[i]->traits.name, size);
    }
    CHECK(read_mxcsr() == mxcsr, "MXCSR is not as it was");
}

/* RFC 8439, 2.5.2. */
static void check_big_numbers(void)
{
    static const uint8_t key[] = "\x85\xd6\xbe\x78\x57\x55\x6d\x33\x7f\x44\x52\xfe\x42\xd5\x06\xa8"
                                 "\x01\x03\x80\x8a\xfb\x0d\xb2\xfd\x4a\xbf\xf6\xaf\x41\x49\xf5\x1b";
    static const uint8_t text[] = "Cryptographic Forum Research Group";
    uint8_t tag[POLY1305_TAG_BYTES];

    big_poly1305(tag, key, text, sizeof text - 1);
    REQUIRE(memcmp(tag, "\xa8\x06\x1d\xc1\x30\x51\x36\xc6\xc2\x2b\x8b\xaf\x0c\x01\x27\xa9",
                   sizeof tag) == 0,
            "the arithmetic on whole numbers is wrong");
}

int main(int argc, char **argv)
{
    selection_init(argv + 1, (size_t)(argc - 1));
    text_arena = guarded_new(sizeof example.text);
    state_arena = guarded_new(sizeof(struct poly1305));
    powers_arena = guarded_new(sizeof *powers);
    tag_arena = guarded_new(POLY1305_TAG_BYTES);
    for (struct kernel_walk walk = poly1305_kernels(); kernel_next(&walk);) {
        REQUIRE(kernel_count < MAX_KERNELS, "there are too many kernels");
        if (selection_includes("Poly1305", walk.traits))
            kernels[kernel_count++] = walk.entry;
    }
    check_big_numbers();
    check_every_count();
    check_edges(0, LONGEST);
    if (takes_variant(1, 2, 0)) {
        check_edges(2, 2 * POLY1305_MAX_LANES);
        check_edges(5, 2);
    }
    choose_key(5);
    choose_text(2);
    for (size_t size = 0; size < sizeof example.text; size += size < 50 ? 1 : 71)
        check_pieces(size);
    for (size_t i = 0; i < kernel_count; i++)
        printf("ran Poly1305 %s\n", kernels[i]->traits.name);
    selection_finish();
    return check_summary();
}
