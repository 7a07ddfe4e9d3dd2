# Camellia on SSE2 alone, for up to four blocks, in constant time. The keys are those of
# camellia::Folded, and decide the direction.
#
# A vector holds a 32-bit word of each block. Bit 4n + i of the word is in nibble n of dword i,
# which has a bit for each block. For the S-boxes the two words of a half exchange nibbles, so that
# each dword is one of the planes of camellia::PlaneBoxes.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::WordSlice   qw(transpose_words);
use camellia::Algebra    qw(subfield_maps f_constant);
use camellia::Folded     qw(%FOLDED for_each_group);
use camellia::PlaneBoxes qw(function_s);
use kernels::Declare;
use modes::Wide  qw(wide_kernel);
use modes::Words qw(word_kernel);

my @F_CONSTANT = reverse f_constant( ( subfield_maps() )[1][0] );

# Exchanges the bits of $other under a mask for each byte with those $distance higher in $one.
sub exchange ( $distance, $mask, $one, $other ) {
    my $difference = ( psrld( $one, $distance ) ^ $other ) & byte_constant($mask);
    return ( $one ^ pslld( $difference, $distance ), $other ^ $difference );
}

# Between a half's words and its planes, in either direction.
sub exchange_nibbles (@pair) { return exchange( 4, 0x0f, @pair ) }

# Between four blocks and vectors that each have every fourth bit of them all, in either direction.
sub exchange_blocks (@vectors) {
    @vectors[ $_, $_ + 1 ] = exchange( 1, 0x55, @vectors[ $_, $_ + 1 ] ) for 0, 2;
    @vectors[ $_, $_ + 2 ] = exchange( 2, 0x33, @vectors[ $_, $_ + 2 ] ) for 0, 1;
    return @vectors;
}

# The high and the low word of a subkey, for every block.
sub spread_key ($qword) {
    my $pairs  = punpckldq( $qword, psrld( $qword, 1 ) );
    my @bits   = map { $_ & byte_constant(0x11) } $pairs, psrld( $pairs, 2 );
    my @filled = map { psubd( pslld( $_, 4 ), $_ ) } @bits;
    return ( punpckhqdq(@filled), punpcklqdq(@filled) );
}

sub function_p ( $high, $low ) {
    $high ^= rotate_lanes_left( $low,  8 );
    $low  ^= rotate_lanes_left( $high, 16 );
    $high ^= rotate_lanes_left( $low,  24 );
    return ( $low ^ rotate_lanes_left( $high, 24 ), $high );
}

sub add_f ( $target, $half, $step ) {
    my @key   = spread_key( load( $step, 8 ) ^ byte_constant(@F_CONSTANT) );
    my @mixed = function_p( exchange_nibbles( function_s( exchange_nibbles( $half->@* ) ) ) );
    return [ map { $target->[$_] ^ $key[$_] ^ $mixed[$_] } 0, 1 ];
}

sub rotated_by_one ($word) {
    my $moved = pshufd( $word, 0x93 );
    return $moved ^ (
        ( $moved ^ rotate_lanes_left( $moved, 4 ) ) & constant( pack 'V4', 0xffff_ffff, 0, 0, 0 ) );
}

sub fl_layer ( $group, $one, $other ) {
    my @masks = map { [ spread_key( load( at( $group, $FOLDED{masks} + $_ ), 8 ) ) ] } 0, 8;
    $one->[1]   ^= rotated_by_one( $one->[0] & $masks[0][0] );
    $one->[0]   ^= $one->[1] & $masks[0][1];
    $other->[0] ^= $other->[1] & $masks[1][1];
    $other->[1] ^= rotated_by_one( $other->[0] & $masks[1][0] );
    return;
}

sub whitened ( $half, $memory ) {
    my @key = spread_key( load( $memory, 8 ) );
    return [ map { $half->[$_] ^ $key[$_] } 0, 1 ];
}

sub crypt_four ( $keys, @blocks ) {
    my @words = transpose_words( exchange_blocks(@blocks) );
    my @halves
        = ( whitened( [ @words[ 0, 1 ] ], at( $keys, $FOLDED{first} ) ), [ @words[ 2, 3 ] ] );
    my $rounds = sub ($group) {
        my $step  = $group + $FOLDED{steps};
        my $round = sub {
            @halves = ( add_f( @halves[ 1, 0 ], at($step) ), $halves[0] );
            $step += 8;
        };
        repeat( 6, [ \@halves, \$step ], $round );
    };
    for_each_group( $keys, [ \@halves ], $rounds, sub ($group) { fl_layer( $group, @halves ) } );
    @words = map { $_->@* } whitened( $halves[1], at( $keys, $FOLDED{last} ) ), $halves[0];
    return exchange_blocks( transpose_words(@words) );
}

# Takes from one to four blocks, with their words as numbers.
sub crypt_words ( $keys, @blocks ) {
    my @spare = map { zero() } @blocks .. 3;
    return ( subroutine( 'camellia_planes', \&crypt_four, $keys, @blocks, @spare ) )
        [ keys @blocks ];
}

sub crypt_vectors ( $keys, @blocks ) {
    return
        map { swap_lane_bytes( $_, 4 ) }
        crypt_words( $keys, map { swap_lane_bytes( $_, 4 ) } @blocks );
}

my %TARGET = (
    primitive             => 'camellia_cipher',
    features              => [],
    form                  => 'camellia-bitsliced',
    keys_decide_direction => 1,
    constant_time         => 1,
    block_bytes           => 16,
);
wide_kernel(
    %TARGET,
    name    => 'camellia-planes-4way',
    vectors => 4,
    exact   => 1,
    encrypt => \&crypt_vectors,
    decrypt => \&crypt_vectors,
);
word_kernel(
    %TARGET,
    name       => 'camellia-planes-1way',
    operations => [qw(cbc_encrypt cfb_encrypt cfb8_encrypt ofb)],
    load       => sub ($memory) { swap_lane_bytes( load($memory), 4 ) },
    store      => sub ( $memory, $block ) { store( $memory, swap_lane_bytes( $block, 4 ) ) },
    encrypt    => sub ( $keys,   $block ) { [ crypt_words( $keys, $block->@* ) ] },
);
write_kernels();
