# AES a block at a time on plain SSE2, and its key schedule. Constant-time. The keys are the
# schedule itself.
#
# Only the S-box is sliced, and that needs no transposition: the block shifted right by i has
# plane i in each byte's lowest bit, and what the circuit makes of the other bits is dropped.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aes::Block     qw(shift_step each_byte mix_block);
use aes::Expansion qw(set_key_body);
use aes::Rounds    qw(rounds_field);
use aes::SlicedBox qw(substitute_planes missing_nots);
use kernels::Declare;
use modes::Words qw(word_kernel);

sub sub_bytes ( $direction, $block ) {
    my @planes = substitute_planes( $direction, $block, map { psrlw( $block, $_ ) } 1 .. 7 );
    my @bits   = map { $_ & each_byte(1) } @planes;
    for my $distance ( 1, 2, 4 ) {
        my $raised = sub ($x) { $distance == 1 ? paddb( $x, $x ) : psllw( $x, $distance ) };
        @bits = map { $bits[ 2 * $_ ] | $raised->( $bits[ 2 * $_ + 1 ] ) } 0 .. @bits / 2 - 1;
    }
    return $bits[0] ^ missing_nots($direction);
}

# The rows in $mask come from the columns that pshufd's $order picks.
sub move_rows ( $block, $mask, $order ) {
    my $moving = $block & constant( pack 'V', $mask );
    return $block ^ $moving ^ pshufd( $moving, $order );
}

sub shift_and_substitute ( $direction, $block ) {
    $block = move_rows( $block, 0xffff0000, 0x4e );
    $block = move_rows( $block, 0xff00ff00, $direction eq 'encrypt' ? 0x39 : 0x93 );
    return subroutine( "aes_planes_$direction", sub ($own) { sub_bytes( $direction, $own ) },
        $block );
}

sub crypt_block ( $direction, $schedule, $block ) {
    my $rounds = load_scalar( rounds_field($schedule), 4 );
    my $key    = $direction eq 'encrypt' ? $schedule : $schedule + ( $rounds << 4 )->as(8);
    my $step   = 16 * shift_step($direction);
    my $round  = sub {
        $key += $step;
        $block = shift_and_substitute( $direction, $block );
        $block
            = $direction eq 'encrypt'
            ? mix_block( $direction, $block ) ^ at($key)->aligned
            : mix_block( $direction, $block ^ at($key)->aligned );
    };
    $block ^= at($key)->aligned;
    repeat( $rounds - 1, [ \$key, \$block ], $round );
    return shift_and_substitute( $direction, $block ) ^ at( $key, $step )->aligned;
}

my %KERNEL
    = ( name => 'aes-planes-sse2', primitive => 'aes_cipher', features => [], constant_time => 1 );

word_kernel(
    %KERNEL,
    operations  => [qw(ecb_encrypt ecb_decrypt cbc_encrypt cfb_encrypt ofb)],
    block_bytes => 16,
    ways        => 1,
    load        => sub ($memory) { load($memory) },
    store       => sub ( $memory, $block ) { store( $memory, $block ) },
    encrypt     => sub ( $keys,   $words ) { [ crypt_block( 'encrypt', $keys, $words->@* ) ] },
    decrypt     => sub ( $keys,   $words ) { [ crypt_block( 'decrypt', $keys, $words->@* ) ] },
);
kernel_function( \%KERNEL, 'set_key', 3,
    set_key_body( sub ( $addend, $block ) { $addend ^ sub_bytes( 'encrypt', $block ) } ) );
write_kernels();
