/* Every digest in the list of algorithms. Unlike all_digests, it has the truncated ones too. */
#ifndef SLICED_TEST_DIGEST_LIST_H
#define SLICED_TEST_DIGEST_LIST_H

#include "openssl/registry/algorithm.h"
#include "primitives/hash/digest.h"

/* NULL after the last. */
static inline const struct digest *digest_at(size_t index)
{
    for (size_t i = 0; i < ALGORITHM_COUNT; i++)
        if (digest_of(&all_algorithms[i]) != NULL && index-- == 0)
            return digest_of(&all_algorithms[i]);
    return NULL;
}

static inline size_t digest_count(void)
{
    size_t count = 0;

    while (digest_at(count) != NULL)
        count++;
    return count;
}

static inline bool is_truncated(const struct digest *digest)
{
    return digest->reference->traits.primitive != digest;
}

#endif
