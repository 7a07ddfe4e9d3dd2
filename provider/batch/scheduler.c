#include "batch/scheduler.h"

enum {
    IDLE_BYTES = 2048, /* what a chains_fn reads and writes for a lane without a chain */
    LENGTH_CLASSES = 64,
};

/* Offsets into the working memory. The key rows come first. */
struct layout {
    size_t stride;
    size_t keys;
    size_t text; /* the rows; or the idle lanes' state and blocks */
    size_t end;
};

struct run {
    const struct scheduler *scheduler;
    const struct lane_kernel *kernel;
    const struct chaining *chaining;
    struct batch *batch;
    struct layout layout;
    struct chain **next; /* in the queue */
    struct chain **end;
    size_t longest;
    size_t busy; /* lanes */
    struct chain idle;
    bool has_new_keys;
};

static struct layout lay_out(const struct scheduler *scheduler, size_t lanes, bool has_rows)
{
    const size_t stride = row_bytes(lanes, scheduler->block_bytes);
    const size_t keys = scheduler->key_rows * stride;
    const size_t text = keys + scheduler->family->key_growth * keys;
    const size_t text_bytes =
        has_rows ? (1 + MOST_ROWS) * stride : sizeof(union digest_state) + IDLE_BYTES;

    return (struct layout){stride, keys, text, text + text_bytes};
}

size_t scheduler_work_bytes(const struct scheduler *scheduler)
{
    const size_t with_rows = lay_out(scheduler, scheduler->most_lanes, true).end;
    const size_t without = lay_out(scheduler, scheduler->most_lanes, false).end;

    return larger(with_rows, without);
}

void scheduler_wipe(const struct scheduler *scheduler, const struct lane_kernel *kernel)
{
    wipe(scheduler->work, lay_out(scheduler, kernel->lanes, kernel->run_rows != NULL).end);
}

/*
 * Roughly the longest first, so that the lanes run out of work together. Not inlined, so that its
 * counts are off the stack when a kernel runs.
 */
__attribute__((noinline)) static void sort_queue(struct run *run, struct chain *chains,
                                                 size_t count)
{
    size_t places[LENGTH_CLASSES] = {0};
    unsigned shift = 0;

    while (run->longest >> shift >= LENGTH_CLASSES)
        shift++;
    for (struct chain **entry = run->next; entry < run->end; entry++)
        places[(*entry)->blocks >> shift]++;
    for (size_t i = LENGTH_CLASSES - 1; i > 0; i--)
        places[i - 1] += places[i];
    for (size_t i = count; i-- > 0;)
        if (chains[i].blocks > 0)
            run->next[--places[chains[i].blocks >> shift]] = &chains[i];
}

/* Queues the chains that have blocks, and returns how many do. */
static size_t fill_queue(struct run *run, struct chain *chains, size_t count)
{
    struct chain **queue = run->scheduler->queue;
    size_t queued = 0;
    size_t shortest = SIZE_MAX;
    size_t longest = 0;

    for (size_t i = 0; i < count; i++) {
        const size_t blocks = chains[i].blocks;

        if (blocks > 0) {
            queue[queued++] = &chains[i];
            shortest = smaller(blocks, shortest);
            longest = blocks > longest ? blocks : longest;
        }
    }
    run->next = queue;
    run->end = queue + queued;
    run->longest = longest;
    if (queued > run->kernel->lanes && shortest < longest)
        sort_queue(run, chains, count);
    return queued;
}

/* Gives the lane the next chain, if there is one. */
static inline void fill_lane(struct run *run, size_t lane)
{
    const struct scheduler *scheduler = run->scheduler;
    const struct column keys = {scheduler->work + lane * scheduler->block_bytes,
                                run->layout.stride};
    struct chain *chain = run->next < run->end ? *run->next++ : &run->idle;

    scheduler->lanes[lane] = chain;
    if (chain == &run->idle) {
        run->busy--;
    } else if (run->chaining->place_key != NULL) {
        run->chaining->place_key(run->batch, keys, chain->key);
        run->has_new_keys = true;
    }
}

static const void *current_keys(struct run *run)
{
    const struct scheduler *scheduler = run->scheduler;
    uint8_t *keys = scheduler->work + run->layout.keys;

    if (run->kernel->slice_keys == NULL)
        return scheduler->work;
    if (run->has_new_keys)
        run->kernel->slice_keys(keys, scheduler->work, scheduler->key_rows, scheduler->workspace);
    run->has_new_keys = false;
    return keys;
}

/* After so many steps, which a chain may have ended within. */
static void move_on(struct run *run, size_t steps)
{
    struct chain *const *lanes = run->scheduler->lanes;
    const size_t lane_count = run->kernel->lanes;
    const size_t bytes = steps * run->scheduler->block_bytes;

    for (size_t lane = 0; lane < lane_count; lane++) {
        struct chain *chain = lanes[lane];

        if (chain->blocks > steps) {
            chain->in = chain->in != NULL ? chain->in + bytes : NULL;
            chain->out = chain->out != NULL ? chain->out + bytes : NULL;
            chain->blocks -= steps;
        } else if (chain->blocks > 0) {
            fill_lane(run, lane);
        }
    }
}

/* As many rows as keep enough lanes busy. */
static size_t count_rows(const struct run *run, size_t least_busy)
{
    struct chain *const *lanes = run->scheduler->lanes;
    size_t shorter[MOST_ROWS] = {0};
    size_t rows = smaller(run->longest, MOST_ROWS);
    size_t busy = 0;

    for (size_t lane = 0; lane < run->kernel->lanes && busy < least_busy; lane++) {
        if (lanes[lane]->blocks >= rows)
            busy++;
        else
            shorter[lanes[lane]->blocks]++;
    }
    while (busy < least_busy)
        busy += shorter[--rows];
    return rows;
}

/* A chain may end on any row: what the kernel makes of the rest of its column is ignored. */
static size_t run_rows(struct run *run, size_t least_busy)
{
    const struct scheduler *scheduler = run->scheduler;
    const struct rows rows = {
        .lanes = scheduler->lanes,
        .lane_count = run->kernel->lanes,
        .first = {scheduler->work + run->layout.text, run->layout.stride},
        .count = count_rows(run, least_busy),
    };

    run->chaining->gather(&rows);
    run->kernel->run_rows(current_keys(run), rows.first.top, rows.count, scheduler->key_rows,
                          scheduler->workspace);
    run->chaining->scatter(&rows);
    return rows.count;
}

/* Goes as far as the end of the shortest chain. */
static size_t run_chains(struct run *run)
{
    const struct scheduler *scheduler = run->scheduler;
    const size_t idle_blocks = (size_t)IDLE_BYTES >> __builtin_ctzll(scheduler->block_bytes);
    size_t steps = SIZE_MAX;

    for (size_t lane = 0; lane < run->kernel->lanes; lane++) {
        const size_t blocks = scheduler->lanes[lane]->blocks;

        steps = smaller(steps, blocks > 0 ? blocks : idle_blocks);
    }
    if (run->chaining->padding != NULL)
        run->kernel->iterate(run->chaining->padding, scheduler->lanes, steps);
    else
        run->kernel->run_chains(current_keys(run), scheduler->lanes, steps, scheduler->key_rows);
    return steps;
}

static void finish_alone(const struct run *run, struct chain *const *chains, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (chains[i]->blocks > 0)
            run->chaining->finish_alone(run->batch, chains[i]);
}

void scheduler_run(const struct scheduler *scheduler, struct lane_choice choice,
                   const struct chaining *chaining, struct batch *batch, struct chain *chains,
                   size_t count)
{
    const struct lane_kernel *kernel = choice.kernel;
    struct run run = {
        .scheduler = scheduler,
        .kernel = kernel,
        .chaining = chaining,
        .batch = batch,
        .layout = lay_out(scheduler, kernel->lanes, kernel->run_rows != NULL),
        .busy = kernel->lanes,
    };
    const size_t queued = fill_queue(&run, chains, count);
    void *idle_state = scheduler->work + run.layout.text;

    if (queued < choice.least_busy) {
        finish_alone(&run, run.next, queued);
    } else {
        run.idle.out = scheduler->work + run.layout.text + sizeof *run.idle.digest;
        run.idle.in = run.idle.out;
        run.idle.digest = idle_state;
        for (size_t lane = 0; lane < kernel->lanes; lane++)
            fill_lane(&run, lane);
        while (run.busy >= choice.least_busy)
            move_on(&run, kernel->run_rows != NULL ? run_rows(&run, choice.least_busy)
                                                   : run_chains(&run));
        finish_alone(&run, scheduler->lanes, run.busy > 0 ? kernel->lanes : 0);
        wipe(&run.idle, sizeof run.idle);
    }
    wipe_stack(); /* this frame is too deep for the batch's own wiping to reach beneath */
}
