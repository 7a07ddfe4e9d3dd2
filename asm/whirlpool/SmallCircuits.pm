# Finds circuits of two-input gates for 4-bit S-boxes, and applies them to slices.
package whirlpool::SmallCircuits;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(reduce);

use PerlAsm;

our @EXPORT_OK = qw(smallest_circuit through);

# A function of four bits, given as its 16 values, is f0 ^ x & (f0 ^ f1) about any of them, x.
sub _cofactors ( $values, $bit ) {
    my @clear = map { $values->[ $_ & ~( 1 << $bit ) ] } 0 .. 15;
    return \@clear, [ map { $clear[$_] ^ $values->[ $_ | 1 << $bit ] } 0 .. 15 ];
}

# Adds to @$gates what computes the function, about the bits in @order, and returns its name, which
# is its truth table. A gate is the names of its result, its operation and its operands.
sub _build ( $gates, $values, @order ) {
    my $name  = oct '0b' . join q{}, reverse $values->@*;
    my %known = map { $_->[0] => 1 } $gates->@*;
    return $name if $known{$name} || $name == 0;
    for my $one ( map { $_->[0] } $gates->@* ) {
        for my $other ( map { $_->[0] } $gates->@* ) {
            my %made = ( $one & $other, 'and', $one | $other, 'or', $one ^ $other, 'xor' );
            next if !$made{$name};
            push $gates->@*, [ $name, $made{$name}, $one, $other ];
            return $name;
        }
    }
    my $bit = shift @order;
    my ( $clear, $change ) = map { _build( $gates, $_, @order ) } _cofactors( $values, $bit );
    return $clear if !$change;
    my $input   = $gates->[$bit][0];
    my $product = $input & $change;
    push $gates->@*, [ $product, 'and', $input, $change ]  if $change != 0xffff;
    push $gates->@*, [ $name,    'xor', $clear, $product ] if $clear;
    return $name;
}

sub _circuit_in_order ( $box, @order ) {
    my @gates = map { [$_] } 0xaaaa, 0xcccc, 0xf0f0, 0xff00, 0xffff;
    my @outputs;
    for my $bit ( 0 .. 3 ) {
        push @outputs, _build( \@gates, [ map { $_ >> $bit & 1 } $box->@* ], @order );
    }
    return { gates => \@gates, outputs => \@outputs };
}

sub _orders_of (@items) {
    return [] if !@items;
    my @orders;
    for my $first (@items) {
        push @orders, map { [ $first, $_->@* ] } _orders_of( grep { $_ != $first } @items );
    }
    return @orders;
}

sub smallest_circuit ($box) {
    return reduce { $b->{gates}->@* < $a->{gates}->@* ? $b : $a }
        map { _circuit_in_order( $box, $_->@* ) } _orders_of( 0 .. 3 );
}

my %OPERATIONS = (
    and => sub ( $x, $y ) { $x & $y },
    or  => sub ( $x, $y ) { $x | $y },
    xor => sub ( $x, $y ) { $x ^ $y },
);

sub through ( $circuit, @bits ) {
    my @gates  = $circuit->{gates}->@*;
    my %values = map { ( shift @gates )->[0] => $_ } @bits, constant("\xff");
    $values{ $_->[0] } //= $OPERATIONS{ $_->[1] }->( @values{ $_->@[ 2, 3 ] } ) for @gates;
    return @values{ $circuit->{outputs}->@* };
}

1;
