# Word-sliced Serpent, after Matsui and Nakajima and Kivilinna: a vector holds one word of each of
# several blocks, and up to six such sets are in flight to hide the rounds' latency.
# kernel_fn; constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::WordSlice qw(transpose_words in_fours counter_words);
use kernels::Declare;
use modes::Wide     qw(wide_kernel);
use serpent::Rounds qw(crypt_sets);

# From words to blocks, in code that the modes share.
sub crypt_words ( $direction, @arguments ) {
    my $body = sub ( $keys, @words ) {
        return
            map { transpose_words( $_->@* ) } crypt_sets( $direction, $keys, [ in_fours(@words) ] );
    };
    return subroutine( "serpent_$direction", $body, @arguments );
}

sub crypt_blocks ($direction) {
    return sub ( $keys, @vectors ) {
        return crypt_words( $direction, $keys,
            map { transpose_words( $_->@* ) } in_fours(@vectors) );
    };
}

sub keystream ( $keys, $block, $count, $vectors ) {
    my @fixed = map { broadcast( at( $block, 4 * $_ ), 4 ) } 0 .. 2;
    return crypt_words( 'encrypt', $keys,
        map { ( @fixed, $_ ) } counter_words( $count, $vectors ) );
}

# Its batch is two passes, so that what is left suits the next kernel.
my %TRIPLE      = ( vectors  => 12, batch      => 48 );
my %NARROW      = ( vectors  => 4,  operations => [qw(ecb_encrypt ecb_decrypt ctr)] );
my %CORRECTED   = ( form     => 'serpent-corrected' );
my %UNDER_MASKS = ( features => ['avx512'], exact => 4, masked => 1 );

my @TARGETS = (
    { name => 'serpent-wordsliced-avx512',   %UNDER_MASKS, vectors => 24 },
    { name => 'serpent-wordsliced-avx512vl', %UNDER_MASKS, vectors => 16, width => 32 },
    { name => 'serpent-triple-avx2',         features => ['avx2'], %TRIPLE, %CORRECTED },
    { name => 'serpent-wordsliced-avx2',     features => ['avx2'], vectors => 8, %CORRECTED },
    { name => 'serpent-narrow-avx2',         features => ['avx2'], %NARROW, %CORRECTED },
    { name => 'serpent-wordsliced-avx',      features => ['avx'],  vectors => 8, %CORRECTED },
    { name => 'serpent-wordsliced-sse2',     features => [],       vectors => 8, %CORRECTED },
);

for my $target (@TARGETS) {
    wide_kernel(
        $target->%*,
        primitive     => 'serpent_cipher',
        constant_time => 1,
        block_bytes   => 16,
        encrypt       => crypt_blocks('encrypt'),
        decrypt       => crypt_blocks('decrypt'),
        keystream     => \&keystream,
    );
}
write_kernels();
