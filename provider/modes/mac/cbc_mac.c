#include "modes/mac/cbc_mac.h"

#include "core/words.h"
#include "modes/run.h"

enum {
    PIECE_BLOCKS = 32, /* enough to hide the cost of a call */
};

/* CBC encryption, whose output nobody reads. */
void cbc_mac_absorb(struct cipher_key *key, uint8_t *chain, const uint8_t *in, size_t blocks)
{
    uint8_t unread[PIECE_BLOCKS * MAX_BLOCK_BYTES];

    for (size_t done = 0; done < blocks; done += PIECE_BLOCKS)
        run_blocks(key, OP_CBC_ENCRYPT, unread, in + done * MAX_BLOCK_BYTES,
                   smaller(blocks - done, PIECE_BLOCKS), chain);
    wipe(unread, smaller(blocks, PIECE_BLOCKS) * MAX_BLOCK_BYTES);
}
