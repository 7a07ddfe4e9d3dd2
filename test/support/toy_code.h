/* Defines a kernel's code_for from the initialiser of an array of OP_COUNT functions. */
#ifndef SLICED_TEST_SUPPORT_TOY_CODE_H
#define SLICED_TEST_SUPPORT_TOY_CODE_H

#include "primitives/block/cipher.h"

#define DEFINE_TOY_CODE(function, ...)                   \
    static kernel_fn *function(enum operation operation) \
    {                                                    \
        kernel_fn *const code[OP_COUNT] = {__VA_ARGS__}; \
        return code[operation];                          \
    }

#endif
