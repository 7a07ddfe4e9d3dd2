# ARIA's parallel modes on byte slices.
use v5.32;
use warnings;
use experimental 'signatures';

use bytewise::Sliced qw(sliced_kernels);
use kernels::Declare;
use aria::SlicedRounds qw(sliced_aria);

my %TWO_WIDE = ( batches => 2, workspace => 1 );

sliced_kernels(
    sliced_aria(),
    { name => 'aria-gfni-avx512',    features => [qw(gfni avx512)] },
    { name => 'aria-gfni-avx2',      features => [qw(gfni avx2)],    %TWO_WIDE },
    { name => 'aria-vaes-avx2',      features => ['vaes'],           %TWO_WIDE },
    { name => 'aria-aesni-avx512vl', features => [qw(aesni avx512)], width => 32, %TWO_WIDE },
    { name => 'aria-aesni-avx2',     features => [qw(aesni avx2)],   %TWO_WIDE },
    { name => 'aria-aesni-avx',      features => [qw(aesni avx)],    batches => 1 },
);
write_kernels();
