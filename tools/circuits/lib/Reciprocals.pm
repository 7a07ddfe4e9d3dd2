package Reciprocals;

# The field element of which each S-box takes the reciprocal, from the ciphers' definitions.

use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(reduce);
use Tower;

my $AES_MODULUS      = 0x11b;
my $CAMELLIA_MODULUS = 0x169;

sub power ( $base, $exponent, $modulus ) {
    return reduce { Tower::multiply( $a, $b, $modulus ) } 1, ($base) x $exponent;
}

# The function f of Camellia's specification, whose bits a1 to a8 and b1 to b8 run from the top.
# The result is (b8 + b7 alpha + b6 alpha^2 + b5 alpha^3) + (b4 + ... + b1 alpha^3) beta.
sub camellia_element ($input) {
    state @sums
        = ( [ 6, 2 ], [ 7, 1 ], [ 8, 5, 3 ], [ 8, 3 ], [ 7, 4 ], [ 5, 2 ], [ 8, 1 ], [ 6, 4 ] );
    state @basis = map { power( 2, $_, $CAMELLIA_MODULUS ) }
        map { 238 * ( $_ % 4 ) + ( $_ >> 2 ) } reverse 0 .. 7;
    my $element = 0;
    for my $bit ( keys @sums ) {
        $element ^= $basis[$bit] for grep { ( $input ^ 0xc5 ) >> ( 8 - $_ ) & 1 } $sums[$bit]->@*;
    }
    return $element;
}

# A Tower for this S-box, or nothing if it is not made that way.
sub tower ( $cipher, $name, $table ) {
    return Tower->new( $CAMELLIA_MODULUS, \&camellia_element, $table ) if $cipher eq 'camellia';
    return                                                             if $cipher ne 'aes';
    return Tower->new( $AES_MODULUS, sub ($input) {$input}, $table )   if $name eq 'forward';
    return Tower->new( $AES_MODULUS, sub ($input) { power( $table->[$input], 254, $AES_MODULUS ) },
        $table );
}

1;
