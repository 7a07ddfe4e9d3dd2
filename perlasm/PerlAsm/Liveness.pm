# Walks a function backwards to find where each value is next read. It marks dead instructions,
# and gathers what the allocator steers by:
#   on an instruction  next (for each use), result_next and high_next
#   on a body's owner  live_in: id => position of the next read
#   on control flow    live_out; on a loop also live_at_head, and the pressure by class
#   on the function    becomes (the variable that a value ends up as) and prefers (registers)
package PerlAsm::Liveness;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(max min);

use PerlAsm::Recorder  qw(is_value fail);
use PerlAsm::Registers qw(class_of_register registers_in);

our @EXPORT_OK = qw(find_liveness);

# Added to reads that lie beyond a loop or inside a rare branch, so that others win registers.
my $FAR = 1_000_000;

sub _number ( $nodes, $position ) {
    for my $node ( $nodes->@* ) {
        $node->{position} = $position++;
        $position = _number( $_->{body}, $position )
            for grep { $_->{body} } $node, ( $node->{arms} // [] )->@*;
        $node->{end} = $position++ if $node->{kind};
    }
    return $position;
}

sub _merge ( $into, $from, $delay ) {
    while ( my ( $id, $position ) = each $from->%* ) {
        $into->{$id} = min( $position + $delay, $into->{$id} // () );
    }
    return $into;
}

# Steps back over the moment at which $sources become $variables.
sub _before_join ( $self, $live, $variables, $sources ) {
    my %before = $live->%*;
    delete @before{ $variables->@* };
    for my $i ( grep { exists $live->{ $variables->[$_] } } keys $variables->@* ) {
        my ( $variable, $source ) = ( $variables->[$i], $sources->[$i] );
        $before{$source} = min( $live->{$variable}, $before{$source} // () );
        $self->{becomes}[$source] //= $variable if $source != $variable;
        $self->{prefers}[$source] ||= $self->{prefers}[$variable];
    }
    return \%before;
}

# A result that overwrites an operand passes its wishes on to that operand.
sub _pass_hints ( $self, $node, $live ) {
    my $operands = $node->{operands};
    if ( my $limits = $node->{limits} ) {
        $self->{prefers}[ $operands->[$_]{id} ] = $limits->[$_]
            for grep { $limits->[$_] } keys $limits->@*;
    }
    return if !$node->{tied};
    my $result = $node->{result}{id};
    my $others = defined $node->{gate} && $operands->@* > 2 ? 2 : $node->{commutes} ? 1 : 0;
    for my $operand ( grep { is_value($_) && !exists $live->{ $_->{id} } }
        $operands->@[ 0 .. $others ] )
    {
        $self->{becomes}[ $operand->{id} ] //= $self->{becomes}[$result];
        $self->{prefers}[ $operand->{id} ] ||= $self->{prefers}[$result];
    }
    return;
}

sub _no_registers () { return { scalar => 0, vector => 0, mask => 0 } }

sub _raise_peak ( $peak, $count ) {
    $peak->{$_} = max( $peak->{$_}, $count->{$_} ) for keys $peak->%*;
    return;
}

sub _count ( $self, $live ) {
    my $count = _no_registers();
    $count->{ $self->{classes}[$_] }++ for keys $live->%*;
    _raise_peak( $self->{peak}, $count );
    return $count;
}

sub _instruction ( $self, $node, $live, $count ) {
    my $result = $node->{result};
    $node->{result_next} = $result && delete $live->{ $result->{id} };
    $node->{high_next}   = delete $live->{ $node->{high}{id} } if $node->{high};

    my $wanted = grep {defined} $node->{result_next}, $node->{high_next} // ();
    $node->{dead} = !$wanted && !$node->{effect};
    return if $node->{dead};

    $count->{ $result->{class} } -= $wanted if $wanted;
    $node->{next} = [ $live->@{ $node->{uses}->@* } ];
    $self->_pass_hints( $node, $live ) if $node->{tied} || $node->{limits};
    for my $id ( $node->{uses}->@* ) {
        my $class = $self->{classes}[$id];
        $self->{peak}{$class} = $count->{$class}
            if !exists $live->{$id} && ++$count->{$class} > $self->{peak}{$class};
        $live->{$id} = $node->{position};
    }
    return;
}

# What is live after the loop counts as live at its head, since the exit shares the head's layout.
sub _loop ( $self, $node, $after ) {
    my $outer_peak = $self->{peak};
    my $length     = $node->{end} - $node->{position};
    my $head       = _merge( { ( $node->{live_at_head} // {} )->%* }, $after, $FAR );
    my $known      = -1;

    local $self->{peak} = _no_registers();
    while ( keys $head->%* != $known ) {
        $known = keys $head->%*;
        my $at_end
            = $self->_before_join( _merge( {}, $head, $length ), $node->@{qw(variables updated)} );
        $node->{live_in} = $self->_block( $node->{body}, $at_end );
        $known = -1 if !$node->{visited}++;   # the first pass has no distances across the back edge
        _merge( $head, $node->{live_in}, 0 );
    }
    $node->@{qw(live_at_head pressure)} = ( $head, $self->{peak} );
    _raise_peak( $outer_peak, $self->{peak} );
    return $self->_before_join( $head, $node->@{qw(variables initial)} );
}

sub _branch ( $self, $node, $after ) {
    my %before;
    my $delay = $node->{unlikely} ? $FAR : 0;
    for my $arm ( $node->{arms}->@* ) {
        local $self->{peak} = { $self->{peak}->%* } if $delay;
        my $at_end = $self->_before_join( $after, $node->{variables}, $arm->{updated} );
        $arm->{live_in} = $self->_block( $arm->{body}, $at_end );
        _merge( \%before, $arm->{live_in}, $delay );
        $delay = 0;
    }
    return \%before;
}

sub _call ( $self, $node, $after ) {
    my %before = $after->%*;
    delete @before{ $node->{results}->@* };
    for my $i ( keys $node->{uses}->@* ) {
        $before{ $node->{uses}[$i] } = $node->{position};
        $self->{prefers}[ $node->{uses}[$i] ] = 1 << $node->{callee}{argument_registers}[$i];
    }

    # The callee's registers are as good as taken.
    my $count = $self->_count( { map { $_ => 1 } grep { exists $after->{$_} } keys %before } );
    $count->{ class_of_register($_) }++ for registers_in( $node->{callee}{used} );
    _raise_peak( $self->{peak}, $count );
    return \%before;
}

my %STEP = ( loop => \&_loop, branch => \&_branch, call => \&_call );

# Takes what is live after the nodes, which it uses up, and returns what is live before them.
sub _block ( $self, $nodes, $live ) {
    my $count = $self->_count($live);
    for my $node ( reverse $nodes->@* ) {
        if ( !$node->{kind} ) {
            $self->_instruction( $node, $live, $count );
            next;
        }
        $node->{live_out} = $live;
        $live             = $STEP{ $node->{kind} }->( $self, $node, $live );
        $count            = $self->_count($live);
    }
    return $live;
}

sub find_liveness ($function) {
    my $self = bless {
        classes => $function->{classes},
        becomes => $function->{becomes} = [],
        prefers => $function->{prefers} = [],
        peak    => _no_registers(),
        },
        __PACKAGE__;
    my $end = _number( $function->{nodes}, 1 );

    $function->{live_in}
        = $self->_block( $function->{nodes}, { map { $_ => $end } $function->{results}->@* } );
    for my $id ( keys $function->{live_in}->%* ) {
        next if exists $function->{arguments}{$id} || $function->{constants}{$id};
        fail( 'a value may not exist where it is read; is it among the carried variables?',
            $function->{where} );
    }
    return;
}

1;
