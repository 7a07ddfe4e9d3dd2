#include "modes/classic/xts.h"

#include "core/words.h"
#include "modes/run.h"

enum standard {
    IEEE_1619,
    GB_17964,
};

enum {
    /* Under GB's tweaks text passes three times, in pieces that stay in the first-level cache. */
    PIECE_BLOCKS = 256,
};

/* What stealing keeps across calls of kernels, where it can be wiped. */
struct theft {
    uint8_t partial[XTS_BLOCK_BYTES]; /* the input after the last whole block, and zeros */
    uint8_t later_tweak[XTS_BLOCK_BYTES];
    uint8_t block[XTS_BLOCK_BYTES];
};

/* Not inlined, since it could leave the bytes in a register that a kernel then saves on the stack.
 */
__attribute__((noinline)) static void copy_partial(uint8_t *block, const uint8_t *bytes,
                                                   size_t size)
{
    store128(block, load_partial(bytes, size));
}

static enum operation ecb_operation(enum direction direction)
{
    return direction == ENCRYPT ? OP_ECB_ENCRYPT : OP_ECB_DECRYPT;
}

/* Not inlined either, lest the compiler keep a block in the stack across a kernel. */
__attribute__((noinline)) static void add_tweak(uint8_t *out, const uint8_t *in,
                                                const uint8_t *tweak)
{
    store128(out, load128(in) ^ load128(tweak));
}

/* Through ECB, since an XTS kernel would first work out a whole batch of tweaks. */
static inline void crypt_block(struct cipher_key *key, enum operation ecb, const uint8_t *tweak,
                               uint8_t *out, const uint8_t *in, struct theft *theft)
{
    add_tweak(theft->block, in, tweak);
    run_blocks(key, ecb, theft->block, theft->block, 1, NULL);
    add_tweak(out, theft->block, tweak);
}

/* GB's tweak is a big-endian number, which moves to the right. */
static inline struct tweak load_gb_tweak(const uint8_t *bytes)
{
    return (struct tweak){.high = load_be64(bytes), .low = load_be64(bytes + 8)};
}

static inline word128 gb_tweak_word(struct tweak tweak)
{
    return from_be64_pair(tweak.high, tweak.low);
}

static inline struct tweak next_gb_tweak(struct tweak tweak)
{
    return (struct tweak){.high = tweak.high >> 1 ^ (-(tweak.low & 1) & UINT64_C(0xe1) << 56),
                          .low = tweak.low >> 1 | tweak.high << 63};
}

__attribute__((noinline)) static void find_next_tweak(uint8_t *next, const uint8_t *tweak,
                                                      enum standard standard)
{
    store128(next, standard == GB_17964 ? gb_tweak_word(next_gb_tweak(load_gb_tweak(tweak)))
                                        : tweak_word(next_tweak(load_tweak(tweak))));
    wipe_general_registers();
}

/* The last whole block gives its start to the output's end, and its end to the partial block. */
__attribute__((noinline)) static void steal(uint8_t *partial, uint8_t *last, size_t size)
{
    store128(partial, without_first_bytes(load128(last), size) | load128(partial));
    copy_short(last + XTS_BLOCK_BYTES, last, size);
    wipe_general_registers();
}

/* Leaves the tweak after the last at `next`, unless that is NULL. Not inlined, as above. */
__attribute__((noinline)) static void add_gb_tweaks(uint8_t *out, const uint8_t *in, size_t blocks,
                                                    const uint8_t *first, uint8_t *next)
{
    struct tweak tweak = load_gb_tweak(first);

    for (size_t at = 0; at < blocks * XTS_BLOCK_BYTES; at += XTS_BLOCK_BYTES) {
        store128(out + at, load128(in + at) ^ gb_tweak_word(tweak));
        tweak = next_gb_tweak(tweak);
    }
    if (next != NULL)
        store128(next, gb_tweak_word(tweak));
    wipe_general_registers();
}

/* No kernel has GB's tweaks, so they are added on either side of ECB. */
static void run_gb_blocks(struct cipher_key *key, enum direction direction, uint8_t *out,
                          const uint8_t *in, size_t blocks, uint8_t *tweak)
{
    for (size_t done = 0; done < blocks; done += PIECE_BLOCKS) {
        const size_t count = smaller(blocks - done, PIECE_BLOCKS);
        uint8_t *piece = out + done * XTS_BLOCK_BYTES;

        add_gb_tweaks(piece, in + done * XTS_BLOCK_BYTES, count, tweak, NULL);
        run_blocks(key, ecb_operation(direction), piece, piece, count, NULL);
        add_gb_tweaks(piece, piece, count, tweak, tweak);
    }
}

/* Leaves the tweak of the block after them. */
static inline void run_whole_blocks(struct cipher_key *key, enum standard standard,
                                    enum direction direction, uint8_t *out, const uint8_t *in,
                                    size_t blocks, uint8_t *tweak)
{
    if (standard == GB_17964)
        run_gb_blocks(key, direction, out, in, blocks, tweak);
    else
        run_route(key, xts_route(key->plan, direction), out, in, blocks, tweak);
}

/* A unit that ends inside a block. Decryption takes the last two tweaks in the other order. */
__attribute__((noinline)) static void
crypt_with_stealing(struct cipher_key *key, enum standard standard, enum direction direction,
                    uint8_t *tweak, uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t extra = size % XTS_BLOCK_BYTES;
    const size_t blocks = size / XTS_BLOCK_BYTES;
    const size_t last = (blocks - 1) * XTS_BLOCK_BYTES;
    struct theft theft;

    copy_partial(theft.partial, in + size - extra, extra);
    if (direction == ENCRYPT) {
        run_whole_blocks(key, standard, ENCRYPT, out, in, blocks, tweak);
    } else {
        if (blocks > 1)
            run_whole_blocks(key, standard, DECRYPT, out, in, blocks - 1, tweak);
        find_next_tweak(theft.later_tweak, tweak, standard);
        crypt_block(key, OP_ECB_DECRYPT, theft.later_tweak, out + last, in + last, &theft);
    }
    steal(theft.partial, out + last, extra);
    crypt_block(key, ecb_operation(direction), tweak, out + last, theft.partial, &theft);
    wipe(&theft, sizeof theft);
    wipe_registers();
}

static inline void crypt_unit(struct key_pair *keys, enum standard standard,
                              enum direction direction, uint8_t *out, const uint8_t *in,
                              size_t size, struct xts_tweak *first)
{
    uint8_t tweak[XTS_BLOCK_BYTES];

    if (!first->is_encrypted)
        run_blocks(&keys->second, OP_ECB_ENCRYPT, first->block, first->block, 1, NULL);
    first->is_encrypted = true;
    store128(tweak, load128(first->block));
    if (size % XTS_BLOCK_BYTES != 0)
        crypt_with_stealing(&keys->first, standard, direction, tweak, out, in, size);
    else
        run_whole_blocks(&keys->first, standard, direction, out, in, size / XTS_BLOCK_BYTES, tweak);
    wipe(tweak, sizeof tweak);
    wipe_registers();
}

#define DEFINE_XTS_FN(function, standard, direction)                                          \
    static void function(struct key_pair *keys, uint8_t *out, const uint8_t *in, size_t size, \
                         struct xts_tweak *tweak, const void *prepared)                       \
    {                                                                                         \
        (void)prepared;                                                                       \
        crypt_unit(keys, standard, direction, out, in, size, tweak);                          \
    }

DEFINE_XTS_FN(encrypt_unit, IEEE_1619, ENCRYPT)
DEFINE_XTS_FN(decrypt_unit, IEEE_1619, DECRYPT)
DEFINE_XTS_FN(encrypt_gb_unit, GB_17964, ENCRYPT)
DEFINE_XTS_FN(decrypt_gb_unit, GB_17964, DECRYPT)

/* For any cipher, from its block operations. */
static const struct xts_kernel generic_kernel = {.crypt = {encrypt_unit, decrypt_unit}};
const struct xts_kernel xts_gb_kernel = {.crypt = {encrypt_gb_unit, decrypt_gb_unit}};

const struct xts_kernel *xts_choose(const struct cipher_plan *plan)
{
    const void *fused =
        first_kernel(kernels_of(KERNEL_XTS, xts_route(plan, ENCRYPT)->steps->kernel));

    return fused != NULL ? fused : &generic_kernel;
}

const void *xts_prepare(const struct xts_kernel *kernel, struct key_pair *keys,
                        enum direction direction)
{
    const struct route *route = xts_route(keys->first.plan, direction);

    return kernel != &generic_kernel ? cipher_key_for(&keys->first, route, route->steps) : NULL;
}
