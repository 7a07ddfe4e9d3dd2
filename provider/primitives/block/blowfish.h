/* Blowfish (Schneier, 1993): its schedule, and the forms that kernels read. */
#ifndef SLICED_PRIMITIVES_BLOCK_BLOWFISH_H
#define SLICED_PRIMITIVES_BLOCK_BLOWFISH_H

#include "primitives/block/cipher.h"

enum {
    BLOWFISH_BLOCK_BYTES = 8,
    BLOWFISH_SUBKEYS = 18,
    BLOWFISH_ENTRIES = 4 * 256,
    BLOWFISH_WORDS = BLOWFISH_SUBKEYS + BLOWFISH_ENTRIES,
};

/* The P-array and then the four S-boxes: the order in which the key schedule replaces them. */
struct blowfish_schedule {
    uint32_t words[BLOWFISH_WORDS];
};

/* The same words, each with a copy of its low 24 bits at the top; see asm/blowfish/table.pl. */
struct blowfish_doubled {
    uint64_t words[BLOWFISH_WORDS];
};

extern const struct cipher blowfish_cipher;
extern const struct blowfish_schedule blowfish_pi;

/* The digits of pi, with the key XORed into the P-array: the schedule before its encryptions. */
void blowfish_start_schedule(struct blowfish_schedule *schedule, const uint8_t *key,
                             size_t key_bytes);

set_key_fn blowfish_set_key_avx512;
set_key_fn blowfish_set_key_avx512vl;
set_key_fn blowfish_set_key_avx2;
set_key_fn blowfish_set_key_ssse3;
set_key_fn blowfish_set_key_sse2;
set_key_fn blowfish_set_key_table;

#endif
