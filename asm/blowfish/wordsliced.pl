# Kivilinna's 16-way word-sliced Blowfish: the halves of four blocks share a vector, and leave it
# two at a time for their lookups. kernel_fn on the plain schedule; not constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use modes::Wide qw(wide_kernel);

my $SUBKEYS = 18;

# F of both words of a scalar.
sub scramble_pair ( $keys, $pair ) {
    my @results;
    for ( 0, 1 ) {
        my @found;
        for my $box ( 3, 1 ) {
            $found[$box] = at( $keys, 4 * ( $SUBKEYS + 256 * $box ), zero_extend( $pair, 1 ), 4 );
            $found[ $box - 1 ]
                = at( $keys, 4 * ( $SUBKEYS + 256 * ( $box - 1 ) ), high_byte($pair), 4 );
            $pair >>= 16;
        }
        push @results, ( load_scalar( $found[0], 4 ) + $found[1] ^ $found[2] ) + $found[3];
    }
    return $results[1]->as(8) << 32 | $results[0];
}

sub scramble ( $keys, $halves ) {
    my ( $low, $high ) = map { scramble_pair( $keys, extract_element( $halves, $_, 8 ) ) } 0, 1;
    return insert_element( to_vector($low), $high, 1, 8 );
}

sub crypt_vectors ( $step, $keys, @vectors ) {
    my $subkey = $step > 0 ? $keys : $keys + 4 * ( $SUBKEYS - 1 );
    my @sets;
    while ( my @pair = map { swap_lane_bytes( $_, 4 ) } splice @vectors, 0, 2 ) {
        push @sets, [ shufps( @pair, 0x88 ) ^ at($subkey)->splat(4), shufps( @pair, 0xdd ) ];
    }
    repeat(
        8,
        [ \@sets, \$subkey ],
        sub {
            for my $side ( 1, 0 ) {
                $subkey += $step;
                my $key = broadcast( at($subkey), 4 );
                $_->[$side] ^= $key ^ scramble( $keys, $_->[ 1 - $side ] ) for @sets;
            }
        }
    );
    my $closing = broadcast( at( $subkey, $step ), 4 );
    $_->@* = ( $_->[1] ^ $closing, $_->[0] ) for @sets;
    return
        map { swap_lane_bytes( $_, 4 ) } map { ( punpckldq( $_->@* ), punpckhdq( $_->@* ) ) } @sets;
}

wide_kernel(
    name          => 'blowfish-wordsliced-avx',
    primitive     => 'blowfish_cipher',
    features      => ['avx'],
    by_name_only  => 1,
    operations    => [qw(ecb_encrypt ecb_decrypt)],
    constant_time => 0,
    block_bytes   => 8,
    vectors       => 8,
    encrypt       => sub (@arguments) { crypt_vectors( 4,  @arguments ) },
    decrypt       => sub (@arguments) { crypt_vectors( -4, @arguments ) },
);
write_kernels();
