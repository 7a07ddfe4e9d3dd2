/* What every kernel says about itself, and the walk over those that serve one purpose. */
#ifndef SLICED_CORE_KERNEL_H
#define SLICED_CORE_KERNEL_H

#include "core/cpu.h"

/* asm/kernels/Kinds.pm has each one's structure and roles. */
enum __attribute__((packed)) kernel_kind {
    KERNEL_BLOCK,    /* struct kernel */
    KERNEL_GCM,      /* struct gcm_kernel */
    KERNEL_GCM_SIV,  /* struct gcm_siv_kernel */
    KERNEL_OCB,      /* struct ocb_kernel */
    KERNEL_CCM,      /* struct ccm_kernel */
    KERNEL_XTS,      /* struct xts_kernel */
    KERNEL_GHASH,    /* struct ghash_kernel */
    KERNEL_HASH,     /* struct digest_kernel */
    KERNEL_LANES,    /* struct lane_kernel */
    KERNEL_CHACHA20, /* struct chacha20_kernel */
    KERNEL_POLY1305, /* struct poly1305_kernel */
};

/* One that is the only primitive of its kind of kernel. */
struct primitive {
    const char *name;
    size_t block_bytes;
};

/* The first member of each kind's structure. */
struct kernel_traits {
    const char *name;
    cpu_features needs;
    bool constant_time; /* no branch or address depends on a key or on data */
    bool by_name_only;  /* never chosen unless the `kernels` setting asks for it */
    bool uses_512_bits; /* in any function that it reaches, shared ones and its key's form too */
    enum kernel_kind kind;
    /* A struct cipher, digest or primitive. For a fused mode, the kernel whose keys it reads. */
    const void *primitive;
    uint32_t stack_bytes;     /* the most that a call of its generated functions takes */
    uint32_t workspace_bytes; /* that its caller lends it, for a frame too large for the stack */
};

/* All that the generators declare, and then NULL. The build writes it. */
extern const struct kernel_traits *const generated_kernels[];

/* The portable kernels that belong to no block cipher or digest, and then NULL. */
extern const struct kernel_traits *const lone_references[];

/* A place among the kernels of one kind and primitive. A copy walks on by itself. */
struct kernel_walk {
    const struct kernel_traits *const *rest;
    enum kernel_kind kind;
    const void *primitive;
    const struct kernel_traits *reference; /* comes last; may be NULL */
    union {                                /* the present kernel */
        const struct kernel_traits *traits;
        const void *entry;
    };
};

static inline struct kernel_walk kernels_of(enum kernel_kind kind, const void *primitive)
{
    return (struct kernel_walk){generated_kernels, kind, primitive, .reference = NULL};
}

/* The generated kernels that do a portable reference's job, and then the reference. */
static inline struct kernel_walk kernels_like(const struct kernel_traits *reference)
{
    return (struct kernel_walk){generated_kernels, reference->kind, reference->primitive,
                                .reference = reference};
}

/* Moves to the first or the next kernel. False after the last. */
bool kernel_next(struct kernel_walk *walk);

/* The entry of the first kernel, or NULL. */
static inline const void *first_kernel(struct kernel_walk walk)
{
    return kernel_next(&walk) ? walk.entry : NULL;
}

#endif
