# Byte-sliced ARIA with a key in each lane, for CBC encryption.
use v5.32;
use warnings;
use experimental 'signatures';

use bytewise::Lanes qw(sliced_lane_kernels);
use kernels::Declare;
use aria::SlicedRounds qw(sliced_aria);

sliced_lane_kernels(
    sliced_aria(),
    { name => 'aria-lanes-gfni-avx512', features => [qw(gfni avx512)] },
    { name => 'aria-lanes-vaes-avx2',   features => ['vaes'] },
    { name => 'aria-lanes-aesni-avx2',  features => [qw(aesni avx2)] },
    { name => 'aria-lanes-aesni-sse',   features => ['aesni'] },
);
write_kernels();
