/* Checking a caller's job. */
#ifndef SLICED_BATCH_JOB_H
#define SLICED_BATCH_JOB_H

#include "batch/algorithms.h"

enum {
    FIRST_JOB_BYTES = offsetof(struct sliced_job, iterations), /* in the first sliced.h */
};

/* SLICED_DONE for a job that may run. It has `job_size` bytes, no fewer than FIRST_JOB_BYTES. */
enum sliced_status job_check(const struct batch_algorithm *algorithm, const struct sliced_job *job,
                             size_t job_size);

/* The bytes that hold the message. */
static inline size_t job_bytes(const struct batch_algorithm *algorithm,
                               const struct sliced_job *job)
{
    return algorithm->mode->counts_bits ? job->length / 8 + (job->length % 8 != 0) : job->length;
}

#endif
