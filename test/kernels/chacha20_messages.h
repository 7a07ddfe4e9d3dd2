/* Whole messages of ChaCha20-Poly1305, in any pieces, against RFC 8439's construction. */
#ifndef SLICED_TEST_CHACHA20_MESSAGES_H
#define SLICED_TEST_CHACHA20_MESSAGES_H

#include "primitives/stream/chacha20.h"

/* On this kernel, stitched if it can be, and beside the Poly1305 kernels that this CPU has. */
bool check_messages(const struct chacha20_kernel *kernel);

#endif
