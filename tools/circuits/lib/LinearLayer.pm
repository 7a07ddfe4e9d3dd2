package LinearLayer;

# Builds gates towards wanted truth tables (bit strings), finding the XORs by itself. A table and
# its complement count as one, and the node for them is the one that is 0 at input 0.

use v5.32;
use warnings;
use experimental 'signatures';

use Carp       qw(croak);
use List::Util qw(max);

sub new ( $class, $input_count ) {
    my $self = bless { gates => [], tables => [], node_of => {} }, $class;
    for my $bit ( 0 .. $input_count - 1 ) {
        $self->add_node( pack 'b*', join q{}, map { $_ >> $bit & 1 } 0 .. 2**$input_count - 1 );
    }
    return $self;
}

sub gates ($self) { return $self->{gates} }

sub normal ($table) { return vec( $table, 0, 1 ) ? ~.$table : $table }

sub add_node ( $self, $table, @gate ) {
    return $self->{node_of}{$table} //= do {
        push $self->{gates}->@*,  [ @gate, $gate[-1] ] if @gate;
        push $self->{tables}->@*, $table;
        $self->{tables}->$#*;
    };
}

# The node for the AND of two tables that already have nodes.
sub product ( $self, $x, $y ) {
    my $logic = ( vec( $x, 0, 1 ) ? 0x0f : 0xf0 ) & ( vec( $y, 0, 1 ) ? 0x33 : 0xcc );
    my @nodes = map { $self->{node_of}{ normal($_) } } $x, $y;
    ( $logic, @nodes ) = ( 0x0c, reverse @nodes ) if $logic == 0x30;
    return $self->add_node( normal( $x &. $y ), $logic & 1 ? $logic ^ 0xff : $logic, @nodes );
}

# For each target, the nodes of @$basis that sum to it, by Gaussian elimination.
sub solve ( $self, $basis, @targets ) {
    my @pivots;
    my $reduce = sub ( $table, $sum ) {
        for my $pivot (@pivots) {
            next if !vec $table, $pivot->{row}, 1;
            $table ^.= $pivot->{table};
            $sum ^= $pivot->{sum};
        }
        return { table => $table, sum => $sum, row => index unpack( 'b*', $table ), '1' };
    };
    for my $i ( keys @$basis ) {
        push @pivots, grep { $_->{row} >= 0 } $reduce->( $self->{tables}[ $basis->[$i] ], 1 << $i );
    }
    my @sums;
    for my $rest ( map { $reduce->( normal($_), 0 ) } @targets ) {
        croak 'a target is not a sum of the basis' if $rest->{row} >= 0;
        push @sums, [ $basis->@[ grep { $rest->{sum} >> $_ & 1 } keys @$basis ] ];
    }
    return @sums;
}

# The nodes for sums of @$basis. Paar's rule: add the pair that most sums share.
sub make ( $self, $basis, @targets ) {
    my @sums = $self->solve( $basis, @targets );
    while ( my @long = grep { @$_ > 1 } @sums ) {
        my %sharers;
        for my $sum (@long) {
            @$sum = sort { $a <=> $b } @$sum;
            for my $i ( 1 .. $#$sum ) {
                push $sharers{"$_ $sum->[$i]"}->@*, $sum for $sum->@[ 0 .. $i - 1 ];
            }
        }
        my $most  = max map   { scalar @$_ } values %sharers;
        my @pairs = sort grep { $sharers{$_}->@* == $most } keys %sharers;
        my $pair  = $pairs[ rand @pairs ];
        my ( $x, $y ) = split q{ }, $pair;
        my $node = $self->add_node( $self->{tables}[$x] ^. $self->{tables}[$y], 0x3c, $x, $y );
        @$_ = ( $node, grep { $_ != $x && $_ != $y } @$_ ) for $sharers{$pair}->@*;
    }
    return map { $_->[0] } @sums;
}

1;
