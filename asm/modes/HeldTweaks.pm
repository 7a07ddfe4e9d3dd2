# XTS's tweaks in registers, for a cipher that leaves room for them and ends a run in one `exact`
# pass. The methods are those of modes::Tweaks, with `later` for `current`.
package modes::HeldTweaks;
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(tail);

use PerlAsm;
use modes::TweakField qw(times_power_of_x first_eight tweaks_after);

# A run of up to 8 blocks needs only the first 8 tweaks.
sub new ( $package, $first, $vectors, $blocks ) {
    my @eight = first_eight($first);
    my @rest  = (undef) x ( $vectors - @eight );
    my $next  = tweaks_after(@eight);
    branch(
        $blocks > 8,
        [ \@rest ],
        sub { $_ = $next->() for @rest },
        sub { $_ = zero()    for @rest }
    );
    return bless { list => [ @eight, @rest ] }, $package;
}

sub carried ($self) { return $self->{list} }

sub of ( $self, $i ) { return $self->{list}[$i] }

sub look_ahead ( $self, $pass ) {
    return if $pass->is_masked;
    my $next = tweaks_after( tail( 8 * 16 / width(), $self->{list}->@* ) );
    $self->{spare} = [ map { $next->() } $self->{list}->@* ];
    return;
}

sub advance ( $self, $pass ) {
    $self->{list}->@* = $self->{spare}->@* if !$pass->is_masked;
    return;
}

# The tweak that lies $blocks, less than a batch, into the next pass.
sub later ( $self, $blocks ) {
    my ($powers) = at_width( 16, sub { broadcast( $blocks, 8 ) } );
    return times_power_of_x( $self->{list}[0]->as(16),
        $powers, psubq( constant( pack 'Q<', 64 ), $powers ) );
}

1;
