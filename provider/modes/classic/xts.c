#include "modes/classic/xts.h"

#include "core/words.h"
#include "modes/run.h"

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

/* Through ECB, since an XTS kernel would first work out a whole batch of tweaks. */
static inline void crypt_block(struct cipher_key *key, enum operation ecb, const uint8_t *tweak,
                               uint8_t *out, word128 block, struct theft *theft)
{
    store128(theft->block, block ^ load128(tweak));
    run_blocks(key, ecb, theft->block, theft->block, 1, NULL);
    store128(out, load128(theft->block) ^ load128(tweak));
}

/* A unit that ends inside a block. Decryption takes the last two tweaks in the other order. */
__attribute__((noinline)) static void crypt_with_stealing(struct cipher_key *key,
                                                          enum direction direction, uint8_t *tweak,
                                                          uint8_t *out, const uint8_t *in,
                                                          size_t size)
{
    const size_t extra = size % XTS_BLOCK_BYTES;
    const size_t blocks = size / XTS_BLOCK_BYTES;
    const size_t last = (blocks - 1) * XTS_BLOCK_BYTES;
    struct theft theft;

    copy_partial(theft.partial, in + size - extra, extra);
    if (direction == ENCRYPT) {
        run_blocks(key, OP_XTS_ENCRYPT, out, in, blocks, tweak);
    } else {
        if (blocks > 1)
            run_blocks(key, OP_XTS_DECRYPT, out, in, blocks - 1, tweak);
        store128(theft.later_tweak, tweak_word(next_tweak(load_tweak(tweak))));
        crypt_block(key, OP_ECB_DECRYPT, theft.later_tweak, out + last, load128(in + last), &theft);
    }
    memcpy(out + last + XTS_BLOCK_BYTES, out + last, extra);
    crypt_block(key, direction == ENCRYPT ? OP_ECB_ENCRYPT : OP_ECB_DECRYPT, tweak, out + last,
                without_first_bytes(load128(out + last), extra) | load128(theft.partial), &theft);
    wipe(&theft, sizeof theft);
    wipe_registers();
}

static inline void crypt_unit(struct key_pair *keys, enum direction direction, uint8_t *out,
                              const uint8_t *in, size_t size, struct xts_tweak *first)
{
    uint8_t tweak[XTS_BLOCK_BYTES];

    if (!first->is_encrypted)
        run_blocks(&keys->second, OP_ECB_ENCRYPT, first->block, first->block, 1, NULL);
    first->is_encrypted = true;
    store128(tweak, load128(first->block));
    if (size % XTS_BLOCK_BYTES != 0)
        crypt_with_stealing(&keys->first, direction, tweak, out, in, size);
    else
        run_route(&keys->first, xts_route(keys->first.plan, direction), out, in,
                  size / XTS_BLOCK_BYTES, tweak);
    wipe(tweak, sizeof tweak);
    wipe_registers();
}

static void encrypt_unit(struct key_pair *keys, uint8_t *out, const uint8_t *in, size_t size,
                         struct xts_tweak *tweak, const void *prepared)
{
    (void)prepared;
    crypt_unit(keys, ENCRYPT, out, in, size, tweak);
}

static void decrypt_unit(struct key_pair *keys, uint8_t *out, const uint8_t *in, size_t size,
                         struct xts_tweak *tweak, const void *prepared)
{
    (void)prepared;
    crypt_unit(keys, DECRYPT, out, in, size, tweak);
}

/* For any cipher, from its block operations. */
static const struct xts_kernel generic_kernel = {.crypt = {encrypt_unit, decrypt_unit}};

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
