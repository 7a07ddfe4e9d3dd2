# Inversion in AES's field by lookups of 4 bits, after Hamburg, "Accelerating AES with Vector
# Permute Instructions" (2009).
#
# Over the subfield GF(16), let t and u be the roots of x^2 + ax + a, and write a byte as it + ju,
# with k = i + j. Its norm is N = a(k^2 + aij). Then
#     p = 1/(1/i + a/k) + j = N / a(k + ai)    and    q = 1/(1/j + a/k) + i = N / a(k + aj),
# so its inverse, (jt + iu)/N, is a linear combination of 1/p and 1/q. 1/0 is a byte with its top
# bit set, which survives the additions, and which pshufb inverts to 0.
package aes::Tower;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';
use List::Util qw(first);

use PerlAsm;
use PerlAsm::GF2 qw(byte_map inverse_map gf_multiply gf_power gf_inversion nibble_tables x86_field);

our @EXPORT_OK = qw(to_tower map_bytes start_inverse finish_inverse);

my $INFINITY = 0x80;
my $INVERSE  = gf_inversion( x86_field() );

sub _times ( $x, $y ) { return gf_multiply( $x, $y, x86_field() ) }
sub _over  ( $x, $y ) { return _times( $x, $INVERSE->[$y] ) }

# The subfield's elements by nibble: sums of powers of its generator, 3^17.
my @ELEMENT = (0);
for my $power ( map { gf_power( 3, 17 * $_, x86_field() ) } 0 .. 3 ) {
    push @ELEMENT, map { $_ ^ $power } @ELEMENT;
}
my %NIBBLE = map { $ELEMENT[$_] => $_ } keys @ELEMENT;

sub _conjugate ($x) { return gf_power( $x, 16, x86_field() ) }

my $T = first { !exists $NIBBLE{$_} && ( $_ ^ _conjugate($_) ) == _times( $_, _conjugate($_) ) }
    0 .. 255;
my $U = _conjugate($T);
my $A = $T ^ $U;

# The map to the tower's bytes, which have i in the high nibble and k in the low.
my $TO_TOWER
    = inverse_map(
    byte_map( sub ($x) { _times( $ELEMENT[ $x >> 4 ], $A ) ^ _times( $ELEMENT[ $x & 15 ], $U ) } )
    );

sub to_tower () { return $TO_TOWER }

# The factors of 1/p and 1/q.
my @FACTORS
    = map { _over( _times( $_, $A ^ 1 ) ^ _conjugate($_), gf_power( $A, 3, x86_field() ) ) } $U, $T;

sub _quotients ($dividend) {
    return [ $INFINITY, map { $NIBBLE{ _over( $dividend, $_ ) } } @ELEMENT[ 1 .. 15 ] ];
}

my ( $ONE_OVER, $A_OVER ) = map { _quotients($_) } 1, $A;

# The formulas, on vectors or on one byte: $look_up is pshufb or its imitation.
sub _denominators ( $look_up, $i, $k ) {
    my $a_over_k = $look_up->( $A_OVER, $k );
    my $j        = $i ^ $k;
    my @sums     = map { $look_up->( $ONE_OVER, $_ ) ^ $a_over_k } $i, $j;
    return $look_up->( $ONE_OVER, $sums[0] ) ^ $j, $look_up->( $ONE_OVER, $sums[1] ) ^ $i;
}

sub _combination ( $look_up, $linear, @denominators ) {
    my @terms;
    for my $factor (@FACTORS) {
        my @entries = map { $linear->[ _over( $factor, $_ ) ] } @ELEMENT;
        push @terms, $look_up->( \@entries, shift @denominators );
    }
    return $terms[0] ^ $terms[1];
}

sub _imitation ( $entries, $index ) { return $index & $INFINITY ? 0 : $entries->[ $index & 15 ] }

sub _shuffle ( $entries, $indices ) {
    return pshufb( byte_constant( $entries->@* ), $indices );
}

for my $byte ( 0 .. 255 ) {
    my @denominators
        = _denominators( \&_imitation, $TO_TOWER->[$byte] >> 4, $TO_TOWER->[$byte] & 15 );
    croak "the tower does not invert $byte"
        if _combination( \&_imitation, [ 0 .. 255 ], @denominators ) != $INVERSE->[$byte];
}

sub _nibbles ($bytes) {
    my $high = psrlw( $bytes, 4 );
    my $low  = $bytes & constant("\x0f");
    return $high & constant("\x0f"), $low;
}

# Applies an affine map to every byte.
sub map_bytes ( $map, $bytes ) {
    my ( $low_entries, $high_entries ) = nibble_tables($map);
    my ( $high,        $low )          = _nibbles($bytes);
    return _shuffle( $low_entries, $low ) ^ _shuffle( $high_entries, $high );
}

# Takes bytes of the tower, and returns p and q for finish_inverse.
sub start_inverse ($bytes) { return [ _denominators( \&_shuffle, _nibbles($bytes) ) ] }

# A linear map of the inverses, which it is given as FIPS 197 writes them.
sub finish_inverse ( $linear, $started ) {
    return _combination( \&_shuffle, $linear, $started->@* );
}

1;
