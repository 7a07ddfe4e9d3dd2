/*
 * Valgrind as a leak detector. Secrets are marked as uninitialised, and it reports every branch and
 * address that depends on one.
 */
#ifndef SLICED_TEST_TIMING_TAINT_H
#define SLICED_TEST_TIMING_TAINT_H

#include "timing/paths.h"

/* These two leave the bytes as they are. */
void mark_secret(const void *memory, size_t size);
void mark_public(const void *memory, size_t size);

/* Whether secrets have reached every byte. If they never arrive, silence proves nothing. */
bool is_secret(const void *memory, size_t size);

/* How many leaks Valgrind has seen since this was last asked. */
unsigned take_leaks(void);

/* Whether the results that disclosures.c lists count as public. They do at first. */
void allow_disclosures(bool allowed);

/* Each fails a check for any leak in what the setup offers as constant-time. */
void taint_ciphers(const struct setup *setup);
void taint_sealing(const struct setup *setup);
void taint_digests(const struct setup *setup);
void taint_f9(const struct setup *setup);
void taint_chacha20(const struct setup *setup);
void taint_batches(const struct setup *setup);
void taint_records(const struct offer *offer, enum direction direction);

/* The leaks of one message, whatever its context answers. */
unsigned message_leaks(const struct offer *offer, enum direction direction, size_t size);
unsigned digest_leaks(const EVP_MD *digest);

/* Fails a check for each deliberate leak that goes unseen. */
void check_leaks_are_seen(void);

#endif
