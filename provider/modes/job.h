/* One kernel's share of an operation. */
#ifndef SLICED_MODES_JOB_H
#define SLICED_MODES_JOB_H

#include "primitives/block/plan.h"

/* On a cache line, and with room for a batch of any kernel that needs padding. */
struct buffer {
    uint8_t *bytes;
    size_t size;
};

struct job {
    const struct kernel *kernel;
    enum operation operation;
    size_t block_bytes;

    /* The kernel's code for the operation, or else its ECB; and the arguments. */
    kernel_fn *run;
    const void *keys;
    uint8_t *out;
    const uint8_t *in;
    size_t count;
    uint8_t *state;
    uint8_t *frame;

    uint8_t *keystream;   /* NULL, or where the output for one more block, of zeros, goes */
    struct buffer buffer; /* in the workspace, if the kernel has one; else empty */
};

typedef void buffered_fn(const struct job *job, struct buffer buffer);

/* Apart, so that no other path has the buffer in its frame. */
void job_with_stack_buffer(const struct job *job, buffered_fn *run);

static inline void job_with_buffer(const struct job *job, buffered_fn *run)
{
    if (job->buffer.bytes != NULL)
        run(job, job->buffer);
    else
        job_with_stack_buffer(job, run);
}

#endif
