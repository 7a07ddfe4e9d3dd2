# The bytes of the SHA512 instructions, which Debian 12's assembler does not know. Intel's manual
# gives all three as VEX.256.F2.0F38.W0, the opcode, and 11:rrr:bbb.
package PerlAsm::MachineCode;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';

our @EXPORT_OK = qw(machine_code);

my $VEX_OF_THREE_BYTES = 0xc4;
my $MAP_0F38           = 0b00010;
my $YMM_AND_F2         = 0b111;
my $REGISTERS_ONLY     = 0b11;

sub _number_of ($name) {
    my ($number) = $name =~ /\A[xy]mm(\d|1[0-5])\z/xms or croak "VEX cannot name $name";
    return $number;
}

# Takes two or three registers' names, in Intel's order. VEX holds the middle one, and the others'
# fourth bits, inverted.
sub machine_code ( $opcode, @registers ) {
    my ( $destination, @sources ) = map { _number_of($_) } @registers;
    my $source      = pop @sources;
    my $middle      = $sources[0] // 0;
    my $fourth_bits = ( $destination >> 3 ) << 2 | $source >> 3;
    return (
        $VEX_OF_THREE_BYTES,
        ( $fourth_bits ^ 0b111 ) << 5 | $MAP_0F38,
        ( $middle ^ 0b1111 ) << 3 | $YMM_AND_F2,
        $opcode, $REGISTERS_ONLY << 6 | ( $destination & 7 ) << 3 | $source & 7
    );
}

1;
