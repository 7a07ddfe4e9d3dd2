# Camellia's round function as algebra, after Aoki et al., "Specification of Camellia" (2001).
#
# Each S-box is an inversion between two affine maps, so GFNI and AES instructions can compute it
# (Kivilinna, 2013). Our vector kernels hold the state with the first map already applied, in a
# "basis". The second map and the next round's first then merge into one.
#
# A half's bytes are numbered 0 to 7 from the most significant. The constant 0xc5 that the S-boxes
# add first is no part of any map here: camellia::Folding adds it to the subkeys.
package camellia::Algebra;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(all first reduce);

use PerlAsm::GF2 qw(
    matrix_map xor_map rotation_map compose inverse_map
    gf_multiply gf_power gf_scaling gf_inversion field_isomorphisms x86_field aesenclast_affine
);

our @EXPORT_OK = qw(
    sbox sbox_constant input_rotation output_rotation p_terms p_inverse_terms inverter
    subfield_maps f_constant
);

my $FIELD = 0x169;    # the polynomial of the specification's beta

# Each row lists the input bits that make an output bit. Both count from 1, the highest.
sub _bit_sums (@rows) {
    my @columns = (0) x 8;
    for my $output ( 1 .. 8 ) {
        $columns[ 8 - $_ ] |= 1 << 8 - $output for split //xms, $rows[ $output - 1 ];
    }
    return matrix_map(@columns);
}

# The specification's f and h. Between them is an inversion of two elements of GF(16), a nibble each.
my $F = _bit_sums(qw(62 71 853 83 74 52 81 64));
my $H = compose( xor_map(0x6e), _bit_sums(qw(562 62 74 82 73 81 51 63)) );

sub subfield_maps () { return ( $F, $H ) }

# s1 is $BEFORE, an inversion in x86's field, and $AFTER.
my ( $BEFORE, $AFTER ) = do {
    my @alphas = map { gf_power( 2, 238 * $_, $FIELD ) } 0 .. 3;
    my $tower  = matrix_map( @alphas, map { gf_multiply( $_, 2, $FIELD ) } @alphas );
    my $to_x86 = compose( ( field_isomorphisms( $FIELD, x86_field() ) )[0], $tower );
    ( compose( $to_x86, $F ), compose( $H, inverse_map($to_x86) ) );
};

# P, as a map that takes byte 0 for its highest bit.
my $P = _bit_sums(qw(134678 124578 123568 234567 12678 23578 34568 14567));

# The bytes go through s1 s2 s3 s4 s2 s3 s4 s1, all of which are s1 and a rotation.
sub input_rotation ($byte) {
    return rotation_map( ( 0, 0, 0, 1, 0, 0, 1, 0 )[$byte] );
}

sub output_rotation ($byte) {
    return rotation_map( ( 0, 1, -1, 0, 1, -1, 0, 0 )[$byte] );
}

sub sbox ($byte) {
    state $s1 = compose( $AFTER, gf_inversion( x86_field() ), $BEFORE );
    return compose( output_rotation($byte), $s1, input_rotation($byte) );
}

# What must be added to a byte before its sbox.
sub sbox_constant ($byte) { return inverse_map( input_rotation($byte) )->[0xc5] }

sub _terms ( $matrix, $byte ) {
    return grep { $matrix->[ 0x80 >> $_ ] & 0x80 >> $byte } 0 .. 7;
}

# The input bytes whose sum is this byte of the output.
sub p_terms         ($byte) { return _terms( $P,              $byte ) }
sub p_inverse_terms ($byte) { return _terms( inverse_map($P), $byte ) }

# The bytes that F adds if s1 adds this constant last.
sub f_constant ($constant) {
    my @outputs = map { output_rotation($_)->[$constant] } 0 .. 7;
    return map {
        reduce { $a ^ $b }
            @outputs[ p_terms($_) ]
    } 0 .. 7;
}

sub _keeps_top_bit ($map) {
    return all { ( $map->[ 1 << $_ ] ^ $map->[0] ) >> 7 == ( $_ == 7 ) } 0 .. 7;
}

# How an instruction (aesenclast, aesdeclast or gf2p8affineinvqb) computes s1: it must be given
# basis->[x], and `result` maps its answer to s1(x). Scaling commutes with inversion, which leaves
# a choice of 255 bases. We take the one that keeps the top bit of x, which FL moves between bytes.
sub inverter ($instruction) {
    state %known;
    return $known{$instruction} //= do {
        my $undone  = $instruction eq 'aesdeclast' ? aesenclast_affine() : xor_map(0);
        my $added   = $instruction eq 'aesenclast' ? aesenclast_affine() : xor_map(0);
        my $scaling = first { _keeps_top_bit( compose( $undone, $_, $BEFORE ) ) }
            map { gf_scaling( $_, x86_field() ) } 1 .. 255;
        +{
            basis  => compose( $undone, $scaling, $BEFORE ),
            result => compose( $AFTER,  $scaling, inverse_map($added) ),
        };
    };
}

1;
