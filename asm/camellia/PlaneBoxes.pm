# Camellia's S-boxes on planes, as its designers define them (Aoki et al., "Specification of
# Camellia", 2001). A plane is a dword with one bit of a half's eight bytes, for four blocks. A
# vector of four planes is an element of GF(16), so pshufd does the wiring.
package camellia::PlaneBoxes;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(max reduce);

use PerlAsm;
use PerlAsm::GF2      qw(compose linear_part matrix_map);
use camellia::Algebra qw(subfield_maps sbox_constant input_rotation output_rotation);

our @EXPORT_OK = qw(function_s);

my ( $F, $H ) = subfield_maps();
my $ALL = 0xffff_ffff;

sub _dwords (@values) { return constant( pack 'V*', @values ) }

# The bits of a plane that belong to the bytes for which $is_chosen.
sub _byte_mask ($is_chosen) {
    return reduce { $a | $b } 0,
        map { 0xf << 8 * ( 3 - $_ % 4 ) + ( $_ & 4 ) } grep { $is_chosen->($_) } 0 .. 7;
}

# What one vector of planes adds to another, under the linear map that $map_of gives for each byte.
sub _gather_planes ( $map_of, $to, $from, $planes ) {
    my @terms = map { [] } 0 .. 3;
    for my $plane ( 0 .. 3 ) {
        for my $source ( map { ( $plane + $_ ) % 4 } 0 .. 3 ) {
            my $mask = _byte_mask(
                sub ($byte) {
                    $map_of->($byte)->[ 1 << 4 * $from + $source ] >> 4 * $to + $plane & 1;
                }
            );
            push $terms[$plane]->@*, { source => $source, mask => $mask } if $mask;
        }
    }
    my @gathered;
    for my $n ( 0 .. max map { $_->$#* } @terms ) {
        my $order = reduce { $a << 2 | $b } map { $terms[$_][$n]{source} // $_ } reverse 0 .. 3;
        my @masks = map                         { $_->[$n]{mask}         // 0 } @terms;
        my $moved = $order == 0xe4 ? $planes : pshufd( $planes, $order );
        push @gathered, ( grep { $_ != $ALL } @masks ) ? $moved & _dwords(@masks) : $moved;
    }
    return @gathered;
}

# Takes the low planes, and the high ones unless the map is of GF(16).
sub _map_planes ( $map_of, @planes ) {
    my $sum = sub ($to) {
        xor_all( map { _gather_planes( $map_of, $to, $_, $planes[$_] ) } keys @planes );
    };
    return map { $sum->($_) } keys @planes;
}

# An element of GF(2)[a] / (a^4 + a + 1), times 1, a, a^2 and a^3.
sub _multiples ($x) {
    my $times_a = sub ($y) { pshufd( $y ^ psrldq( $y, 12 ), 0x93 ) };
    my $once    = $times_a->($x);
    return [ $x, $once, $times_a->($once), pshufd( $x, 0x39 ) ^ ( $x & _dwords( 0, ($ALL) x 3 ) ) ];
}

# Each in every dword.
sub _coefficients ($x) {
    return map { pshufd( $x, 0x55 * $_ ) } 0 .. 3;
}

sub _product ( $multiples, @coefficients ) {
    my @terms = map { $multiples->[$_] & $coefficients[$_] } 0 .. 3;
    return ( $terms[0] ^ $terms[1] ) ^ ( $terms[2] ^ $terms[3] );
}

# From coefficients to coefficients.
sub _inverse (@d) {
    my ( $sum, $both ) = ( $d[1] ^ $d[2], $d[1] & $d[2] );
    my $shared = $d[0] ^ ( $d[1] | $d[2] );
    return (
        $shared ^ and_not( $both, $d[3] ) ^ ( $d[0] & and_not( $d[1], $d[2] ) ),
        $both ^ ( $d[0] & $sum ) ^ and_not( and_not( $d[0], $d[1] ), $d[3] ),
        $d[2] ^ $d[3] ^ ( $d[0] & ( $d[1] ^ ( $d[2] | $d[3] ) ) ),
        $sum ^ and_not( $shared, $d[3] ),
    );
}

# The inverse of low + high * b, where b^2 = b + 1/a.
sub _function_g ( $low, $high ) {
    my $square_over_a = matrix_map( 9, 2, 8, 6, (0) x 4 );
    my $sums          = _multiples( $low ^ $high );
    my ($term)        = _map_planes( sub ($) {$square_over_a}, $high );
    my @scale         = _inverse( _coefficients( $term ^ _product( $sums, _coefficients($low) ) ) );
    return map { _product( $_, @scale ) } $sums, _multiples($high);
}

# The S-boxes, less the constant that they add last.
sub function_s (@planes) {
    my @before = map { compose( $F, input_rotation($_) ) } 0 .. 7;
    my @after  = map { output_rotation($_) } 0 .. 7;
    my $h      = linear_part($H);

    my $constant = sub ($bit) {
        _byte_mask( sub ($byte) { sbox_constant($byte) >> $bit & 1 } );
    };
    @planes = map {
        $planes[$_] ^ _dwords( map { $constant->($_) } 4 * $_ .. 4 * $_ + 3 )
    } 0, 1;
    @planes = _function_g( _map_planes( sub ($byte) { $before[$byte] }, @planes ) );
    return _map_planes( sub ($byte) { $after[$byte] }, _map_planes( sub ($) {$h}, @planes ) );
}

1;
