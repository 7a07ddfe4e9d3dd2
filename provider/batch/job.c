#include "batch/job.h"

#include "modes/kdf/pbkdf2.h"

static bool has_iterations(const struct sliced_job *job)
{
    return job->size >= sizeof *job;
}

/* A job from a newer header is good as long as it asks for nothing new. */
static bool has_known_shape(const struct sliced_job *job, size_t job_size)
{
    if (job->size < FIRST_JOB_BYTES || job->size > job_size)
        return false;
    for (size_t i = has_iterations(job) ? sizeof *job : FIRST_JOB_BYTES; i < job->size; i++)
        if (((const uint8_t *)job)[i] != 0)
            return false;
    return true;
}

static bool is_buffer(const uint8_t *start, size_t size)
{
    return size == 0 || (start != NULL && size <= UINTPTR_MAX - (uintptr_t)start);
}

static bool overlap(const uint8_t *one, size_t one_size, const uint8_t *other, size_t other_size)
{
    return one_size > 0 && other_size > 0 &&
           ((uintptr_t)one - (uintptr_t)other < other_size ||
            (uintptr_t)other - (uintptr_t)one < one_size);
}

/* A key may be read again after output is written. A tag or derived key comes after all input. */
static bool has_good_output(const struct batch_algorithm *algorithm, const struct sliced_job *job)
{
    const size_t in_bytes = job_bytes(algorithm, job);
    size_t out_bytes = batch_tag_bytes(algorithm);

    if (algorithm->mode->derives_keys) {
        out_bytes = job->out_size;
        if (out_bytes == 0 || !pbkdf2_can_give(algorithm->digest, out_bytes))
            return false;
    } else if (out_bytes == 0) {
        out_bytes = in_bytes;
        if (job->out != job->in && overlap(job->out, out_bytes, job->in, in_bytes))
            return false;
    }
    return job->out_size >= out_bytes && is_buffer(job->out, out_bytes) &&
           !overlap(job->out, out_bytes, job->key, job->key_size);
}

enum sliced_status job_check(const struct batch_algorithm *algorithm, const struct sliced_job *job,
                             size_t job_size)
{
    const struct batch_mode *mode = algorithm->mode;
    const size_t iv_bytes = algorithm->cipher != NULL ? algorithm->cipher->block_bytes : 0;
    const size_t in_bytes = job_bytes(algorithm, job);

    if (!has_known_shape(job, job_size))
        return SLICED_BAD_JOB;
    if ((has_iterations(job) && job->iterations > 0) != mode->derives_keys)
        return SLICED_BAD_ITERATIONS;
    if ((job->key_size != algorithm->key_bytes && !mode->derives_keys) ||
        !is_buffer(job->key, job->key_size))
        return SLICED_BAD_KEY;
    if (job->iv_size != iv_bytes || !is_buffer(job->iv, iv_bytes) ||
        job->direction > (mode->takes_direction ? 1U : 0U))
        return SLICED_BAD_IV;
    if (!is_buffer(job->in, in_bytes) ||
        (mode->takes_whole_blocks && (in_bytes & (iv_bytes - 1)) != 0))
        return SLICED_BAD_INPUT;
    return has_good_output(algorithm, job) ? SLICED_DONE : SLICED_BAD_OUTPUT;
}
