/* A row of a profile while it is measured, and the fit of its cost to the times. */
#ifndef BENCH_COSTS_ROW_H
#define BENCH_COSTS_ROW_H

#include "kernel_trial.h"
#include "worker.h"

enum point {
    FEW,       /* one block, or three quarters of a batch where that must be padded */
    ONE_BATCH, /* or one block, where the work is serial */
    LONG_RUN,
    POINT_COUNT,
};

enum {
    LONGEST_RUN_BYTES = 16384,
    RIVAL_BATCH = 48, /* past any short cut, and whole passes of 6, 8 or 16 blocks */
};

struct cost_row {
    const struct kernel_traits *kernel;
    enum work work;
    enum tail tail;
    struct kernel_trial points[POINT_COUNT]; /* a schedule's has only the first */
    double best_ns[POINT_COUNT][OP_COUNT];   /* for each operation that stands for the work; or 0 */
    enum operation operation;                /* whose turn it is */
    struct kernel_trial preparations[DIRECTION_COUNT];
    struct worker *rival; /* NULL for a kernel of ours */
};

/* In cycles. */
struct fitted_cost {
    size_t blocks;
    double fixed;
    double per_pass;
    double preparation;
};

void choose_lengths(struct cost_row *row, size_t batch, enum tail tail, size_t block_bytes);

void note_time(struct cost_row *row, enum point point, double ns);

/* The mean over the operations. `overhead_ns` is the part of each time that an empty call takes
 * too. */
struct fitted_cost fit_cost(const struct cost_row *row, double overhead_ns, double ghz);

/* Each takes one turn at every point of its rows, or says why it cannot. */
bool time_our_rows(struct cost_row *rows, size_t count, uint8_t *data);
bool time_rival_row(struct cost_row *row);

/* Starts the default provider, with only those features that the rival needs. */
bool start_rival(struct worker *worker, const struct kernel_traits *rival, const char *libcrypto);

/* Short, so that some samples fall between a neighbour's bursts. */
#define COST_SAMPLE_NS 12e3

#endif
