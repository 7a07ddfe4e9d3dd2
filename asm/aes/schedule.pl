# AES's key schedule (set_key_fn) and its inverse form (prepare_fn) on AES-NI. Constant-time.
#
# With one word in all four columns ShiftRows does nothing, so aesenclast is SubWord and the
# round constant in one. That is several times quicker than aeskeygenassist.
use v5.32;
use warnings;
use experimental 'signatures';

use Offsets;
use PerlAsm;
use aes::Rounds qw(rounds_field);
use kernels::Declare;

my @ROUND_CONSTANTS = ( ( map { 1 << $_ } 0 .. 7 ), 0x1b, 0x36 );

# Each word XORed with all the words before it.
sub running_xor ($words) {
    $words ^= pslldq( $words, 4 );
    return $words ^ pslldq( $words, 8 );
}

# SubWord(RotWord(word $index)) ^ Rcon, in every column.
sub scrambled_word ( $words, $index, $step ) {
    my $rotated = pshufb( $words, byte_constant( map { 4 * $index + $_ } 1, 2, 3, 0 ) );
    return aesenclast( $rotated, constant( pack 'V', $ROUND_CONSTANTS[$step] ) );
}

sub expand_128 ( $schedule, $key ) {
    my $words = load( at($key) );
    store( at($schedule), $words );
    for my $step ( 0 .. 9 ) {
        $words = scrambled_word( $words, 3, $step ) ^ running_xor($words);
        store( at( $schedule, 16 * ( $step + 1 ) ), $words );
    }
    return;
}

# Six words a step: four in $head and two in $tail.
sub expand_192 ( $schedule, $key ) {
    my ( $head, $tail ) = ( load( at($key) ), load( at( $key, 16 ), 8 ) );
    store( at($schedule), $head );
    for my $step ( 0 .. 7 ) {
        store( at( $schedule, 24 * $step + 16 ), $tail, 8 );
        $head = scrambled_word( $tail, 1, $step ) ^ running_xor($head);
        $tail = $tail ^ pslldq( $tail, 4 ) ^ pshufd( $head, 0xff );
        store( at( $schedule, 24 * ( $step + 1 ) ), $head );
    }
    return;
}

sub expand_256 ( $schedule, $key ) {
    my ( $head, $tail ) = map { load( at( $key, $_ ) ) } 0, 16;
    store( at($schedule), $head );
    for my $step ( 0 .. 6 ) {
        store( at( $schedule, 32 * $step + 16 ), $tail );
        $head = scrambled_word( $tail, 3, $step ) ^ running_xor($head);
        $tail = aesenclast( pshufd( $head, 0xff ), zero() ) ^ running_xor($tail);
        store( at( $schedule, 32 * ( $step + 1 ) ), $head );
    }
    return;
}

sub set_key ( $schedule, $key, $key_bytes ) {
    store( rounds_field($schedule), ( $key_bytes->as(4) >> 2 ) + 6 );
    my $longer = sub {
        branch(
            $key_bytes == 32,
            [],
            sub { expand_256( $schedule, $key ) },
            sub { expand_192( $schedule, $key ) }
        );
    };
    return branch( $key_bytes == 16, [], sub { expand_128( $schedule, $key ) }, $longer );
}

# The equivalent inverse cipher's keys: reversed, with InvMixColumns on all but the outer two.
sub invert_schedule ( $inverse, $schedule ) {
    my $rounds = load_scalar( rounds_field($schedule), 4 );
    my $final  = $schedule + ( $rounds << 4 );
    my $invert = sub (@numbers) {
        store( at( $inverse, 16 * $_ ), aesimc( at( $final, -16 * $_ )->aligned ) ) for @numbers;
    };
    my $longer = sub {
        $invert->( 10, 11 );
        branch( $rounds == 14, [], sub { $invert->( 12, 13 ) } );
    };

    store( rounds_field($inverse), $rounds );
    store( at($inverse),           load( at($final) ) );
    $invert->( 1 .. 9 );
    branch( $rounds != 10, [], $longer );
    return store( at( $inverse + ( $rounds << 4 ) ), load( at($schedule) ) );
}

my @TARGETS = (
    { name => 'aes-aesni-avx', features => [qw(aesni avx)], form => 'aes-inverse-avx' },
    { name => 'aes-aesni-sse', features => ['aesni'],       form => 'aes-inverse-sse' },
);

for my $target (@TARGETS) {
    kernel_function( { $target->%*, constant_time => 1 }, 'set_key', 3, \&set_key );
    declare_form(
        name     => $target->{form},
        features => $target->{features},
        bytes    => size_of('aes_schedule'),
        decrypt  => \&invert_schedule
    );
}
write_kernels();
