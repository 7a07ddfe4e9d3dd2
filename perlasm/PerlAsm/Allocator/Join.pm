# Decides where values sit at a point that several paths reach, and takes a path there.
package PerlAsm::Allocator::Join;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::Allocator::Shuffle qw(shuffle);
use PerlAsm::Allocator::State;

our @EXPORT_OK = qw(lay_out arrive sources_of);

sub sources_of ( $variables, $sources ) {
    return { map { $variables->[$_] => $sources->[$_] } keys $variables->@* };
}

# Leaves a value where it is, as far as the layout allows.
sub _keep ( $storage, $state, $layout, $id, $how ) {
    my $source   = $how->{sources}{$id} // $id;
    my $register = $state->{register_of}{$source};
    my $slot     = $state->{slot_of}{$source};
    my $allowed  = ~( $layout->{taken} | $how->{barred} );
    my $resident = $how->{resident};

    $allowed &= $resident->{$id} ? $storage->{prefers}[$id] || ~0 : 0 if $resident;
    $layout->place( $id, $register ) if defined $register && $allowed >> $register & 1;

    # A variable has one place, or each change to it would have to be written twice.
    return
        if $source != $id && ( $resident ? $resident->{$id} : exists $layout->{register_of}{$id} );
    $layout->place( $id, $slot ) if $slot && !exists $layout->{holder}{$slot};
    return;
}

sub _complete ( $storage, $state, $layout, $id, $how ) {
    my $in_memory = $layout->{slot_of}{$id} || $storage->{constants}{$id};
    my $free      = $storage->registers_for($id) & ~$layout->{taken} & ~$how->{barred};
    my $wants_one = $how->{resident} ? $how->{resident}{$id} : !$in_memory;

    if ( $wants_one && $free && !exists $layout->{register_of}{$id} ) {
        $layout->place( $id, $storage->choose_register( $id, $free ) );
    }
    my $wants_backing = $how->{crowded}{ $storage->{classes}[$id] } && !exists $how->{sources}{$id};
    if ( !$in_memory && ( $wants_backing || !exists $layout->{register_of}{$id} ) ) {
        $layout->place( $id, $storage->choose_slot( $id, $layout->{holder}, $state->{holder} ) );
    }
    return;
}

# A layout for the live values that is close to the present state. It may be told:
#   sources   for each variable, the value that it now takes
#   resident  which values get a register; without this, those that have one keep it
#   barred    registers to leave empty
#   crowded   classes whose unchanging values get a slot as well, to be evicted for free
sub lay_out ( $storage, $state, $live, %how ) {
    my $layout  = PerlAsm::Allocator::State->new;
    my $sources = $how{sources} //= {};
    my @ids = sort { exists $sources->{$a} <=> exists $sources->{$b} || $a <=> $b } keys $live->%*;

    $how{barred} //= 0;
    _keep( $storage, $state, $layout, $_, \%how ) for @ids;
    my @choosy_first
        = ( ( grep { $storage->{prefers}[$_] } @ids ), grep { !$storage->{prefers}[$_] } @ids );
    _complete( $storage, $state, $layout, $_, \%how ) for @choosy_first;
    for my $id ( grep { exists $sources->{$_} } @ids ) {
        $storage->{homes}{$id} = $layout->{register_of}{$id} // $layout->{slot_of}{$id};
    }
    return $layout;
}

# Emits the moves from the state to the layout, and to any further locations in %more.
sub arrive ( $storage, $state, $layout, $sources, %more ) {
    my $holder = $layout->{holder};
    my %wanted = map { $_ => $sources->{ $holder->{$_} } // $holder->{$_} } keys $holder->%*;
    return shuffle( $storage, $state, { %wanted, %more } );
}

1;
