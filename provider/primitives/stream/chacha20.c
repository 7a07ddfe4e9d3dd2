#include "primitives/stream/chacha20.h"

const struct primitive chacha20_primitive = {"ChaCha20", CHACHA20_BLOCK_BYTES};

/* Not inlined, since it could leave the bytes in a register that later calls save on the stack. */
__attribute__((noinline)) void chacha20_use_keystream(struct chacha20 *stream, uint8_t *out,
                                                      const uint8_t *in, size_t size)
{
    const uint8_t *keystream = stream->keystream + stream->used;

    stream->used += size;
    if (size <= 16) {
        xor_short(out, in, keystream, size);
        wipe_general_registers();
    } else {
        xor_bytes(out, in, keystream, size);
        wipe_registers();
    }
}

static uint64_t bytes_before_carry(const struct chacha20 *stream)
{
    return ((UINT64_C(1) << 32) - load_le32(stream->counter)) * CHACHA20_BLOCK_BYTES;
}

void chacha20_crypt_past_block(const struct chacha20_kernel *kernel, struct chacha20 *stream,
                               uint8_t *out, const uint8_t *in, size_t size)
{
    size_t done = chacha20_keystream_left(stream);

    if (done > 0)
        chacha20_use_keystream(stream, out, in, done);
    while (done < size) {
        const uint64_t most = bytes_before_carry(stream);
        const size_t piece = size - done < most ? size - done : (size_t)most;

        chacha20_function_for(kernel, piece, false)(stream, out + done, in + done, piece, NULL);
        chacha20_complete(stream, out + done, in + done, piece);
        done += piece;
    }
}
