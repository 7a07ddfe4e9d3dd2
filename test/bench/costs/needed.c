#include "costs/needed.h"

#include "openssl/registry/rivals.h"
#include "primitives/hash/digest.h"
#include "primitives/stream/chacha20.h"

const char *const work_names[WORK_COUNT] = {
    [WORK_PARALLEL] = "parallel", [WORK_SERIAL] = "serial", [WORK_GCM] = "gcm", [WORK_KEY] = "key"};

uint32_t operations_for(const struct kernel *kernel, enum work work)
{
    uint32_t own = 0;

    for (enum operation operation = 0; operation < OP_COUNT; operation++) {
        if (work_of(operation) != work || !kernel_can_do(kernel, operation))
            continue;
        if (work == WORK_SERIAL)
            return OP_BIT(operation);
        if (kernel->code_for(operation) != NULL)
            own |= OP_BIT(operation);
    }
    /* Plain CTR would understate a kernel whose long runs use the counter cache. */
    return kernel->caching_ctr != NULL && own != OP_BIT(OP_CTR) ? own & ~OP_BIT(OP_CTR) : own;
}

static bool stands_for(enum mode_id mode, enum work work)
{
    return (mode == MODE_ECB && work == WORK_PARALLEL) || (mode == MODE_GCM && work == WORK_GCM) ||
           ((mode == MODE_CBC || mode == MODE_DIGEST) && work == WORK_SERIAL);
}

struct rival_task task_for_rival(const struct kernel_traits *kernel, enum work work)
{
    const struct kernel_traits *rival = rivals;

    while (rival->name != NULL && rival != kernel)
        rival++;
    if (rival->primitive == &chacha20_primitive && (work == WORK_PARALLEL || work == WORK_GCM))
        return (struct rival_task){work == WORK_GCM ? "ChaCha20-Poly1305" : "ChaCha20",
                                   CHACHA20_BLOCK_BYTES, .key_bytes = CHACHA20_KEY_BYTES};
    if (rival->primitive == &poly1305_primitive && work == WORK_PARALLEL)
        return (struct rival_task){"POLY1305", POLY1305_BLOCK_BYTES, POLY1305_KEY_BYTES,
                                   .is_mac = true};
    for (size_t i = 0; rival->name != NULL && i < ALGORITHM_COUNT; i++) {
        const struct algorithm *each = &all_algorithms[i];

        /* The tuner's host may be 3.0. */
        if (each->home != IN_DEFAULT_PROVIDER || each->since_minor > 0 ||
            !stands_for(each->mode, work))
            continue;
        if (digest_of(each) == rival->primitive)
            return (struct rival_task){each->names, digest_of(each)->block_bytes,
                                       .is_digest = true};
        if (cipher_of(each) == rival->primitive && each->key_bytes == COSTED_KEY_BYTES)
            return (struct rival_task){each->names, cipher_of(each)->block_bytes,
                                       .key_bytes = COSTED_KEY_BYTES};
    }
    return (struct rival_task){0};
}

static bool does(const struct kernel_traits *traits, enum work work)
{
    const struct kernel *kernel = (const void *)traits;
    const struct chacha20_kernel *stream = (const void *)traits;

    switch (traits->kind) {
    case KERNEL_BLOCK:
        return work == WORK_KEY ? kernel->set_key != NULL : operations_for(kernel, work) != 0;
    case KERNEL_GCM:
        return work == WORK_GCM;
    case KERNEL_HASH:
        return work == WORK_SERIAL;
    case KERNEL_CHACHA20:
        return work == WORK_PARALLEL || (work == WORK_GCM && stream->crypt_hashing != NULL);
    case KERNEL_GHASH:
    case KERNEL_POLY1305:
    case KERNEL_LANES:
        return work == WORK_PARALLEL;
    case KERNEL_GCM_SIV: /* these go with their block kernel, whatever they cost */
    case KERNEL_OCB:
    case KERNEL_CCM:
    case KERNEL_XTS:
        break;
    }
    return false;
}

static void for_each_doing(enum work work, needed_row_fn *visit, void *context)
{
    for (const struct kernel_traits *const *next = generated_kernels; *next != NULL; next++)
        if (does(*next, work))
            visit(context, *next, work);
    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++)
        if (does(&(*cipher)->reference->traits, work))
            visit(context, &(*cipher)->reference->traits, work);
    for (const struct digest *const *digest = all_digests; *digest != NULL; digest++)
        if (does(&(*digest)->reference->traits, work))
            visit(context, &(*digest)->reference->traits, work);
    for (const struct kernel_traits *const *next = lone_references; *next != NULL; next++)
        if (does(*next, work))
            visit(context, *next, work);
    for (const struct kernel_traits *rival = rivals; rival->name != NULL; rival++)
        if (task_for_rival(rival, work).names != NULL)
            visit(context, rival, work);
}

void for_each_needed_row(needed_row_fn *visit, void *context)
{
    for (enum work work = 0; work < WORK_COUNT; work++)
        for_each_doing(work, visit, context);
}
