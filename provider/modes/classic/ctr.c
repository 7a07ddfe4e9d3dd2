/* Counter mode. */
#include "modes/classic/stream.h"
#include "modes/fragment.h"

/* Adds over the whole block, without a branch on the carry. */
static inline void counter_add(uint8_t *counter, size_t block_bytes, uint64_t count)
{
    const uint64_t low = load_be64(counter + block_bytes - 8) + count;

    if (block_bytes == 16)
        store128(counter, from_be64_pair(load_be64(counter) + (low < count), low));
    else
        store_be64(counter, low);
}

/* Kernels count in 32 bits, so a run must end where those wrap. */
static inline uint64_t bytes_until_wrap(const uint8_t *counter, size_t block_bytes)
{
    return ((UINT64_C(1) << 32) - (uint32_t)load_be64(counter + block_bytes - 8)) * block_bytes;
}

__attribute__((always_inline)) static inline void crypt_run(struct stream *stream,
                                                            size_t block_bytes, uint8_t *out,
                                                            const uint8_t *in, size_t size,
                                                            struct cipher_key *key)
{
    copy_block(stream->run.counter, stream->iv, block_bytes);
    counter_add(stream->iv, block_bytes, (size + block_bytes - 1) / block_bytes);
    stream->offset = size % block_bytes;
    counter_crypt(&stream->run, key, block_bytes, true, out, in, size);
}

__attribute__((always_inline)) static inline void crypt_runs(struct stream *stream,
                                                             size_t block_bytes, uint8_t *out,
                                                             const uint8_t *in, size_t size,
                                                             struct cipher_key *key)
{
    size_t done = 0;

    if (stream->offset != 0)
        done = stream_use_keystream(stream, stream->run.keystream, out, in, size);
    while (done < size) {
        const uint64_t until_wrap = bytes_until_wrap(stream->iv, block_bytes);
        size_t run = size - done;

        /* A branch, so that the length says nothing more of the counter. */
        if (__builtin_expect(until_wrap < run, false))
            run = (size_t)opaque_in_place(until_wrap);
        crypt_run(stream, block_bytes, out + done, in + done, run, key);
        done += run;
    }
}

__attribute__((noinline)) static void crypt_in_full(struct stream *stream, uint8_t *out,
                                                    const uint8_t *in, size_t size,
                                                    struct cipher_key *key)
{
    if (stream->block_bytes == 16)
        crypt_runs(stream, 16, out, in, size, key);
    else
        crypt_runs(stream, 8, out, in, size, key);
    wipe_registers();
}

/* A packet of whole blocks is one call of a kernel, and leaves nothing to do after it. */
static inline bool is_plain_packet(const struct stream *stream, size_t block_bytes, size_t size)
{
    return (stream->offset | size % block_bytes) == 0 && stream->block_bytes == block_bytes &&
           size / block_bytes < COUNTER_CACHE_LEAST_BLOCKS &&
           size <= bytes_until_wrap(stream->iv, block_bytes);
}

static inline void crypt_fragment(fragment_fn *fragment, struct stream *stream, uint8_t *out,
                                  const uint8_t *in, size_t size, struct cipher_key *key)
{
    const size_t offset = stream->offset;

    copy_block(stream->run.counter, stream->iv, 16);
    counter_add(stream->iv, 16, (size - -offset % 16 + 15) / 16);
    stream->offset = (offset + size) % 16;
    fragment(key->storage, out, in, size, stream->run.counter, offset);
}

void ctr_crypt(struct stream *stream, uint8_t *out, const uint8_t *in, size_t size,
               struct cipher_key *key)
{
    fragment_fn *fragment = key->plan->routes[OP_CTR].steps->kernel->ctr_fragment;

    if (stream_has_keystream_for(stream, size)) {
        stream_use_keystream(stream, stream->run.keystream, out, in, size);
        wipe_general_registers();
    } else if (is_plain_packet(stream, 16, size)) {
        crypt_run(stream, 16, out, in, size, key);
    } else if (fragment != NULL && is_fragment(out, in, stream->offset, size) &&
               size <= bytes_until_wrap(stream->iv, 16)) {
        crypt_fragment(fragment, stream, out, in, size, key);
    } else if (is_plain_packet(stream, 8, size)) {
        crypt_run(stream, 8, out, in, size, key);
    } else {
        crypt_in_full(stream, out, in, size, key);
    }
}

void ctr_resume(struct stream *stream, struct cipher_key *key)
{
    uint8_t *block = stream->run.keystream;
    const size_t last = stream->block_bytes - 8;
    const uint64_t low = load_be64(stream->iv + last);

    store_be64(block, load_be64(stream->iv) - (low == 0));
    store_be64(block + last, low - 1);
    run_blocks(key, OP_ECB_ENCRYPT, block, block, 1, NULL);
    wipe_registers();
}
