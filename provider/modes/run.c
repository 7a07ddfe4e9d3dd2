#include "modes/run.h"

#include "core/words.h"
#include "modes/from_ecb.h"

enum {
    SMALL_BATCH_BYTES = 128,
};

/* Moves the state past the job, as its kernel would if there were no padding to run over too. */
static void skip_state(const struct job *job)
{
    const size_t block_bytes = job->block_bytes;

    if (job->operation == OP_CBC_DECRYPT || job->operation == OP_CFB_DECRYPT) {
        copy_block(job->state, job->in + (job->count - 1) * block_bytes, block_bytes);
    } else if (job->operation == OP_XTS_ENCRYPT || job->operation == OP_XTS_DECRYPT) {
        struct tweak tweak = load_tweak(job->state);

        for (size_t i = 0; i < job->count; i++)
            tweak = next_tweak(tweak);
        store128(job->state, tweak_word(tweak));
    }
}

/* Runs a few blocks on a fused kernel, with zeros after them. */
static void run_padded(const struct job *job, struct buffer room)
{
    uint8_t *buffer = room.bytes;
    const struct kernel *kernel = job->kernel;
    const size_t count =
        job->count + (needs_padding(kernel) ? kernel->batch - left_over(kernel, job->count) : 1);
    const size_t size = job->count * job->block_bytes;
    uint8_t state[MAX_BLOCK_BYTES] = {0};

    if (job->state != NULL) {
        copy_block(state, job->state, job->block_bytes);
        if (size > 0)
            skip_state(job);
    }
    if (size > 0)
        memcpy(buffer, job->in, size);
    memset(buffer + size, 0, count * job->block_bytes - size);
    job->run(job->keys, buffer, buffer, count, state, job->frame);
    if (size > 0)
        memcpy(job->out, buffer, size);
    if (job->keystream != NULL)
        copy_block(job->keystream, buffer + size, job->block_bytes);
    wipe(buffer, count * job->block_bytes);
    wipe(state, sizeof state);
    wipe_registers();
}

/* Not inlined, so that the counter is in no register that a kernel would save on the stack. */
__attribute__((noinline)) static void advance(struct job *job)
{
    const bool counts_bytes =
        job->operation == OP_CFB8_ENCRYPT || job->operation == OP_CFB8_DECRYPT;
    const size_t size = job->count * (counts_bytes ? 1 : job->block_bytes);

    job->out += size;
    job->in += size;
    if (job->operation == OP_CTR)
        counter_add32(job->state, job->state, job->block_bytes, job->count);
}

/* Small batches go two to a pass, which takes little longer than one. */
static inline size_t padded_blocks(const struct job *job)
{
    const size_t batch = job->kernel->batch;
    const size_t rest = left_over(job->kernel, job->count);
    const bool is_paired = rest > 0 && batch * job->block_bytes <= SMALL_BATCH_BYTES &&
                           ((job->count - rest) & batch) != 0;

    return is_paired ? batch + rest : rest;
}

/* The blocks at the end of a fused job that go through a buffer. */
static size_t buffered_blocks(const struct job *job)
{
    const struct kernel *kernel = job->kernel;

    if (needs_padding(kernel))
        return is_serial(job->operation) ? 0 : padded_blocks(job);
    if (job->keystream == NULL)
        return 0;
    return left_over(kernel, job->count) % whole_blocks(STACK_BUFFER_BYTES, job->block_bytes);
}

static inline void run_fused(struct job *job)
{
    const size_t buffered = buffered_blocks(job);
    const bool needs_buffer = buffered > 0 || job->keystream != NULL;

    job->count -= buffered;
    if (job->count > 0)
        job->run(job->keys, job->out, job->in, job->count, job->state, job->frame);
    if (needs_buffer) {
        advance(job);
        job->count = buffered;
        job_with_buffer(job, run_padded);
    }
}

static inline uint8_t *frame_for(const struct cipher_key *key, const struct route_step *step)
{
    return (step->needs & WORKSPACE_BIT) != 0 ? key->workspace.memory + key->plan->frame_offset
                                              : NULL;
}

static inline void assign(struct job *job, struct cipher_key *key, const struct route *route,
                          const struct route_step *step)
{
    const struct cipher_plan *plan = key->plan;

    job->kernel = step->kernel;
    job->operation = route->operation;
    job->run = step->run != NULL ? step->run : ecb_code(step->kernel, route->direction);
    job->block_bytes = plan->cipher->block_bytes;
    job->keys = cipher_key_for(key, route, step);
    job->frame = frame_for(key, step);
    job->buffer = (struct buffer){0};
    if (job->frame != NULL)
        job->buffer =
            (struct buffer){key->workspace.memory + plan->buffer_offset, plan->buffer_bytes};
}

/* The steps that `count` blocks will take, having opened the workspace if they need it. */
static inline const struct route_step *open_route(struct cipher_key *key, const struct route *route,
                                                  size_t count)
{
    const struct route_step *step = first_step_for(route->steps, count);

    if (((step->needs & WORKSPACE_BIT) == 0 && !wants_workspace(step, count)) ||
        cipher_key_open_workspace(key, route, count))
        return step;
    return first_step_for(route->lean_steps, count);
}

static inline void close_route(struct cipher_key *key)
{
    if (key->workspace.memory != NULL)
        cipher_key_close_workspace(key);
}

/*
 * Clears the job's `keystream` if that block is done; a step without fused code leaves its input
 * there instead.
 */
static void follow_route(struct cipher_key *key, const struct route *route,
                         const struct route_step *step, struct job *job)
{
    uint8_t counter[MAX_BLOCK_BYTES];
    uint8_t *const keystream = job->keystream;
    const size_t extra = keystream != NULL ? 1 : 0;

    if (route->operation == OP_CTR) {
        copy_block(counter, job->state, key->plan->cipher->block_bytes);
        job->state = counter;
    }
    for (size_t left = job->count + extra;; step = first_step_for(step + 1, left)) {
        const size_t share = route_share(step, left);

        left -= share;
        job->keystream = left == 0 ? keystream : NULL;
        job->count = left == 0 ? share - extra : share;
        assign(job, key, route, step);
        if (step->run != NULL) {
            run_fused(job);
        } else if (job->count > 0) {
            run_from_ecb(job);
            wipe_stack();
        }
        if (left == 0)
            break;
        advance(job);
    }
    if (keystream != NULL && step->run == NULL) {
        advance(job);
        copy_block(keystream, job->state, key->plan->cipher->block_bytes);
    } else {
        job->keystream = NULL;
    }
    job->state = NULL;
    wipe(counter, sizeof counter);
    wipe_registers();
}

/* The same, with a short cut for a packet that is one padded pass. */
static inline void run_job(struct cipher_key *key, const struct route *route,
                           const struct route_step *step, struct job *job)
{
    const enum tail tail = step->kernel->tail;

    if (job->count < step->kernel->batch && step->run != NULL &&
        (tail == TAIL_PADDED || (tail == TAIL_SCALED && job->keystream != NULL))) {
        assign(job, key, route, step);
        job_with_buffer(job, run_padded);
        job->keystream = NULL;
    } else {
        follow_route(key, route, step, job);
    }
}

/* Member by member, since compilers clear a whole structure with a slow string instruction. */
static inline void begin_job(struct job *job, uint8_t *out, const uint8_t *in, size_t count,
                             uint8_t *state, uint8_t *keystream)
{
    job->out = out;
    job->in = in;
    job->count = count;
    job->state = state;
    job->keystream = keystream;
}

void run_route_in_full(struct cipher_key *key, uint8_t *out, const uint8_t *in, size_t count,
                       uint8_t *state, const struct route *route)
{
    const struct route_step *step = open_route(key, route, count);

    if ((count & step->uneven_bits) == 0) {
        step->run(cipher_key_for(key, route, step), out, in, count, state, frame_for(key, step));
    } else {
        struct job job;

        begin_job(&job, out, in, count, state, NULL);
        run_job(key, route, step, &job);
    }
    close_route(key);
}

void run_with_keystream(struct cipher_key *key, const struct route *route, uint8_t *out,
                        const uint8_t *in, size_t count, uint8_t *state, uint8_t *keystream)
{
    struct job job;

    begin_job(&job, out, in, count, state, keystream);
    run_job(key, route, open_route(key, route, count + 1), &job);
    close_route(key);
    if (job.keystream != NULL)
        run_blocks(key, OP_ECB_ENCRYPT, keystream, keystream, 1, NULL);
}
