/*
 * Every ChaCha20 kernel against the portable reference, and that against RFC 8439. Then whole
 * messages of ChaCha20-Poly1305 on each.
 *
 *     chacha20 [PATTERN...]
 */
#include <stdio.h>

#include "kernels/big_numbers.h"
#include "kernels/chacha20_messages.h"
#include "kernels/placement.h"
#include "kernels/selection.h"
#include "kernels/trampoline.h"
#include "support/check.h"
#include "support/thin.h"

enum {
    BLOCK = CHACHA20_BLOCK_BYTES,
    LONGEST = 2 * CHACHA20_MAX_PASS_BYTES + 4 * BLOCK,
};

/* What a call is given beside its buffers. */
struct state {
    struct chacha20 stream;
    struct poly1305 poly;
    struct text_to_hash text;
};

enum way {
    PLAIN,
    WITH_POLY_KEY,
    HASHING,
    WAY_COUNT,
};

static struct state first;
static uint8_t plain[LONGEST];
static uint8_t keystream[BLOCK + LONGEST];
static struct guarded state_arena;
static struct guarded hashed_arena;

static void choose_example(uint32_t first_block)
{
    random_fill(&first, sizeof first);
    random_fill(plain, sizeof plain);
    poly1305_start(&first.poly);
    store_le32(first.stream.counter, first_block);
    memset(keystream, 0, sizeof keystream);
    chacha20_reference.crypt(&first.stream, keystream, keystream, sizeof keystream, NULL);
}

/* Holds the kernel to exactly its share of a text, and compares the sum by its tag. */
static const char *call_hashing(const struct chacha20_kernel *kernel, struct state *state,
                                struct buffers buffers, size_t size, struct state *expected)
{
    const size_t pass_blocks = kernel->hashing_pass_bytes / POLY1305_BLOCK_BYTES;
    const size_t first_blocks = one_in(2) ? pass_blocks : random_below(2 * pass_blocks);
    const size_t most = first_blocks + (size - 1) / kernel->hashing_pass_bytes * pass_blocks;
    const size_t blocks = one_in(2) ? most + 1 : random_below(most + 1);
    const size_t hashed = smaller(blocks, most) * POLY1305_BLOCK_BYTES;
    uint8_t *text = place_at(hashed_arena, AT_END, hashed);
    const uint64_t *sum = state->poly.sum;
    uint8_t tags[2][POLY1305_TAG_BYTES];

    memset(text, 0xff, hashed);
    if (!one_in(4))
        random_fill(text, hashed);
    state->text = (struct text_to_hash){text, blocks, first_blocks};
    expected->text = (struct text_to_hash){text + hashed, blocks, first_blocks};

    const char *complaint = CALL_KERNEL(kernel->crypt_hashing, &state->stream, buffers.out,
                                        buffers.in, size, &state->poly, &state->text);

    poly1305_update(&poly1305_reference, &expected->poly, NULL, text, hashed);
    poly1305_reference.finish(&expected->poly, tags[0], NULL, 0);
    big_tag(tags[1], big_residue((struct big){{sum[0], sum[1], sum[2]}}), state->poly.key);
    memcpy(expected->poly.sum, state->poly.sum, sizeof state->poly.sum);
    return complaint == NULL && memcmp(tags[0], tags[1], sizeof *tags) != 0 ? "wrong hash"
                                                                            : complaint;
}

static bool check_call(const struct chacha20_kernel *kernel, enum way way, size_t size,
                       enum placement placement)
{
    static uint8_t cipher[LONGEST];
    const size_t whole = size - size % BLOCK;
    const uint8_t *stream = keystream + (way == WITH_POLY_KEY ? BLOCK : 0);
    struct state *state = (void *)place_at(state_arena, edge_of(placement), sizeof *state);
    struct state expected;

    memcpy(state, &first, sizeof first);
    memcpy(&expected, &first, sizeof first);
    xor_bytes(cipher, plain, stream, whole);
    if (whole < size)
        memcpy(expected.stream.keystream, stream + whole, BLOCK);
    if (way == WITH_POLY_KEY)
        memcpy(expected.poly.key, keystream, POLY1305_KEY_BYTES);

    const struct exchange exchange = {plain, cipher, whole, BLOCK, "", "", 0};
    const struct buffers buffers = place_buffers(placement, &exchange);
    uint8_t *poly_key = way == WITH_POLY_KEY ? state->poly.key : NULL;
    chacha20_fn *crypt =
        one_in(4) ? kernel->crypt : chacha20_function_for(kernel, size, poly_key != NULL);
    const char *complaint = way == HASHING ? call_hashing(kernel, state, buffers, size, &expected)
                                           : CALL_KERNEL(crypt, &state->stream, buffers.out,
                                                         buffers.in, size, poly_key);

    if (complaint == NULL)
        complaint = inspect_buffers();
    if (complaint == NULL &&
        memcmp((const void *)state, (const void *)&expected, sizeof expected) != 0)
        complaint = "wrong state";
    return CHECK(complaint == NULL, "%s, way %d, %zu bytes from block %u, %s: %s",
                 kernel->traits.name, way, size, load_le32(first.stream.counter),
                 placement_name(placement), complaint);
}

/* Every count of blocks, whole and with a rest, up to two passes and a little. */
static bool check_every_count(const struct chacha20_kernel *kernel)
{
    const enum way ways = kernel->crypt_hashing != NULL ? WAY_COUNT : HASHING;
    bool ok = true;

    for (size_t half = 0; ok && half <= 2 * (2 * kernel->pass_bytes / BLOCK + 3); half++) {
        const size_t size = half / 2 * BLOCK + half % 2 * (1 + random_below(BLOCK - 1));

        for (enum way way = 0; way < ways; way++)
            for (enum placement placement = 0; ok && placement < PLACEMENT_COUNT; placement++)
                if ((size > 0 || way == WITH_POLY_KEY) &&
                    takes_variant(placement, PLACEMENT_COUNT, half / 2 + way))
                    ok = check_call(kernel, way, size, placement);
    }
    return ok;
}

/* The count wraps at each block of a pass in turn, and then the stream carries. */
static bool check_carries(const struct chacha20_kernel *kernel)
{
    const size_t size = kernel->pass_bytes + BLOCK + 1;
    bool ok = true;

    for (uint32_t before = 1; ok && before <= size / BLOCK; before++) {
        static uint8_t out[LONGEST];
        static uint8_t after[LONGEST];

        if (!takes_variant(before % 7, 7, 1))
            continue;
        choose_example(-before);
        first.stream.used = 0;

        struct chacha20 stream = first.stream;
        struct chacha20 carried = first.stream;
        const size_t split = random_below(size);
        const size_t head = (size_t)before * BLOCK;

        store_le32(carried.counter, 0);
        store_le32(carried.counter + 4, load_le32(carried.counter + 4) + 1);
        chacha20_reference.crypt(&carried, after, plain + head, size - head + BLOCK - 1, NULL);
        chacha20_crypt(kernel, &stream, out, plain, split);
        chacha20_crypt(kernel, &stream, out + split, plain + split, size - split);
        xor_bytes(out, out, plain, head);
        ok = check_call(kernel, PLAIN, size, IN_PLACE) &&
             CHECK(memcmp(out, keystream, head) == 0 && memcmp(out + head, after, size - head) == 0,
                   "%s carries wrongly after %u blocks", kernel->traits.name, before);
    }
    return ok;
}

/* RFC 8439, 2.3.2. */
static void check_reference(void)
{
    static const uint8_t expected[] =
        "\x10\xf1\xe7\xe4\xd1\x3b\x59\x15\x50\x0f\xdd\x1f\xa3\x20\x71\xc4"
        "\xc7\xd1\xf4\xc7\x33\xc0\x68\x03\x04\x22\xaa\x9a\xc3\xd4\x6c\x4e"
        "\xd2\x82\x64\x46\x07\x9f\xaa\x09\x14\xc2\xd7\x05\xd9\x8b\x02\xa2"
        "\xb5\x12\x9c\xd1\xde\x16\x4e\xb9\xcb\xd0\x83\xe8\xa2\x50\x3c\x4e";
    struct chacha20 stream = {.counter = {[0] = 1, [7] = 9, [11] = 0x4a}};

    for (size_t i = 0; i < sizeof stream.key; i++)
        stream.key[i] = (uint8_t)i;
    chacha20_reference.crypt(&stream, NULL, NULL, 1, NULL);
    REQUIRE(memcmp(stream.keystream, expected, BLOCK) == 0, "the reference is wrong");
}

int main(int argc, char **argv)
{
    selection_init(argv + 1, (size_t)(argc - 1));
    state_arena = guarded_new(sizeof(struct state));
    hashed_arena = guarded_new((size_t)2 * LONGEST);
    check_reference();
    for (struct kernel_walk walk = chacha20_kernels(); kernel_next(&walk);) {
        const struct chacha20_kernel *kernel = walk.entry;

        if (!selection_includes("ChaCha20", walk.traits))
            continue;
        REQUIRE(kernel->pass_bytes <= CHACHA20_MAX_PASS_BYTES, "%s has too long a pass",
                kernel->traits.name);
        choose_example((uint32_t)random_word());
        if (check_every_count(kernel) && check_carries(kernel) && check_messages(kernel))
            printf("ran ChaCha20 %s\n", kernel->traits.name);
    }
    selection_finish();
    return check_summary();
}
