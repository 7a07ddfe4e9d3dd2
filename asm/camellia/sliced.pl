# Camellia's parallel modes on byte slices (Kivilinna, "Block Ciphers: Fast Implementations on
# x86-64 Architecture", 2013): kernel_fn, constant-time. A batch has as many blocks as a vector has
# bytes; unless it stays in registers, the count is a multiple of that. The keys decide the
# direction.
use v5.36;

use PerlAsm;
use camellia::Folding qw(folded_form);
use camellia::SlicedInMemory;
use camellia::SlicedInRegisters;
use camellia::SlicedKeys qw(key_layout derive_sliced_keys);
use kernels::Declare;
use modes::Wide qw(wide_kernel);

my %GFNI  = ( form => 'camellia-sliced-gfni',  shares => { set_key => 'camellia-gfni-1way' } );
my %AESNI = ( form => 'camellia-sliced-aesni', shares => { set_key => 'camellia-aesni-1way' } );

my %IN_REGISTERS = camellia::SlicedInRegisters::wide_arguments();
my %IN_MEMORY    = camellia::SlicedInMemory::wide_arguments();
my %IN_WORKSPACE = ( %IN_MEMORY, workspace => 1 );
my %VL           = ( width                 => 32 );

my @TARGETS = (
    { name => 'camellia-gfni-avx512',   features => [qw(gfni avx512)], %GFNI,  %IN_REGISTERS },
    { name => 'camellia-gfni-avx512vl', features => [qw(gfni avx512)], %GFNI,  %IN_REGISTERS, %VL },
    { name => 'camellia-gfni-avx2',     features => [qw(gfni avx2)],   %GFNI,  %IN_WORKSPACE },
    { name => 'camellia-vaes-avx2',     features => ['vaes'],          %AESNI, %IN_WORKSPACE },
    {
        name     => 'camellia-aesni-avx512vl',
        features => [qw(aesni avx512)],
        %AESNI, %IN_WORKSPACE, %VL
    },
    { name => 'camellia-aesni-avx2', features => [qw(aesni avx2)], %AESNI, %IN_WORKSPACE },
    { name => 'camellia-aesni-avx',  features => [qw(aesni avx)],  %AESNI, %IN_MEMORY },
    { name => 'camellia-aesni-sse',  features => ['aesni'],        %AESNI, %IN_MEMORY },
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
