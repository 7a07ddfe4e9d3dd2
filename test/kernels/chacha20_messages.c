#include "kernels/chacha20_messages.h"

#include "core/multiplier.h"
#include "kernels/placement.h"
#include "modes/aead/chacha20_poly1305.h"
#include "support/check.h"
#include "support/thin.h"
#include "support/this_cpu.h"

enum {
    LONGEST_AAD = 600,
    LONGEST_TEXT = 3 * CHACHA20_MAX_PASS_BYTES,
    STATE_ROOM = 1024,
    MESSAGES = 400,
};

struct example {
    uint8_t key[CHACHA20_KEY_BYTES];
    uint8_t nonce[CHACHA20_POLY1305_NONCE_BYTES];
    uint8_t aad[LONGEST_AAD];
    uint8_t texts[DIRECTION_COUNT][LONGEST_TEXT]; /* the input of each direction */
    uint8_t tag[POLY1305_TAG_BYTES];
    size_t aad_bytes;
    size_t text_bytes;
};

static const struct aead *const aead = &chacha20_poly1305_aead;
static struct example example;
static alignas(CACHE_LINE) uint8_t key[STATE_ROOM];
static alignas(CACHE_LINE) uint8_t message[STATE_ROOM];

/* Section 2.8, on the references. */
static void work_out(size_t aad_bytes, size_t text_bytes)
{
    static const uint8_t zeros[CHACHA20_BLOCK_BYTES];
    const struct poly1305_kernel *hash = &poly1305_reference;
    struct chacha20 stream = {.used = 0};
    uint8_t block[CHACHA20_BLOCK_BYTES];
    struct poly1305 poly;

    example.aad_bytes = aad_bytes;
    example.text_bytes = text_bytes;
    random_fill(example.key, sizeof example.key);
    random_fill(example.nonce, sizeof example.nonce);
    random_fill(example.aad, aad_bytes);
    random_fill(example.texts[ENCRYPT], text_bytes);
    memcpy(stream.key, example.key, sizeof stream.key);
    memcpy(stream.counter + 4, example.nonce, sizeof example.nonce);
    chacha20_crypt(&chacha20_reference, &stream, block, zeros, sizeof block);
    chacha20_crypt(&chacha20_reference, &stream, example.texts[DECRYPT], example.texts[ENCRYPT],
                   text_bytes);
    poly1305_start(&poly);
    memcpy(poly.key, block, sizeof poly.key);
    poly1305_update(hash, &poly, NULL, example.aad, aad_bytes);
    poly1305_update(hash, &poly, NULL, zeros, -aad_bytes % POLY1305_BLOCK_BYTES);
    poly1305_update(hash, &poly, NULL, example.texts[DECRYPT], text_bytes);
    poly1305_update(hash, &poly, NULL, zeros, -text_bytes % POLY1305_BLOCK_BYTES);
    store_le64(block, aad_bytes);
    store_le64(block + 8, text_bytes);
    poly1305_update(hash, &poly, NULL, block, POLY1305_BLOCK_BYTES);
    poly1305_finish(hash, &poly, example.tag);
}

static size_t next_piece(size_t left, bool is_split)
{
    const size_t piece = 1 + random_size(left - 1);

    if (!is_split || one_in(4))
        return left;
    return one_in(3) ? smaller(left, round_up(piece, CHACHA20_BLOCK_BYTES)) : piece;
}

static const char *run_message(enum direction direction, enum placement placement, bool is_split)
{
    const struct exchange exchange = {example.texts[direction],
                                      example.texts[!direction],
                                      example.text_bytes,
                                      CHACHA20_BLOCK_BYTES,
                                      "",
                                      "",
                                      0};
    const struct buffers buffers = place_buffers(placement, &exchange);
    const struct aead_terms terms = {example.nonce, sizeof example.nonce,
                                     .text_bytes = AEAD_SIZE_UNKNOWN};
    bool ok = true;

    aead->start(key, message, &terms);
    for (size_t done = 0, piece = 0; ok && done < example.aad_bytes; done += piece) {
        piece = next_piece(example.aad_bytes - done, is_split);
        ok = aead->add_aad(key, message, example.aad + done, piece);
    }
    for (size_t done = 0, piece = 0; ok && done < example.text_bytes; done += piece) {
        piece = next_piece(example.text_bytes - done, is_split);
        ok = aead->crypt[direction](key, message, buffers.out + done, buffers.in + done, piece);
    }
    if (!ok)
        return "a refusal";
    if (example.text_bytes > 0 && aead->add_aad(key, message, example.aad, 1))
        return "AAD after text";
    if (SIZE_MAX > CHACHA20_POLY1305_MAX_TEXT_BYTES &&
        aead->crypt[direction](key, message, NULL, NULL,
                               (size_t)(CHACHA20_POLY1305_MAX_TEXT_BYTES - example.text_bytes + 1)))
        return "text past the limit";
    return aead_verify(aead, key, message, example.tag, sizeof example.tag) ? inspect_buffers()
                                                                            : "wrong tag";
}

/* Takes them in turn. Only a generated one reads what a stitched kernel leaves. */
static const struct kernel_traits *next_hash(void)
{
    static struct kernel_walk walk;

    do
        if (walk.rest == NULL || !kernel_next(&walk)) {
            walk = poly1305_kernels();
            kernel_next(&walk);
        }
    while ((walk.traits->needs & ~this_cpu_features()) != 0);
    return walk.traits;
}

bool check_messages(const struct chacha20_kernel *kernel)
{
    const char *complaint = NULL;

    for (size_t i = 0; complaint == NULL && i < MESSAGES; i++) {
        if (!takes_variant(i % 9, 9, 0))
            continue;

        const struct kernel_traits *hash = next_hash();
        const bool stitches =
            kernel->crypt_hashing != NULL && hash != &poly1305_reference.traits && !one_in(4);
        const struct aead_plan plan = {
            .kernel = stitches ? kernel : NULL, .bulk = &kernel->traits, .hash = hash};
        const size_t most = 3 * larger(kernel->pass_bytes, 256);
        const enum placement placement = (enum placement)random_below(PLACEMENT_COUNT);

        REQUIRE(aead->message_state_bytes <= sizeof message, "a message's state has grown");
        multiplier_set_even(one_in(2));
        work_out(one_in(3) ? random_size(LONGEST_AAD) : random_below(70),
                 one_in(2) ? random_size(most) : random_below(most));
        aead->init_key(key, &plan);
        aead->set_key(key, example.key, sizeof example.key);
        for (enum direction direction = 0; complaint == NULL && direction < DIRECTION_COUNT;
             direction++)
            complaint = run_message(direction, placement, one_in(2));
        CHECK(complaint == NULL, "%s%s with %s, %zu and %zu bytes, %s: %s", kernel->traits.name,
              stitches ? ", stitched," : "", hash->name, example.aad_bytes, example.text_bytes,
              placement_name(placement), complaint);
    }
    return complaint == NULL;
}
