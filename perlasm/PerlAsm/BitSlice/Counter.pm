# Makes a batch of counter blocks directly as slices. Nothing branches on the counter.
package PerlAsm::BitSlice::Counter;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::BitSlice::Layout qw(lanes block_in_lane);

our @EXPORT = qw(spread_word count_from);

# Writes each bit of a 4-byte scalar to all lanes of a slice. @$slices starts at the lowest bit.
sub spread_word ( $slices, $word ) {
    my $bits = broadcast( $word, 4 );
    for my $slice ( reverse @$slices ) {
        store( $slice, psrad( $bits, 31 ) );
        $bits = paddd( $bits, $bits );
    }
    return;
}

# One bit of each lane's block number, or nothing if it is zero in all.
sub _block_number_bit ( $block_bytes, $bit ) {
    return if 1 << $bit >= lanes();
    my @bits = map { block_in_lane( $block_bytes, $_ ) >> $bit & 1 } 0 .. lanes() - 1;
    return table( pack 'b*', join q{}, @bits );
}

# Writes to 32 slices, in each lane, a 4-byte scalar plus the number of the lane's block.
sub count_from ( $slices, $word, $block_bytes ) {
    my $bits = broadcast( $word, 4 );
    my $carry;
    for my $bit ( keys @$slices ) {
        my $start = psrad( $bit == 31 ? $bits : pslld( $bits, 31 - $bit ), 31 );
        my ( $one, $other ) = ( _block_number_bit( $block_bytes, $bit ), $carry // () );
        my $sum = $start ^ $one;
        store( $slices->[$bit], $other ? $sum ^ $other : $sum );
        $carry = $other ? $start ^ ( $sum & ( $start ^ $other ) ) : $start & $one;
    }
    return;
}

1;
