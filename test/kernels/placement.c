#include "kernels/placement.h"

#include <stdio.h>

#include "primitives/block/cipher.h"
#include "support/check.h"

enum {
    ARENA_BYTES = 16 * MAX_BATCH_BYTES,
    MARGIN_BYTES = 256,
    CANARY = 0x5a,
};

static const char *const placement_names[PLACEMENT_COUNT] = {
    [AFTER_GUARD_PAGES] = "after guard pages",
    [BEFORE_GUARD_PAGES] = "before guard pages",
    [MISALIGNED] = "misaligned",
    [IN_PLACE] = "in place",
    [OUT_JUST_BEFORE_IN] = "out just before in",
    [OUT_WELL_BEFORE_IN] = "out well before in",
};

/* The part of an arena that a trial watches, and what it must hold after the call. */
struct watch {
    uint8_t *start;
    size_t size;
    uint8_t expected[ARENA_BYTES];
};

static struct guarded out_arena;
static struct guarded in_arena;
static struct guarded state_arena;

static struct {
    struct exchange exchange;
    struct buffers at;
    bool overlaps;
    struct watch output;
    struct watch state;
} latest;

const char *placement_name(enum placement placement)
{
    return placement_names[placement];
}

static uint8_t *somewhere_in(struct guarded arena)
{
    return arena.start + MARGIN_BYTES + random_below(CACHE_LINE);
}

static struct buffers choose_places(enum placement placement, size_t size, size_t block_bytes,
                                    size_t state_bytes)
{
    if (out_arena.start == NULL) {
        out_arena = guarded_new(ARENA_BYTES);
        in_arena = guarded_new(ARENA_BYTES);
        state_arena = guarded_new(4 * MARGIN_BYTES);
    }
    uint8_t *out = somewhere_in(out_arena);
    uint8_t *state = somewhere_in(state_arena);

    switch (placement) {
    case AFTER_GUARD_PAGES:
        return (struct buffers){out_arena.start, in_arena.start, state_arena.start};
    case BEFORE_GUARD_PAGES:
        return (struct buffers){out_arena.end - size, in_arena.end - size,
                                state_arena.end - state_bytes};
    case IN_PLACE:
        return (struct buffers){out, out, state};
    case OUT_JUST_BEFORE_IN:
        return (struct buffers){out, out + 1 + random_below(block_bytes), state};
    case OUT_WELL_BEFORE_IN:
        return (struct buffers){out, out + 1 + random_below(size + (size == 0)), state};
    default:
        return (struct buffers){out, somewhere_in(in_arena), state};
    }
}

/* Covers [start, end), and a margin each side as far as the arena goes, with canaries. */
static void watch_around(struct watch *watch, struct guarded arena, uint8_t *start,
                         const uint8_t *end)
{
    const uint8_t *limit = arena.end - end > MARGIN_BYTES ? end + MARGIN_BYTES : arena.end;

    watch->start = start - arena.start > MARGIN_BYTES ? start - MARGIN_BYTES : arena.start;
    watch->size = (size_t)(limit - watch->start);
    memset(watch->start, CANARY, watch->size);
}

/* Expects what is there now, but for `size` bytes at `place`. */
static void watch_expect(struct watch *watch, const uint8_t *place, const uint8_t *bytes,
                         size_t size)
{
    memcpy(watch->expected, watch->start, watch->size);
    if (size > 0)
        memcpy(watch->expected + (place - watch->start), bytes, size);
}

static const char *watch_inspect(const struct watch *watch, const char *what, const uint8_t *place,
                                 size_t size)
{
    static char complaint[80];
    size_t wrong = 0;

    if (memcmp(watch->start, watch->expected, watch->size) == 0)
        return NULL;
    while (watch->start[wrong] == watch->expected[wrong])
        wrong++;
    const ptrdiff_t offset = watch->start + wrong - place;

    snprintf(complaint, sizeof complaint, "%s %s, at byte %td",
             offset >= 0 && (size_t)offset < size ? "wrong" : "a write outside the", what, offset);
    return complaint;
}

struct buffers place_buffers(enum placement placement, const struct exchange *exchange)
{
    const size_t size = exchange->size;
    const size_t state_bytes = exchange->state_bytes;

    if (2 * size + 3 * MARGIN_BYTES > ARENA_BYTES)
        REQUIRE(false, "%zu bytes are too many for a trial", size);

    const struct buffers at = choose_places(placement, size, exchange->block_bytes, state_bytes);

    latest.exchange = *exchange;
    latest.at = at;
    latest.overlaps = placement >= IN_PLACE;
    watch_around(&latest.output, out_arena, at.out, (latest.overlaps ? at.in : at.out) + size);
    memcpy(at.in, exchange->in, size);
    watch_expect(&latest.output, at.out, exchange->out, size);
    watch_around(&latest.state, state_arena, at.state, at.state + state_bytes);
    if (state_bytes > 0)
        memcpy(at.state, exchange->state_before, state_bytes);
    watch_expect(&latest.state, at.state, exchange->state_after, state_bytes);
    return at;
}

const char *inspect_buffers(void)
{
    const struct exchange *exchange = &latest.exchange;
    const char *complaint = watch_inspect(&latest.output, "output", latest.at.out, exchange->size);

    if (complaint == NULL)
        complaint = watch_inspect(&latest.state, "state", latest.at.state, exchange->state_bytes);
    if (complaint == NULL && !latest.overlaps &&
        memcmp(latest.at.in, exchange->in, exchange->size) != 0)
        complaint = "a write to the input";
    return complaint;
}
