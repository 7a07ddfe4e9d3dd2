# Camellia's parallel modes for short messages, in constant time: the one-block kernels' rounds and
# keys, with a block in each 16 bytes of a few vectors. Those rounds mostly wait, so the other blocks
# cost little.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use camellia::Blocks qw(to_half from_halves crypt_blocks);
use kernels::Declare;
use modes::Kernels qw(parallel_operations);
use modes::Wide    qw(wide_kernel);

sub crypt_vectors ( $keys, @vectors ) {
    my @blocks = map { [ to_half( $_, 0 ), to_half( $_, 8 ) ] } @vectors;
    return map { from_halves( $_->@* ) } crypt_blocks( $keys, @blocks );
}

sub call_crypt (@arguments) {
    return subroutine( 'camellia_few_blocks', \&crypt_vectors, @arguments );
}

sub keys_of ($kernel) { return ( form => $kernel, shares => { set_key => $kernel } ) }

my %GFNI    = keys_of('camellia-gfni-1way');
my %AESNI   = keys_of('camellia-aesni-1way');
my %PERMUTE = keys_of('camellia-permute-1way');

# modes::Tweaks serves no batch of four blocks, so there XTS is built from ECB.
my %AVX512 = ( vectors => 2, exact => 1, masked => 1, narrow => 1 );
my %AVX2   = ( vectors => 2, tail  => [1], halved => 1, operations => [ parallel_operations() ] );
my %SSE    = ( vectors => 3, exact => 1 );

my @TARGETS = (
    { name => 'camellia-gfni-8way',    features => [qw(gfni avx512)], %GFNI,    %AVX512 },
    { name => 'camellia-gfni-4way',    features => [qw(gfni avx2)],   %GFNI,    %AVX2 },
    { name => 'camellia-vaes-4way',    features => ['vaes'],          %AESNI,   %AVX2 },
    { name => 'camellia-aesni-4way',   features => [qw(aesni avx2)],  %AESNI,   %AVX2 },
    { name => 'camellia-aesni-3way',   features => ['aesni'],         %AESNI,   %SSE },
    { name => 'camellia-permute-3way', features => ['ssse3'],         %PERMUTE, %SSE },
);

for my $target (@TARGETS) {
    wide_kernel(
        $target->%*,
        primitive             => 'camellia_cipher',
        keys_decide_direction => 1,
        constant_time         => 1,
        block_bytes           => 16,
        encrypt               => \&call_crypt,
        decrypt               => \&call_crypt,
    );
}
write_kernels();
