# DES's key schedule, in constant time: set_key_fn, writing a struct des_schedule.
#
# Every bit of a round key is some bit of the key, so PC-1, the rotations and PC-2 become one choice
# of byte and one test of a bit, made for 16 bytes at once.
use v5.32;
use warnings;
use experimental 'signatures';

use Offsets;
use PerlAsm;
use des::Schedule qw(boxes_by_byte);
use des::Standard qw(permuted_choice_1 box_key_bit key_rotation);
use kernels::Declare;

# For each of 16 bytes, all ones if that bit of the key is set. A 0 in place of a bit gives zero.
sub test_bits ( $key, @numbers ) {
    my $bytes = pshufb( $key, byte_constant( map { $_ ? $_ - 1 >> 3 : 0x80 } @numbers ) );
    my $bits  = byte_constant( map { 0x80 >> ( $_ - 1 ) % 8 } @numbers );
    return pcmpeqb( $bytes & $bits, $bits );
}

sub key_bit ( $round, $box, $bit ) {
    my $index = box_key_bit( $box, $bit ) - 1;
    return permuted_choice_1( $index - $index % 28 + ( $index + key_rotation($round) ) % 28 + 1 );
}

sub two_round_keys ( $key, @rounds ) {
    my $sum;
    for my $bit ( reverse 0 .. 5 ) {
        my @numbers;
        for my $round (@rounds) {
            push @numbers, map { key_bit( $round, $_, $bit ) } boxes_by_byte();
        }
        my $tested = test_bits( $key, @numbers );
        $sum = $sum ? psubb( paddb( $sum, $sum ), $tested ) : pabsb($tested);
    }
    return $sum;
}

sub half ( $key, $half ) {
    my @numbers = ( ( reverse map { permuted_choice_1( 28 * $half + $_ ) } 1 .. 28 ), (0) x 4 );
    my ( $low, $high ) = map { pmovmskb( test_bits( $key, splice @numbers, 0, 16 ) ) } 0, 1;
    return $high << 16 | $low;
}

sub store_keys ( $round_keys, @pairs ) {
    my @padded  = ( zero(), @pairs, zero() );
    my @between = map { palignr( $padded[ $_ + 1 ], $padded[$_], 8 ) } 0 .. @pairs;
    for my $i ( keys @pairs ) {
        my $place = at( $round_keys, 16 * $i );
        store( $place, $pairs[$i] );
        store( $place->plus( offset_of( 'des_schedule', 'key_changes' ) ),
            $between[$i] ^ $between[ $i + 1 ] );
    }
    return;
}

sub set_key ( $schedule, $key_bytes, $size ) {
    my $passes = select_if( $size == 8, 1, 3 );
    my $pass   = scalar_constant(0);
    store( at( $schedule, offset_of( 'des_schedule', 'passes' ) ), $passes );

    my $expand = sub {
        my $offset = $pass << 3;
        my $key    = load( at( $key_bytes, 0, select_if( $offset == $size, 0, $offset ) ), 8 );
        my @pairs  = map { two_round_keys( $key, 2 * $_, 2 * $_ + 1 ) } 0 .. 7;
        my $turn   = sub {
            @pairs = map { pshufd( $_, 0x4e ) } reverse @pairs;
        };
        branch( $pass == 1, [ \@pairs ], $turn );
        store_keys( $schedule + ( $pass << 7 ), @pairs );
        store( at( $schedule, offset_of( 'des_schedule', 'halves' ) + 4 * $_, $offset ),
            half( $key, $_ ) )
            for 0, 1;
        $pass += 1;
        return $pass < $passes;
    };
    return do_while( [ \$pass ], $expand );
}

my @TARGETS = (
    { name => 'des-bitsliced-avx',    features => ['avx'] },
    { name => 'des-bytesliced-ssse3', features => ['ssse3'] },
);

kernel_function( { $_->%*, constant_time => 1 }, 'set_key', 3, \&set_key ) for @TARGETS;
write_kernels();
