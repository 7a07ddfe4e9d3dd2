package Netlist;

# Between circuit files and the search's own form, in which nodes are numbers and a gate is
# [ logic, a, b, c ].

use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(uniq);

my @COLUMNS = ( 0xf0, 0xcc, 0xaa );
my %LOGIC   = ( xor => 0x3c, and => 0xc0, or => 0xfc, andnot => 0x0c, not => 0x0f );
my $FIRST   = $COLUMNS[0];

sub new ( $class, $input_count, $gates, $outputs ) {
    return bless { input_count => $input_count, gates => $gates, outputs => $outputs }, $class;
}

sub gates   ($self) { return $self->{gates}->@* }
sub outputs ($self) { return $self->{outputs}->@* }

# The logic that results from feeding three 8-bit columns to a gate.
sub compose ( $logic, @columns ) {
    my $result = 0;
    for my $row ( 0 .. 7 ) {
        my ( $x, $y, $z ) = map { $_ >> $row & 1 } @columns;
        $result |= ( $logic >> ( $x << 2 | $y << 1 | $z ) & 1 ) << $row;
    }
    return $result;
}

sub from_circuit ( $class, $circuit ) {
    my @gates
        = map { [ $_->{table} // $LOGIC{ $_->{operation} }, $_->{operands}->@* ] } $circuit->gates;
    for my $gate (@gates) {
        push @$gate, $gate->[-1] while @$gate < 4;
    }
    return $class->new( $circuit->input_count, \@gates, [ $circuit->outputs ] );
}

# The same but for complements, which are pushed through to the outputs and off the end.
sub normalised ($self) {
    my @signals = map { { node => $_, flip => 0 } } 0 .. $self->{input_count} - 1;
    my @gates;
    for my $gate ( $self->gates ) {
        my @operands = @signals[ $gate->@[ 1 .. 3 ] ];
        my @nodes    = map { $_->{node} } @operands;
        my $logic    = compose( $gate->[0], map { $COLUMNS[$_] ^ $operands[$_]{flip} } 0 .. 2 );
        my $flip     = $logic & 1 ? 0xff : 0;
        my ($wire)   = grep { ( $logic ^ $flip ) == $COLUMNS[$_] } 0 .. 2;
        push @gates, [ $logic ^ $flip, @nodes ] if !defined $wire;
        my $node = defined $wire ? $nodes[$wire] : $self->{input_count} + $#gates;
        push @signals, { node => $node, flip => $flip };
    }
    my @outputs = map { $_->{node} } @signals[ $self->outputs ];
    return Netlist->new( $self->{input_count}, \@gates, \@outputs );
}

# Complements the gates of the outputs in $mask, and makes up for it in the gates that read them.
sub with_outputs_complemented ( $self, $mask ) {
    my @flips = (0) x ( $self->{input_count} + $self->gates );
    $flips[ $self->{outputs}[$_] ] = ( $mask >> $_ & 1 ) * 0xff for keys $self->{outputs}->@*;
    my @gates;
    for my $gate ( $self->gates ) {
        my ( $logic, @operands ) = @$gate;
        $logic = compose( $logic, map { $COLUMNS[$_] ^ $flips[ $operands[$_] ] } 0 .. 2 );
        push @gates, [ $logic ^ $flips[ $self->{input_count} + @gates ], @operands ];
    }
    return Netlist->new( $self->{input_count}, \@gates, $self->{outputs} );
}

# The simplest way to write a gate: an operation and its operands, or a lone operand.
sub spell ( $logic, @operands ) {
    my @distinct = uniq @operands;
    for my $order ( @distinct < 3 ? ( [ @distinct[ 0, -1 ] ], [ @distinct[ -1, 0 ] ] ) : () ) {
        my $reduced = compose( $logic, map { $COLUMNS[ $_ eq $order->[0] ? 0 : 1 ] } @operands );
        return $order->[0]       if $reduced == $FIRST;
        return "not $order->[0]" if $reduced == $LOGIC{not};
        my ($name) = grep { $LOGIC{$_} == $reduced } keys %LOGIC;
        return "$name @$order" if $name;
    }
    return sprintf 'ternary 0x%02x %s %s %s', $logic, @operands;
}

# The body of a circuit file. $complemented has a bit for each output that is left complemented.
sub text ( $self, $complemented ) {
    my @names        = map {"x$_"} 0 .. $self->{input_count} - 1;
    my $text         = "inputs @names\n";
    my %output_names = map { $self->{outputs}[$_] => "y$_" } keys $self->{outputs}->@*;
    my $temporaries  = 0;
    for my $gate ( $self->gates ) {
        my ( $logic, @operands ) = @$gate;
        my $spelling = spell( $logic, @names[@operands] );
        if ( $spelling !~ /\s/x ) {
            push @names, $spelling;
            next;
        }
        push @names, $output_names{ scalar @names } // 't' . $temporaries++;
        $text .= "$names[-1] = $spelling\n";
    }
    my @outputs = map { ( $complemented >> $_ & 1 ? q{~} : q{} ) . $names[ $self->{outputs}[$_] ] }
        keys $self->{outputs}->@*;
    return "${text}outputs @outputs\n";
}

1;
