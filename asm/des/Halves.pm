# Between vectors of blocks and vectors of their expanded halves, with GFNI and VBMI.
package des::Halves;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use des::Schedule qw(boxes_by_byte);
use des::Standard qw(box_input);

our @EXPORT_OK = qw(to_halves from_halves);

# IP and E. With the block as its matrix, an affine transform collects one bit of every byte. Each
# half appears twice, so that the windows of E can wrap around.
sub to_halves ($blocks) {
    my $matrix  = swap_lane_bytes( $blocks, 8 );
    my $windows = byte_constant( map { 32 - box_input( $_, 0 ) } boxes_by_byte() );
    my @doubled
        = map { gf2p8affineqb( byte_constant( $_, $_ << 2, $_ << 4, $_ << 6 ), $matrix, 0 ) } 1, 2;
    return map { vpmultishiftqb( $windows, $_ ) & byte_constant(0x3f) } @doubled;
}

# The reverse, from the middle four bits of each byte. Row 7 - b of the matrix has bit b of every
# byte of the block.
sub from_halves (@halves) {
    my $nibble  = byte_constant(0x0f);
    my $nibbles = select_bits( $nibble, psrlq( $halves[0], 1 ), psllq( $halves[1], 3 ) );
    my @low     = map { 4 * ( 7 - $_ ) } 0 .. 7;
    my @high    = map { $_ + 28 } @low;
    my @rows    = map { vpmultishiftqb( byte_constant(@$_), $nibbles ) } \@low, \@high;
    my $bits    = byte_constant( map { 1 << $_ } 0 .. 7 );
    return gf2p8affineqb( $bits, select_bits( $nibble, @rows ), 0 );
}

1;
