# What comes before and after the byte-sliced rounds: transposition, whitening and the change of
# basis, or for CTR the counters and the first two rounds.
package camellia::SlicedEnds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::ByteSlice     qw(half_to_slices half_from_slices slice_order counter_slices);
use PerlAsm::GF2           qw(inverse_map linear_part);
use bytewise::Inversion    qw(shift_rows_source);
use bytewise::Maps         qw(apply_map);
use camellia::SlicedKeys   qw(half_inverter key_layout key_slice);
use camellia::SlicedRounds qw(substitute diffuse feistel_round);

our @EXPORT_OK = qw(
    enter_half leave_half join_halves cache_counter_rounds counter_rounds
);

# For each place in a lane of this half's slices, the vector whose block it holds.
sub _order ($half) {
    return $half == 0 || has('gfni') ? 0 .. 15 : map { shift_rows_source($_) } 0 .. 15;
}

sub _whiten ( $keys, $which, @slices ) {
    return map { key_slice( at( $keys, key_layout()->{$which} ), $_ ) ^ $slices[$_] } 0 .. 7;
}

sub _into_basis ( $keys, $half, @slices ) {
    @slices = _whiten( $keys, 'first', @slices ) if $half == 0;
    return map { apply_map( half_inverter($half)->{basis}, $_ ) } @slices;
}

# A half's slices, from 16 vectors of blocks.
sub enter_half ( $keys, $half, @vectors ) {
    return _into_basis( $keys, $half, half_to_slices( $half, @vectors[ _order($half) ] ) );
}

# A half of each output block, two to a lane.
sub leave_half ( $keys, $half, @slices ) {
    my $unbasis = inverse_map( half_inverter($half)->{basis} );
    @slices = map { apply_map( $unbasis, $_ ) } @slices;
    return half_from_slices( $half == 1 ? _whiten( $keys, 'last', @slices ) : @slices );
}

# Output vector $i, in which the right half comes first. Shifting rows keeps even places even.
sub join_halves ( $i, $left_half, $right_half ) {
    my @order = _order(1);
    my ($place) = grep { $order[$_] == $i } 0 .. 15;
    return ( $i % 2 ? \&punpckhqdq : \&punpcklqdq )
        ->( $right_half->[ $place / 2 ], $left_half->[ $i / 2 ] );
}

# Only a counter's last four bytes change within a call. That fixes the first round, and four
# S-boxes of the second. The cache has three rows, laid out as round keys are: the left half, the
# right half after the first round as if the count were 0, and those S-boxes' outputs.
sub _cached ( $cache, $row, $byte ) {
    return key_slice( $cache->plus( $row * key_layout()->{round} ), $byte );
}

sub _round_keys ( $keys, $round ) {
    return at( $keys, key_layout()->{groups} + $round * key_layout()->{round} );
}

sub _fill_cache ( $cache, $keys, $counter_block ) {
    my $block = load($counter_block);
    my $fixed = sub (@bytes) {
        map { $_ < 12 ? pshufb( $block, byte_constant($_) ) : zero() } @bytes;
    };
    my $keep = sub ( $row, @slices ) {
        store( _cached( $cache, $row, $_ ), $slices[$_], key_layout()->{slice} ) for keys @slices;
        return map { _cached( $cache, $row, $_ ) } keys @slices;
    };
    my @right_half = $keep->( 1, _into_basis( $keys, 1, $fixed->( 8 .. 15 ) ) );
    my @left_half  = _into_basis( $keys, 0, $fixed->( 0 .. 7 ) );
    $keep->( 0, @left_half );
    @right_half = feistel_round( 0, _round_keys( $keys, 0 ), \@left_half, \@right_half );
    $keep->( 1, @right_half );
    $keep->( 2, substitute( 1, _round_keys( $keys, 1 ), @right_half[ 0 .. 3 ] ) );
    return;
}

sub cache_counter_rounds ( $keys, $counter_block ) {
    my $cache = scratch( 3 * key_layout()->{round} );
    at_width( 16, sub { _fill_cache( $cache, $keys, $counter_block ) } );
    return $cache;
}

# Both halves after two rounds, for a batch whose first count is the low word of $count. Each goes
# to $take, with its number, as soon as it is complete.
sub counter_rounds ( $keys, $cache, $count, $take ) {
    my @blocks = slice_order(16);
    my @order  = _order(1);
    my @counts = counter_slices( $count,
        map { $blocks[ $_ - $_ % 16 + $order[ $_ % 16 ] ] } keys @blocks );
    my $basis      = linear_part( half_inverter(1)->{basis} );
    my @right_half = map { apply_map( $basis, $counts[$_] ) ^ _cached( $cache, 1, 4 + $_ ) } 0 .. 3;
    $take->( 1, ( map { load( _cached( $cache, 1, $_ ) ) } 0 .. 3 ), @right_half );

    my @outputs = substitute( 1, _round_keys( $keys, 1 ), (undef) x 4, @right_half );
    $outputs[$_] = load( _cached( $cache, 2, $_ ) ) for 0 .. 3;
    $take->(
        0, diffuse( _round_keys( $keys, 1 ), \@outputs, map { _cached( $cache, 0, $_ ) } 0 .. 7 )
    );
    return;
}

1;
