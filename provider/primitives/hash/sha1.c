/* SHA-1 (FIPS 180-4): the portable reference. */
#include "core/bytes.h"
#include "primitives/hash/digest.h"

enum {
    STATE_WORDS = 5,
};

static inline uint32_t mixed_with_constant(size_t t, uint32_t b, uint32_t c, uint32_t d)
{
    if (t < 20)
        return ((b & c) ^ (~b & d)) + 0x5a827999;
    if (t < 40)
        return (b ^ c ^ d) + 0x6ed9eba1;
    if (t < 60)
        return ((b & c) ^ (b & d) ^ (c & d)) + 0x8f1bbcdc;
    return (b ^ c ^ d) + 0xca62c1d6;
}

__attribute__((noinline)) static void compress_block(union digest_state *state, const uint8_t *in)
{
    uint32_t w[16];
    uint32_t v[STATE_WORDS];

    memcpy(v, state->words32, sizeof v);
    for (size_t t = 0; t < 80; t++) {
        if (t < 16)
            w[t] = load_be32(in + 4 * t);
        else
            w[t % 16] =
                rotate_left32(w[t % 16] ^ w[(t + 2) % 16] ^ w[(t + 8) % 16] ^ w[(t + 13) % 16], 1);

        const uint32_t next =
            rotate_left32(v[0], 5) + mixed_with_constant(t, v[1], v[2], v[3]) + v[4] + w[t % 16];

        v[4] = v[3];
        v[3] = v[2];
        v[2] = rotate_left32(v[1], 30);
        v[1] = v[0];
        v[0] = next;
    }
    for (size_t i = 0; i < STATE_WORDS; i++)
        state->words32[i] += v[i];
}

static void sha1_compress_portable(union digest_state *state, const uint8_t *in, size_t blocks)
{
    for (size_t i = 0; i < blocks; i++)
        compress_block(state, in + 64 * i);
    wipe_stack();
}

static const struct digest_kernel reference = {
    .traits = {"sha1-portable", .constant_time = true, .kind = KERNEL_HASH,
               .primitive = &sha1_digest},
    .compress = sha1_compress_portable,
};

const struct digest sha1_digest = {
    .initial.words32 = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0},
    .name = "SHA1",
    .digest_bytes = 20,
    .block_bytes = 64,
    .word_bytes = 4,
    .length_bytes = 8,
    .reference = &reference,
};
