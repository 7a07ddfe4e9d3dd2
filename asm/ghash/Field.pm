# GHASH's field on carry-less multiplies, an element to each 16-byte lane.
#
# An element is a block with its bytes reversed. That reflects the polynomial, so a product is
# reduced from its low end, as in Montgomery's method, and comes out one bit short. The key is
# shifted once to make up for that (Gueron, "AES-GCM for efficient authenticated encryption", 2013).
#
# Reduction is linear, so any number of products can share one. A `sum` of them is a hash of its
# low, middle and high parts; the middle one overlaps half of each other.
package ghash::Field;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(
    reverse_bytes shifted_key add_product add_outer_products folded_halves add_folded_products
    finish_karatsuba reduce multiply square sum_of_lanes
);

my ( $LOW_BY_LOW, $HIGH_BY_LOW, $LOW_BY_HIGH, $HIGH_BY_HIGH ) = ( 0x00, 0x01, 0x10, 0x11 );

# x^128 + x^7 + x^2 + x + 1, reflected, without its last term.
sub _modulus () { return constant( pack 'Q<2', 1, 0xc2 << 56 ) }

sub _swap_halves ($x) { return pshufd( $x, 0x4e ) }

sub reverse_bytes ($block) { return swap_lane_bytes( $block, 16 ) }

sub shifted_key ($h) {
    my $overflow = psrad( pshufd( $h, 0xff ), 31 ) & _modulus();
    return paddq( $h, $h ) ^ pslldq( psrlq( $h, 63 ), 8 ) ^ $overflow;
}

sub _add ( $sum, $part, $term ) {
    $sum->{$part} = xor_all( $sum->{$part} // (), $term );
    return;
}

sub add_outer_products ( $sum, $x, $y ) {
    _add( $sum, low  => pclmulqdq( $x, $y, $LOW_BY_LOW ) );
    _add( $sum, high => pclmulqdq( $x, $y, $HIGH_BY_HIGH ) );
    return;
}

# The schoolbook's four multiplies.
sub add_product ( $sum, $x, $y ) {
    add_outer_products( $sum, $x, $y );
    _add( $sum, middle => pclmulqdq( $x, $y, $_ ) ) for $HIGH_BY_LOW, $LOW_BY_HIGH;
    return;
}

# Karatsuba's three are the outer two and one of the halves' XORs. Two elements share a lane here.
# A blend can go to any port, where a shuffle competes with the multiplies.
sub folded_halves ( $one, $other ) {
    return vblendps( $one, $other, 0xcc ) ^ palignr( $other, $one, 8 )
        if has('avx') && !has('avx512');
    return punpcklqdq( $one, $other ) ^ punpckhqdq( $one, $other );
}

sub add_folded_products ( $sum, $x, $y ) {
    _add( $sum, middle => pclmulqdq( $x, $y, $_ ) ) for $LOW_BY_LOW, $HIGH_BY_HIGH;
    return;
}

# Turns a sum of outer and folded products into an ordinary one.
sub finish_karatsuba ($sum) {
    return { $sum->%*, middle => $sum->{middle} ^ $sum->{low} ^ $sum->{high} };
}

# Cancels a part's low half with a multiple of the modulus, and lines it up with the next part.
sub _carry ( $part, $next = undef ) {
    my $multiple = pclmulqdq( $part, _modulus(), $LOW_BY_HIGH );
    return xor_all( _swap_halves($part), $next // (), $multiple );
}

sub reduce ($sum) {
    return _carry( _carry( $sum->@{qw(low middle)} ), $sum->{high} );
}

sub multiply ( $x, $y ) {
    add_product( \my %sum, $x, $y );
    return reduce( \%sum );
}

sub square ($x) {
    add_outer_products( \my %sum, $x, $x );
    return reduce( \%sum );
}

sub sum_of_lanes ($x) {
    while ( $x->bytes > 16 ) {
        my $half = $x->bytes / 2;
        $x = extract_lane( $x, 1, $half ) ^ $x->as($half);
    }
    return $x;
}

1;
