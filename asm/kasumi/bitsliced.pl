# Bitsliced KASUMI: 128, 256 or 512 blocks at once, in constant time.
# The keys are the masks of misty_family::SlicedKeys.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kasumi::SlicedRounds qw(sliced_rounds);
use kernels::Declare;
use misty_family::SlicedKernels qw(kernel_around);

my @TARGETS = (
    { name => 'kasumi-bitsliced-avx512',   features => ['avx512'], workspace => 1 },
    { name => 'kasumi-bitsliced-avx512vl', features => ['avx512'], width => 32, workspace => 1 },
    { name => 'kasumi-bitsliced-avx2',     features => ['avx2'],   workspace => 1 },
    { name => 'kasumi-bitsliced-avx',      features => ['avx'] },
    { name => 'kasumi-bitsliced-sse2',     features => [] },
);

kernel_around( \&sliced_rounds, %$_, primitive => 'kasumi_cipher' ) for @TARGETS;
write_kernels();
