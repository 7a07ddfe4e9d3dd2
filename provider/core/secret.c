#include "core/secret.h"

#include <stdatomic.h>

#include "core/bytes.h"

/* The byte before the aligned memory says how far back the allocation starts. */
static void *aligned_within(uint8_t *start, size_t alignment)
{
    if (start == NULL)
        return NULL;
    const size_t gap = alignment - (uintptr_t)start % alignment;

    start[gap - 1] = (uint8_t)gap;
    return start + gap;
}

void *allocate_aligned(const struct allocator *allocator, size_t size)
{
    return aligned_within(allocator->allocate(size + CACHE_LINE, __FILE__, __LINE__), CACHE_LINE);
}

void *allocate_packed(const struct allocator *allocator, size_t size)
{
    return aligned_within(allocator->allocate(size + 16, __FILE__, __LINE__), 16);
}

/* From 3.2 OpenSSL's allocator queues an error when it fails, unless it is told of no caller. */
void *allocate_aligned_quietly(const struct allocator *allocator, size_t size)
{
    return aligned_within(allocator->allocate(size + CACHE_LINE, NULL, 0), CACHE_LINE);
}

void release_aligned(const struct allocator *allocator, void *memory)
{
    uint8_t *aligned = memory;

    if (aligned != NULL)
        allocator->release(aligned - aligned[-1], __FILE__, __LINE__);
}

/* Passing each step through `opaque` also keeps the secrets out of vector registers. */
bool secrets_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint64_t difference = 0;
    size_t i = 0;

    /* The usual tag takes no loop. */
    if (size >= 16) {
        difference =
            opaque(load_le64(a) ^ load_le64(b)) | opaque(load_le64(a + 8) ^ load_le64(b + 8));
        i = 16;
    }
    for (; i + 8 <= size; i += 8)
        difference = opaque(difference | (load_le64(a + i) ^ load_le64(b + i)));
    for (; i < size; i++)
        difference = opaque(difference | (uint8_t)(a[i] ^ b[i]));

    const bool equal = opaque(difference == 0) != 0;

    wipe_general_registers();
    return equal;
}

/* A fact about the CPU, and so the same for every load of the module. */
static atomic_bool has_high_vectors;

void wipe_high_vectors_too(void)
{
    atomic_store_explicit(&has_high_vectors, true, memory_order_relaxed);
}

__attribute__((noinline)) void wipe_registers(void)
{
#ifdef __x86_64__
    if (atomic_load_explicit(&has_high_vectors, memory_order_relaxed))
        __asm__ volatile(".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                         "vpxord %%xmm\\n, %%xmm\\n, %%xmm\\n\n"
                         ".endr" ::
                             : "memory");
    __asm__ volatile(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
                     "xorps %%xmm\\n, %%xmm\\n\n"
                     ".endr" ::
                         : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
                           "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "memory");
#endif
    wipe_general_registers();
}

__attribute__((noinline)) static void wipe_frames(void)
{
    uint8_t frames[1024];

    wipe(frames, sizeof frames);
}

/* Reaches what an array cannot: the padding around return addresses and the stack's canary. */
__attribute__((noinline)) static void wipe_red_zone(void)
{
#ifdef __x86_64__
    __asm__ volatile(".irp offset, -8,-16,-24,-32,-40,-48,-56,-64\n"
                     "movq $0, \\offset(%%rsp)\n"
                     ".endr" ::
                         : "memory");
#endif
}

void wipe_stack(void)
{
    wipe_registers();
    wipe_frames();
    wipe_red_zone();
}
