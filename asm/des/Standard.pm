# The wiring of FIPS 46-3. As in the standard, bits are numbered from 1 at the top; boxes are
# numbered from 0, and their bits from the bottom.
package des::Standard;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(first);

our @EXPORT_OK = qw(
    initial_permutation box_input box_output permuted_choice_1 box_key_bit key_rotation
);

my @P = qw(
    16  7 20 21 29 12 28 17  1 15 23 26  5 18 31 10
    2  8 24 14 32 27  3  9 19 13 30  6 22 11  4 25
);

my @PC1 = qw(
    57 49 41 33 25 17  9   1 58 50 42 34 26 18  10  2 59 51 43 35 27  19 11  3 60 52 44 36
    63 55 47 39 31 23 15   7 62 54 46 38 30 22  14  6 61 53 45 37 29  21 13  5 28 20 12  4
);

my @PC2 = qw(
    14 17 11 24  1  5   3 28 15  6 21 10  23 19 12  4 26  8  16  7 27 20 13  2
    41 52 31 37 47 55  30 40 51 45 33 48  44 49 39 56 34 53  46 42 50 36 29 32
);

my @KEY_ROTATIONS = qw(1 2 4 6 8 10 12 14 15 17 19 21 23 25 27 28);

# The bit of the block that becomes bit $number of the halves, left then right.
sub initial_permutation ($number) {
    my ( $row, $column ) = ( ( $number - 1 ) >> 3, ( $number - 1 ) % 8 );
    return ( 58, 60, 62, 64, 57, 59, 61, 63 )[$row] - 8 * $column;
}

# E: the bit of a half that feeds an input of a box.
sub box_input ( $box, $bit ) { return ( 4 * $box + 4 - $bit ) % 32 + 1 }

# P: the bit of a half that an output of a box goes to.
sub box_output ( $box, $bit ) {
    return first { $P[ $_ - 1 ] == 4 * $box + 4 - $bit } 1 .. 32;
}

# PC-1: the bit of the key that becomes bit $number of C and D.
sub permuted_choice_1 ($number) { return $PC1[ $number - 1 ] }

# PC-2: the bit of C and D, once rotated, that is added to an input of a box.
sub box_key_bit ( $box, $bit ) { return $PC2[ 6 * $box + 5 - $bit ] }

# How far C and D have been rotated by a round, counted from 0.
sub key_rotation ($round) { return $KEY_ROTATIONS[$round] }

1;
