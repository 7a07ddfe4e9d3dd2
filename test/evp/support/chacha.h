/* ChaCha20 by itself and the Poly1305 MAC, which no walk over the offers takes. */
#ifndef SLICED_TEST_EVP_CHACHA_H
#define SLICED_TEST_EVP_CHACHA_H

#include "evp/support/offer.h"
#include "evp/support/stanza.h"
#include "primitives/stream/chacha20.h"

/*
 * False, or NULL, if the setup leaves the name to OpenSSL. Each checks that it runs on the kernel
 * that the setup calls for, which it gives.
 */
bool chacha20_open(struct offer *offer, const struct setup *setup, struct kernel_report *report);
EVP_MAC_CTX *poly1305_open(const struct setup *setup, struct kernel_report *report);

/* Each kernel of either that this machine can run, named in `kernels`, with no fallback. */
void for_each_chacha_setup(setup_fn *visit);

/* Returns whether the setup serves Poly1305. */
bool check_poly1305_answers(const struct setup *setup, const struct stanza *first, size_t count);

/* So many random calls, on ours and on OpenSSL's own, which must agree. */
void chacha20_episode(const struct setup *setup, size_t calls);
void poly1305_episode(const struct setup *setup, size_t calls);

#endif
