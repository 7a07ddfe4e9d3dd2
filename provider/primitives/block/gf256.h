/*
 * S-boxes that are an inversion in GF(2^8) between two affine maps: eight at once, without a table.
 * The field is built on GF(16) as in Aoki et al., "Specification of Camellia" (2001).
 */
#ifndef SLICED_PRIMITIVES_BLOCK_GF256_H
#define SLICED_PRIMITIVES_BLOCK_GF256_H

#include "core/bytes.h"

/* Eight elements of GF(2)[a] / (a^4 + a + 1). Only the lowest bit of each byte has a meaning. */
struct gf16 {
    uint64_t c0, c1, c2, c3;
};

static inline struct gf16 gf16_add(struct gf16 x, struct gf16 y)
{
    return (struct gf16){x.c0 ^ y.c0, x.c1 ^ y.c1, x.c2 ^ y.c2, x.c3 ^ y.c3};
}

static inline struct gf16 gf16_multiply(struct gf16 x, struct gf16 y)
{
    const uint64_t c03 = x.c0 ^ x.c3;
    const uint64_t c23 = x.c2 ^ x.c3;
    const uint64_t c12 = x.c1 ^ x.c2;

    return (struct gf16){
        (x.c0 & y.c0) ^ (x.c3 & y.c1) ^ (x.c2 & y.c2) ^ (x.c1 & y.c3),
        (x.c1 & y.c0) ^ (c03 & y.c1) ^ (c23 & y.c2) ^ (c12 & y.c3),
        (x.c2 & y.c0) ^ (x.c1 & y.c1) ^ (c03 & y.c2) ^ (c23 & y.c3),
        (x.c3 & y.c0) ^ (x.c2 & y.c1) ^ (x.c1 & y.c2) ^ (c03 & y.c3),
    };
}

static inline struct gf16 gf16_square(struct gf16 x)
{
    return (struct gf16){x.c0 ^ x.c2, x.c2, x.c1 ^ x.c3, x.c3};
}

/* a^3 + 1 is 1/a. */
static inline struct gf16 gf16_divide_by_a(struct gf16 x)
{
    return (struct gf16){x.c0 ^ x.c1, x.c2, x.c3, x.c0};
}

/* x^14. */
static inline struct gf16 gf16_invert(struct gf16 x)
{
    const struct gf16 x2 = gf16_square(x);

    return gf16_multiply(gf16_square(gf16_square(gf16_multiply(x2, x))), x2);
}

/* Eight elements low + high * b of GF(16)[b] / (b^2 + b + 1/a). */
struct gf256 {
    struct gf16 low, high;
};

static inline struct gf256 gf256_invert(struct gf256 x)
{
    const struct gf16 sum = gf16_add(x.low, x.high);
    const struct gf16 scale =
        gf16_invert(gf16_add(gf16_multiply(x.low, sum), gf16_divide_by_a(gf16_square(x.high))));

    return (struct gf256){gf16_multiply(sum, scale), gf16_multiply(x.high, scale)};
}

/* An affine map for each of eight bytes: what each of its bits adds, and a constant. */
struct byte_maps {
    uint64_t of_bit[8];
    uint64_t constant;
};

static inline uint64_t map_planes(const struct byte_maps *maps, struct gf256 x)
{
    const uint64_t planes[8] = {x.low.c0,  x.low.c1,  x.low.c2,  x.low.c3,
                                x.high.c0, x.high.c1, x.high.c2, x.high.c3};
    uint64_t sum = maps->constant;

#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        const uint64_t bits = planes[i] & EACH_BYTE(1);

        sum ^= ((bits << 8) - bits) & maps->of_bit[i];
    }
    return sum;
}

static inline struct gf256 planes_of(uint64_t x)
{
    return (struct gf256){{x, x >> 1, x >> 2, x >> 3}, {x >> 4, x >> 5, x >> 6, x >> 7}};
}

/* The maps lead to and from this field, in which a byte's low nibble is `low`. */
static inline uint64_t invert_between(const struct byte_maps *before, const struct byte_maps *after,
                                      uint64_t bytes)
{
    return map_planes(after, gf256_invert(planes_of(map_planes(before, planes_of(bytes)))));
}

#endif
