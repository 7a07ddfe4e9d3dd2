# The function being written, and the recording of its instructions as data.
#
# An instruction is a hash:
#   mnemonic, operands  operands are values, memory and numbers, in Intel's order
#   opcode              it is written as bytes, by PerlAsm::MachineCode
#   result              the value that it defines, if any
#   high, high_limit    a second result, the upper half of a product; only the last operand is printed
#   tied                the result overwrites operand 0, which is not printed
#   fold                the index of the operand that may be in memory
#   commutes            operands 0 and 1 may swap
#   mask, zeroing       AVX-512 masking
#   limits              for each operand, the set of registers that it must be in, if any
#   result_limit        likewise
#   effect              it is kept even if nothing reads its result; `writes` if it stores
#   glued               it reads the flags of the instruction before it
#   steers              a jump reads its flags
#   variable_time       its name, if its time may depend on its operands
#   exact               where it was written, if PerlAsm::Bounds must show that it loses no bit
#   gate                its truth table, if it is logic that PerlAsm::Fusion may merge
#   address_only        its memory operand is computed, not read
#   or_lea              it is an addition that lea can make instead
#   idiom               it zeroes its result, which is printed as every operand
# Loops, branches and calls are hashes with a `kind`; see PerlAsm::Control and PerlAsm::Kernel.
package PerlAsm::Recorder;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';

use PerlAsm::Value;

our @EXPORT_OK = qw(
    current_function with_function new_value record_instruction record_nodes capture
    is_value is_memory list_uses source_line fail
);

my %RECORDING;

sub current_function () {
    return $RECORDING{function} // croak 'instructions belong inside a kernel';
}

sub with_function ( $function, $body ) {
    local $RECORDING{function} = $function;
    return $body->();
}

sub is_value  ($operand) { return ref $operand eq 'PerlAsm::Value' }
sub is_memory ($operand) { return ref $operand eq 'PerlAsm::Memory' }

# The innermost caller outside the library: where an error is of use.
sub source_line () {
    my $depth = 0;
    while ( my ( $package, $file, $line ) = caller $depth++ ) {
        return "$file line $line" if index( $package, 'PerlAsm::' ) != 0;
    }
    return 'an unknown line';
}

sub fail ( $message, $where = source_line() ) {
    my $name = $RECORDING{function} ? "$RECORDING{function}{name}: " : q{};
    die "$name$message at $where.\n";
}

sub new_value ( $class, $bytes ) {
    my $function = current_function();
    push $function->{classes}->@*, $class;
    push $function->{sizes}->@*,   $class eq 'vector' ? $bytes : 8;
    return PerlAsm::Value->new( $function->{classes}->$#*, $class, $bytes );
}

# Notes the ids of all values that an instruction reads.
sub list_uses ($node) {
    my @uses;
    for my $operand ( $node->{operands}->@*, $node->{mask} // () ) {
        if ( is_value($operand) ) {
            push @uses, $operand->{id};
        }
        elsif ( is_memory($operand) ) {
            push @uses, $operand->address_ids;
            $node->{memory} = $operand;
            $node->{where} //= source_line();
        }
        elsif ( !defined $operand || ref $operand ) {
            fail("$node->{mnemonic} has an operand that is no value, memory or number");
        }
    }
    $node->{uses} = \@uses;
    return;
}

# Returns the instruction's result.
sub record_instruction (%node) {
    list_uses( \%node );
    $node{exact} = source_line() if current_function()->{is_exact};
    push current_function()->{nodes}->@*, \%node;
    return $node{result};
}

sub record_nodes (@nodes) {
    push current_function()->{nodes}->@*, @nodes;
    return;
}

# Runs $body and returns what it recorded, for the caller to place.
sub capture ($body) {
    local current_function()->{nodes} = [];
    $body->();
    return current_function()->{nodes};
}

1;
