# Moves many values at once, so that two paths meet with everything in the same place.
package PerlAsm::Allocator::Shuffle;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(first min);

use PerlAsm::Allocator::Location qw(is_register);

our @EXPORT_OK = qw(shuffle);

sub _is_settled ( $self, $location ) {
    return exists $self->{wanted}{$location} && !exists $self->{pending}{$location};
}

# Whether overwriting a location would lose a value that is still to be delivered.
sub _is_last_copy ( $self, $location ) {
    my $id = $self->{holder}{$location} // return 0;
    return
           $self->{owed}{$id}
        && keys $self->{copies}{$id}->%* == 1
        && !$self->{storage}{constants}{$id};
}

sub _forget ( $self, $location ) {
    my $id = delete $self->{holder}{$location} // return;
    delete $self->{copies}{$id}{$location};
    return;
}

sub _move ( $self, $id, $to, $from ) {
    $self->{storage}->move( $id, $to, $from );
    $self->_forget($to);
    $self->{holder}{$to} = $id;
    $self->{copies}{$id}{$to} = 1;
    return;
}

sub _registers_like ( $self, $id ) {
    my $storage = $self->{storage};
    return $storage->{order}{ $storage->{classes}[$id] }->@*;
}

sub _spare_register ( $self, $id ) {
    return
        first { !$self->_is_settled($_) && !$self->_is_last_copy($_) } $self->_registers_like($id);
}

sub _spare_slot ( $self, $id ) {
    return $self->{storage}->choose_slot( $id, $self->@{qw(holder wanted)} );
}

# With no register to spare, one is emptied and owed its value again.
sub _borrow_register ( $self, $id ) {
    my ($register) = $self->_registers_like($id);
    my $tenant = $self->{holder}{$register};
    if ( $self->_is_settled($register) ) {
        $self->{pending}{$register} = 1;
        $self->{owed}{$tenant}++;
    }
    $self->_move( $tenant, $self->_spare_slot($tenant), $register )
        if $self->_is_last_copy($register);
    return $register;
}

# The destination is forgotten first, lest its old value's only other copy be taken for spare.
sub _deliver ( $self, $id, $to ) {
    $self->_forget($to);
    my $from = min keys( ( $self->{copies}{$id} // {} )->%* );
    if ( !is_register($to) && !( defined $from && is_register($from) ) ) {
        my $by_way_of = $self->_spare_register($id) // $self->_borrow_register($id);
        $self->_move( $id, $by_way_of, $from );
        $from = $by_way_of;
    }
    return $self->_move( $id, $to, $from );
}

# Breaks a cycle. A spare slot is held first, so that borrowing a register cannot pick it too.
sub _set_aside ( $self, $location ) {
    my $id = $self->{holder}{$location};
    my $to = $self->_spare_register($id) // $self->_spare_slot($id);
    return $self->_deliver( $id, $to ) if is_register($to);
    local $self->{wanted}{$to} = $id;
    return $self->_deliver( $id, $to );
}

# $wanted maps each location to the id of the value that must end up there.
sub shuffle ( $storage, $state, $wanted ) {
    my ( $holder, $pending ) = ( { $state->{holder}->%* }, {} );
    my $self = bless {
        storage => $storage,
        wanted  => { $wanted->%* },
        holder  => $holder,
        pending => $pending,
        },
        __PACKAGE__;

    $self->{copies}{ $holder->{$_} }{$_} = 1 for keys $holder->%*;
    for my $location ( grep { ( $holder->{$_} // -1 ) != $wanted->{$_} } keys $wanted->%* ) {
        $pending->{$location} = 1;
        $self->{owed}{ $wanted->{$location} }++;
    }

    # Slots come first, while there are still registers to pass through.
    while ( my @locations = sort { $b <=> $a } keys $pending->%* ) {
        my $to = ( first { !$self->_is_last_copy($_) } @locations ) // $locations[0];
        my $id = $wanted->{$to};
        if ( ( $holder->{$to} // -1 ) != $id ) {
            $self->_set_aside($to) if $self->_is_last_copy($to);
            $self->_deliver( $id, $to );
        }
        delete $pending->{$to};
        $self->{owed}{$id}--;
    }
    return;
}

1;
