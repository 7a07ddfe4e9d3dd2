/*
 * On many of Intel's CPUs a vector multiplication takes a cycle longer for certain operands, unless
 * MXCSR has a certain value. Intel calls that MCDT. Code that multiplies secrets in vectors runs
 * between the last two functions here.
 */
#ifndef SLICED_CORE_MULTIPLIER_H
#define SLICED_CORE_MULTIPLIER_H

#include <stdbool.h>
#include <stdint.h>

/* Says what cpu_multiplies_evenly does. Until then the worse is assumed. */
void multiplier_set_even(bool is_even);
bool multiplier_is_even(void);

/* Returns what the other needs to give the program its MXCSR back. */
uint32_t multiplier_make_even(void);
void multiplier_restore(uint32_t saved);

#endif
