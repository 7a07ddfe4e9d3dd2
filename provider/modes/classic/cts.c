#include "modes/classic/cts.h"

#include "core/words.h"
#include "modes/overlap.h"
#include "modes/run.h"

/* The last two blocks of a message. In the ciphertext, it is the last but one that is cut. */
struct ending {
    size_t start;     /* of both */
    size_t cut_bytes; /* from 1 to 16 */
    size_t cut_at;
    size_t whole_at;
};

/* Not inlined, since it could leave the bytes in a register that a kernel then saves. */
__attribute__((noinline)) static void copy_with_zeros(uint8_t *block, const uint8_t *bytes,
                                                      size_t size)
{
    store128(block, size < CTS_BLOCK_BYTES ? load_partial(bytes, size) : load128(bytes));
}

static inline void encrypt(struct cipher_key *key, struct ending ending, uint8_t *iv, uint8_t *out,
                           const uint8_t *in)
{
    const size_t last_at = ending.start + CTS_BLOCK_BYTES;
    uint8_t last[CTS_BLOCK_BYTES];

    copy_with_zeros(last, in + last_at, ending.cut_bytes);
    run_blocks(key, OP_CBC_ENCRYPT, out, in, last_at / CTS_BLOCK_BYTES, iv);
    if (ending.cut_at != ending.start)
        copy_short(out + ending.cut_at, iv, ending.cut_bytes);
    run_blocks(key, OP_CBC_ENCRYPT, out + ending.whole_at, last, 1, iv);
    wipe(last, sizeof last);
    wipe_registers();
}

/* What was cut from the last block but one shows in the last, where the text had zeros. */
static inline void decrypt(struct cipher_key *key, struct ending ending, uint8_t *iv, uint8_t *out,
                           const uint8_t *in)
{
    struct {
        uint8_t cut[CTS_BLOCK_BYTES];
        uint8_t whole[CTS_BLOCK_BYTES];
        uint8_t deciphered[CTS_BLOCK_BYTES];
    } last;

    copy_with_zeros(last.cut, in + ending.cut_at, ending.cut_bytes);
    store128(last.whole, load128(in + ending.whole_at));
    run_blocks(key, OP_ECB_DECRYPT, last.deciphered, last.whole, 1, NULL);
    if (ending.start > 0)
        run_blocks(key, OP_CBC_DECRYPT, out, in, ending.start / CTS_BLOCK_BYTES, iv);
    store128(last.cut,
             load128(last.cut) | without_first_bytes(load128(last.deciphered), ending.cut_bytes));
    run_blocks(key, OP_CBC_DECRYPT, out + ending.start, last.cut, 1, iv);
    xor_short(out + ending.start + CTS_BLOCK_BYTES, last.cut, last.deciphered, ending.cut_bytes);
    store128(iv, load128(last.whole));
    wipe(&last, sizeof last);
    wipe_registers();
}

void cts_crypt(struct cipher_key *key, enum direction direction, enum cts_variant variant,
               uint8_t *iv, uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t cut_bytes = (size - 1) % CTS_BLOCK_BYTES + 1;
    const bool is_partial = cut_bytes < CTS_BLOCK_BYTES;
    const bool swaps =
        variant == CTS_CS3 ? size > CTS_BLOCK_BYTES : variant == CTS_CS2 && is_partial;

    in = input_for(out, in, size);
    if (!is_partial && !swaps) {
        run_blocks(key, direction == ENCRYPT ? OP_CBC_ENCRYPT : OP_CBC_DECRYPT, out, in,
                   size / CTS_BLOCK_BYTES, iv);
        return;
    }

    const size_t start = size - cut_bytes - CTS_BLOCK_BYTES;
    const struct ending ending = {start, cut_bytes, swaps ? start + CTS_BLOCK_BYTES : start,
                                  swaps ? start : start + cut_bytes};

    if (direction == ENCRYPT)
        encrypt(key, ending, iv, out, in);
    else
        decrypt(key, ending, iv, out, in);
}
