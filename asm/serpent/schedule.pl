# Serpent's key schedule (set_key_fn), and its forms for two-input logic (prepare_fn).
# Constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use Offsets;
use PerlAsm;
use kernels::Declare;
use serpent::Rounds qw(substitute key_corrections);

my $GOLDEN_RATIO = 0x9e3779b9;

# A short key is followed by a 1 and zeroes.
sub padded_key ( $key, $key_bytes ) {
    my $word  = sub ($i) { load_scalar( at( $key, 4 * $i ), 4 ) };
    my @words = ( ( map { $word->($_) } 0 .. 3 ), map { scalar_constant( $_, 4 ) } 1, 0, 0, 0 );
    branch(
        $key_bytes > 16,
        [ \@words ],
        sub { @words[ 4 .. 6 ] = ( $word->(4), $word->(5), $words[4] ) }
    );
    branch( $key_bytes > 24, [ \@words ], sub { @words[ 6, 7 ] = ( $word->(6), $word->(7) ) } );
    return @words;
}

sub set_key ( $schedule, $key, $key_bytes ) {
    my @recent    = padded_key( $key, $key_bytes );
    my $salt      = scalar_constant( $GOLDEN_RATIO, 4 );
    my $round_key = sub ($r) {
        for my $i ( 4 * $r .. 4 * $r + 3 ) {
            push @recent, rotate_left( xor_all( $salt ^ $i, @recent[ 0, 3, 5, 7 ] ), 11 );
            shift @recent;
        }
        my @words = substitute( sprintf( 's%d', ( 3 - $r ) % 8 ), @recent[ 4 .. 7 ] );
        store( at( $schedule, 16 * $r + 4 * $_ ), $words[$_] ) for 0 .. 3;
    };
    my $index = scalar_constant( 0, 4 );
    do_while(
        [ \( $schedule, $salt, $index ), \@recent ],
        sub {
            $round_key->($_) for 0 .. 7;
            $schedule += 8 * 16;
            $index    += 32;
            $salt = $index ^ $GOLDEN_RATIO;
            return $index != 128;
        }
    );
    return $round_key->(0);
}

sub correct_keys ($direction) {
    my @corrections = unpack '(a16)*', key_corrections($direction);
    return sub ( $keys, $schedule ) {
        store( at( $keys, 16 * $_ ),
            constant( $corrections[$_] ) ^ at( $schedule, 16 * $_ )->aligned )
            for keys @corrections;
    };
}

kernel_function( { name => 'serpent-oneblock-x64', features => [], constant_time => 1 },
    'set_key', 3, \&set_key );
declare_form(
    name     => 'serpent-corrected',
    features => [],
    bytes    => size_of('serpent_schedule'),
    map { $_ => correct_keys($_) } qw(encrypt decrypt)
);
write_kernels();
