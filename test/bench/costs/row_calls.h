/* The calls that stand for our kernels' rows, which the tuner times and the modeller traces. */
#ifndef BENCH_COSTS_ROW_CALLS_H
#define BENCH_COSTS_ROW_CALLS_H

#include "costs/row.h"

typedef void meter_fn(struct cost_row *row, const struct entry_point *entry, uint8_t *data);

struct row_meter {
    meter_fn *preparation; /* for each direction that has one, which is the entry's variant */
    meter_fn *work;        /* after those, with the row's lengths chosen */
};

/* Block kernels run as the modes run them, so that padding counts, in each operation by turns. */
bool meter_our_rows(const struct row_meter *meter, struct cost_row *rows, size_t count,
                    uint8_t *data);

#endif
