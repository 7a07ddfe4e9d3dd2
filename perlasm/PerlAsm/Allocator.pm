# Register allocation: one forward pass over a function's blocks, loops, branches and calls.
package PerlAsm::Allocator;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(head max);

use PerlAsm::Allocator::Apart       qw(allocate_apart);
use PerlAsm::Allocator::Instruction qw(allocate_instruction);
use PerlAsm::Allocator::Join        qw(lay_out arrive sources_of);
use PerlAsm::Allocator::Location    qw(is_register);
use PerlAsm::Allocator::State;
use PerlAsm::Allocator::Storage;
use PerlAsm::Condition qw(opposite);
use PerlAsm::Output    qw(new_label);

our @EXPORT_OK = qw(allocate);

# A loop's own values come first, the soonest read first; then, while room is left, the values
# that only pass through. Returns them, and the classes in which the loop's own may not fit.
sub _likely_residents ( $storage, $state, $loop ) {
    my $live    = $loop->{live_at_head};
    my $sources = sources_of( $loop->@{qw(variables initial)} );
    my ( @residents, %crowded );

    for my $class ( sort keys $storage->{order}->%* ) {
        my $capacity = $storage->{order}{$class}->@*;
        my @ids      = sort { $live->{$a} <=> $live->{$b} || $a <=> $b }
            grep { $storage->{classes}[$_] eq $class } keys $live->%*;
        my @own     = grep { $live->{$_} <= $loop->{end} } @ids;
        my @passing = grep { $live->{$_} > $loop->{end} } @ids;
        my $room    = $capacity - ( $loop->{pressure}{$class} - @passing );

        $crowded{$class} = 1 if $room <= 0;
        push @residents, head( $capacity, @own ),
            head( max( 0, $room - 1 ),
            grep { exists $state->{register_of}{ $sources->{$_} // $_ } } @passing );
    }
    return { map { $_ => 1 } @residents }, \%crowded;
}

# Enters a loop and allocates its body. Returns the head's layout and the state at the body's end.
sub _pass_through ( $storage, $state, $loop, $label, %how ) {
    my $sources = sources_of( $loop->@{qw(variables initial)} );
    my $head    = lay_out( $storage, $state, $loop->{live_at_head}, sources => $sources, %how );
    my @homes   = grep { exists $sources->{ $head->{holder}{$_} } } keys $head->{holder}->%*;

    arrive( $storage, $state, $head, $sources );
    $storage->emit( '.p2align 5', "$label:" );

    local $storage->{reserved}     = { map { $_ => 1 } @homes };
    local $storage->{reserved_set} = 0;
    $storage->{reserved_set} |= 1 << $_ for grep { is_register($_) } @homes;
    return $head, _block( $storage, $head->clone->narrow_to( $loop->{live_in} ), $loop->{body} );
}

# Under pressure, the best values to start a pass with are those that a trial pass ends with.
sub _residents_by_trial ( $storage, $state, $loop, $likely, $crowded ) {
    my $updated = sources_of( $loop->@{qw(variables updated)} );
    my ( undef, $end )
        = _pass_through( $storage->for_trial, $state, $loop, 'trial', resident => $likely );
    my $stays = sub ($id) {
        return $likely->{$id} if !$crowded->{ $storage->{classes}[$id] };
        return exists $end->{register_of}{ $updated->{$id} // $id };
    };
    return { map { $_ => 1 } grep { $stays->($_) } keys $loop->{live_at_head}->%* };
}

sub _loop ( $storage, $state, $loop ) {
    my ( $resident, $crowded ) = _likely_residents( $storage, $state, $loop );
    my $label = new_label();

    if ( $crowded->%* ) {
        $loop->{resident} //= _residents_by_trial( $storage, $state, $loop, $resident, $crowded );
        $resident = $loop->{resident};
    }
    my ( $head, $end ) = _pass_through(
        $storage, $state, $loop, $label,
        resident => $resident,
        crowded  => $crowded
    );
    arrive( $storage, $end, $head, sources_of( $loop->@{qw(variables updated)} ) );
    $storage->emit("j$loop->{code} $label");
    return $head;
}

sub _place_arms ( $storage, $branch, $if_so, $if_not ) {
    my ( $other, $end ) = ( new_label(), new_label() );
    my $skip = 'j' . opposite( $branch->{code} );

    if ( $branch->{unlikely} ) {
        push $storage->{cold_code}->@*, "$other:", $if_so->@*, "jmp $end";
        return $storage->emit( "j$branch->{code} $other", $if_not->@*, "$end:" );
    }
    return $storage->emit( "$skip $end", $if_so->@*, "$end:" ) if !$if_not->@*;
    return $storage->emit( "$skip $other", $if_so->@*, "jmp $end", "$other:", $if_not->@*,
        "$end:" );
}

# The arm that is allocated first sets the layout of the join, and the other moves to match it.
sub _branch ( $storage, $state, $branch ) {
    my $arms = $branch->{arms};
    my ( $layout, @code );

    for my $i ( $branch->{unlikely}
        || $branch->{wipes}
        || !$arms->[1]{body}->@* ? ( 1, 0 ) : ( 0, 1 ) )
    {
        my $arm     = $arms->[$i];
        my $sources = sources_of( $branch->{variables}, $arm->{updated} );

        my $allocate = sub {
            my $end = _block( $storage, $state->clone->narrow_to( $arm->{live_in} ), $arm->{body} );
            $layout //= lay_out( $storage, $end, $branch->{live_out}, sources => $sources );
            arrive( $storage, $end, $layout, $sources );
        };

        local $storage->{code} = $code[$i] = [];
        $branch->{wipes}
            && $i == 0 ? allocate_apart( $storage, $layout, $allocate ) : $allocate->();
    }
    _place_arms( $storage, $branch, @code );
    return $layout;
}

sub _call ( $storage, $state, $call ) {
    my $callee = $call->{callee};
    my %kept   = $call->{live_out}->%*;
    delete @kept{ $call->{results}->@* };

    my $layout = lay_out( $storage, $state, \%kept, barred => $callee->{used} );
    arrive( $storage, $state, $layout, {},
        sources_of( $callee->{argument_registers}, $call->{uses} )->%* );
    $storage->emit("call $callee->{name}");
    $storage->{used} |= $callee->{used};
    $layout->place( $call->{results}[$_], $callee->{result_registers}[$_] )
        for keys $call->{results}->@*;
    return $layout;
}

my %STEP = ( loop => \&_loop, branch => \&_branch, call => \&_call );

sub _block ( $storage, $state, $nodes ) {
    for my $node ( $nodes->@* ) {
        if ( $node->{kind} ) {
            $state = $STEP{ $node->{kind} }->( $storage, $state, $node )
                ->narrow_to( $node->{live_out} );
        }
        elsif ( !$node->{dead} ) {
            allocate_instruction( $storage, $state, $node );
        }
    }
    return $state;
}

# Adds to the function its code and cold_code, the registers used, slot_bytes and result_registers,
# and as `wiped` the start and size of each part of the frame that needs no more wiping.
sub allocate ($function) {
    my $storage   = PerlAsm::Allocator::Storage->new($function);
    my $state     = PerlAsm::Allocator::State->new;
    my $arguments = $function->{arguments};

    for my $id ( keys $arguments->%* ) {
        $state->place( $id, $arguments->{$id} );
        $storage->{used} |= 1 << $arguments->{$id};
    }
    $state = _block( $storage, $state->narrow_to( $function->{live_in} ), $function->{nodes} );

    my @outputs = $function->{outputs}->@*;
    my $sources = sources_of( \@outputs, $function->{results} );
    my %all     = map { $_ => 1 } @outputs;
    $storage->{prefers}[$_] = $function->{output_limit} for @outputs;
    my $exit = lay_out( $storage, $state, \%all, sources => $sources, resident => \%all );
    arrive( $storage, $state, $exit, $sources );

    $function->{result_registers} = [ $exit->{register_of}->@{@outputs} ];
    $function->@{qw(code cold_code used slot_bytes wiped)}
        = $storage->@{qw(code cold_code used slot_bytes wiped)};
    return;
}

1;
