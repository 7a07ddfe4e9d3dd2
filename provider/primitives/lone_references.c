#include "primitives/polyhash/ghash.h"
#include "primitives/stream/chacha20.h"

const struct kernel_traits *const lone_references[] = {
    &ghash_reference.traits, &chacha20_reference.traits, &poly1305_reference.traits, NULL};
