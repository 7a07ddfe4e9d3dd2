# SM4's parallel modes on byte slices.
use v5.32;
use warnings;
use experimental 'signatures';

use bytewise::Sliced qw(sliced_kernels);
use kernels::Declare;
use sm4::SlicedRounds qw(sliced_sm4);

my %TWO_WIDE = ( batches => 2, workspace => 1 );

sliced_kernels(
    sliced_sm4(),
    { name => 'sm4-gfni-avx512', features => [qw(gfni avx512)] },
    { name => 'sm4-gfni-avx2',   features => [qw(gfni avx2)],  %TWO_WIDE },
    { name => 'sm4-vaes-avx2',   features => ['vaes'],         %TWO_WIDE },
    { name => 'sm4-aesni-avx2',  features => [qw(aesni avx2)], %TWO_WIDE },
    { name => 'sm4-aesni-avx',   features => [qw(aesni avx)],  batches => 2 },
);
write_kernels();
