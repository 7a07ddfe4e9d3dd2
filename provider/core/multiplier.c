#include "core/multiplier.h"

#include <stdatomic.h>

enum {
    EVEN_MXCSR = 0x1fbf, /* the usual one, with every exception already flagged */
};

/* A fact about the CPU, and so the same for every load of the module. */
static atomic_bool is_even_by_itself;

void multiplier_set_even(bool is_even)
{
    atomic_store_explicit(&is_even_by_itself, is_even, memory_order_relaxed);
}

bool multiplier_is_even(void)
{
    return atomic_load_explicit(&is_even_by_itself, memory_order_relaxed);
}

/* The fences keep every multiplication between the two changes, as Intel asks. */
uint32_t multiplier_make_even(void)
{
    uint32_t saved = EVEN_MXCSR;

#ifdef __x86_64__
    static const uint32_t even = EVEN_MXCSR;

    __asm__ volatile("stmxcsr %0; ldmxcsr %1; lfence" : "=m"(saved) : "m"(even) : "memory");
#endif
    return saved;
}

void multiplier_restore(uint32_t saved)
{
#ifdef __x86_64__
    __asm__ volatile("lfence; ldmxcsr %0" : : "m"(saved) : "memory");
#else
    (void)saved;
#endif
}
