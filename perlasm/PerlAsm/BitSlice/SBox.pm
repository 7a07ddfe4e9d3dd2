# Applies an S-box's circuit to slices, in the form that suits the target. The gates keep the order
# in which the search wrote them, which has few live values; inputs come late and outputs go early.
package PerlAsm::BitSlice::SBox;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::Recorder qw(fail);

our @EXPORT    = qw(circuit_for substitute substitute_each);
our @EXPORT_OK = qw(%GATES);

# What each operation of a circuit records.
our %GATES = (
    xor     => sub ( $x, $y ) { $x ^ $y },
    and     => sub ( $x, $y ) { $x & $y },
    or      => sub ( $x, $y ) { $x | $y },
    andnot  => \&and_not,
    not     => sub ($x) { ~$x },
    ternary => \&ternary,
);

# $sboxes is a PerlAsm::SBoxSet.
sub circuit_for ( $sboxes, $name ) {
    return $sboxes->circuit( $name, has('avx512') ? 'ternary' : 'binary' );
}

# Calls $consume with each output's number and value as soon as it exists. An input is a value,
# memory, or a function that makes one when it is first needed: so $consume must not write to what
# an input reads. With `complemented => 1` the outputs in $circuit->complemented come inverted.
sub substitute_each ( $circuit, $inputs, $consume, %how ) {
    fail( 'the circuit takes ' . $circuit->input_count . ' inputs, not ' . @$inputs )
        if @$inputs != $circuit->input_count;
    my @outputs = $circuit->outputs;
    my $flipped = $how{complemented} ? 0 : $circuit->complemented;
    my @values;

    my $define = sub ( $node, $value ) {
        $consume->( $_, $flipped >> $_ & 1 ? ~$value : $value )
            for grep { $outputs[$_] == $node } keys @outputs;
        return $values[$node] = $value;
    };
    my $value_of = sub ($node) {
        my $input = $inputs->[$node];
        return $values[$node]
            // $define->( $node, load( ref $input eq 'CODE' ? $input->() : $input ) );
    };
    my $node = @$inputs;
    for my $gate ( $circuit->gates ) {
        my @operands = map { $value_of->($_) } $gate->{operands}->@*;
        $define->( $node++, $GATES{ $gate->{operation} }->( $gate->{table} // (), @operands ) );
    }
    $value_of->($_) for @outputs;    # one may be an input that no gate reads
    return;
}

# The same, but returns the outputs.
sub substitute ( $circuit, $inputs, %how ) {
    my @outputs;
    substitute_each( $circuit, $inputs, sub ( $bit, $value ) { $outputs[$bit] = $value }, %how );
    return @outputs;
}

1;
