# The arm of a branch that wipes after itself.
package PerlAsm::Allocator::Apart;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(any);

use PerlAsm::Allocator::Location qw(is_register slot_offset);
use PerlAsm::Frame               qw(zero_register zero_stores parts_to_wipe);
use PerlAsm::Registers           qw(registers_in);

our @EXPORT_OK = qw(allocate_apart);

sub _end_line ($storage) { return $storage->{slot_bytes} = $storage->{slot_bytes} + 63 & ~63 }

# $allocate emits the arm, and leaves the live values as $layout has them. Those stay for the kernel
# to wipe, and so do all the arm's slots if one is among them.
sub allocate_apart ( $storage, $layout, $allocate ) {
    my ( $used, $slots, $start ) = ( $storage->@{qw(used slots)}, _end_line($storage) );

    $storage->{used}  = 0;
    $storage->{slots} = { map { $_ => [ $slots->{$_}->@* ] } keys $slots->%* };
    $allocate->();

    my $dead = $storage->{used} & $storage->{set_of}{vector} & ~$used & ~$layout->{taken};
    $storage->{used} = $used | $storage->{used} & ~$dead;
    $storage->emit( map { zero_register($_) } registers_in($dead) );

    my ($zero) = registers_in($dead);
    my @bounds = map { $storage->{slots_offset} + $_ } $start, _end_line($storage);
    my @parts  = parts_to_wipe( @bounds, $storage->{wiped}->@* );
    return
        if !defined $zero
        || any { !is_register($_) && slot_offset($_) >= $start } keys $layout->{holder}->%*;
    $storage->emit( map { zero_stores( $zero, $storage->{frame_base}, $_->@*, $storage->{widest} ) }
            @parts );
    $storage->{slots} = $slots;
    $storage->{wiped} = [ $storage->{wiped}->@*, @parts ];
    return;
}

1;
