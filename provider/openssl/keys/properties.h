/* How libcrypto ranks an algorithm's properties against a query; see property(7). */
#ifndef SLICED_OPENSSL_KEYS_PROPERTIES_H
#define SLICED_OPENSSL_KEYS_PROPERTIES_H

#include <stdbool.h>

enum {
    RULED_OUT = -1,
};

/* How many of the query's clauses hold, or RULED_OUT if one that is not optional fails. */
int properties_rank(const char *query, const char *definition);

/* The optional clauses too. */
bool properties_all_hold(const char *query, const char *definition);

#endif
