/* The sheets of the batch interface's kernels, with every lane busy. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "batch/algorithms.h"
#include "kernel_sheets.h"

enum {
    MOST_LANES = 512,
    ROWS_AT_ONCE = 64,
};

struct lanes {
    const struct lane_kernel *kernel;
    const struct batch_algorithm *algorithm;
    const void *keys;
    uint8_t *rows;
    struct chain chains[MOST_LANES];
    struct chain *pointers[MOST_LANES];
    union digest_state digests[MOST_LANES];
};

static alignas(CACHE_LINE) uint8_t workspace[16 * 1024];

static void call_rows(const struct entry_point *entry, void *data, size_t units)
{
    const struct lanes *lanes = entry->context;

    (void)data;
    for (size_t steps = units / lanes->kernel->lanes; steps > 0;) {
        const size_t now = steps < ROWS_AT_ONCE ? steps : ROWS_AT_ONCE;

        lanes->kernel->run_rows(lanes->keys, lanes->rows, now, lanes->algorithm->key_rows,
                                workspace);
        steps -= now;
    }
}

static void call_chains(const struct entry_point *entry, void *data, size_t units)
{
    struct lanes *lanes = entry->context;
    const size_t steps = units / lanes->kernel->lanes;

    for (size_t i = 0; i < lanes->kernel->lanes; i++) {
        lanes->chains[i].out = (uint8_t *)data + i * steps * entry->unit_bytes;
        lanes->chains[i].in = lanes->chains[i].out;
    }
    lanes->kernel->run_chains(lanes->keys, lanes->pointers, steps, lanes->algorithm->key_rows);
}

static bool visit_lane_kernel(const struct sheet_visitor *visitor,
                              const struct batch_algorithm *algorithm,
                              const struct lane_kernel *kernel)
{
    static struct lanes lanes;
    const size_t block_bytes = batch_block_bytes(algorithm);
    const size_t stride = row_bytes(kernel->lanes, block_bytes);
    const size_t key_bytes = algorithm->key_rows * stride;
    const size_t all_key_bytes = (1 + algorithm->family->key_growth) * key_bytes;
    const size_t bytes = all_key_bytes + (1 + ROWS_AT_ONCE) * stride;
    uint8_t *memory = kernel->lanes <= MOST_LANES ? aligned_alloc(CACHE_LINE, bytes) : NULL;
    struct kernel_sheet sheet = {&kernel->traits, .batch = kernel->lanes};

    if (memory == NULL)
        return false;
    memset(memory, 0x5a, bytes);
    lanes = (struct lanes){kernel, algorithm, memory, .rows = memory + all_key_bytes};
    if (kernel->slice_keys != NULL) {
        kernel->slice_keys(memory + key_bytes, memory, algorithm->key_rows, workspace);
        lanes.keys = memory + key_bytes;
    }
    for (size_t i = 0; i < kernel->lanes; i++) {
        lanes.chains[i].digest = &lanes.digests[i];
        lanes.pointers[i] = &lanes.chains[i];
    }
    if (algorithm->digest != NULL)
        snprintf(sheet.subject, sizeof sheet.subject, "%s", algorithm->digest->name);
    else
        snprintf(sheet.subject, sizeof sheet.subject, "%s/%zu", algorithm->cipher->name,
                 8 * algorithm->key_bytes);
    sheet_add(&sheet,
              (struct entry_point){"lanes", "", kernel->run_rows != NULL ? call_rows : call_chains,
                                   &lanes, 0, block_bytes, sheet.traits, WORK_PARALLEL});

    const bool done = visitor->visit(visitor->context, &sheet);

    free(memory);
    return done;
}

bool visit_lane_sheets(const struct sheet_visitor *visitor)
{
    bool done = true;

    for (const struct batch_algorithm *each = batch_algorithms; each->names != NULL; each++) {
        if (each->digest != NULL
                ? each->mode != &digest_batch_mode || each->digest != each->family->primitive
                : each->mode != &cbc_batch_mode ||
                      each->key_bytes != sheet_key_bytes(each->cipher, visitor->key_bits))
            continue;
        for (struct kernel_walk walk = lane_kernels(each->family); done && kernel_next(&walk);)
            if (visitor->wants(visitor->context, walk.traits))
                done = visit_lane_kernel(visitor, each, walk.entry);
    }
    return done;
}
