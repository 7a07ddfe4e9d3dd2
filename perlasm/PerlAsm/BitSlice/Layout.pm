# Where things lie in bitsliced form: a block's bits, its lane, and the bits of a key.
package PerlAsm::BitSlice::Layout;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT = qw(lanes slice slices block_in_lane key_bits);

sub lanes () { return 8 * width() }

# $base is a scalar that points to slices, on 16 bytes. Slice n holds bit n of every block, read
# as a big-endian number.
sub slice ( $base, $number ) { return at( $base, $number * width() )->aligned }

sub slices ( $base, @numbers ) {
    return map { slice( $base, $_ ) } @numbers;
}

# The block of a batch that the transposition puts in bit $lane of a slice. This order, unlike the
# natural one, needs no shuffle across 16-byte boundaries.
sub block_in_lane ( $block_bytes, $lane, $width = width() ) {
    my ( $group, $byte, $part ) = ( $lane % 8, $lane >> 3 & 15, $lane >> 7 );
    my $per_part = 16 / $block_bytes;
    my $vector   = int( $byte / $per_part );
    return $group * $width + $vector * $width / $block_bytes + $part * $per_part
        + $byte % $per_part;
}

# Returns a function from a pointer and an index to a key bit, as a memory operand. Each bit takes
# $bytes: a mask of 4 or 16 that all lanes share, or a whole slice when each has its own key.
sub key_bits ($bytes) {
    return sub ( $base, $index ) {
        my $bit = at( $base, $index * $bytes )->aligned;
        return $bytes == width() ? $bit : $bit->splat($bytes);
    };
}

1;
