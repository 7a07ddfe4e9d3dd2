/*
 * What calls leave in the registers and the dead stack. A script of calls runs twice under each of
 * two sets of secrets: a byte that follows the secrets is one.
 */
#ifndef SLICED_TEST_ABI_REMAINS_H
#define SLICED_TEST_ABI_REMAINS_H

#include "kernels/trampoline.h"

enum {
    SECRET_SETS = 2,
};

/* Must make the same calls with the same pointers, whichever set of secrets it is told to use. */
typedef void script_fn(size_t secret_set);

/* For scripts: calls the function on a fresh stack, and notes what remains. Yields rax. */
#define WATCH(function, ...) watched_call(#function, (any_fn *)(function), ARGUMENTS(__VA_ARGS__))

uint64_t watched_call(const char *name, any_fn *function, const uintptr_t *arguments);

/* In bytes. A call that takes over 6 KiB stops the test. */
size_t deepest_watched_stack(void);

/* NULL, or a description of the first secret left, which lasts until the next call. */
const char *secret_left_by(script_fn *script);

#endif
