/*
 * Every function that takes a fragment, at every offset and size, against the textbook's modes.
 *
 *     fragments [PATTERN...]
 */
#include "kernels/crashes.h"
#include "kernels/fused.h"
#include "kernels/gcm_trial.h"
#include "kernels/selection.h"
#include "kernels/trampoline.h"
#include "modes/fragment.h"
#include "support/check.h"
#include "support/fields.h"
#include "support/thin.h"

enum {
    BLOCK_BYTES = 16,
    STREAM_BLOCKS = 2 * FRAGMENT_SPAN / BLOCK_BYTES,
    THINNING = 23,
};

struct fragment {
    const struct keyed_kernel *keyed;
    const struct stream *stream;
    enum operation operation;
    size_t first; /* block of the stream */
    size_t offset;
    size_t size;
};

typedef bool fragment_check(const struct fragment *fragment);

/* A fragment goes beyond any block that is begun. */
static void for_each_fragment(struct fragment fragment, fragment_check *check)
{
    size_t turn = 0;

    for (fragment.offset = 0; fragment.offset < BLOCK_BYTES; fragment.offset++) {
        for (fragment.size = 1 + -fragment.offset % BLOCK_BYTES;
             fragment.offset + fragment.size <= FRAGMENT_SPAN; fragment.size++) {
            fragment.first = 1 + random_below(STREAM_BLOCKS / 2 - 2);
            if (takes_variant(0, THINNING, turn++) && !check(&fragment))
                return;
        }
    }
}

static bool check_gcm(const struct fragment *fragment)
{
    struct gcm_trial trial = gcm_trial_around(
        &(struct trial){fragment->keyed, fragment->stream, fragment->first,
                        FRAGMENT_SPAN / BLOCK_BYTES, .placement = random_below(PLACEMENT_COUNT)});

    trial.call = GCM_TEXT_FRAGMENT;
    trial.offset = fragment->offset;
    trial.size = fragment->size;
    trial.is_open |= trial.offset > 0;
    if (!gcm_trial_check(&trial))
        return false;
    trial.call = GCM_AAD_FRAGMENT;
    trial.placement = IN_PLACE;
    return gcm_trial_check(&trial);
}

static void keystream_of(uint8_t *block, const struct stream *stream, size_t number)
{
    exclusive_or(block, stream->in + BLOCK_BYTES * number, stream->out + BLOCK_BYTES * number,
                 BLOCK_BYTES);
}

/* CFB's state once so many bytes, at least one, are done. */
static void feedback_after(uint8_t *state, const struct stream *stream, size_t bytes)
{
    const size_t number = (bytes - 1) / BLOCK_BYTES;

    keystream_of(state, stream, number);
    memcpy(state, stream->out + BLOCK_BYTES * number, bytes - BLOCK_BYTES * number);
}

static bool check_mode(const struct fragment *fragment)
{
    const struct stream *stream = fragment->stream;
    const struct kernel *kernel = fragment->keyed->kernel;
    const bool counts = fragment->operation == OP_CTR;
    const enum direction direction = fragment->operation == OP_CFB_DECRYPT ? DECRYPT : ENCRYPT;
    const size_t start = BLOCK_BYTES * fragment->first + fragment->offset;
    const size_t end = start + fragment->size;
    const uint8_t *texts[] = {stream->in + start, stream->out + start};
    const enum placement placement = random_below(PLACEMENT_COUNT);
    uint8_t before[2][BLOCK_BYTES];
    uint8_t after[2][BLOCK_BYTES];

    if (counts) {
        memcpy(before[0], stream->states[(start + BLOCK_BYTES - 1) / BLOCK_BYTES], BLOCK_BYTES);
        memcpy(after[0], before[0], BLOCK_BYTES);
        keystream_of(before[1], stream, (start - 1) / BLOCK_BYTES);
        keystream_of(after[1], stream, (end - 1) / BLOCK_BYTES);
    } else {
        feedback_after(before[0], stream, start);
        feedback_after(after[0], stream, end);
    }

    const struct buffers at = place_buffers(
        placement,
        &(struct exchange){texts[direction == DECRYPT], texts[direction == ENCRYPT], fragment->size,
                           BLOCK_BYTES, before, after, counts ? sizeof before : BLOCK_BYTES});
    const char *complaint =
        CALL_KERNEL(counts ? kernel->ctr_fragment : kernel->cfb_fragment[direction],
                    fragment->keyed->keys[ENCRYPT][edge_of(placement)], at.out, at.in,
                    fragment->size, at.state, fragment->offset);

    if (complaint == NULL)
        complaint = inspect_buffers();
    return CHECK(complaint == NULL,
                 "%s, %zu-byte key, operation %u on %zu bytes from byte %zu, %s: %s",
                 kernel->traits.name, fragment->keyed->key_bytes, fragment->operation,
                 fragment->size, fragment->offset, placement_name(placement), complaint);
}

/* The counter's last 32 bits wrap in some of the fragments. */
static void check_kernel(const struct keyed_kernel *reference, const struct keyed_kernel *blocks,
                         const void *fused)
{
    struct keyed_kernel keyed = *blocks;
    uint8_t iv[BLOCK_BYTES];

    keyed.gcm = fused;
    if (!CHECK((keyed.gcm->hash_fragment != NULL) == keyed.kernel->traits.uses_512_bits &&
                   (keyed.kernel->ctr_fragment != NULL) == keyed.kernel->traits.uses_512_bits,
               "%s: fragments go with AVX-512", keyed.kernel->traits.name) ||
        keyed.kernel->ctr_fragment == NULL)
        return;
    random_fill(iv, sizeof iv);
    store_be32(iv + BLOCK_BYTES - 4, UINT32_MAX - STREAM_BLOCKS / 3);

    struct stream counted = stream_new(reference, OP_CTR, iv, STREAM_BLOCKS);
    struct stream fed_back = stream_new(reference, OP_CFB_ENCRYPT, iv, STREAM_BLOCKS);

    stream_add_hashes(&counted);
    for (keyed.gcm_direction = 0; keyed.gcm_direction < DIRECTION_COUNT; keyed.gcm_direction++)
        for_each_fragment((struct fragment){&keyed, &counted, .operation = OP_CTR}, check_gcm);
    for_each_fragment((struct fragment){&keyed, &counted, .operation = OP_CTR}, check_mode);
    for_each_fragment((struct fragment){&keyed, &fed_back, .operation = OP_CFB_ENCRYPT},
                      check_mode);
    for_each_fragment((struct fragment){&keyed, &fed_back, .operation = OP_CFB_DECRYPT},
                      check_mode);
    stream_free(&counted);
    stream_free(&fed_back);
}

int main(int argc, char **argv)
{
    selection_init(argv + 1, (size_t)(argc - 1));
    explain_crashes();
    for_each_fused_kernel(KERNEL_GCM, check_kernel);
    selection_finish();
    return check_summary();
}
