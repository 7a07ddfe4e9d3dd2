#include "modes/mac/poly1305_mac.h"

#include "core/short_bytes.h"

enum {
    SHORT_MESSAGE_BYTES = 352, /* too few for any kernel's lanes to repay their powers */
    GATHERING_ROOM = 1024,
    LARGEST_GATHERED_PIECE = GATHERING_ROOM / 3,
};

/* A call in lanes has a price, so small pieces wait until they are enough to repay it. */
struct poly1305_long_state {
    struct poly1305_powers powers;
    size_t gathered;
    size_t most_gathered;
    uint8_t pieces[GATHERING_ROOM];
};

/* NULL unless the present message uses it. */
static struct poly1305_long_state *long_state_in_use(const struct poly1305_mac *mac)
{
    return mac->short_bytes_left == 0 ? mac->long_state : NULL;
}

static inline void wipe_message(struct poly1305_mac *mac)
{
    struct poly1305_long_state *state = long_state_in_use(mac);

    if (state != NULL)
        wipe(state, offsetof(struct poly1305_long_state, pieces) +
                        larger(state->gathered, state->most_gathered));
    wipe(&mac->poly, sizeof mac->poly);
    mac->short_bytes_left = SHORT_MESSAGE_BYTES;
}

/* Wiping leaves the sum as poly1305_start would. */
void poly1305_mac_start(struct poly1305_mac *mac, const uint8_t *key)
{
    wipe_message(mac);
    copy_without_trace(mac->poly.key, key);
    copy_without_trace(mac->poly.key + 16, key + 16);
}

static void absorb_gathered(const struct poly1305_kernel *kernel, struct poly1305_mac *mac)
{
    struct poly1305_long_state *state = mac->long_state;

    poly1305_update(kernel, &mac->poly, &state->powers, state->pieces, state->gathered);
    state->most_gathered = larger(state->most_gathered, state->gathered);
    state->gathered = 0;
}

static inline void gather(struct poly1305_long_state *state, const uint8_t *in, size_t size)
{
    uint8_t *end = state->pieces + state->gathered;

    state->gathered += size;
    if (size > POLY1305_BLOCK_BYTES) {
        memcpy(end, in, size);
        wipe_registers();
    } else {
        copy_short(end, in, size);
        wipe_general_registers();
    }
}

static bool make_long(struct poly1305_mac *mac, const struct allocator *allocator)
{
    if (mac->long_state == NULL)
        mac->long_state = allocate_aligned_quietly(allocator, sizeof *mac->long_state);
    if (mac->long_state == NULL)
        return false;
    mac->long_state->gathered = 0;
    mac->long_state->most_gathered = 0;
    mac->short_bytes_left = 0;
    return true;
}

/* It may be the whole message, so its powers are not kept. Any more makes the message long. */
__attribute__((noinline)) static void take_first_piece(const struct poly1305_kernel *kernel,
                                                       struct poly1305_mac *mac, const uint8_t *in,
                                                       size_t size)
{
    struct poly1305_powers powers;

    poly1305_update(kernel, &mac->poly, &powers, in, size);
    wipe(&powers, sizeof powers);
    mac->poly.has_powers = false;
    mac->short_bytes_left = 1;
}

__attribute__((noinline)) static void update_long(const struct poly1305_kernel *kernel,
                                                  struct poly1305_mac *mac, const uint8_t *in,
                                                  size_t size, const struct allocator *allocator)
{
    if (mac->short_bytes_left > 0 && !make_long(mac, allocator)) {
        poly1305_update(kernel, &mac->poly, NULL, in, size);
        return;
    }
    absorb_gathered(kernel, mac);
    if (size <= LARGEST_GATHERED_PIECE)
        gather(mac->long_state, in, size);
    else
        poly1305_update(kernel, &mac->poly, &mac->long_state->powers, in, size);
}

void poly1305_mac_update(const struct poly1305_kernel *kernel, struct poly1305_mac *mac,
                         const uint8_t *in, size_t size, const struct allocator *allocator)
{
    if (size < mac->short_bytes_left) {
        mac->short_bytes_left -= size;
        poly1305_update(kernel, &mac->poly, NULL, in, size);
    } else if (mac->short_bytes_left == 0 && size <= LARGEST_GATHERED_PIECE &&
               size <= GATHERING_ROOM - mac->long_state->gathered) {
        gather(mac->long_state, in, size);
    } else if (mac->short_bytes_left == SHORT_MESSAGE_BYTES) {
        take_first_piece(kernel, mac, in, size);
    } else {
        update_long(kernel, mac, in, size, allocator);
    }
}

void poly1305_mac_finish(const struct poly1305_kernel *kernel, struct poly1305_mac *mac,
                         uint8_t *tag)
{
    if (long_state_in_use(mac) != NULL)
        absorb_gathered(kernel, mac);
    poly1305_finish(kernel, &mac->poly, tag);
    wipe_message(mac);
}

bool poly1305_mac_copy(struct poly1305_mac *copy, const struct poly1305_mac *mac,
                       const struct allocator *allocator)
{
    const struct poly1305_long_state *state = long_state_in_use(mac);

    if (state != NULL) {
        if (!make_long(copy, allocator))
            return false;
        memcpy(copy->long_state, state,
               offsetof(struct poly1305_long_state, pieces) + state->gathered);
    }
    copy->poly = mac->poly;
    copy->short_bytes_left = mac->short_bytes_left;
    wipe_registers();
    return true;
}

void poly1305_mac_destroy(struct poly1305_mac *mac, const struct allocator *allocator)
{
    wipe_message(mac);
    release_aligned(allocator, mac->long_state);
}
