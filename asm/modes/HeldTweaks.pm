# XTS's tweaks in registers, for a cipher that leaves room for them and ends a run in one `exact`
# pass. The methods are those of modes::Tweaks, but for `current`.
package modes::HeldTweaks;
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(tail);

use PerlAsm;
use modes::TweakField qw(first_eight tweaks_after);

sub new ( $package, $first, $vectors ) {
    my @eight = first_eight($first);
    my $next  = tweaks_after(@eight);
    return bless { list => [ @eight, map { $next->() } @eight + 1 .. $vectors ] }, $package;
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

1;
