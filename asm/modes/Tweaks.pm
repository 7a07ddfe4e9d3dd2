# XTS's tweaks for a cipher that needs the registers itself.
#
# A batch's tweaks lie in a list on the stack, and the next batch's are made meanwhile in a second,
# so that the rounds wait for nothing. Vectors of one block leave all lists but the first to the
# general registers.
package modes::Tweaks;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);

use PerlAsm;
use modes::TweakField qw(polynomial doubled first_eight tweaks_after);

sub _lists ($self) { return $self->{in_place} ? 'list' : qw(list spare) }

# Lists from vector $start on, given the vectors of the 8 blocks before it.
sub _continue_list ( $self, $list, $start, @recent ) {
    my $next = tweaks_after(@recent);
    store( at( $list, $_ * width() ), $next->() ) for $start .. $self->{vectors} - 1;
    return;
}

# A run of under 8 blocks needs only the first 8 tweaks.
sub _first_list ( $self, $first, $blocks ) {
    my @tweaks = first_eight($first);
    store( at( $self->{list}, $_ * width() ), $tweaks[$_] ) for keys @tweaks;
    my $rest = sub { $self->_continue_list( $self->{list}, scalar @tweaks, @tweaks ) };
    return defined $blocks ? branch( $blocks >= 8, [], $rest ) : $rest->();
}

# The first list is read at once, and a vector's load would stall on two scalar stores. The bits
# that will leave each half wait in a vector of their own, off the chain of doublings.
sub _first_list_of_single_blocks ( $self, $first ) {
    my $tweak   = load($first);
    my $leaving = pshufd( $tweak, 0x13 );
    for my $i ( 0 .. $self->{vectors} - 1 ) {
        store( at( $self->{list}, 16 * $i )->aligned, $tweak );
        $tweak   = doubled( $tweak, $leaving );
        $leaving = paddd( $leaving, $leaving );
    }
    store( at( $self->{spare} )->aligned, $tweak );
    $self->{halves} = [ map { load_scalar( at( $self->{spare}, $_ ) ) } 0, 8 ];
    return;
}

sub _list_by_doubling ( $self, $list ) {
    my $halves = $self->{halves};
    for my $i ( 0 .. $self->{vectors} - 1 ) {
        store( at( $list, 16 * $i + 8 * $_ ), $halves->[$_] ) for 0, 1;
        my $carry = shift_right_signed( $halves->[1], 63 )->as(4) & polynomial();
        $halves->@* = add_wide( $halves, $halves );
        $halves->[0] ^= $carry;
    }
    return;
}

# Takes the first tweak or its memory, and the number of vectors in a batch of 8 blocks or more.
# The count of `blocks` may be given if a short run's passes stay within 8. `in_place` halves the
# room that wider vectors take, by making the next list only once a batch is done with its own.
sub new ( $package, $first, $vectors, %how ) {
    croak 'XTS in wide vectors needs a batch of 8 blocks'
        if width() > 16 && $vectors * width() < 128;
    my $self
        = bless { vectors => $vectors, halves => [], in_place => $how{in_place} && width() > 16 },
        $package;
    $self->{$_} = address_of( scratch( $vectors * width() ) ) for $self->_lists;
    if   ( width() == 16 ) { $self->_first_list_of_single_blocks($first) }
    else                   { $self->_first_list( $first, $how{blocks} ) }
    return $self;
}

# What a loop must carry.
sub carried ($self) {
    return ( map { \$self->{$_} } $self->_lists ), $self->{halves};
}

# The tweaks of a pass's vector $i.
sub of ( $self, $i ) { return at( $self->{list}, $i * width() )->aligned }

sub _is_batch ( $self, $pass ) { return $pass->vectors == $self->{vectors} && !$pass->is_masked }

sub _next_list ( $self, $list ) {
    return $self->_list_by_doubling($list) if $self->{halves}->@*;
    my @recent
        = map { load( $self->of($_) ) } $self->{vectors} - 8 * 16 / width() .. $self->{vectors} - 1;
    return $self->_continue_list( $list, 0, @recent );
}

sub look_ahead ( $self, $pass ) {
    $self->_next_list( $self->{spare} ) if $self->_is_batch($pass) && !$self->{in_place};
    return;
}

# The passes after the last batch add up to less than one, so they walk along its list.
sub advance ( $self, $pass ) {
    if ( !$self->_is_batch($pass) ) {
        $self->{list} += $pass->is_masked ? $pass->bytes_left : 16 * $pass->blocks;
    }
    elsif ( $self->{in_place} ) { $self->_next_list( $self->{list} ) }
    else                        { $self->@{qw(list spare)} = $self->@{qw(spare list)} }
    return;
}

# The tweak of the first block that no pass has taken.
sub current ($self) { return load( at( $self->{list} ), 16 ) }

1;
