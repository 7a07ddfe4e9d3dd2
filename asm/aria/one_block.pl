# ARIA's serial modes and its key schedule: constant-time, on GFNI, AES-NI or pshufb alone.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aria::BlockRounds qw(rounds_field add_round crypt_vectors);
use aria::Keys        qw(declare_forms form_for);
use bytewise::Blocks  qw(serial_kernels);
use kernels::Declare;

my @CONSTANTS = qw(
    517cc1b727220a94fe13abe8fa9a6ee0 6db14acc9e21c820ff28b1d5ef5de2b0
    db92371d2126e9700324977504e8c90e
);

# To the left, for each four round keys.
my @ROTATIONS = ( 128 - 19, 128 - 31, 61, 31, 19 );

sub rotated ( $number, $count ) {
    my @halves = ( $number, pshufd( $number, 0x4e ) );
    @halves = reverse @halves if $count > 64;
    return psllq( $halves[0], $count % 64 ) | psrlq( $halves[1], 64 - $count % 64 );
}

sub right_key_half ( $key, $key_bytes ) {
    my $half   = zero();
    my $longer = sub {
        branch(
            $key_bytes == 24,
            [ \$half ],
            sub { $half = load( at( $key, 16 ), 8 ) },
            sub { $half = load( at( $key, 16 ) ) }
        );
    };
    branch( $key_bytes != 16, [ \$half ], $longer );
    return $half;
}

# Writes a struct aria_schedule. Each size of key starts one constant further on.
sub set_key ( $schedule, $key, $key_bytes ) {
    my $constants = address_of( table( pack 'H*', join q{}, @CONSTANTS[ 0, 1, 2, 0, 1 ] ) );
    my @w         = ( right_key_half( $key, $key_bytes ), load( at($key) ) );
    for my $round ( 0 .. 2 ) {
        my $constant = at( $constants, 16 * $round - 32, $key_bytes, 2 );
        push @w, add_round( $round, $w[-2], $w[-1] ^ $constant );
    }
    @w = map { swap_lane_bytes( $_, 16 ) } @w[ 1 .. 4 ];
    for my $i ( 0 .. 16 ) {
        my $round_key = $w[ $i % 4 ] ^ rotated( $w[ ( $i + 1 ) % 4 ], $ROTATIONS[ $i / 4 ] );
        store( at( $schedule, 16 * $i ), swap_lane_bytes( $round_key, 16 ) );
    }
    return store( rounds_field($schedule), ( $key_bytes >> 2 ) + 8 );
}

serial_kernels(
    {
        primitive  => 'aria_cipher',
        form       => \&form_for,
        operations => [qw(cbc_encrypt cfb_encrypt cfb8_encrypt ofb)],
        enter      => sub ($block) {$block},
        leave      => sub ($block) {$block},
        encrypt    => sub ( $keys, $block ) { [ crypt_vectors( $keys, $block->@* ) ] },
        set_key    => \&set_key,
    },
    { name => 'aria-gfni-1way-avx512', features => [qw(gfni avx512)] },
    { name => 'aria-gfni-1way',        features => [qw(gfni avx)] },
    { name => 'aria-aesni-1way',       features => ['aesni'] },
    { name => 'aria-permute-1way',     features => ['ssse3'] },
);
declare_forms();
write_kernels();
