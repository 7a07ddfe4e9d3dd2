/* Memory that holds secrets: getting it, comparing it and wiping it. */
#ifndef SLICED_CORE_SECRET_H
#define SLICED_CORE_SECRET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    CACHE_LINE = 64,
};

/* The host's allocator, which promises no more than 8-byte alignment. */
struct allocator {
    void *(*allocate)(size_t size, const char *file, int line);
    void (*release)(void *memory, const char *file, int line);
};

/* Uninitialised memory on a cache line, or NULL. */
void *allocate_aligned(const struct allocator *allocator, size_t size);

/* On 16 bytes only, for what is so small that the gap would matter among thousands. */
void *allocate_packed(const struct allocator *allocator, size_t size);

/* For memory that a call can do without, and so must leave no error for. */
void *allocate_aligned_quietly(const struct allocator *allocator, size_t size);

/* Takes NULL too. Does not wipe: the owner knows which part held secrets. */
void release_aligned(const struct allocator *allocator, void *memory);

/* Takes the same time wherever the two differ. */
bool secrets_equal(const uint8_t *a, const uint8_t *b, size_t size);

/* Zeroes the registers that a call need not preserve, where C code and memcpy leave their data. */
void wipe_registers(void);

/* Enough after code that has kept its secrets out of vectors. */
__attribute__((always_inline)) static inline void wipe_general_registers(void)
{
#ifdef __x86_64__
    __asm__ volatile(".irp name, eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d\n"
                     "xor %%\\name, %%\\name\n"
                     ".endr" ::
                         : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc",
                           "memory");
#endif
}

/* These two take sixteen bytes, of which no register keeps any. */
static inline void copy_without_trace(void *out, const void *in)
{
#ifdef __x86_64__
    __asm__ volatile("movups %1, %%xmm0; movups %%xmm0, %0; xorps %%xmm0, %%xmm0"
                     : "=m"(*(uint8_t(*)[16])out)
                     : "m"(*(const uint8_t(*)[16])in)
                     : "xmm0");
#else
    memcpy(out, in, 16);
#endif
}

static inline void xor_without_trace(void *out, const void *a, const void *b)
{
#ifdef __x86_64__
    __asm__ volatile("movups %1, %%xmm0; movups %2, %%xmm1; xorps %%xmm1, %%xmm0;"
                     "movups %%xmm0, %0; xorps %%xmm0, %%xmm0; xorps %%xmm1, %%xmm1"
                     : "=m"(*(uint8_t(*)[16])out)
                     : "m"(*(const uint8_t(*)[16])a), "m"(*(const uint8_t(*)[16])b)
                     : "xmm0", "xmm1");
#else
    for (size_t i = 0; i < 16; i++)
        ((uint8_t *)out)[i] = ((const uint8_t *)a)[i] ^ ((const uint8_t *)b)[i];
#endif
}

/* To be called if the CPU has AVX-512: libc then uses its registers, whatever we disable. */
void wipe_high_vectors_too(void);

/* Erases what small, not inlined, functions have just left on the stack, and in registers. */
void wipe_stack(void);

static inline size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Hides a value from the optimiser, which might otherwise turn a mask back into a branch. */
static inline uint64_t opaque(uint64_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

/* The same, and it stays inside its branch rather than become a conditional move. */
static inline uint64_t opaque_in_place(uint64_t value)
{
    __asm__ volatile("" : "+r"(value));
    return value;
}

/* Zeroes memory even where the compiler can see that nothing reads it again. */
static inline void wipe(void *memory, size_t size)
{
    /* A larger size that GCC can see would get a slow string instruction. */
    memset(memory, 0, __builtin_constant_p(size) && size > 80 ? (size_t)opaque(size) : size);
    __asm__ volatile("" : : "r"(memory) : "memory");
}

#endif
