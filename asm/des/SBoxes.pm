# The S-boxes of FIPS 46-3, s1 to s8. An input is the standard's six bits read as a number, so its
# first bit is bit 5; likewise the first bit of an output is bit 3.
package des::SBoxes;
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm::SBoxSet;

my %PRINTED = (
    s1 => [
        qw(
            14  4 13  1  2 15 11  8  3 10  6 12  5  9  0  7
            0 15  7  4 14  2 13  1 10  6 12 11  9  5  3  8
            4  1 14  8 13  6  2 11 15 12  9  7  3 10  5  0
            15 12  8  2  4  9  1  7  5 11  3 14 10  0  6 13
        )
    ],
    s2 => [
        qw(
            15  1  8 14  6 11  3  4  9  7  2 13 12  0  5 10
            3 13  4  7 15  2  8 14 12  0  1 10  6  9 11  5
            0 14  7 11 10  4 13  1  5  8 12  6  9  3  2 15
            13  8 10  1  3 15  4  2 11  6  7 12  0  5 14  9
        )
    ],
    s3 => [
        qw(
            10  0  9 14  6  3 15  5  1 13 12  7 11  4  2  8
            13  7  0  9  3  4  6 10  2  8  5 14 12 11 15  1
            13  6  4  9  8 15  3  0 11  1  2 12  5 10 14  7
            1 10 13  0  6  9  8  7  4 15 14  3 11  5  2 12
        )
    ],
    s4 => [
        qw(
            7 13 14  3  0  6  9 10  1  2  8  5 11 12  4 15
            13  8 11  5  6 15  0  3  4  7  2 12  1 10 14  9
            10  6  9  0 12 11  7 13 15  1  3 14  5  2  8  4
            3 15  0  6 10  1 13  8  9  4  5 11 12  7  2 14
        )
    ],
    s5 => [
        qw(
            2 12  4  1  7 10 11  6  8  5  3 15 13  0 14  9
            14 11  2 12  4  7 13  1  5  0 15 10  3  9  8  6
            4  2  1 11 10 13  7  8 15  9 12  5  6  3  0 14
            11  8 12  7  1 14  2 13  6 15  0  9 10  4  5  3
        )
    ],
    s6 => [
        qw(
            12  1 10 15  9  2  6  8  0 13  3  4 14  7  5 11
            10 15  4  2  7 12  9  5  6  1 13 14  0 11  3  8
            9 14 15  5  2  8 12  3  7  0  4 10  1 13 11  6
            4  3  2 12  9  5 15 10 11 14  1  7  6  0  8 13
        )
    ],
    s7 => [
        qw(
            4 11  2 14 15  0  8 13  3 12  9  7  5 10  6  1
            13  0 11  7  4  9  1 10 14  3  5 12  2 15  8  6
            1  4 11 13 12  3  7 14 10 15  6  8  0  5  9  2
            6 11 13  8  1  4 10  7  9  5  0 15 14  2  3 12
        )
    ],
    s8 => [
        qw(
            13  2  8  4  6 15 11  1 10  9  3 14  5  0 12  7
            1 15 13  8 10  3  7  4 12  5  6 11  0 14  9  2
            7 11  4  1  9 12 14  2  0  6 10 13 15  3  5  8
            2  1 14  7  4 10  8 13 15 12  9  0  3  5  6 11
        )
    ],
);

# The outer bits of an input pick the printed row, and the inner four the column.
sub _by_input ($printed) {
    return [ map { $printed->[ ( $_ & 32 ) | ( $_ & 1 ) << 4 | ( $_ >> 1 & 15 ) ] } 0 .. 63 ];
}

sub sboxes () {
    state $sboxes
        = PerlAsm::SBoxSet->new( __FILE__, map { $_ => _by_input( $PRINTED{$_} ) } keys %PRINTED );
    return $sboxes;
}

sub circuit ( $name, $form ) { return sboxes()->circuit( $name, $form ) }

1;
