/* SHA-256, SHA-512 and their truncations (FIPS 180-4): the portable reference. */
#include "core/bytes.h"
#include "primitives/hash/digest.h"

/* The fractions of the first primes' cube roots. SHA-256 takes the high halves of the first 64. */
static const uint64_t round_constants[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
};

/* What differs between the two: the word, and the rotations and shifts of the four sigmas. */
struct variant {
    unsigned bits;
    size_t rounds;
    unsigned big_sigma[2][3];
    unsigned small_sigma[2][3];
};

static const struct variant sha256 = {
    32, 64, {{2, 13, 22}, {6, 11, 25}}, {{7, 18, 3}, {17, 19, 10}}};
static const struct variant sha512 = {
    64, 80, {{28, 34, 39}, {14, 18, 41}}, {{1, 8, 7}, {19, 61, 6}}};

/* A 32-bit word is the low half of a uint64_t, whose high half may hold anything. */
static inline uint64_t rotate(const struct variant *variant, uint64_t word, unsigned count)
{
    return variant->bits == 32 ? rotate_left32((uint32_t)word, 32 - count)
                               : rotate_left64(word, 64 - count);
}

static inline uint64_t big_sigma(const struct variant *variant, size_t which, uint64_t word)
{
    const unsigned *counts = variant->big_sigma[which];

    return rotate(variant, word, counts[0]) ^ rotate(variant, word, counts[1]) ^
           rotate(variant, word, counts[2]);
}

static inline uint64_t small_sigma(const struct variant *variant, size_t which, uint64_t word)
{
    const unsigned *counts = variant->small_sigma[which];

    return rotate(variant, word, counts[0]) ^ rotate(variant, word, counts[1]) ^
           (variant->bits == 32 ? (uint32_t)word : word) >> counts[2];
}

__attribute__((always_inline)) static inline void
compress_block(const struct variant *variant, union digest_state *state, const uint8_t *in)
{
    const bool is_narrow = variant->bits == 32;
    uint64_t w[16];
    uint64_t v[8];

    for (size_t i = 0; i < 8; i++)
        v[i] = is_narrow ? state->words32[i] : state->words64[i];
    for (size_t t = 0; t < variant->rounds; t++) {
        if (t < 16)
            w[t] = is_narrow ? load_be32(in + 4 * t) : load_be64(in + 8 * t);
        else
            w[t % 16] += small_sigma(variant, 0, w[(t + 1) % 16]) + w[(t + 9) % 16] +
                         small_sigma(variant, 1, w[(t + 14) % 16]);

        const uint64_t t1 = v[7] + big_sigma(variant, 1, v[4]) + ((v[4] & v[5]) ^ (~v[4] & v[6])) +
                            (round_constants[t] >> (64 - variant->bits)) + w[t % 16];
        const uint64_t t2 =
            big_sigma(variant, 0, v[0]) + ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));

#pragma GCC unroll 8
        for (size_t i = 7; i > 0; i--)
            v[i] = v[i - 1];
        v[4] += t1;
        v[0] = t1 + t2;
    }
    for (size_t i = 0; i < 8; i++) {
        if (is_narrow)
            state->words32[i] += (uint32_t)v[i];
        else
            state->words64[i] += v[i];
    }
    wipe(w, sizeof w);
    wipe(v, sizeof v);
}

__attribute__((noinline)) static void sha256_blocks(union digest_state *state, const uint8_t *in,
                                                    size_t blocks)
{
    for (size_t i = 0; i < blocks; i++)
        compress_block(&sha256, state, in + 64 * i);
}

static void sha256_compress_portable(union digest_state *state, const uint8_t *in, size_t blocks)
{
    sha256_blocks(state, in, blocks);
    wipe_stack();
}

__attribute__((noinline)) static void sha512_blocks(union digest_state *state, const uint8_t *in,
                                                    size_t blocks)
{
    for (size_t i = 0; i < blocks; i++)
        compress_block(&sha512, state, in + 128 * i);
}

static void sha512_compress_portable(union digest_state *state, const uint8_t *in, size_t blocks)
{
    sha512_blocks(state, in, blocks);
    wipe_stack();
}

static const struct digest_kernel sha256_reference = {
    .traits = {"sha256-portable", .constant_time = true, .kind = KERNEL_HASH,
               .primitive = &sha256_digest},
    .compress = sha256_compress_portable,
};

static const struct digest_kernel sha512_reference = {
    .traits = {"sha512-portable", .constant_time = true, .kind = KERNEL_HASH,
               .primitive = &sha512_digest},
    .compress = sha512_compress_portable,
};

#define SHA256_SHAPE \
    .block_bytes = 64, .word_bytes = 4, .length_bytes = 8, .reference = &sha256_reference
#define SHA512_SHAPE \
    .block_bytes = 128, .word_bytes = 8, .length_bytes = 16, .reference = &sha512_reference

const struct digest sha256_digest = {
    .initial.words32 = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c,
                        0x1f83d9ab, 0x5be0cd19},
    .name = "SHA2-256",
    .digest_bytes = 32,
    SHA256_SHAPE,
};

const struct digest sha512_digest = {
    .initial.words64 = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                        0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                        0x1f83d9abfb41bd6b, 0x5be0cd19137e2179},
    .name = "SHA2-512",
    .digest_bytes = 64,
    SHA512_SHAPE,
};

const struct digest sha256_224_digest = {
    .initial.words32 = {0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939, 0xffc00b31, 0x68581511,
                        0x64f98fa7, 0xbefa4fa4},
    .name = "SHA2-224",
    .digest_bytes = 28,
    SHA256_SHAPE,
};

const struct digest sha512_384_digest = {
    .initial.words64 = {0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17,
                        0x152fecd8f70e5939, 0x67332667ffc00b31, 0x8eb44a8768581511,
                        0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4},
    .name = "SHA2-384",
    .digest_bytes = 48,
    SHA512_SHAPE,
};

const struct digest sha512_256_digest = {
    .initial.words64 = {0x22312194fc2bf72c, 0x9f555fa3c84c64c2, 0x2393b86b6f53b151,
                        0x963877195940eabd, 0x96283ee2a88effe3, 0xbe5e1e2553863992,
                        0x2b0199fc2c85b8aa, 0x0eb72ddc81c52ca2},
    .name = "SHA2-512/256",
    .digest_bytes = 32,
    SHA512_SHAPE,
};

const struct digest sha512_224_digest = {
    .initial.words64 = {0x8c3d37c819544da2, 0x73e1996689dcd4d6, 0x1dfab7ae32ff9c82,
                        0x679dd514582f9fcf, 0x0f6d2b697bd44da8, 0x77e36f7304c48942,
                        0x3f9d85a86a1d36c8, 0x1112e6ad91d692a1},
    .name = "SHA2-512/224",
    .digest_bytes = 28,
    SHA512_SHAPE,
};
