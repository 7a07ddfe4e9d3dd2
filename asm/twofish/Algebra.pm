# Twofish's constants (Schneier et al., "Twofish: A 128-Bit Block Cipher", 1998), as byte maps.
package twofish::Algebra;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::GF2 qw(byte_map gf_multiply gf_scaling inverse_map);

our @EXPORT_OK = qw(
    nibble_table mix_nibbles q_map q_choice mds_field mds_scaling stored_entry mds_row rs_product
);

my @NIBBLE_TABLES = (
    [qw(817d6f320b59eca4 ecb81235f4a6709d ba5e6d90c8f32471 d7f4126e9b3085ca)],
    [qw(28bdf76e31940ac5 1e2b4c376da5f908 4c75169a0ed82b3f b951c3de647f208a)],
);
my @Q_CHOICES = qw(10011 00110 11000 01101);
my @MDS       = qw(01ef5b5b 5befef01 ef5b01ef ef01ef5b);
my @RS        = qw(01a455875a58db9e a45682f31ec668e5 02a1fcc147ae3d19 a455875a58db9e03);

my $RS_FIELD = 0x14d;

sub mds_field () { return 0x169 }

sub nibble_table ( $q, $t ) {
    return map {hex} split //xms, $NIBBLE_TABLES[$q][$t];
}

# The linear step before each pair of 4-bit tables.
sub mix_nibbles ( $high, $low ) {
    return $high ^ $low, ( $high ^ $low >> 1 ^ $low << 3 ^ $high << 3 ) & 15;
}

sub _permute ( $q, $x ) {
    my @pair = ( $x >> 4, $x & 15 );
    for my $t ( 0, 2 ) {
        my @mixed = mix_nibbles(@pair);
        @pair = map { ( nibble_table( $q, $t + $_ ) )[ $mixed[$_] ] } 0, 1;
    }
    return $pair[1] << 4 | $pair[0];
}

sub q_map ($q) {
    state @maps;
    return $maps[$q] //= byte_map( sub ($x) { _permute( $q, $x ) } );
}

# Which q a byte of h goes through before word $stage of the key list, or for -1 at the end.
sub q_choice ( $byte, $stage ) { return substr $Q_CHOICES[$byte], $stage + 1, 1 }

sub mds_scaling ($factor) { return gf_scaling( $factor, mds_field() ) }

# What a schedule makes of an S-box's entry: it is divided by x^2, to suit mds_row.
sub stored_entry () { return inverse_map( mds_scaling(4) ) }

# A row of the MDS matrix times x^2, which leaves only 4, 5 and 7.
sub mds_row ($row) {
    return map { gf_multiply( $_, 4, mds_field() ) } unpack 'C*', pack 'H*', $MDS[$row];
}

# A row of the RS matrix times a byte, as eight bytes.
sub rs_product ( $row, $byte ) {
    return pack 'C*', map { gf_multiply( $_, $byte, $RS_FIELD ) } unpack 'C*', pack 'H*', $RS[$row];
}

1;
