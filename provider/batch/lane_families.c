#include "batch/lane_kernel.h"
#include "primitives/block/aes.h"
#include "primitives/block/aria.h"
#include "primitives/block/camellia.h"
#include "primitives/block/des.h"
#include "primitives/block/kasumi.h"
#include "primitives/block/serpent.h"
#include "primitives/block/sm4.h"

const struct lane_family aes_lanes = {.primitive = &aes_cipher, .takes_schedule = true};
const struct lane_family aria_lanes = {
    .primitive = &aria_cipher, .takes_schedule = true, .key_growth = 1};
const struct lane_family camellia_lanes = {
    .primitive = &camellia_cipher, .takes_schedule = true, .key_growth = 1};
const struct lane_family des_lanes = {.primitive = &des_cipher, .key_growth = 2};
const struct lane_family kasumi_lanes = {.primitive = &kasumi_cipher, .key_growth = 2};
const struct lane_family misty1_lanes = {.primitive = &misty1_cipher, .key_growth = 2};
const struct lane_family serpent_lanes = {
    .primitive = &serpent_cipher, .takes_schedule = true, .key_growth = 1};
const struct lane_family sm4_lanes = {
    .primitive = &sm4_cipher, .takes_schedule = true, .key_growth = 1};
const struct lane_family sha1_lanes = {.primitive = &sha1_digest};
const struct lane_family sha256_lanes = {.primitive = &sha256_digest};
const struct lane_family sha512_lanes = {.primitive = &sha512_digest};
