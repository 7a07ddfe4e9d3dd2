#ifndef SLICED_CHECK_RUN_H
#define SLICED_CHECK_RUN_H

/* Runs a program with the provider, and shows what it used. Returns its status, or dies as it did.
 */
int run_with_sliced(char **command);

#endif
