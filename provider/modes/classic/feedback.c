/* OFB, and CFB by blocks, bytes or bits. */
#include "modes/classic/stream.h"
#include "modes/fragment.h"

enum {
    /* From here on, CFB8 decryption repays setting its blocks side by side. */
    CFB8_LEAST_PARALLEL_BYTES = 6,
};

static inline void encrypt_block(struct cipher_key *key, uint8_t *out, const uint8_t *in)
{
    run_blocks(key, OP_ECB_ENCRYPT, out, in, 1, NULL);
}

/* Encrypts the feedback block where it lies, which both operations do when fed zeros. */
static inline void encrypt_feedback(struct stream *stream, struct cipher_key *key,
                                    enum operation operation, uint8_t *feedback)
{
    static const uint8_t zero_block[MAX_BLOCK_BYTES];

    run_blocks(key, operation, stream->run.keystream, zero_block, 1, feedback);
}

__attribute__((noinline)) static void ofb_in_full(struct stream *stream, uint8_t *out,
                                                  const uint8_t *in, size_t size,
                                                  struct cipher_key *key)
{
    size_t done = 0;

    if (stream->offset != 0)
        done = stream_use_keystream(stream, stream->iv, out, in, size);

    const size_t blocks = whole_blocks(size - done, stream->block_bytes);

    if (blocks > 0)
        run_blocks(key, OP_OFB, out + done, in + done, blocks, stream->iv);
    done += blocks * stream->block_bytes;
    if (done < size) {
        encrypt_feedback(stream, key, OP_OFB, stream->iv);
        stream_use_keystream(stream, stream->iv, out + done, in + done, size - done);
    }
    wipe_general_registers();
}

void ofb_crypt(struct stream *stream, uint8_t *out, const uint8_t *in, size_t size,
               struct cipher_key *key)
{
    if (!stream_has_keystream_for(stream, size)) {
        ofb_in_full(stream, out, in, size, key);
        return;
    }
    stream_use_keystream(stream, stream->iv, out, in, size);
    wipe_general_registers();
}

/* Each byte of keystream, once used, gives its place to the ciphertext. */
__attribute__((always_inline)) static inline size_t cfb_within_block(struct stream *stream,
                                                                     enum direction direction,
                                                                     uint8_t *out,
                                                                     const uint8_t *in, size_t size)
{
    uint8_t *feedback = stream->iv + stream->offset;
    const size_t taken = stream_take(stream, size);
    const struct short_bytes input = load_short(in, taken);
    const struct short_bytes output = short_xor(input, load_short(feedback, taken));

    store_short(out, output, taken);
    store_short(feedback, direction == ENCRYPT ? output : input, taken);
    return taken;
}

__attribute__((always_inline)) static inline void cfb_in_full(struct stream *stream,
                                                              enum direction direction,
                                                              uint8_t *out, const uint8_t *in,
                                                              size_t size, struct cipher_key *key)
{
    const struct route *route =
        &key->plan->routes[direction == ENCRYPT ? OP_CFB_ENCRYPT : OP_CFB_DECRYPT];
    const size_t done =
        stream->offset != 0 ? cfb_within_block(stream, direction, out, in, size) : 0;
    const size_t blocks = whole_blocks(size - done, stream->block_bytes);
    const size_t extra = (size - done) & (stream->block_bytes - 1);

    if (direction == DECRYPT && extra > 0 && has_spare_lanes(route, blocks)) {
        run_with_keystream(key, route, out + done, in + done, blocks, stream->iv, stream->iv);
    } else {
        if (blocks > 0)
            run_route(key, route, out + done, in + done, blocks, stream->iv);
        if (extra > 0 && direction == ENCRYPT)
            encrypt_feedback(stream, key, OP_CFB_ENCRYPT, stream->iv);
        else if (extra > 0)
            encrypt_block(key, stream->iv, stream->iv);
    }
    if (extra > 0)
        cfb_within_block(stream, direction, out + size - extra, in + size - extra, extra);
    wipe_general_registers();
}

__attribute__((noinline)) static void cfb_encrypt_in_full(struct stream *stream, uint8_t *out,
                                                          const uint8_t *in, size_t size,
                                                          struct cipher_key *key)
{
    cfb_in_full(stream, ENCRYPT, out, in, size, key);
}

__attribute__((noinline)) static void cfb_decrypt_in_full(struct stream *stream, uint8_t *out,
                                                          const uint8_t *in, size_t size,
                                                          struct cipher_key *key)
{
    cfb_in_full(stream, DECRYPT, out, in, size, key);
}

__attribute__((always_inline)) static inline void cfb_crypt(struct stream *stream,
                                                            enum direction direction, uint8_t *out,
                                                            const uint8_t *in, size_t size,
                                                            struct cipher_key *key)
{
    const size_t offset = stream->offset;
    /* Encryption's own kernel is a narrow one, which has no masks. */
    fragment_fn *fragment =
        key->plan->routes[OP_CFB_DECRYPT].steps->kernel->cfb_fragment[direction];

    if (stream_has_keystream_for(stream, size)) {
        cfb_within_block(stream, direction, out, in, size);
        wipe_general_registers();
    } else if ((offset | (size & (stream->block_bytes - 1))) == 0) {
        run_blocks(key, direction == ENCRYPT ? OP_CFB_ENCRYPT : OP_CFB_DECRYPT, out, in,
                   whole_blocks(size, stream->block_bytes), stream->iv);
    } else if (fragment != NULL && is_fragment(out, in, offset, size)) {
        stream->offset = (offset + size) % 16;
        fragment(key->storage, out, in, size, stream->iv, offset);
    } else {
        (direction == ENCRYPT ? cfb_encrypt_in_full : cfb_decrypt_in_full)(stream, out, in, size,
                                                                           key);
    }
}

void cfb_encrypt(struct stream *stream, uint8_t *out, const uint8_t *in, size_t size,
                 struct cipher_key *key)
{
    cfb_crypt(stream, ENCRYPT, out, in, size, key);
}

void cfb_decrypt(struct stream *stream, uint8_t *out, const uint8_t *in, size_t size,
                 struct cipher_key *key)
{
    cfb_crypt(stream, DECRYPT, out, in, size, key);
}

/* Writes the feedback block with from 1 to 8 bits of ciphertext shifted into it. */
static inline void feed_back(const struct stream *stream, uint8_t *out, uint64_t ciphertext,
                             unsigned bits)
{
    const uint64_t first = load_be64(stream->iv);
    const uint64_t last = load_be64(stream->iv + stream->block_bytes - 8);

    if (stream->block_bytes == 16)
        store128(out,
                 from_be64_pair(first << bits | last >> (64 - bits), last << bits | ciphertext));
    else
        store_be64(out, last << bits | ciphertext);
}

void cfb8_encrypt(struct stream *stream, uint8_t *out, const uint8_t *in, size_t size,
                  struct cipher_key *key)
{
    run_blocks(key, OP_CFB8_ENCRYPT, out, in, size, stream->iv);
}

void cfb8_decrypt(struct stream *stream, uint8_t *out, const uint8_t *in, size_t size,
                  struct cipher_key *key)
{
    if (size >= CFB8_LEAST_PARALLEL_BYTES) {
        run_blocks(key, OP_CFB8_DECRYPT, out, in, size, stream->iv);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        encrypt_block(key, stream->run.keystream, stream->iv);
        feed_back(stream, stream->iv, in[i], 8);
        out[i] = in[i] ^ stream->run.keystream[0];
    }
    wipe_general_registers();
}

/*
 * Runs the top `bits` bits of a byte, and returns them with zeros below. Each bit's block is made
 * from the byte's first, so that in decryption none waits for another.
 */
__attribute__((always_inline)) static inline uint8_t cfb1_byte(struct stream *stream,
                                                               struct cipher_key *key,
                                                               enum direction direction,
                                                               uint8_t input, unsigned bits)
{
    uint8_t *block = stream->run.counter;
    unsigned output = 0;

    copy_block(block, stream->iv, stream->block_bytes);
    for (unsigned done = 1; done <= bits; done++) {
        const unsigned taken = (unsigned)input >> (8 - done);

        encrypt_feedback(stream, key, OP_OFB, block);
        output = output << 1 | ((taken & 1) ^ (unsigned)stream->run.keystream[0] >> 7);
        feed_back(stream, done < bits ? block : stream->iv, direction == ENCRYPT ? output : taken,
                  done);
    }
    return (uint8_t)(output << (8 - bits));
}

/* Not inlined, so that wipe_stack reaches the registers that kernels save. */
__attribute__((noinline)) static void cfb1_bits(struct stream *stream, uint8_t *out,
                                                const uint8_t *in, size_t bytes, size_t bits,
                                                struct cipher_key *key, enum direction direction)
{
    for (size_t i = 0; i < bytes + (bits > 0); i++) {
        const unsigned count = i < bytes ? 8 : (unsigned)bits;
        const uint8_t top = direction == ENCRYPT ? cfb1_byte(stream, key, ENCRYPT, in[i], count)
                                                 : cfb1_byte(stream, key, DECRYPT, in[i], count);

        out[i] = i < bytes ? top : (uint8_t)(top | (out[i] & 0xff >> bits));
    }
}

void cfb1_encrypt(struct stream *stream, uint8_t *out, const uint8_t *in, size_t size,
                  struct cipher_key *key)
{
    cfb1_bits(stream, out, in, size, 0, key, ENCRYPT);
    wipe_stack();
}

void cfb1_decrypt(struct stream *stream, uint8_t *out, const uint8_t *in, size_t size,
                  struct cipher_key *key)
{
    cfb1_bits(stream, out, in, size, 0, key, DECRYPT);
    wipe_stack();
}

void cfb1_crypt_bits(struct stream *stream, uint8_t *out, const uint8_t *in, size_t bits,
                     struct cipher_key *key, enum direction direction)
{
    cfb1_bits(stream, out, in, bits / 8, bits % 8, key, direction);
    wipe_stack();
}
