# Bitsliced MISTY1: 128, 256 or 512 blocks at once, in constant time.
# The keys are the masks of misty_family::SlicedKeys.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use misty_family::SlicedKernels qw(kernel_around);
use misty1::SlicedRounds        qw(sliced_rounds result_places);

my @TARGETS = (
    { name => 'misty1-bitsliced-avx512',   features => ['avx512'], workspace => 1 },
    { name => 'misty1-bitsliced-avx512vl', features => ['avx512'], width => 32, workspace => 1 },
    { name => 'misty1-bitsliced-avx2',     features => ['avx2'],   workspace => 1 },
    { name => 'misty1-bitsliced-avx',      features => ['avx'] },
    { name => 'misty1-bitsliced-sse2',     features => [] },
);

kernel_around(
    \&sliced_rounds, %$_,
    primitive     => 'misty1_cipher',
    result_places => result_places()
) for @TARGETS;
write_kernels();
