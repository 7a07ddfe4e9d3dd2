#include "batch/batch.h"

#include "batch/job.h"
#include "modes/kdf/pbkdf2.h"

/* A window is sorted by length. With a few jobs for each lane, the lanes then end together. */
enum {
    JOBS_PER_LANE = 4,
    LEAST_WINDOW = 128,
};

static void plan_alone(struct batch *batch, const struct cipher_plan *plan,
                       const struct kernel_policy *policy)
{
    if (plan != NULL) {
        const struct route *route = &plan->routes[OP_CBC_ENCRYPT];

        batch->alone_name = route->steps->kernel->traits.name;
        batch->alone_cost = route->steps->cost->per_pass;
        batch->constant_time = route->constant_time;
    } else {
        const struct candidate best = digest_choose(batch->algorithm->digest, policy);

        batch->digest_kernel = (const void *)best.kernel;
        batch->alone_name = best.kernel->name;
        batch->alone_cost = best.cost->per_pass;
        batch->constant_time = best.kernel->constant_time;
    }
    batch->bulk_name = batch->alone_name;
}

static void add_choice(struct batch *batch, const struct lane_kernel *kernel, size_t least_busy,
                       uint64_t step_cost)
{
    struct scheduler *scheduler = &batch->scheduler;

    batch->choices[batch->choice_count++] = (struct lane_choice){kernel, least_busy, step_cost};
    scheduler->most_lanes = larger(scheduler->most_lanes, kernel->lanes);
    scheduler->workspace_bytes = larger(scheduler->workspace_bytes, kernel->traits.workspace_bytes);
}

/* A kernel that the settings name takes every job, however few. */
static void plan_lanes(struct batch *batch, const struct kernel_policy *policy)
{
    struct ranking ranking;

    rank_kernels(&ranking, lane_kernels(batch->algorithm->family), WORK_PARALLEL, policy);
    for (size_t i = 0; i < ranking.count && batch->choice_count < MAX_LANE_CHOICES; i++) {
        const struct lane_kernel *kernel = (const void *)ranking.candidates[i].kernel;
        const uint64_t step_cost = ranking.candidates[i].cost->per_pass;
        /* An eighth more pays for filling and wiping the lanes. */
        const size_t least_busy = (size_t)((step_cost + step_cost / 8) / batch->alone_cost + 1);

        if (kernel_is_named(&kernel->traits, policy)) {
            add_choice(batch, kernel, 1, step_cost);
            batch->is_kernel_named = true;
            return;
        }
        if (least_busy <= kernel->lanes)
            add_choice(batch, kernel, least_busy, step_cost);
    }
}

/* Takes the next part of `memory`, or only counts it if that is NULL. */
static void *carve(uint8_t *memory, size_t *used, size_t size)
{
    const size_t start = *used;

    *used += round_up(size, CACHE_LINE);
    return memory != NULL ? memory + start : NULL;
}

/* Points the batch at its parts, which follow it in `memory`, and returns the size of it all. */
static size_t share_out(struct batch *batch, uint8_t *memory, const struct cipher_plan *plan)
{
    struct scheduler *scheduler = &batch->scheduler;
    size_t used = round_up(sizeof *batch, CACHE_LINE);
    uint8_t *key_storage = carve(memory, &used, plan != NULL ? 2 * plan->storage_bytes : 0);

    if (plan != NULL && key_storage != NULL) {
        cipher_key_init(&batch->keys.first, plan, key_storage);
        cipher_key_init(&batch->keys.second, plan, key_storage + plan->storage_bytes);
    }
    batch->jobs = carve(memory, &used, batch->window * sizeof(struct sliced_job *));
    batch->chains = carve(memory, &used, batch->window * sizeof(struct chain));
    batch->scratch = carve(memory, &used, batch->window * batch->algorithm->mode->scratch_bytes);
    scheduler->queue = carve(memory, &used, batch->window * sizeof(struct chain *));
    scheduler->lanes = carve(memory, &used, scheduler->most_lanes * sizeof(struct chain *));
    scheduler->work = carve(memory, &used, scheduler_work_bytes(scheduler));
    scheduler->workspace = carve(memory, &used, scheduler->workspace_bytes);
    return used;
}

/* Not inlined, so that its frame is not on the stack while the plan is made. */
__attribute__((noinline)) static struct batch *
batch_for_plan(const struct batch_algorithm *algorithm, struct cipher_plan *plan,
               const struct kernel_policy *policy, const struct allocator *allocator)
{
    struct batch draft = {
        .algorithm = algorithm,
        .scheduler = {algorithm->family, batch_block_bytes(algorithm),
                      .key_rows = algorithm->key_rows},
    };

    draft.plan = plan;
    plan_alone(&draft, plan, policy);
    plan_lanes(&draft, policy);
    draft.window = larger(JOBS_PER_LANE * draft.scheduler.most_lanes, LEAST_WINDOW);

    const size_t size = share_out(&draft, NULL, plan);
    void *memory = allocate_aligned(allocator, size);

    if (memory == NULL)
        return NULL;
    memset(memory, 0, size);
    share_out(&draft, memory, plan);
    return memcpy(memory, &draft, sizeof draft);
}

struct batch *batch_new(const struct batch_algorithm *algorithm, const struct kernel_policy *policy,
                        const struct allocator *allocator)
{
    struct cipher_plan *plan = NULL;

    if (algorithm->cipher != NULL) {
        plan = allocate_aligned(allocator, sizeof *plan);
        if (plan == NULL)
            return NULL;
        cipher_plan_make(plan, algorithm->cipher, policy, allocator);
    }

    struct batch *batch = batch_for_plan(algorithm, plan, policy, allocator);

    if (batch == NULL)
        release_aligned(allocator, plan);
    return batch;
}

void batch_free(struct batch *batch, const struct allocator *allocator)
{
    if (batch != NULL)
        release_aligned(allocator, batch->plan);
    release_aligned(allocator, batch);
}

/* What is in a window. */
struct load {
    size_t jobs;
    size_t chains;
    uint64_t blocks;
    uint64_t longest;
};

static void add_job(struct load *load, const struct batch *batch, const struct sliced_job *job)
{
    const struct batch_algorithm *algorithm = batch->algorithm;
    const bool derives = algorithm->mode->derives_keys;
    const int block_shift = __builtin_ctzll(batch->scheduler.block_bytes);
    const size_t chains = derives ? pbkdf2_blocks(algorithm->digest, job->out_size) : 1;
    const uint64_t blocks =
        derives ? 2 * (uint64_t)(job->iterations - 1)
                : (job_bytes(algorithm, job) >> block_shift) + algorithm->mode->extra_blocks;

    batch->jobs[load->jobs++] = job;
    load->chains += chains;
    load->blocks += chains * blocks;
    load->longest = blocks > load->longest ? blocks : load->longest;
}

/*
 * The lanes take the chains in rounds, and cannot end before the longest does. One that is far
 * above the mean counts for less, since it will finish alone.
 */
static uint64_t steps_for(const struct load *load, size_t lanes)
{
    const uint64_t mean = load->blocks / load->chains;
    const uint64_t in_rounds = (load->chains + lanes - 1) / lanes * mean;
    const uint64_t longest = load->longest < 2 * mean ? load->longest : 2 * mean;

    return in_rounds > longest ? in_rounds : longest;
}

/*
 * Queueing each job, and slicing and wiping the keys of all lanes, however few are used; fitted to
 * measurements.
 */
static uint64_t setup_cost(const struct scheduler *scheduler, size_t lanes, size_t jobs)
{
    return TICKS_PER_CYCLE *
           (480 + 30 * jobs + scheduler->key_rows * lanes * scheduler->block_bytes / 10);
}

/*
 * The quickest kernel, if it saves a quarter. Jobs done one by one overlap each other, and lose
 * less than the lanes do to a busy hyperthread.
 */
static struct lane_choice choose(const struct batch *batch, const struct load *load)
{
    struct lane_choice best = {0};
    uint64_t least_cost =
        batch->is_kernel_named ? UINT64_MAX : load->blocks * batch->alone_cost / 4 * 3;

    for (size_t i = 0; i < batch->choice_count; i++) {
        const struct lane_choice choice = batch->choices[i];

        if (load->chains < choice.least_busy)
            continue;

        const size_t lanes = choice.kernel->lanes;
        const uint64_t cost = choice.step_cost * steps_for(load, lanes) +
                              setup_cost(&batch->scheduler, lanes, load->chains);

        if (cost < least_cost) {
            best = choice;
            least_cost = cost;
        }
    }
    return best;
}

static void run_window(struct batch *batch, const struct load *load)
{
    const struct batch_mode *mode = batch->algorithm->mode;

    batch->choice = choose(batch, load);

    const struct lane_kernel *kernel = batch->choice.kernel;

    if (load->blocks >= batch->bulk_blocks) {
        batch->bulk_blocks = load->blocks;
        batch->bulk_name = kernel != NULL ? kernel->traits.name : batch->alone_name;
    }
    if (kernel == NULL) {
        for (size_t i = 0; i < load->jobs; i++)
            mode->run_alone(batch, batch->jobs[i]);
        return;
    }

    const size_t used = smaller(load->chains, batch->window);

    mode->run_together(batch, load->jobs);
    scheduler_wipe(&batch->scheduler, kernel);
    wipe(batch->chains, used * sizeof *batch->chains);
    wipe(batch->scratch, used * mode->scratch_bytes);
}

__attribute__((noinline)) static size_t run_jobs(struct batch *batch, void *jobs, size_t count,
                                                 size_t job_size)
{
    const struct batch_algorithm *algorithm = batch->algorithm;
    struct load load = {0};
    size_t bad = 0;

    batch->bulk_name = batch->alone_name;
    batch->bulk_blocks = 0;
    for (size_t i = 0; i < count; i++) {
        struct sliced_job *job = (void *)((uint8_t *)jobs + i * job_size);

        job->status = (int)job_check(algorithm, job, job_size);
        if (job->status != SLICED_DONE) {
            bad++;
            continue;
        }
        add_job(&load, batch, job);
        if (load.jobs == batch->window) {
            run_window(batch, &load);
            load = (struct load){0};
        }
    }
    if (load.jobs > 0)
        run_window(batch, &load);
    if (algorithm->mode->has_modified_key)
        cipher_key_destroy(&batch->keys.second);
    if (algorithm->cipher != NULL)
        cipher_key_destroy(&batch->keys.first);
    return bad;
}

size_t batch_run(struct batch *batch, void *jobs, size_t count, size_t job_size)
{
    const size_t bad = run_jobs(batch, jobs, count, job_size);

    wipe_stack();
    return bad;
}
