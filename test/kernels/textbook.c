#include "kernels/textbook.h"

#include <stdlib.h>

#include "core/bytes.h"
#include "core/planner.h"
#include "support/check.h"
#include "support/emulated.h"
#include "support/fields.h"

static const struct {
    const char *name;
    enum direction direction;
    bool is_serial;
} operations[OP_COUNT] = {
    [OP_ECB_ENCRYPT] = {"ECB encryption", ENCRYPT, false},
    [OP_ECB_DECRYPT] = {"ECB decryption", DECRYPT, false},
    [OP_CBC_ENCRYPT] = {"CBC encryption", ENCRYPT, true},
    [OP_CBC_DECRYPT] = {"CBC decryption", DECRYPT, false},
    [OP_CFB_ENCRYPT] = {"CFB encryption", ENCRYPT, true},
    [OP_CFB_DECRYPT] = {"CFB decryption", ENCRYPT, false},
    [OP_CFB8_ENCRYPT] = {"CFB8 encryption", ENCRYPT, true},
    [OP_CFB8_DECRYPT] = {"CFB8 decryption", ENCRYPT, false},
    [OP_OFB] = {"OFB", ENCRYPT, true},
    [OP_CTR] = {"CTR", ENCRYPT, false},
    [OP_XTS_ENCRYPT] = {"XTS encryption", ENCRYPT, false},
    [OP_XTS_DECRYPT] = {"XTS decryption", DECRYPT, false},
};

const char *operation_name(enum operation operation)
{
    return operations[operation].name;
}

enum direction operation_direction(enum operation operation)
{
    return operations[operation].direction;
}

size_t count_step(const struct kernel *kernel, enum operation operation)
{
    return kernel->tail == TAIL_PADDED && !operations[operation].is_serial ? kernel->batch : 1;
}

static void apply_cipher(const struct keyed_kernel *reference, enum operation operation,
                         uint8_t *out, const uint8_t *in)
{
    const enum direction direction = operation_direction(operation);
    const enum operation ecb = direction == ENCRYPT ? OP_ECB_ENCRYPT : OP_ECB_DECRYPT;

    reference->kernel->code_for(ecb)(reference->keys[direction][AT_START], out, in, 1, NULL, NULL);
}

void textbook_ghash(uint8_t *hash, const uint8_t *h, const uint8_t *block)
{
    exclusive_or(hash, hash, block, 16);
    gcm_multiply(hash, h);
}

void textbook_step(const struct keyed_kernel *reference, enum operation operation, uint8_t *out,
                   const uint8_t *in, uint8_t *state)
{
    const size_t size = reference->cipher->block_bytes;
    uint8_t block[MAX_BLOCK_BYTES] = {0};

    switch (operation) {
    case OP_ECB_ENCRYPT:
    case OP_ECB_DECRYPT:
        apply_cipher(reference, operation, out, in);
        break;
    case OP_CBC_ENCRYPT:
        exclusive_or(block, in, state, size);
        apply_cipher(reference, operation, out, block);
        memcpy(state, out, size);
        break;
    case OP_CBC_DECRYPT:
        apply_cipher(reference, operation, block, in);
        exclusive_or(out, block, state, size);
        memcpy(state, in, size);
        break;
    case OP_CFB_ENCRYPT:
    case OP_CFB_DECRYPT:
        apply_cipher(reference, operation, block, state);
        exclusive_or(out, in, block, size);
        memcpy(state, operation == OP_CFB_ENCRYPT ? out : in, size);
        break;
    case OP_CFB8_ENCRYPT:
    case OP_CFB8_DECRYPT:
        apply_cipher(reference, operation, block, state);
        *out = *in ^ block[0];
        memmove(state, state + 1, size - 1);
        state[size - 1] = operation == OP_CFB8_ENCRYPT ? *out : *in;
        break;
    case OP_OFB:
        apply_cipher(reference, operation, block, state);
        exclusive_or(out, in, block, size);
        memcpy(state, block, size);
        break;
    case OP_CTR:
        apply_cipher(reference, operation, block, state);
        exclusive_or(out, in, block, size);
        store_be32(state + size - 4, load_be32(state + size - 4) + 1);
        break;
    case OP_XTS_ENCRYPT:
    case OP_XTS_DECRYPT:
        exclusive_or(block, in, state, size);
        apply_cipher(reference, operation, out, block);
        exclusive_or(out, out, state, size);
        xts_double(state);
        break;
    default:
        REQUIRE(false, "no textbook form of %s", operation_name(operation));
    }
}

struct stream stream_new(const struct keyed_kernel *reference, enum operation operation,
                         const uint8_t *state, size_t count)
{
    const bool counts_bytes = operation == OP_CFB8_ENCRYPT || operation == OP_CFB8_DECRYPT;
    const size_t unit = counts_bytes ? 1 : reference->cipher->block_bytes;
    struct stream stream = {
        .operation = operation,
        .unit_bytes = unit,
        .count = count,
        .in = malloc(count * unit),
        .out = malloc(count * unit),
        .states = calloc(count + 1, MAX_BLOCK_BYTES),
    };

    REQUIRE(stream.in != NULL && stream.out != NULL && stream.states != NULL, "out of memory");
    random_fill(stream.in, count * unit);
    memcpy(stream.states[0], state, reference->cipher->block_bytes);
    for (size_t i = 0; i < count; i++) {
        memcpy(stream.states[i + 1], stream.states[i], MAX_BLOCK_BYTES);
        textbook_step(reference, operation, stream.out + i * unit, stream.in + i * unit,
                      stream.states[i + 1]);
    }
    return stream;
}

void stream_add_hashes(struct stream *stream)
{
    stream->hashes = calloc(stream->count + 1, MAX_BLOCK_BYTES);
    REQUIRE(stream->hashes != NULL, "out of memory");
    random_fill(stream->h, sizeof stream->h);
    random_fill(stream->hashes[0], MAX_BLOCK_BYTES);
    for (size_t i = 0; i < stream->count; i++) {
        memcpy(stream->hashes[i + 1], stream->hashes[i], MAX_BLOCK_BYTES);
        textbook_ghash(stream->hashes[i + 1], stream->h, stream->out + i * stream->unit_bytes);
    }
}

void stream_free(struct stream *stream)
{
    free(stream->in);
    free(stream->out);
    free(stream->states);
    free(stream->hashes);
}

static uint64_t block_cost(const struct kernel *kernel)
{
    return cost_of(kernel_cost(&kernel->traits, WORK_PARALLEL, &(struct kernel_policy){0}), 1);
}

const struct kernel *choose_tutor(const struct cipher *cipher)
{
    const struct kernel *best = cipher->reference;

    for (struct kernel_walk walk = cipher_kernels(cipher); kernel_next(&walk);) {
        const struct kernel *kernel = walk.entry;

        if (tested_without_emulator(kernel->traits.needs) && kernel->traits.workspace_bytes == 0 &&
            block_cost(kernel) < block_cost(best) && kernel->code_for(OP_ECB_ENCRYPT) != NULL &&
            kernel->code_for(OP_ECB_DECRYPT) != NULL && count_step(kernel, OP_ECB_ENCRYPT) == 1)
            best = kernel;
    }
    return best;
}
