# Camellia's parallel modes on byte slices (Kivilinna, "Block Ciphers: Fast Implementations on
# x86-64 Architecture", 2013): kernel_fn, constant-time. A batch has as many blocks as a vector has
# bytes; unless it stays in registers, the count is a multiple of that. The keys decide the
# direction.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use camellia::Folding qw(folded_form);
use camellia::SlicedInMemory;
use camellia::SlicedInRegisters;
use camellia::SlicedKeys qw(key_layout derive_sliced_keys);
use kernels::Declare;
use modes::Wide qw(wide_kernel);

my %GFNI  = ( form => 'camellia-sliced-gfni',  shares => { set_key => 'camellia-gfni-1way' } );
my %AESNI = ( form => 'camellia-sliced-aesni', shares => { set_key => 'camellia-aesni-1way' } );

my %IN_REGS  = camellia::SlicedInRegisters::wide_arguments();
my %ON_STACK = camellia::SlicedInMemory::wide_arguments();
my %ON_HEAP  = ( %ON_STACK, workspace => 1 );

my %VL = ( width => 32 );

# For Ice Lake and later, whose ports one batch leaves idle. It takes only whole pairs.
my %PAIRS = ( %ON_HEAP, tail => undef, padded => 0 );

my @TARGETS = (
    { name => 'camellia-paired-avx512',  features => [qw(gfni avx512)],  %GFNI,  %PAIRS },
    { name => 'camellia-gfni-avx512',    features => [qw(gfni avx512)],  %GFNI,  %IN_REGS },
    { name => 'camellia-gfni-avx512vl',  features => [qw(gfni avx512)],  %GFNI,  %IN_REGS, %VL },
    { name => 'camellia-gfni-avx2',      features => [qw(gfni avx2)],    %GFNI,  %ON_HEAP },
    { name => 'camellia-vaes-avx2',      features => ['vaes'],           %AESNI, %ON_HEAP },
    { name => 'camellia-aesni-avx512vl', features => [qw(aesni avx512)], %AESNI, %ON_HEAP, %VL },
    { name => 'camellia-aesni-avx2',     features => [qw(aesni avx2)],   %AESNI, %ON_HEAP },
    { name => 'camellia-aesni-avx',      features => [qw(aesni avx)],    %AESNI, %ON_STACK },
    { name => 'camellia-aesni-sse',      features => ['aesni'],          %AESNI, %ON_STACK },
);

for my $target (@TARGETS) {
    wide_kernel(
        $target->%*,
        primitive             => 'camellia_cipher',
        keys_decide_direction => 1,
        constant_time         => 1,
        block_bytes           => 16,
    );
}

folded_form(
    name     => $GFNI{form},
    features => [qw(gfni avx)],
    bytes    => key_layout(1)->{end},
    derive   => \&derive_sliced_keys
);
folded_form(
    name     => $AESNI{form},
    features => ['ssse3'],
    bytes    => key_layout(0)->{end},
    derive   => \&derive_sliced_keys
);
write_kernels();
