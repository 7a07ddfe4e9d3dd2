# ARIA's layers (RFC 5794) as algebra. Bytes are numbered as in memory.
package aria::Algebra;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(uniq);

use PerlAsm::GF2 qw(
    aesenclast_affine byte_map compose gf_power inverse_map matrix_map x86_field xor_map
);

our @EXPORT_OK = qw(sbox_number sbox_maps is_inverse_sbox grid_row grid_column diffusion_terms);

# SB1 is AES's S-box. SB2 is an affine map of x^247 (Kwon et al., "New Block Cipher: ARIA", 2003),
# which is the inverse of x to the power 8, and that power is linear.
my @AFTER_INVERSION = (
    aesenclast_affine(),
    compose(
        xor_map(0xe2),
        matrix_map( 0xac, 0xc5, 0x12, 0xcf, 0x5b, 0x5f, 0x85, 0xee ),
        byte_map( sub ($x) { gf_power( $x, 8, x86_field() ) } )
    ),
);

# From 0 for SB1 to 3 for SB4. Rounds count from 0 here, so the RFC's odd ones are even.
sub sbox_number ( $round, $byte ) { return ( $byte + 2 * $round ) % 4 }

# SB3 and SB4 undo SB1 and SB2.
sub is_inverse_sbox ($number) { return $number >= 2 }

# The maps before and after the inversion.
sub sbox_maps ($number) {
    my $map = $AFTER_INVERSION[ $number % 2 ];
    return is_inverse_sbox($number) ? ( inverse_map($map), xor_map(0) ) : ( xor_map(0), $map );
}

# With the bytes in this grid, the diffusion layer makes the one in row r and column c the sum of
# the seven that are in column r or in row c.
my @GRID = ( [ 12, 6, 11, 1 ], [ 7, 13, 0, 10 ], [ 9, 3, 14, 4 ], [ 2, 8, 5, 15 ] );

sub grid_row ($row) { return $GRID[$row]->@* }

sub grid_column ($column) {
    return map { $_->[$column] } @GRID;
}

my @TERMS;
for my $row ( 0 .. 3 ) {
    $TERMS[ $GRID[$row][$_] ] = [ uniq grid_column($row), grid_row($_) ] for 0 .. 3;
}

sub diffusion_terms ($byte) { return $TERMS[$byte]->@* }

1;
