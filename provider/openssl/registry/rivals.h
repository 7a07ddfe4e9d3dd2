/* The default provider's own code, whose costs stand in the profiles beside our kernels'. */
#ifndef SLICED_OPENSSL_REGISTRY_RIVALS_H
#define SLICED_OPENSSL_REGISTRY_RIVALS_H

#include "openssl/registry/offer.h"

/* For each primitive, the code that OpenSSL prefers comes first. The last has no name. */
extern const struct kernel_traits rivals[];

/* False where default_provider_wins would be, whatever the bid. */
bool default_provider_may_win(const struct offer *offer);

/*
 * Whether it has the name and is clearly quicker on such a CPU, and no setting insists on us. Its
 * tables can win only under `preferred`.
 */
bool default_provider_wins(const struct offer *offer, const struct bid *bid);

#endif
