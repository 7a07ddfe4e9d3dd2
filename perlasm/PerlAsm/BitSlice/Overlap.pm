# Starts each of a series of S-boxes while the one before it finishes.
#
# A small circuit is deep: its gates alone cannot fill four ports, and the CPU does not look far
# enough ahead to find the next circuit's. Running two in step would spill. But a circuit needs few
# registers at its start and at its end, so those parts can share them.
package PerlAsm::BitSlice::Overlap;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(max);

use PerlAsm;
use PerlAsm::Recorder qw(capture record_nodes fail);

our @EXPORT = qw(overlap);

# Each instruction of a body, with how many of the body's vectors are live after it and the most
# that are from there on.
sub _profile ( $body, $item ) {
    my ( @steps, %live );
    my $nodes   = capture( sub { $body->($item) } );
    my %is_own  = map { $_->{id} => $_->{class} eq 'vector' } map { $_->{result} // () } @$nodes;
    my $highest = 0;
    for my $node ( reverse @$nodes ) {
        fail('only straight-line code that reads no flags can overlap')
            if $node->{kind} || $node->{glued};
        $highest = max $highest, scalar keys %live;
        unshift @steps, { node => $node, live => scalar keys %live, peak => $highest };
        delete $live{ $node->{result}{id} } if $node->{result};
        $live{$_} = 1 for grep { $is_own{$_} } $node->{uses}->@*;
    }
    return \@steps;
}

# Calls $body with each item. The calls must record straight-line code, be independent, and leave
# their results in memory. Two neighbours take turns wherever their values fit the registers.
sub overlap ( $body, @items ) {
    my $budget = vector_registers();
    my @queue  = map { _profile( $body, $_ ) } @items;
    while ( my $current = shift @queue ) {
        my $next = $queue[0] // [];
        for my $step (@$current) {
            record_nodes( $step->{node} );
            record_nodes( ( shift @$next )->{node} )
                if @$next && $next->[0]{live} + $step->{peak} <= $budget;
        }
    }
    return;
}

1;
