# ARIA's parallel modes for short messages: aria::BlockRounds on one or two vectors.
use v5.32;
use warnings;
use experimental 'signatures';

use aria::BlockRounds qw(crypt_vectors);
use aria::Keys        qw(form_for);
use bytewise::Blocks  qw(short_kernels);
use kernels::Declare;

my %AVX512 = ( vectors => 2, exact => 1, masked => 1, narrow => 1 );
my %AVX2   = ( vectors => 2, tail  => [1], halved => 1 );
my %SSE    = ( vectors => 2, exact => 1 );

short_kernels(
    {
        name          => 'aria',
        primitive     => 'aria_cipher',
        form          => \&form_for,
        crypt_vectors => \&crypt_vectors
    },
    { name => 'aria-gfni-8way',    features => [qw(gfni avx512)], %AVX512 },
    { name => 'aria-gfni-4way',    features => [qw(gfni avx2)],   %AVX2 },
    { name => 'aria-vaes-4way',    features => ['vaes'],          %AVX2 },
    { name => 'aria-aesni-2way',   features => ['aesni'],         %SSE },
    { name => 'aria-permute-2way', features => ['ssse3'],         %SSE },
);
write_kernels();
