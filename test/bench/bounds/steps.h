/* The instructions that a call executes, found by single steps, natively or under the emulator. */
#ifndef BENCH_BOUNDS_STEPS_H
#define BENCH_BOUNDS_STEPS_H

#include "kernel_sheets.h"

/*
 * Prints the title, the units and then FIRST-LAST for each run of instructions without a jump, as
 * offsets in the program's file. Returns how many it executed. Beyond `limit` it prints nothing.
 */
size_t print_steps(const char *title, const struct entry_point *entry, uint8_t *data, size_t units,
                   size_t limit);

/*
 * Prints calls on one batch, on enough batches to be in the steady state, and on twice as many.
 * `least_bytes` is for a state that takes that long to recur.
 */
void print_growing_calls(const struct entry_point *entry, uint8_t *data, size_t batch,
                         size_t least_bytes);

#endif
