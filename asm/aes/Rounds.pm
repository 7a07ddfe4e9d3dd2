# AES's rounds on AES-NI and VAES, for any number of vectors of any width.
package aes::Rounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;

our @EXPORT_OK = qw(
    rounds_field round_keys round_key holding_keys apply_round middle_rounds last_round
    finish_rounds crypt_vectors
);

sub rounds_field ($schedule) {
    return at( $schedule, offset_of( 'aes_schedule', 'rounds' ) )->public;
}

my %ROUND      = ( encrypt => \&aesenc,     decrypt => \&aesdec );
my %LAST_ROUND = ( encrypt => \&aesenclast, decrypt => \&aesdeclast );

# A schedule as the rounds see it. Keys are counted from its start, or back from its end, where
# all key sizes are alike.
sub round_keys ($schedule) {
    my $rounds = load_scalar( rounds_field($schedule), 4 );
    return { start => $schedule, end => $schedule + ( $rounds << 4 )->as(8), rounds => $rounds };
}

# Key $index as an operand; -1 is the last.
sub round_key ( $keys, $index ) {
    return $keys->{held}[$index]->as( width() ) if $keys->{held};
    my $key
        = $index < 0 ? at( $keys->{end}, 16 * ( $index + 1 ) ) : at( $keys->{start}, 16 * $index );
    return $key->aligned->splat(16);
}

# Runs a loop with the keys in registers, if there are 32. On Zen 5 a broadcast to 512 bits takes a
# turn on the ports of AES, which costs a tenth of the speed.
sub holding_keys ( $keys, $loop ) {
    return $loop->() if !has('avx512');
    local $keys->{held} = [ map { load( round_key( $keys, $_ ) ) } 0 .. 13, -1 ];
    return $loop->();
}

sub _shared ( $key, @vectors ) { return @vectors > 1 ? load($key) : $key }

sub apply_round ( $direction, $key, @vectors ) {
    $key = _shared( $key, @vectors );
    return map { $ROUND{$direction}->( $_, $key ) } @vectors;
}

# Every round after the first $done and before the last. $done is at most 9, or 13 for AES-256.
sub middle_rounds ( $direction, $keys, $done, @vectors ) {
    return @vectors if $done == 13;
    my $rounds = sub (@indices) {
        @vectors = apply_round( $direction, round_key( $keys, $_ ), @vectors ) for @indices;
    };
    $rounds->( $done + 1 .. 9 );
    branch(
        $keys->{rounds} > 10,
        [ \@vectors ],
        sub {
            $rounds->( 10, 11 );
            branch( $keys->{rounds} > 12, [ \@vectors ], sub { $rounds->( 12, 13 ) } );
        }
    );
    return @vectors;
}

sub last_round ( $direction, $key, $vector ) { return $LAST_ROUND{$direction}->( $vector, $key ) }

sub finish_rounds ( $direction, $keys, $done, @vectors ) {
    @vectors = middle_rounds( $direction, $keys, $done, @vectors );
    my $key = _shared( round_key( $keys, -1 ), @vectors );
    return map { last_round( $direction, $key, $_ ) } @vectors;
}

sub crypt_vectors ( $direction, $keys, @vectors ) {
    my $whitening = _shared( round_key( $keys, 0 ), @vectors );
    return finish_rounds( $direction, $keys, 0, map { $_ ^ $whitening } @vectors );
}

1;
