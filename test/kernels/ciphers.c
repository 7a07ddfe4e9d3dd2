/*
 * Every kernel of every cipher against the textbook modes over the cipher's reference.
 *
 *     ciphers [--part=I/N] [PATTERN...]
 *
 * A pattern is part of a kernel's name. --part takes every Nth cipher, starting with number I.
 */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/counters.h"
#include "kernels/crashes.h"
#include "kernels/selection.h"
#include "kernels/trial.h"
#include "support/check.h"
#include "support/kernel_lookup.h"
#include "support/thin.h"

enum {
    MAX_KERNELS = 32,
    MAX_KEY_BYTES = 128,
    WIDE_BATCH = 64,
};

/* The selected kernels of one cipher. */
struct subjects {
    const struct cipher *cipher;
    const struct kernel *reference;
    const struct kernel *tutor; /* works out the examples */
    const struct kernel *kernels[MAX_KERNELS];
    size_t count;
};

static size_t longest_count(const struct kernel *kernel, enum operation operation)
{
    const size_t batch = kernel->batch;
    const bool counts_bytes = operation == OP_CFB8_ENCRYPT || operation == OP_CFB8_DECRYPT;
    /* CFB8 changes character once its register has filled with the message. */
    const size_t beyond = counts_bytes ? 2 * MAX_BLOCK_BYTES + 1 : 3;

    if (kernel->code_for(operation) == NULL)
        return 0;
    /* A narrow masked kernel may run three batches in a pass, and its loop must go round twice. */
    if (kernel->tail == TAIL_MASKED && batch < WIDE_BATCH)
        return 7 * batch + beyond;
    return round_up((batch < WIDE_BATCH ? 3 : 2) * batch + beyond, count_step(kernel, operation));
}

static void check_every_count(const struct keyed_kernel *keyed, const struct stream *stream)
{
    const size_t step = count_step(keyed->kernel, stream->operation);
    const size_t longest = longest_count(keyed->kernel, stream->operation);
    const size_t first_turn = random_below(PLACEMENT_COUNT);

    for (size_t count = step; count <= longest; count += step) {
        for (enum placement placement = 0; placement < PLACEMENT_COUNT; placement++) {
            /* A padded kernel has so few counts that none need be thinned. */
            if (step == 1 && !takes_variant(placement, PLACEMENT_COUNT, count + first_turn))
                continue;
            /* Another start is another IV, counter or tweak, for free. */
            const size_t first = random_below(stream->count - count + 1);
            const struct trial trial = {keyed, stream, first, count, placement, NULL};

            if (!trial_check(&trial))
                return;
        }
    }
}

static void check_operation(const struct keyed_kernel *reference, const struct keyed_kernel *keyed,
                            size_t kernel_count, enum operation operation)
{
    uint8_t state[MAX_BLOCK_BYTES];
    size_t longest = 0;

    for (size_t i = 0; i < kernel_count; i++)
        if (longest_count(keyed[i].kernel, operation) > longest)
            longest = longest_count(keyed[i].kernel, operation);
    if (longest == 0)
        return;
    random_fill(state, sizeof state);
    struct stream stream = stream_new(reference, operation, state, longest + 32);

    for (size_t i = 0; i < kernel_count; i++)
        check_every_count(&keyed[i], &stream);
    stream_free(&stream);
}

static void check_reference_inverts(const struct keyed_kernel *reference)
{
    const uint8_t unused[MAX_BLOCK_BYTES] = {0};
    struct stream forward = stream_new(reference, OP_ECB_ENCRYPT, unused, 4);
    struct stream backward = forward;

    backward.operation = OP_ECB_DECRYPT;
    backward.in = forward.out;
    backward.out = forward.in;
    trial_check(&(struct trial){reference, &backward, 0, backward.count, MISALIGNED, NULL});
    stream_free(&forward);
}

static void check_operations(const struct subjects *subjects, const void *schedule,
                             size_t key_bytes)
{
    const struct cipher *cipher = subjects->cipher;
    struct keyed_kernel reference = keyed_kernel_new(cipher, subjects->tutor, schedule, key_bytes);
    struct keyed_kernel keyed[MAX_KERNELS];

    for (size_t i = 0; i < subjects->count; i++)
        keyed[i] = keyed_kernel_new(cipher, subjects->kernels[i], schedule, key_bytes);
    check_reference_inverts(&reference);
    for (enum operation operation = 0; operation < OP_COUNT; operation++)
        check_operation(&reference, keyed, subjects->count, operation);
    check_counter_carries(&reference, keyed, subjects->count);
    for (size_t i = 0; i < subjects->count; i++) {
        check_counter_caching(&reference, &keyed[i]);
        keyed_kernel_free(&keyed[i]);
    }
    keyed_kernel_free(&reference);
}

/* Blowfish has 72 key sizes but one shape of schedule, so past set_key its extremes will do. */
static bool needs_operations(const struct cipher *cipher, size_t key_bytes)
{
    return cipher->key_bytes_step > 1 || key_bytes == cipher->min_key_bytes ||
           key_bytes == cipher->max_key_bytes;
}

static bool any_sets_keys(const struct subjects *subjects)
{
    for (size_t i = 0; i < subjects->count; i++)
        if (subjects->kernels[i]->set_key != NULL)
            return true;
    return false;
}

static void check_key_size(const struct subjects *subjects, size_t key_bytes)
{
    const struct cipher *cipher = subjects->cipher;

    /* Blowfish has 72 sizes of key, and takes 521 blocks over each. */
    if (!needs_operations(cipher, key_bytes) &&
        !(any_sets_keys(subjects) && takes_variant(key_bytes % 8, 8, 0)))
        return;
    const struct guarded schedule = guarded_new(cipher->schedule_bytes);
    uint8_t key[MAX_KEY_BYTES];

    random_fill(key, sizeof key);
    subjects->reference->set_key(schedule.start, key, key_bytes);
    for (size_t i = 0; i < subjects->count; i++)
        if (subjects->kernels[i]->set_key != NULL)
            check_set_key(cipher, subjects->kernels[i], key, key_bytes, schedule.start);
    if (needs_operations(cipher, key_bytes))
        check_operations(subjects, schedule.start, key_bytes);
    guarded_free(schedule);
}

static void check_cipher(const struct cipher *cipher)
{
    struct subjects subjects = {cipher, cipher->reference, .tutor = choose_tutor(cipher)};

    if (kernel_count(cipher_kernels(cipher)) > MAX_KERNELS || cipher->max_key_bytes > MAX_KEY_BYTES)
        REQUIRE(false, "%s outgrows this test's arrays", cipher->name);
    for (struct kernel_walk walk = cipher_kernels(cipher); kernel_next(&walk);)
        if (selection_includes(cipher->name, walk.traits))
            subjects.kernels[subjects.count++] = walk.entry;
    if (subjects.count == 0)
        return;
    for (size_t key_bytes = cipher->min_key_bytes; key_bytes <= cipher->max_key_bytes;
         key_bytes += cipher->key_bytes_step > 0 ? cipher->key_bytes_step : 1)
        check_key_size(&subjects, key_bytes);
    for (size_t i = 0; i < subjects.count; i++)
        printf("ran %s %s against %s\n", cipher->name, subjects.kernels[i]->traits.name,
               subjects.tutor->traits.name);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    static const char part_option[] = "--part=";
    size_t part = 0;
    size_t parts = 1;
    int first_pattern = 1;

    if (argc > 1 && strncmp(argv[1], part_option, strlen(part_option)) == 0) {
        char *end = NULL;

        part = strtoul(argv[1] + strlen(part_option), &end, 10);
        parts = *end == '/' ? strtoul(end + 1, NULL, 10) : 0;
        first_pattern++;
    }
    if (part >= parts) {
        fprintf(stderr, "usage: %s [--part=I/N] [PATTERN...]\n", argv[0]);
        return EXIT_FAILURE;
    }
    selection_init(argv + first_pattern, (size_t)(argc - first_pattern));
    explain_crashes();
    for (size_t i = 0; all_ciphers[i] != NULL; i++)
        if (i % parts == part)
            check_cipher(all_ciphers[i]);
    selection_finish();
    return check_summary();
}
