# Reorders straight-line vector code so that neighbours do not wait for each other.
#
# A CPU finds independent work only among the few dozen instructions that it holds, and gives out
# ports before it knows which will be ready. So code written a chain at a time leaves ports idle.
# This plays the code on a simple core, and fills each idle port with the first instruction that is
# ready, unless that would cause a spill.
package PerlAsm::Scheduler;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(any max uniq);

use PerlAsm::Recorder qw(current_function capture record_nodes is_value fail);

our @EXPORT = qw(scheduled);

my %PER_CYCLE = ( any => 4, shuffle => 2, aes => 2 );

sub _unit ($node) {
    return 'store'   if $node->{writes};
    return 'load'    if $node->{memory} && $node->{mnemonic} =~ /\Av?(?:mov|p?broadcast)/xms;
    return 'aes'     if $node->{mnemonic}                    =~ /aes|gf2p8/xms;
    return 'shuffle' if $node->{mnemonic} =~ /shuf|unpck|align|ps[lr]l|perm|insert|extract/xms;
    return 'any';
}

# As on Zen 5. Planning for its two cycles also measures better on Zen 3, which takes one.
sub _latency ($step) {
    return 4 if $step->{unit} eq 'aes';
    return $step->{node}{mnemonic} =~ /perm|insert|extract/xms ? 3 : 2;
}

sub _takes_register ($id) {
    my $function = current_function();
    return $function->{classes}[$id] eq 'vector' && !$function->{constants}{$id};
}

sub _place_of ($memory) {
    return join q{ }, $memory->address_ids, $memory->{label} // (), $memory->{offset};
}

# Each step has the steps that must come `after`, and the vectors that it `reads`.
sub _steps ($nodes) {
    my ( @steps, %maker, %accesses );
    for my $node ( $nodes->@* ) {
        fail('only straight-line code that reads no flags can be scheduled')
            if $node->{kind} || $node->{glued};
        my $step = { node => $node, unit => _unit($node), ready => 0 };
        my @uses = uniq $node->{uses}->@*;
        $step->{reads} = [ grep { _takes_register($_) } @uses ];
        $step->{after} = [ map { $maker{$_} // () } @uses ];
        if ( $node->{memory} ) {
            my $earlier = $accesses{ _place_of( $node->{memory} ) } //= [];
            push $step->{after}->@*, grep { $node->{writes} || $_->{node}{writes} } $earlier->@*;
            push $earlier->@*,       $step;
        }
        if ( $node->{result} ) {
            $maker{ $node->{result}{id} } = $step;
            $step->{makes} = _takes_register( $node->{result}{id} ) ? 1 : 0;
        }
        push @steps, $step;
    }
    return @steps;
}

# A load comes with its first reader. The CPU starts it early by itself.
sub _must_wait ( $self, $step ) {
    return any {
              $_->{is_placed}
            ? $_->{ready} > $self->{cycle}
            : $_->{unit} ne 'load'
            || _must_wait( $self, $_ )
    } $step->{after}->@*;
}

sub _can_start ( $self, $step ) {
    return 0 if _must_wait( $self, $step );
    my $busy = $self->{busy};
    return $step->{unit} eq 'store'
        || ( $busy->{total} // 0 ) < $PER_CYCLE{any}
        && ( $busy->{ $step->{unit} } // 0 ) < $PER_CYCLE{ $step->{unit} };
}

sub _place ( $self, $step ) {
    return if $step->{is_placed};
    _place( $self, $_ ) for $step->{after}->@*;
    record_nodes( $step->{node} );
    $step->{is_placed} = 1;
    $self->{live}
        += ( $step->{makes} // 0 ) - grep { --$self->{readers}{$_} == 0 } $step->{reads}->@*;
    return if !$PER_CYCLE{ $step->{unit} };
    $step->{ready} = $self->{cycle} + _latency($step);
    $self->{busy}{$_}++ for 'total', $step->{unit};
    return;
}

# How many more vectors would be live, were the step placed now.
sub _growth ( $self, $step ) {
    my $loads = grep { !$_->{is_placed} } $step->{after}->@*;
    return $loads + ( $step->{makes} // 0 ) - grep { $self->{readers}{$_} == 1 } $step->{reads}->@*;
}

sub _next_step ( $self, $waiting ) {
    my ( $live, $peak, %read ) = ( $self->{live}, 0 );
    my $reach = $self->{reach};
    for my $step ( $waiting->@* ) {
        next if $step->{is_placed};
        if ( $step->{unit} ne 'load' ) {
            last if $reach-- == 0;
            if ( _can_start( $self, $step ) ) {
                my $growth = _growth( $self, $step );
                return $step
                    if $reach == $self->{reach} - 1
                    || $growth <= 0
                    || $peak + $growth <= $self->{registers};
            }
        }
        $live += ( $step->{makes} // 0 ) - grep { ++$read{$_} == $self->{readers}{$_} }
            $step->{reads}->@*;
        $peak = max( $peak, $live );
    }
    return;
}

# Records $body in a better order, and returns its results. Accesses to memory keep their order only
# where they have the same address, from the same base.
#   registers  for the vectors that the body makes or reads, constants apart
#   reach      how far an instruction may move up
sub scheduled ( $body, %how ) {
    my @results;
    my @waiting = _steps( capture( sub { @results = $body->() } ) );
    my $self    = { reach => 32, %how, cycle => 0, busy => {}, readers => {} };
    my %is_own  = map { $_->{node}{result} ? ( $_->{node}{result}{id} => 1 ) : () } @waiting;

    $self->{readers}{$_}++ for map { $_->{reads}->@* } @waiting;
    $self->{live} = grep { !$is_own{$_} } keys $self->{readers}->%*;
    $self->{readers}{ $_->{id} }++ for grep { is_value($_) } @results;

    while ( any { !$_->{is_placed} && $_->{unit} ne 'load' } @waiting ) {
        my $step = _next_step( $self, \@waiting );
        if ($step) { _place( $self, $step ) }
        else       { $self->@{qw(cycle busy)} = ( $self->{cycle} + 1, {} ) }
        shift @waiting while @waiting && $waiting[0]{is_placed};
    }
    _place( $self, $_ ) for @waiting;
    return @results;
}

1;
