# Byte-sliced SM4 with a key in each lane, for CBC encryption.
use v5.32;
use warnings;
use experimental 'signatures';

use bytewise::Lanes qw(sliced_lane_kernels);
use kernels::Declare;
use sm4::SlicedRounds qw(sliced_sm4);

sliced_lane_kernels(
    sliced_sm4(),
    { name => 'sm4-lanes-gfni-avx512', features => [qw(gfni avx512)] },
    { name => 'sm4-lanes-vaes-avx2',   features => ['vaes'] },
    { name => 'sm4-lanes-aesni-avx2',  features => [qw(aesni avx2)] },
    { name => 'sm4-lanes-aesni-sse',   features => ['aesni'] },
);
write_kernels();
