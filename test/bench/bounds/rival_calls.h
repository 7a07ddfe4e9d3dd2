/* The calls that stand for a rival's rows, into a libcrypto that is linked statically. */
#ifndef BENCH_BOUNDS_RIVAL_CALLS_H
#define BENCH_BOUNDS_RIVAL_CALLS_H

#include "costs/row_calls.h"

/* Gives the meter an update through EVP, or says why it cannot. */
bool meter_rival_row(meter_fn *meter, struct cost_row *row, uint8_t *data);

#endif
