# SubBytes and its inverse on eight bit planes, the least significant first.
package aes::SlicedBox;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(all max reduce uniq);

use PerlAsm;
use PerlAsm::BitSlice::SBox qw(%GATES);
use aes::SBoxes;

our @EXPORT_OK = qw(substitute_planes missing_nots);

my $GATES_PER_CYCLE = 3;

sub _circuit ($direction) {
    return aes::SBoxes::circuit( $direction eq 'encrypt' ? 'forward' : 'inverse', 'binary' );
}

# Only one S-box is in flight, so latency counts for more than spills. Each cycle takes the ready
# gates that have the longest paths ahead of them, and a register set free counts as one step more.
sub _quickest_order ($circuit) {
    my @reads = ( ( map { [] } 0 .. 7 ), map { [ uniq $_->{operands}->@* ] } $circuit->gates );
    my @ahead = (0) x @reads;
    my ( @readers, @order );
    for my $node ( reverse keys @reads ) {
        $ahead[$_] = max( $ahead[$_], $ahead[$node] + 1 ) for $reads[$node]->@*;
        $readers[$_]++ for $reads[$node]->@*;
    }
    $readers[$_]++ for $circuit->outputs;

    my $urgency = sub ($node) {
        $ahead[$node] + grep { $readers[$_] == 1 } $reads[$node]->@*;
    };
    my %done = map { $_ => 1 } 0 .. 7;
    while ( keys %done < @reads ) {
        my @ready = grep {
            !$done{$_} && all { $done{$_} }
                $reads[$_]->@*
        } keys @reads;
        for ( 1 .. $GATES_PER_CYCLE ) {
            my $node
                = reduce { $urgency->($b) > $urgency->($a) ? $b : $a } grep { !$done{$_} } @ready;
            last if !defined $node;
            push @order, $node;
            $done{$node} = 1;
            $readers[$_]-- for $reads[$node]->@*;
        }
    }
    return \@order;
}

# Leaves out the circuit's last NOTs, so every byte comes XORed with missing_nots.
sub substitute_planes ( $direction, @values ) {
    state %orders;
    my $circuit = _circuit($direction);
    my @gates   = ( (undef) x 8, $circuit->gates );
    for my $node ( ( $orders{$direction} //= _quickest_order($circuit) )->@* ) {
        my ( $operation, $operands ) = $gates[$node]->@{qw(operation operands)};
        $values[$node] = $GATES{$operation}->( @values[ $operands->@* ] );
    }
    return @values[ $circuit->outputs ];
}

# MixColumns and its inverse leave a column of equal bytes alone, so the next key can take this.
sub missing_nots ($direction) { return constant( chr _circuit($direction)->complemented ) }

1;
