# Where each live value is at one point of a function: in a register, a stack slot, or both.
# A constant may be in neither.
package PerlAsm::Allocator::State;
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm::Allocator::Location qw(is_register);

sub new ($package) {
    return bless { register_of => {}, slot_of => {}, holder => {}, taken => 0, next => {} },
        $package;
}

sub clone ($self) {
    my %copy = map { $_ => ref $self->{$_} ? { $self->{$_}->%* } : $self->{$_} } keys $self->%*;
    return bless \%copy, ref $self;
}

sub place ( $self, $id, $location ) {
    $self->{holder}{$location} = $id;
    if ( is_register($location) ) {
        $self->{register_of}{$id} = $location;
        $self->{taken} |= 1 << $location;
    }
    else {
        $self->{slot_of}{$id} = $location;
    }
    return $location;
}

sub leave_register ( $self, $id ) {
    my $register = delete $self->{register_of}{$id} // return;
    delete $self->{holder}{$register};
    $self->{taken} &= ~( 1 << $register );
    return;
}

sub release ( $self, $id ) {
    $self->leave_register($id);
    delete $self->{next}{$id};
    my $slot = delete $self->{slot_of}{$id} // return;
    delete $self->{holder}{$slot};
    return;
}

# Keeps the values of a liveness map alone, and takes their next reads from it.
sub narrow_to ( $self, $live ) {
    my @dead = grep { !exists $live->{$_} } values $self->{holder}->%*;
    $self->release($_) for @dead;
    $self->{next} = { $live->%* };
    return $self;
}

1;
