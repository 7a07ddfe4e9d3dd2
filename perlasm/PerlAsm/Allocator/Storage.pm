# A function's registers and stack slots: choosing one for a value, and moving between them.
package PerlAsm::Allocator::Storage;
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(first);

use PerlAsm::Allocator::Location qw(is_register slot_at slot_offset);
use PerlAsm::Recorder            qw(fail);
use PerlAsm::Registers           qw(allocation_order register_name register_set);
use PerlAsm::Syntax              qw(pointer_to memory_text);
use PerlAsm::Target              qw(has);

my $HIGH_BYTE_ABLE = register_set(qw(rax rbx rcx rdx));

sub new ( $package, $function ) {
    my $self = bless {
        $function->%{qw(classes sizes constants becomes prefers frame_base scratch_offset widest)},
        slots_offset => $function->{scratch_offset} + $function->{scratch_bytes},
        vector_move  => has('avx512') ? 'vmovdqa64' : has('avx') ? 'vmovdqa' : 'movaps',
        slot_bytes   => 0,

        slots        => {},    # by size
        homes        => {},    # by variable, its location at its join
        reserved     => {},    # the homes of the variables of the loops that we are in
        reserved_set => 0,     # the registers among them
        contested    => $function->{contested} // 0,    # registers that some instructions must have
        used         => 0,
        wiped        => [],
        code         => [],
        cold_code    => [],
    }, $package;

    for my $class (qw(scalar vector mask)) {
        $self->{order}{$class}
            = [ allocation_order( $class, has('avx512'), $function->{frame_base} ) ];
        $self->{set_of}{$class} |= 1 << $_ for $self->{order}{$class}->@*;
    }
    $self->{contested} |= $HIGH_BYTE_ABLE
        if first { ( $_ // 0 ) == $HIGH_BYTE_ABLE } $self->{prefers}->@*;
    return $self;
}

# A copy to try an allocation on, whose code is thrown away.
sub for_trial ($self) {
    my %slots = map { $_ => [ $self->{slots}{$_}->@* ] } keys $self->{slots}->%*;
    return bless {
        $self->%*,
        slots     => \%slots,
        homes     => { $self->{homes}->%* },
        code      => [],
        cold_code => [],
        is_trial  => 1,
        },
        ref $self;
}

sub registers_for ( $self, $id ) { return $self->{set_of}{ $self->{classes}[$id] } }

sub emit ( $self, @lines ) {
    push $self->{code}->@*, @lines;
    return;
}

# Where the value will have to be when it becomes a variable, or -1.
sub home_of ( $self, $id ) {
    for ( 1 .. 4 ) {
        $id = $self->{becomes}[$id] // last;
        return $self->{homes}{$id} if exists $self->{homes}{$id};
    }
    return -1;
}

sub choose_register ( $self, $id, $free ) {
    my $register = $self->home_of($id);
    if ( $register < 0 || !is_register($register) || !( $free >> $register & 1 ) ) {
        $free     = $free & ( $self->{prefers}[$id] || ~$self->{contested} ) || $free;
        $free     = $free & ~$self->{reserved_set}                           || $free;
        $register = first { $free >> $_ & 1 } $self->{order}{ $self->{classes}[$id] }->@*;
    }
    $self->{used} |= 1 << $register;
    return $register;
}

# A slot that is a key of none of the given hashes.
sub choose_slot ( $self, $id, $taken, $also_taken = {} ) {
    my $bytes = $self->{sizes}[$id];
    my $slots = $self->{slots}{$bytes} //= [];
    my $home  = $self->home_of($id);
    return $home
        if !is_register($home)
        && !exists $taken->{$home}
        && !exists $also_taken->{$home}
        && first { $_ == $home } $slots->@*;

    my $reserved = $self->{reserved};
    my $slot     = first { !exists $taken->{$_} && !exists $also_taken->{$_} && !$reserved->{$_} }
        $slots->@*;
    return $slot if $slot;

    my $offset = ( $self->{slot_bytes} + $bytes - 1 ) & ~( $bytes - 1 );
    $self->{slot_bytes} = $offset + $bytes;
    push $slots->@*, slot_at($offset);
    return $slots->[-1];
}

# An undefined location is a constant's own place in memory.
sub location_text ( $self, $id, $location, $bytes = $self->{sizes}[$id] ) {
    if ( !defined $location ) {
        my $home = $self->{constants}{$id} // fail('the allocator has lost a value');
        return memory_text( $home, $bytes, {}, $self );
    }
    return register_name( $location, $bytes ) if is_register($location);
    return pointer_to( $bytes, $self->{frame_base},
        $self->{slots_offset} + slot_offset($location) );
}

sub move ( $self, $id, $to, $from ) {
    return if $self->{is_trial};
    my $class    = $self->{classes}[$id];
    my $mnemonic = $class eq 'vector' ? $self->{vector_move} : $class eq 'mask' ? 'kmovq' : 'mov';
    $self->{used} |= 1 << $to if is_register($to);
    return $self->emit( "$mnemonic " . join ', ', map { $self->location_text( $id, $_ ) } $to,
        $from );
}

1;
