# Serpent a block at a time (kernel_fn). Constant-time.
#
# With AVX-512 the four words sit in vector registers, for vpternlog's shallower S-boxes.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use modes::Words    qw(word_kernel);
use serpent::Rounds qw(crypt_sets);

sub load_words ($memory) {
    return map {
              has('avx512')
            ? load( $memory->plus( 4 * $_ ), 4 )
            : load_scalar( $memory->plus( 4 * $_ ), 4 )
    } 0 .. 3;
}

sub store_words ( $memory, @words ) {
    store( $memory->plus( 4 * $_ ), $words[$_], 4 ) for 0 .. 3;
    return;
}

# A subroutine's scalar arguments must be public, so scalar words are encrypted in line.
sub crypt_block ($direction) {
    my $body = sub ( $keys, @words ) { ( crypt_sets( $direction, $keys, [ \@words ] ) )[0]->@* };
    return sub ( $keys, $words ) {
        return [ $body->( $keys, $words->@* ) ] if !has('avx512');
        return [ subroutine( "serpent_${direction}_block", $body, $keys, $words->@* ) ];
    };
}

my %CORRECTED = ( form => 'serpent-corrected' );

my @TARGETS = (
    { name => 'serpent-oneblock-avx512', features => ['avx512'], width => 16, by_name_only => 1 },
    { name => 'serpent-oneblock-bmi2',   features => ['bmi2'],   %CORRECTED },
    { name => 'serpent-oneblock-x64',    features => [],         %CORRECTED },
);

for my $target (@TARGETS) {
    word_kernel(
        $target->%*,
        primitive     => 'serpent_cipher',
        operations    => [qw(ecb_encrypt ecb_decrypt cbc_encrypt cfb_encrypt ofb)],
        constant_time => 1,
        block_bytes   => 16,
        load          => \&load_words,
        store         => \&store_words,
        encrypt       => crypt_block('encrypt'),
        decrypt       => crypt_block('decrypt'),
    );
}
write_kernels();
