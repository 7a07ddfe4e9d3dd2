/*
 * Every digest kernel against its reference, which the known answers vouch for.
 *
 *     digests [PATTERN...]
 */
#include <stdio.h>

#include "kernels/selection.h"
#include "kernels/trampoline.h"
#include "modes/kdf/pbkdf2.h"
#include "support/check.h"
#include "support/digest_list.h"
#include "support/guard.h"

enum {
    MOST_BLOCKS = SHORT_RUN_BLOCKS + 2,
};

static struct guarded message_arena;
static struct guarded state_arena;
static struct guarded output_arena;

static bool check_run(const struct digest *digest, const struct digest_kernel *kernel, uint8_t *in,
                      size_t blocks, int filler)
{
    const struct digest_kernel *reference = digest->reference;
    union digest_state *state = (union digest_state *)(void *)state_arena.end - 1;
    union digest_state expected;

    random_fill(in, blocks * digest->block_bytes);
    random_fill(&expected, sizeof expected);
    if (filler >= 0) {
        memset(in, filler, blocks * digest->block_bytes);
        memset(&expected, filler, sizeof expected);
    }
    *state = expected;
    reference->compress(&expected, in, blocks);

    /* Where short runs have a function of their own, the general one gets the odd addresses. */
    compress_fn *function =
        (uintptr_t)in % 2 != 0 ? kernel->compress : digest_function_for(kernel, blocks);
    const char *complaint = CALL_KERNEL(function, state, in, blocks);

    return CHECK(complaint == NULL, "%s: %s", kernel->traits.name, complaint) &&
           CHECK(memcmp(state->bytes, expected.bytes, sizeof expected) == 0,
                 "%s is wrong on %zu blocks", kernel->traits.name, blocks);
}

static bool check_finish(const struct digest *digest, const struct digest_kernel *kernel)
{
    static const uint8_t zeros[MAX_DIGEST_BLOCK_BYTES];
    const struct digest *whole = digest->reference->traits.primitive;
    const size_t block_bytes = digest->block_bytes;
    const uint64_t bits = random_word();
    union digest_state *state = (union digest_state *)(void *)state_arena.end - 1;
    uint8_t *block = message_arena.end - block_bytes;
    uint8_t *out = one_in(4) ? block : output_arena.end - digest->digest_bytes;
    uint8_t marker[MAX_DIGEST_BLOCK_BYTES + 1];
    uint8_t padded[MAX_DIGEST_BLOCK_BYTES];
    uint8_t expected[MAX_DIGEST_BYTES];
    union digest_state after;

    random_fill(block, block_bytes);
    random_fill(marker, sizeof marker);
    random_fill(state, sizeof *state);
    store_be64(block + block_bytes - 8, 0);
    store_be64(marker + 1 + block_bytes - 8, 0);
    for (size_t i = 0; i < block_bytes; i++)
        padded[i] = block[i] | marker[1 + i];
    store_be64(padded + block_bytes - 8, bits);
    after = *state;
    digest->reference->compress(&after, padded, 1);
    digest_write(digest, &after, expected);

    const char *complaint =
        CALL_KERNEL(kernel->finish, state, block, marker + 1, bits, out, digest->digest_bytes);
    const size_t written = out == block ? digest->digest_bytes : 0;

    return CHECK(complaint == NULL, "%s, finish: %s", kernel->traits.name, complaint) &&
           CHECK(memcmp(out, expected, digest->digest_bytes) == 0, "%s finishes %s wrongly",
                 kernel->traits.name, digest->name) &&
           CHECK(memcmp(state->bytes, zeros, whole->digest_bytes) == 0 &&
                     memcmp(block + written, zeros, block_bytes - written) == 0,
                 "%s leaves its state or block behind", kernel->traits.name);
}

static bool check_iterate(const struct digest *digest, const struct digest_kernel *kernel,
                          size_t count)
{
    struct hmac_chain *chain = (struct hmac_chain *)(void *)message_arena.end - 1;
    struct hmac_chain expected;
    struct hmac_padding padding;

    random_fill(&expected, sizeof expected);
    *chain = expected;
    pbkdf2_iterate(digest, digest->reference, &expected, count);
    pbkdf2_make_padding(&padding, digest);

    const char *complaint = CALL_KERNEL(kernel->iterate, &padding, chain, count);

    return CHECK(complaint == NULL, "%s, iterate: %s", kernel->traits.name, complaint) &&
           CHECK(memcmp(chain->latest, expected.latest, digest->digest_bytes) == 0 &&
                     memcmp(chain->sum, expected.sum, digest->digest_bytes) == 0,
                 "%s iterates %s wrongly", kernel->traits.name, digest->name);
}

static bool check_runs(const struct digest *digest, const struct digest_kernel *kernel,
                       size_t blocks)
{
    uint8_t *before_guard = message_arena.end - blocks * digest->block_bytes;

    return check_run(digest, kernel, message_arena.start, blocks, -1) &&
           check_run(digest, kernel, before_guard, blocks, -1) &&
           check_run(digest, kernel, before_guard - 1 - 2 * random_below(32), blocks, -1) &&
           check_run(digest, kernel, before_guard, blocks, 0) &&
           check_run(digest, kernel, before_guard, blocks, 0xff);
}

static void check_kernel(const struct digest *digest, const struct digest_kernel *kernel)
{
    for (size_t count = 1; count <= MOST_BLOCKS; count++)
        if ((!is_truncated(digest) && !check_runs(digest, kernel, count)) ||
            (kernel->finish != NULL && !check_finish(digest, kernel)) ||
            (kernel->iterate != NULL && count <= 3 && !check_iterate(digest, kernel, count)))
            return;
    printf("ran %s %s\n", digest->name, kernel->traits.name);
}

int main(int argc, char **argv)
{
    selection_init(argv + 1, (size_t)(argc - 1));
    message_arena = guarded_new(MOST_BLOCKS * MAX_DIGEST_BLOCK_BYTES + CACHE_LINE);
    state_arena = guarded_new(sizeof(union digest_state));
    output_arena = guarded_new(MAX_DIGEST_BYTES);
    for (size_t i = 0; digest_at(i) != NULL; i++) {
        for (struct kernel_walk walk = digest_kernels(digest_at(i)); kernel_next(&walk);)
            if (selection_includes(digest_at(i)->name, walk.traits))
                check_kernel(digest_at(i), walk.entry);
    }
    selection_finish();
    return check_summary();
}
