#include "modes/from_ecb.h"

#include "core/words.h"

static void encrypt_one(const struct job *job, uint8_t *out, const uint8_t *in)
{
    job->run(job->keys, out, in, 1, NULL, job->frame);
}

/* Inlined for each block size, so that the chain passes through no loop over bytes. */
__attribute__((always_inline)) static inline void chain_blocks(const struct job *job,
                                                               size_t block_bytes)
{
    uint8_t *chain = job->state;

    for (size_t at = 0; at < job->count * block_bytes; at += block_bytes) {
        if (job->operation == OP_CBC_ENCRYPT) {
            xor_bytes(chain, chain, job->in + at, block_bytes);
            encrypt_one(job, chain, chain);
            copy_block(job->out + at, chain, block_bytes);
        } else if (job->operation == OP_CFB_ENCRYPT) {
            encrypt_one(job, chain, chain);
            xor_bytes(chain, chain, job->in + at, block_bytes);
            copy_block(job->out + at, chain, block_bytes);
        } else {
            encrypt_one(job, chain, chain);
            xor_bytes(job->out + at, job->in + at, chain, block_bytes);
        }
    }
}

static void cfb8_encrypt(const struct job *job)
{
    uint8_t *state = job->state;
    uint8_t keystream[MAX_BLOCK_BYTES];

    for (size_t i = 0; i < job->count; i++) {
        encrypt_one(job, keystream, state);

        const uint8_t byte = job->in[i] ^ keystream[0];
        const uint64_t first = load_be64(state);
        const uint64_t last = load_be64(state + job->block_bytes - 8);

        job->out[i] = byte;
        if (job->block_bytes == 16)
            store128(state, from_be64_pair(first << 8 | last >> 56, last << 8 | byte));
        else
            store_be64(state, last << 8 | byte);
    }
    wipe(keystream, sizeof keystream);
}

/*
 * The parallel operations work through a buffer, a piece at a time. Each function below takes a
 * job that fits the buffer, and updates its state.
 */
typedef void piece_fn(const struct job *piece, uint8_t *buffer);

static size_t padded_count(const struct job *piece)
{
    return needs_padding(piece->kernel) ? round_up(piece->count, piece->kernel->batch)
                                        : piece->count;
}

/* Leaves the result in the buffer, which `in` may be. */
static void ecb_to_buffer(const struct job *piece, uint8_t *buffer, const uint8_t *in)
{
    const size_t count = padded_count(piece);
    const size_t size = piece->count * piece->block_bytes;

    if (count > piece->count) {
        if (in != buffer)
            memcpy(buffer, in, size);
        memset(buffer + size, 0, count * piece->block_bytes - size);
        in = buffer;
    }
    piece->run(piece->keys, buffer, in, count, NULL, piece->frame);
}

static void ctr_piece(const struct job *piece, uint8_t *buffer)
{
    const size_t block_bytes = piece->block_bytes;
    const size_t count = piece->count;
    const uint64_t first = load_be64(piece->state);
    const uint64_t last = load_be64(piece->state + block_bytes - 8);

    /* Without opaque(), the compiler may count the loop with the secret counter. */
    if (block_bytes == 16)
        for (size_t i = 0; i < count; i++)
            store128(buffer + 16 * i, from_be64_pair(first, add_to_low32(last, opaque(i))));
    else
        for (size_t i = 0; i < count; i++)
            store_be64(buffer + 8 * i, add_to_low32(last, opaque(i)));
    counter_add32(piece->state, piece->state, block_bytes, count);
    ecb_to_buffer(piece, buffer, buffer);
    xor_bytes(piece->out, piece->in, buffer, count * block_bytes);
}

static void cbc_decrypt_piece(const struct job *piece, uint8_t *buffer)
{
    const size_t size = piece->count * piece->block_bytes;
    const uint8_t *in = piece->in;
    uint8_t *out = piece->out;

    ecb_to_buffer(piece, buffer, in);

    /* Each ciphertext block is read before its plaintext can overwrite it. */
    if (piece->block_bytes == 16) {
        word128 previous = load128(piece->state);

        for (size_t at = 0; at < size; at += 16) {
            const word128 ciphertext = load128(in + at);

            store128(out + at, load128(buffer + at) ^ previous);
            previous = ciphertext;
        }
        store128(piece->state, previous);
    } else {
        uint64_t previous = load_le64(piece->state);

        for (size_t at = 0; at < size; at += 8) {
            const uint64_t ciphertext = load_le64(in + at);

            store_le64(out + at, load_le64(buffer + at) ^ previous);
            previous = ciphertext;
        }
        store_le64(piece->state, previous);
    }
}

static void cfb_decrypt_piece(const struct job *piece, uint8_t *buffer)
{
    const size_t block_bytes = piece->block_bytes;
    const size_t last = (piece->count - 1) * block_bytes;

    copy_block(buffer, piece->state, block_bytes);
    memcpy(buffer + block_bytes, piece->in, last);
    copy_block(piece->state, piece->in + last, block_bytes);
    ecb_to_buffer(piece, buffer, buffer);
    xor_bytes(piece->out, piece->in, buffer, last + block_bytes);
}

/* Each byte's register is the block of ciphertext before it, so all are known at the start. */
static void cfb8_decrypt_piece(const struct job *piece, uint8_t *buffer)
{
    const size_t block_bytes = piece->block_bytes;
    const size_t count = piece->count;
    const size_t early = smaller(count, block_bytes);
    const uint8_t *in = piece->in;
    uint8_t *out = piece->out;
    uint8_t start[2 * MAX_BLOCK_BYTES];

    copy_block(start, piece->state, block_bytes);
    memcpy(start + block_bytes, in, early);
    for (size_t i = 0; i < early; i++)
        copy_block(buffer + i * block_bytes, start + i, block_bytes);
    for (size_t i = early; i < count; i++)
        copy_block(buffer + i * block_bytes, in + i - block_bytes, block_bytes);
    shift_in(piece->state, block_bytes, in, count);
    ecb_to_buffer(piece, buffer, buffer);
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] ^ buffer[i * block_bytes];
}

static struct tweak xor_tweaks(uint8_t *out, const uint8_t *in, size_t blocks, struct tweak tweak)
{
    for (size_t at = 0; at < 16 * blocks; at += 16) {
        store128(out + at, load128(in + at) ^ tweak_word(tweak));
        tweak = next_tweak(tweak);
    }
    return tweak;
}

static void xts_piece(const struct job *piece, uint8_t *buffer)
{
    xor_tweaks(buffer, piece->in, piece->count, load_tweak(piece->state));
    ecb_to_buffer(piece, buffer, buffer);
    store128(piece->state,
             tweak_word(xor_tweaks(piece->out, buffer, piece->count, load_tweak(piece->state))));
}

static piece_fn *const parallel_pieces[OP_COUNT] = {
    [OP_CBC_DECRYPT] = cbc_decrypt_piece,   [OP_CFB_DECRYPT] = cfb_decrypt_piece,
    [OP_CFB8_DECRYPT] = cfb8_decrypt_piece, [OP_CTR] = ctr_piece,
    [OP_XTS_ENCRYPT] = xts_piece,           [OP_XTS_DECRYPT] = xts_piece,
};

static void run_in_pieces(const struct job *job, struct buffer buffer)
{
    uint8_t state[MAX_BLOCK_BYTES];
    const size_t room = whole_blocks(buffer.size, job->block_bytes);
    const size_t batch = job->kernel->batch;
    const size_t unit = job->operation == OP_CFB8_DECRYPT ? 1 : job->block_bytes;
    struct job piece = *job;

    piece.count = smaller(job->count, room);
    if (batch <= room && padded_count(&piece) >= room)
        piece.count = smaller(job->count, room - room % batch);
    piece.state = state;
    copy_block(state, job->state, job->block_bytes);

    const size_t used_bytes = padded_count(&piece) * job->block_bytes;

    for (size_t left = job->count; left > 0; left -= piece.count) {
        piece.count = smaller(piece.count, left);
        parallel_pieces[job->operation](&piece, buffer.bytes);
        piece.in += piece.count * unit;
        piece.out += piece.count * unit;
    }
    if (job->operation != OP_CTR)
        copy_block(job->state, state, job->block_bytes);
    wipe(buffer.bytes, used_bytes);
    wipe(state, sizeof state);
    wipe_stack(); /* the caller's does not reach beneath the buffer */
}

void run_from_ecb(const struct job *job)
{
    if (parallel_pieces[job->operation] != NULL)
        job_with_buffer(job, run_in_pieces);
    else if (job->operation == OP_CFB8_ENCRYPT)
        cfb8_encrypt(job);
    else if (job->block_bytes == 16)
        chain_blocks(job, 16);
    else
        chain_blocks(job, 8);
}
