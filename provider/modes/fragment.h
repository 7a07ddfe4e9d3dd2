/*
 * A fragment is a short run of bytes that starts and ends anywhere in a 16-byte block. With AVX-512
 * a kernel takes one whole, in masked vectors that line up with its blocks.
 */
#ifndef SLICED_MODES_FRAGMENT_H
#define SLICED_MODES_FRAGMENT_H

#include "core/secret.h"

enum {
    FRAGMENT_SPAN = 320, /* the most from the start of its first block to its end */
    FRAGMENT_VECTOR_BYTES = 64,
    FRAGMENT_PAGE_BYTES = 4096,
};

/* Not zero if a vector might reach into another page. Were that absent, it would be very slow. */
static inline uintptr_t pages_crossed(const uint8_t *bytes, size_t offset, size_t size)
{
    const uintptr_t address = (uintptr_t)bytes;

    return ((address - offset) ^ (address + size + FRAGMENT_VECTOR_BYTES)) / FRAGMENT_PAGE_BYTES;
}

/* For at least one byte, `offset` bytes into a block. With no output, `out` is `in`. */
static inline bool is_fragment(const uint8_t *out, const uint8_t *in, size_t offset, size_t size)
{
    return size <= FRAGMENT_SPAN - offset &&
           (pages_crossed(in, offset, size) | pages_crossed(out, offset, size)) == 0;
}

#endif
