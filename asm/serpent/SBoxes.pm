package serpent::SBoxes;

# The S-boxes of the Serpent submission, s0 to s7, and s0-inverse to s7-inverse. Bit 0 is word X0.

use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm::SBoxSet;

my %FORWARD = (
    s0 => [qw( 3  8 15  1 10  6  5 11 14 13  4  2  7  0  9 12)],
    s1 => [qw(15 12  2  7  9  0  5 10  1 11 14  8  6 13  3  4)],
    s2 => [qw( 8  6  7  9  3 12 10 15 13  1 14  4  0 11  5  2)],
    s3 => [qw( 0 15 11  8 12  9  6  3 13  1  2  4 10  7  5 14)],
    s4 => [qw( 1 15  8  3 12  0 11  6  2  5  4 10  9 14  7 13)],
    s5 => [qw(15  5  2 11  4 10  9 12  0  3 14  8 13  6  7  1)],
    s6 => [qw( 7  2 12  5  8  4  6 11 14  9  1 15 13  3 10  0)],
    s7 => [qw( 1 13 15  0 14  8  2 11  7  4 12 10  9  3  5  6)],
);

my %INVERSE = map { ( "$_-inverse" => PerlAsm::SBoxSet::inverse( $FORWARD{$_} ) ) } keys %FORWARD;

sub sboxes () {
    state $sboxes = PerlAsm::SBoxSet->new( __FILE__, %FORWARD, %INVERSE );
    return $sboxes;
}

sub circuit ( $name, $form ) { return sboxes()->circuit( $name, $form ) }

1;
