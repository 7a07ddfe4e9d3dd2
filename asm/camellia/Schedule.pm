# Camellia's key schedule (RFC 3713), around whichever code for the rounds a kernel brings. It
# writes the struct camellia_schedule of provider/primitives/block/camellia.h.
package camellia::Schedule;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use camellia::Algebra qw(sbox_constant);

our @EXPORT_OK = qw(set_key group_count_field);

my @SIGMAS = qw(
    a09e667f3bcc908b b67ae8584caa73b2 c6ef372fe94f82be
    54ff53a5f1d36f1c 10e527fade682d1d b05688c2b3e6c1fd
);

# Each pair of subkeys is one of the four 128-bit keys, rotated left. One pair is of two.
my @SHORT_PAIRS = qw(L0 A0 L15 A15 A30 L45 A45/L60 A60 L77 L94 A94 L111 A111);
my @LONG_PAIRS  = qw(L0 B0 R15 A15 R30 B30 L45 A45 L60 R60 B60 L77 A77 R94 A94 L111 B111);

sub group_count_field ($schedule) {
    return at( $schedule, offset_of( 'camellia_schedule', 'groups' ) )->public;
}

sub _write_subkeys ( $schedule, $keys, @pairs ) {
    my %swapped = map { $_ => pshufd( $keys->{$_}, 0x4e ) } sort keys $keys->%*;
    my $rotated = sub ( $name, $count ) {
        my @halves = ( $keys->{$name}, $swapped{$name} );
        return $halves[0]         if $count == 0;
        @halves = reverse @halves if $count > 64;
        return psllq( $halves[0], $count % 64 ) | psrlq( $halves[1], 64 - $count % 64 );
    };
    for my $i ( keys @pairs ) {
        my @parts = map { $rotated->( substr( $_, 0, 1 ), substr $_, 1 ) } split m{/}x, $pairs[$i];
        store( at( $schedule, 16 * $i ), @parts > 1 ? shufps( @parts, 0xe4 ) : $parts[0] );
    }

    # Nothing of an earlier, longer key may stay.
    store( at( $schedule, 16 * $_ ), zero() ) for @pairs .. $#LONG_PAIRS;
    return store( group_count_field($schedule), scalar_constant( ( @pairs - 1 ) / 4 ) );
}

sub _halves_at ($memory) {
    return map { swap_bytes( load_scalar( $memory->plus($_) ) ) } 0, 8;
}

sub _joined (@halves) {
    return punpcklqdq( map { to_vector($_) } @halves );
}

# The body of a set_key_fn. $rounds has a half of the state in some linear form of its own:
#   enter  sub ($scalar) gives that form
#   add_f  sub ($addend, $half, @bytes) adds F of the half plus a constant, most significant first
#   leave  sub (@halves) gives both as one vector
sub set_key ( $rounds, $schedule, $key, $key_bytes ) {
    my @plain_kl = _halves_at( at($key) );
    my @kl       = map { $rounds->{enter}->($_) } @plain_kl;
    my %keys     = ( L => _joined(@plain_kl) );

    my $sum = sub ( $one, $other ) {
        return map { $one->[$_] ^ $other->[$_] } 0, 1;
    };
    my $two_rounds = sub ( $pair, @halves ) {
        for my $read ( 0, 1 ) {
            my @sigma = unpack 'C*', pack 'H*', $SIGMAS[ 2 * $pair + $read ];
            $halves[ 1 - $read ] = $rounds->{add_f}
                ->( @halves[ 1 - $read, $read ], map { $sigma[$_] ^ sbox_constant($_) } 0 .. 7 );
        }
        return \@halves;
    };
    my $key_a = sub (@halves) { $two_rounds->( 1, $sum->( $two_rounds->( 0, @halves ), \@kl ) ) };

    my $short = sub {
        _write_subkeys( $schedule, { %keys, A => $rounds->{leave}->( $key_a->(@kl)->@* ) },
            @SHORT_PAIRS );
    };
    my $long = sub {
        my @plain = map { swap_bytes( load_scalar($_) ) } at( $key, 16 ),
            at( $key, -8, $key_bytes );
        $plain[1] ^= select_if( $key_bytes == 24, -1, 0 );
        my @kr    = map { $rounds->{enter}->($_) } @plain;
        my $ka    = $key_a->( $sum->( \@kl, \@kr ) );
        my $kb    = $two_rounds->( 2, $sum->( $ka, \@kr ) );
        my %mixed = ( A => $rounds->{leave}->( $ka->@* ), B => $rounds->{leave}->( $kb->@* ) );
        _write_subkeys( $schedule, { %keys, %mixed, R => _joined(@plain) }, @LONG_PAIRS );
    };
    return branch( $key_bytes == 16, [], $short, $long );
}

1;
