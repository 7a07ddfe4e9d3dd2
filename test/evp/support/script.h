/*
 * Calls on a sealing mode, as words with spaces between them, on our cipher and on OpenSSL's own.
 *
 *     E D    start afresh, to encrypt or to decrypt what was last encrypted
 *     k i K  init with the key, the IV, or both;  n  with neither
 *     aN uN  N bytes of AAD, or of text;  oN  of text, by EVP_Cipher;  LN  announce N bytes
 *     z      update without input;  O  EVP_Cipher without input;  f  final
 *     gN     get N bytes of tag;  tN  set that tag;  xN  set a wrong one;  TN  set its length
 *     IN lN  set the length of the IV, or of the key;  sN  set `speed`;  vN  choose CS1 to CS3
 *     c      go on with a copy;  ?  the getters
 *
 * The two sides must agree on each call, unless a last + or - says that ours must succeed or fail.
 * Those stand where OpenSSL's releases disagree, or where docs/differences.md lists a difference.
 */
#ifndef SLICED_TEST_EVP_SCRIPT_H
#define SLICED_TEST_EVP_SCRIPT_H

#include "evp/support/twin.h"

/* False if a check failed. */
bool script_run(struct twin *twin, const char *script);

/* Sound messages there and back, of random lengths, among calls that must change nothing. */
bool script_run_random(struct twin *twin);

#endif
