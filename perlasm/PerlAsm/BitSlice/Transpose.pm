# Converts between blocks of 8 or 16 bytes and slices, in two passes over the slices' memory.
#
# A batch is 8 groups of width() blocks. One pass gathers byte j of a group's blocks into one
# vector, with Matsui and Nakajima's network of unpacks. The other takes byte j's vectors from the
# 8 groups and exchanges the number of the group for that of the bit, with three rounds of swaps.
package PerlAsm::BitSlice::Transpose;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(all);

use PerlAsm;
use PerlAsm::BitSlice::Layout qw(slice);

our @EXPORT    = qw(blocks_to_slices slices_to_blocks);
our @EXPORT_OK = qw(transpose_bits);

my $GROUPS = 8;

# Exchanges the bits of $low that are `$distance` above the mask with those of $high under it.
sub _swap_bits ( $low, $high, $distance ) {
    my $mask = constant( chr oct '0b' . ( '0' x $distance . '1' x $distance ) x ( 4 / $distance ) );
    my $up = sub ($value) { $distance == 1 ? paddq( $value, $value ) : psllq( $value, $distance ) };
    if ( has('avx512') ) {
        my ( $raised, $lowered ) = ( $up->($high), psrlq( $low, $distance ) );
        return ( select_bits( $mask, $low, $raised ), select_bits( $mask, $lowered, $high ) );
    }
    my $difference = ( psrlq( $low, $distance ) ^ $high ) & $mask;
    $high ^= $difference;
    return ( $low ^ $up->($difference), $high );
}

# In every byte position of 8 vectors, bit i of vector j becomes bit j of vector i.
sub transpose_bits (@vectors) {
    for my $distance ( 1, 2, 4 ) {
        @vectors[ $_, $_ + $distance ] = _swap_bits( @vectors[ $_, $_ + $distance ], $distance )
            for grep { !( $_ & $distance ) } 0 .. 7;
    }
    return @vectors;
}

# Each stage rotates the index of a byte, counted across all vectors, left by one bit. Returns a
# function from a result's number to its value, which records only what that result needs.
sub _unpack_network ( $count, $stages, $source ) {
    return $source if $stages == 0;
    my $earlier = __SUB__->( $count, $stages - 1, $source );
    my @results;
    return sub ($number) {
        my $pair = $number >> 1;
        if ( !$results[$number] ) {
            my ( $one, $other ) = map { load( $earlier->($_) ) } $pair, $pair + $count / 2;
            @results[ 2 * $pair, 2 * $pair + 1 ]
                = ( punpcklbw( $one, $other ), punpckhbw( $one, $other ) );
        }
        return $results[$number];
    };
}

sub _advances_by ( $step, $earlier, $later ) {
    return all { $later->[$_] - $earlier->[$_] == $step } keys @$earlier;
}

# Calls $body with each list of slices in turn, as memory. Lists that follow one another at a
# constant step share a loop, which keeps the code small; so any renaming works, and a regular
# one is compact.
sub _for_each_list ( $base, $lists, $carried, $body ) {
    my @lists = @$lists;
    while (@lists) {
        my $step  = @lists > 1 ? $lists[1][0] - $lists[0][0] : 0;
        my $count = 1;
        $count++ while $count < @lists && _advances_by( $step, @lists[ $count - 1, $count ] );
        my ($first) = splice @lists, 0, $count;
        my $cursor  = $base;
        my $pass    = sub {
            $body->( map { slice( $cursor, $_ ) } @$first );
            $cursor += $step * width();
        };
        $count == 1 ? $pass->() : repeat( $count, [ \$cursor, @$carried ], $pass );
    }
    return;
}

# For each byte of a block, in memory order, the slices of its bits from the lowest up.
sub _places_by_byte ( $block_bytes, $places ) {
    my @places = $places ? @$places : 0 .. 8 * $block_bytes - 1;
    return map { [ @places[ 8 * $_ .. 8 * $_ + 7 ] ] } reverse 0 .. $block_bytes - 1;
}

sub _ascending ($list) {
    return [ sort { $a <=> $b } @$list ];
}

# Between the passes a byte's slices hold its 8 groups, in ascending order.
sub _places_by_group (@by_byte) {
    my @sorted = map { _ascending($_) } @by_byte;
    my @by_group;
    for my $group ( 0 .. $GROUPS - 1 ) {
        push @by_group, [ map { $_->[$group] } @sorted ];
    }
    return \@by_group;
}

# Each list is 8 slices to read and 8 to write.
sub _transpose_each_byte ( $base, @lists ) {
    my $transpose = sub (@memory) {
        my @vectors = transpose_bits( map { load($_) } @memory[ 0 .. 7 ] );
        store( $memory[ 8 + $_ ], $vectors[$_] ) for 0 .. 7;
    };
    return _for_each_list( $base, \@lists, [], $transpose );
}

# Fills the slices at $base from a batch of blocks.
#   block_bytes
#   places    for each bit, the slice that gets it; by default its own number
#   read      given the number of a vector within the group, returns it as a value or as memory
#   advance   moves on to the next group
#   carried   the variables that those two rebind
sub blocks_to_slices ( $base, %how ) {
    my @by_byte = _places_by_byte( @how{qw(block_bytes places)} );
    my $gather  = sub (@memory) {
        my $byte = _unpack_network( $how{block_bytes}, 4, $how{read} );
        store( $memory[$_], $byte->($_) ) for keys @memory;
        $how{advance}->();
    };
    _for_each_list( $base, _places_by_group(@by_byte), $how{carried}, $gather );
    return _transpose_each_byte( $base, map { [ _ascending($_)->@*, @$_ ] } @by_byte );
}

# The reverse, which destroys the slices. In place of `read` it takes `write`, which is given each
# vector's number within the group and its value, in order.
sub slices_to_blocks ( $base, %how ) {
    my @by_byte = _places_by_byte( @how{qw(block_bytes places)} );
    my $stages  = $how{block_bytes} == 8 ? 3 : 4;    # with the 4 of the way in, a full rotation
    my $scatter = sub (@memory) {
        my $vector = _unpack_network( $how{block_bytes}, $stages, sub ($byte) { $memory[$byte] } );
        $how{write}->( $_, $vector->($_) ) for keys @memory;
        $how{advance}->();
    };
    _transpose_each_byte( $base, map { [ @$_, _ascending($_)->@* ] } @by_byte );
    return _for_each_list( $base, _places_by_group(@by_byte), $how{carried}, $scatter );
}

1;
