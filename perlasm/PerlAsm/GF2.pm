# Functions from bytes to bytes, GF(2^8), and the constants that make GFNI or pshufb compute them.
#
# A "map" is a reference to its 256 values, so $map->[$x] applies it. A GF(2) matrix is a map that
# happens to be linear. A field is named by its polynomial, with the x^8 term: 0x11b for AES.
package PerlAsm::GF2;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';
use List::Util qw(all reduce uniqnum);

our @EXPORT_OK = qw(
    byte_map matrix_map xor_map rotation_map compose inverse_map linear_part is_affine same_map
    gf_multiply gf_power gf_scaling gf_inversion field_isomorphisms
    x86_field aesenclast_affine gfni_matrix nibble_tables
);

sub byte_map ($function) {
    return [ map { $function->($_) & 0xff } 0 .. 255 ];
}

# The linear map that takes bit i to $columns[i].
sub matrix_map (@columns) {
    croak 'a matrix has 8 columns' if @columns != 8;
    my @values = (0);
    for my $column (@columns) {
        push @values, map { $_ ^ $column } @values;
    }
    return \@values;
}

sub xor_map ($constant) {
    return byte_map( sub ($x) { $x ^ $constant } );
}

# To the left; a negative count goes to the right.
sub rotation_map ($count) {
    return byte_map( sub ($x) { $x * 0x101 >> 8 - $count % 8 } );
}

# As in mathematics, the last is applied first.
sub compose (@maps) {
    return reduce { [ @{$a}[ @{$b} ] ] } @maps;
}

sub inverse_map ($map) {
    croak 'the map is not a permutation' if uniqnum( @{$map} ) != 256;
    my @inverse;
    @inverse[ @{$map} ] = 0 .. 255;
    return \@inverse;
}

# An affine map without its constant, which is $map->[0].
sub linear_part ($map) {
    croak 'the map is not affine' if !is_affine($map);
    return compose( xor_map( $map->[0] ), $map );
}

sub is_affine ($map) {
    my $linear = matrix_map( map { $map->[ 1 << $_ ] ^ $map->[0] } 0 .. 7 );
    return all { $map->[$_] == ( $linear->[$_] ^ $map->[0] ) } 0 .. 255;
}

sub same_map ( $one, $other ) {
    return all { $one->[$_] == $other->[$_] } 0 .. 255;
}

sub gf_multiply ( $x, $y, $field ) {
    my $product = 0;
    for my $bit ( reverse 0 .. 7 ) {
        $product <<= 1;
        $product ^= $field if $product & 0x100;
        $product ^= $x     if $y >> $bit & 1;
    }
    return $product;
}

sub gf_power ( $x, $exponent, $field ) {
    return 1 if $exponent == 0;
    my $even = gf_power( gf_multiply( $x, $x, $field ), $exponent >> 1, $field );
    return $exponent & 1 ? gf_multiply( $even, $x, $field ) : $even;
}

# Multiplication by a constant, as a map.
sub gf_scaling ( $factor, $field ) {
    return matrix_map( map { gf_multiply( $factor, 1 << $_, $field ) } 0 .. 7 );
}

# 1/x, and 0 for 0.
sub gf_inversion ($field) {
    my $inversion = byte_map( sub ($x) { gf_power( $x, 254, $field ) } );
    croak sprintf '%#x is not irreducible', $field
        if !all { gf_multiply( $_, $inversion->[$_], $field ) == 1 } 1 .. 255;
    return $inversion;
}

# All eight. Each takes x to one of the roots that the polynomial $from has in the field $to.
sub field_isomorphisms ( $from, $to ) {
    my @isomorphisms;
    for my $root ( 2 .. 255 ) {
        my @powers = (1);
        push @powers, gf_multiply( $powers[-1], $root, $to ) for 1 .. 8;
        my $top = pop @powers;
        my $map = matrix_map(@powers);
        push @isomorphisms, $map if $map->[ $from & 0xff ] == $top;
    }
    return @isomorphisms;
}

# The field in which the AES and GFNI instructions invert.
sub x86_field () {
    return 0x11b;
}

# What aesenclast does to each byte after inverting it, and aesdeclast undoes before (FIPS 197).
sub aesenclast_affine () {
    my @rotations = map { rotation_map($_) } 0 .. 4;
    return byte_map(
        sub ($x) {
            reduce { $a ^ $b } 0x63, map { $_->[$x] } @rotations;
        }
    );
}

# The matrix operand of gf2p8affineqb and gf2p8affineinvqb, as eight bytes in memory order.
# Their immediate is $map->[0].
sub gfni_matrix ($map) {
    my $linear = linear_part($map);
    my @rows   = (0) x 8;
    for my $input ( 0 .. 7 ) {
        $rows[ 7 - $_ ] |= ( $linear->[ 1 << $input ] >> $_ & 1 ) << $input for 0 .. 7;
    }
    return @rows;
}

# Two pshufb tables, such that $map->[$x] is $low->[$x & 15] ^ $high->[$x >> 4]. The constant is in
# the second.
sub nibble_tables ($map) {
    my $linear = linear_part($map);
    return ( [ @{$linear}[ 0 .. 15 ] ], [ map { $map->[ $_ << 4 ] } 0 .. 15 ] );
}

1;
