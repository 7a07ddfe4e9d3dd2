#ifndef SLICED_CRYPT_PIPELINE_H
#define SLICED_CRYPT_PIPELINE_H

#include "output.h"
#include "transform.h"

/* Reads, turns and writes, all three at once. False, having said why, if any of them fails. */
bool pipeline_run(struct input *input, struct transform *transform, const struct output *output);

#endif
