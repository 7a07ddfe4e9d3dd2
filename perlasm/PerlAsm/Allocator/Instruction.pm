# Gives one instruction its registers, spilling the value whose next read is furthest away.
package PerlAsm::Allocator::Instruction;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::Fusion   qw(input_columns evaluate_table);
use PerlAsm::Memory   qw(at);
use PerlAsm::Recorder qw(is_value is_memory fail);
use PerlAsm::Syntax   qw(operand_texts instruction_text product_text);

our @EXPORT_OK = qw(allocate_instruction);

# A value in memory that is read again within this many instructions is worth a register.
my $SOON = 12;

my @SWAPS        = ( [ 0, 1 ], [ 1, 0 ] );
my @PERMUTATIONS = ( [ 0, 1, 2 ], [ 1, 0, 2 ], [ 2, 0, 1 ], [ 0, 2, 1 ], [ 1, 2, 0 ], [ 2, 1, 0 ] );

sub _register_of ( $self, $operand ) {
    return is_value($operand) ? $self->{state}{register_of}{ $operand->{id} } : undef;
}

sub _can_overwrite ( $self, $operand ) {
    return defined $self->_register_of($operand) && !defined $self->{later}{ $operand->{id} };
}

# The moves and loads that an order of the operands would need, less a little for landing at home.
sub _cost_of ( $self, @operands ) {
    my $node = $self->{node};
    my $cost = 0;
    for my $i ( keys @operands ) {
        my $operand = $operands[$i];
        next        if $i == ( $node->{fold} // -1 );
        return 1000 if !is_value($operand);
        my $register = $self->_register_of($operand);
        if ( $i == 0 && $node->{tied} ) {
            my $home = $self->{storage}->home_of( $node->{result}{id} );
            my $wish = $self->{storage}{prefers}[ $node->{result}{id} ] // 0;
            $cost
                += !$self->_can_overwrite($operand) ? 10
                : $register == $home                ? -2
                :                                     -( $wish >> $register & 1 );
        }
        elsif ( !defined $register ) {
            $cost += 11;
        }
    }
    return $cost;
}

# Reorders the operands of a commutative instruction or a vpternlog to save moves.
sub _arrange ($self) {
    my $node       = $self->{node};
    my @operands   = $node->{operands}->@*;
    my $is_ternary = defined $node->{gate} && @operands > 2;
    return @operands if !$is_ternary && !$node->{commutes};

    my ( $best, $least );
    for my $order ( $is_ternary ? @PERMUTATIONS : @SWAPS ) {
        my $cost = $self->_cost_of( @operands[ $order->@* ] );
        ( $best, $least ) = ( $order, $cost ) if !$best || $cost < $least;
        last if $least <= 0 && !$node->{tied};
    }
    return @operands[ $best->@* ] if !$is_ternary;

    my @columns;
    @columns[ $best->@* ] = input_columns();
    return @operands[ $best->@* ], evaluate_table( $operands[3], @columns );
}

# An addition that must keep its operands is one lea instead of a move and an add.
sub _prefer_lea ($self) {
    my $node = $self->{node};
    my ( $one, $other ) = $node->{operands}->@*;
    return if !defined $self->_register_of($one) || $self->_can_overwrite($one);
    return
        if ref $other && ( !defined $self->_register_of($other) || $self->_can_overwrite($other) );

    my $address = ref $other ? at( $one, 0, $other ) : at( $one, unpack 'l', pack 'l', $other );
    $self->{node} = {
        $node->%*,
        mnemonic => 'lea',
        operands => [ $address->sized(0) ],
        map { $_ => undef } qw(tied fold commutes)
    };
    return;
}

# Dropping a value that memory already holds costs no store, so it counts as twice as far.
sub _victim_among ( $self, $candidates ) {
    my ( $state, $constants ) = ( $self->{state}, $self->{storage}{constants} );
    my ( $victim, $furthest ) = ( undef, -1 );
    my $register_of = $state->{register_of};
    for my $id ( keys $register_of->%* ) {
        next if !( $candidates >> $register_of->{$id} & 1 );
        my $distance = $state->{next}{$id} - $self->{node}{position};
        $distance *= 2 if $state->{slot_of}{$id} || $constants->{$id};
        ( $victim, $furthest ) = ( $id, $distance )
            if $distance > $furthest || $distance == $furthest && $id < $victim;
    }
    return $victim // fail("$self->{node}{mnemonic} needs more registers than there are");
}

sub _evict ( $self, $id ) {
    my ( $storage, $state ) = $self->@{qw(storage state)};
    my $register = $state->{register_of}{$id};
    my $refuges  = $storage->registers_for($id) & ~$state->{taken} & ~$self->{locked};
    $state->leave_register($id);
    if ($refuges) {
        $storage->move( $id, $state->place( $id, $storage->choose_register( $id, $refuges ) ),
            $register );
    }
    elsif ( !$state->{slot_of}{$id} && !$storage->{constants}{$id} ) {
        $storage->move( $id, $state->place( $id, $storage->choose_slot( $id, $state->{holder} ) ),
            $register );
    }
    return $register;
}

sub _free_register ( $self, $id, $candidates ) {
    my $free = $candidates & ~$self->{state}{taken};
    return $self->{storage}->choose_register( $id, $free ) if $free;
    return $self->_evict( $self->_victim_among($candidates) );
}

# Puts a value in a register of the set, where it stays until the instruction is done.
sub _bring ( $self, $id, $limit = 0 ) {
    my ( $storage, $state ) = $self->@{qw(storage state)};
    my $register = $state->{register_of}{$id};
    if ( !defined $register || $limit && !( $limit >> $register & 1 ) ) {
        my $from = $register // $state->{slot_of}{$id};
        $register = $self->_free_register( $id,
            ( $limit || $storage->registers_for($id) ) & ~$self->{locked} );
        $storage->move( $id, $register, $from );
        $state->leave_register($id);
        $state->place( $id, $register );
    }
    $self->{locked} |= 1 << $register;
    return;
}

sub _stays_in_memory ( $self, $id ) {
    my ( $state, $node ) = $self->@{qw(state node)};
    return 0 if exists $state->{register_of}{$id};
    my $again = $self->{later}{$id};
    return 1 if !defined $again || $again - $node->{position} > $SOON;
    my $candidates = $self->{storage}->registers_for($id) & ~$self->{locked};
    return 0 if $candidates & ~$state->{taken};
    return $state->{next}{ $self->_victim_among($candidates) } <= $again + $SOON;
}

# Operands that are tied to few registers choose first; the one that may stay in memory, last.
sub _bring_operands ( $self, $operands ) {
    my $node   = $self->{node};
    my $fold   = $node->{fold}   // -1;
    my $limits = $node->{limits} // [];
    my @others = grep { $_ != $fold } ( $node->{tied} ? 1 : 0 ) .. $operands->$#*;

    @others = sort { ( $limits->[$a] || ~0 ) <=> ( $limits->[$b] || ~0 ) } @others
        if $node->{limits};
    for my $i ( grep { is_value( $operands->[$_] ) } @others ) {
        $self->_bring( $operands->[$i]{id}, $limits->[$i] );
    }
    $self->_bring($_) for map { is_memory($_) ? $_->address_ids : () } $operands->@*;
    $self->_bring( $node->{mask}{id} ) if $node->{mask};
    return                             if $fold < 0 || !is_value( $operands->[$fold] );

    my $id = $operands->[$fold]{id};
    $self->_bring( $id, $limits->[$fold] ) if !$self->_stays_in_memory($id);
    return;
}

# The register in which a tied instruction finds its first operand and leaves its result.
sub _tied_register ( $self, $source ) {
    my ( $storage, $state, $node ) = $self->@{qw(storage state node)};
    my ( $id, $result ) = ( $source->{id}, $node->{result}{id} );
    my $allowed = $node->{result_limit} || $storage->registers_for($result);
    my $current = $state->{register_of}{$id};
    my $own     = defined $current ? 1 << $current & $allowed : 0;
    return $current if $own && !defined $self->{later}{$id};

    # The source itself may be the one to spill, which saves the copy.
    $state->{next}{$id} = $self->{later}{$id} // $node->{position};
    my $register = $self->_free_register( $result, $allowed & ~$self->{locked} | $own );
    return $register if $own && $register == $current;
    $storage->move( $id, $register, $state->{register_of}{$id} // $state->{slot_of}{$id} );
    return $register;
}

# The result may take the register of an operand that dies here. That operand's slot is not free
# yet: a spill comes before the instruction, which may still read it.
sub _untied_register ( $self, $result ) {
    my ( $state, $later ) = $self->@{qw(state later)};
    for my $id ( keys $later->%* ) {
        if ( defined $later->{$id} ) { $state->{next}{$id} = $later->{$id} }
        else                         { $state->leave_register($id) }
    }
    return $self->_free_register( $result,
        $self->{node}{result_limit} || $self->{storage}->registers_for($result) );
}

sub _high_register ( $self, $low_register ) {
    my ( $high, $limit ) = $self->{node}->@{qw(high high_limit)};
    $self->{locked} |= 1 << $low_register;
    return $self->_free_register( $high->{id},
        ( $limit || $self->{storage}->registers_for( $high->{id} ) ) & ~( 1 << $low_register ) );
}

sub _settle ( $state, $result, $register, $next ) {
    return if !defined $next;
    $state->place( $result->{id}, $register );
    $state->{next}{ $result->{id} } = $next;
    return;
}

sub _retire_operands ($self) {
    my ( $state, $later ) = $self->@{qw(state later)};
    for my $id ( keys $later->%* ) {
        if ( defined $later->{$id} ) { $state->{next}{$id} = $later->{$id} }
        else                         { $state->release($id) }
    }
    return;
}

sub _operand_texts ( $self, $operands ) {
    my ( $storage, $state ) = $self->@{qw(storage state)};
    my $in_memory = sub ($value) {
        return $storage->location_text( $value->{id}, $state->{slot_of}{ $value->{id} },
            $value->bytes );
    };
    return operand_texts( $self->{node}, $operands, $state->{register_of}, $storage, $in_memory );
}

sub allocate_instruction ( $storage, $state, $node ) {
    my %later;
    @later{ $node->{uses}->@* } = $node->{next}->@*;
    my $self = bless {
        storage => $storage,
        state   => $state,
        node    => $node,
        later   => \%later,    # for each operand, its next read after this
        locked  => 0,
        },
        __PACKAGE__;

    $self->_prefer_lea if $node->{or_lea};
    $node = $self->{node};
    my @operands = $self->_arrange;
    $self->_bring_operands( \@operands );
    my @texts = $storage->{is_trial} ? () : $self->_operand_texts( \@operands );
    my $mask  = $node->{mask} && $state->{register_of}{ $node->{mask}{id} };

    my $result = $node->{result};
    my $register
        = $node->{tied} ? $self->_tied_register( $operands[0] )
        : $result       ? $self->_untied_register( $result->{id} )
        :                 undef;
    my $high = $node->{high} && $self->_high_register($register);
    $self->_retire_operands;
    _settle( $state, $result, $register, $node->{result_next} );
    _settle( $state, $node->{high}, $high, $node->{high_next} ) if defined $high;
    return if $storage->{is_trial};
    return $storage->emit(
        defined $high
        ? product_text( $node, $high, $register, $texts[-1] )
        : instruction_text( $node, $register, $mask, @texts )
    );
}

1;
