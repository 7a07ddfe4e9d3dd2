# SM4's parallel modes for short messages: one or two sets of sm4::WordRounds. Those rounds mostly
# wait, so a set costs little more than a block.
use v5.32;
use warnings;
use experimental 'signatures';

use bytewise::Blocks qw(short_kernels);
use kernels::Declare;
use sm4::Keys       qw(form_for);
use sm4::WordRounds qw(crypt_vectors);

my %MASKED = ( vectors => 4, masked => 1 );
my %PADDED = ( vectors => 8, tail   => [4], padded => 1 );
my %EXACT  = ( vectors => 4, exact  => 1 );

short_kernels(
    {
        name          => 'sm4',
        primitive     => 'sm4_cipher',
        form          => \&form_for,
        crypt_vectors => \&crypt_vectors
    },
    { name => 'sm4-gfni-16way',   features => [qw(gfni avx512)], %MASKED },
    { name => 'sm4-vaes-16way',   features => ['vaes'],          %PADDED },
    { name => 'sm4-gfni-4way',    features => [qw(gfni avx)],    %EXACT },
    { name => 'sm4-aesni-8way',   features => ['aesni'],         %EXACT, vectors => 8 },
    { name => 'sm4-permute-4way', features => ['ssse3'],         %EXACT },
);
write_kernels();
