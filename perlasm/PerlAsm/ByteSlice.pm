# Between blocks and byte slices. Slice i holds byte i of every block, so a batch has as many
# blocks as a vector has bytes, and takes as many vectors as a block has bytes: 16 or 8.
#
# Nothing crosses a 128-bit lane, so a slice holds the blocks in the order that slice_order gives.
package PerlAsm::ByteSlice;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(pairs);

use PerlAsm;

our @EXPORT_OK = qw(
    to_slices from_slices half_to_slices half_from_slices slice_order counter_slices
);

my %UNPACK = (
    1 => [ \&punpcklbw,  \&punpckhbw ],
    2 => [ \&punpcklwd,  \&punpckhwd ],
    4 => [ \&punpckldq,  \&punpckhdq ],
    8 => [ \&punpcklqdq, \&punpckhqdq ],
);

# Interleaves neighbouring vectors, in elements that double until each result draws on them all.
sub _weave ( $element, @vectors ) {
    return @vectors if @vectors == 1;
    my ( @low, @high );
    for my $pair ( pairs @vectors ) {
        my @both = map { load($_) } $pair->@*;
        push @low,  $UNPACK{$element}[0]->(@both);
        push @high, $UNPACK{$element}[1]->(@both);
    }
    return map { _weave( 2 * $element, $_->@* ) } \@low, \@high;
}

# The vectors, which may be in memory, hold consecutive blocks.
sub to_slices (@vectors) {
    return _weave( 1, @vectors ) if @vectors == 16;
    my $pair_bytes = byte_constant( map { ( $_, $_ + 8 ) } 0 .. 7 );
    return _weave( 2, map { pshufb( load($_), $pair_bytes ) } @vectors );
}

sub from_slices (@slices) {
    return _weave( 1, @slices );
}

# Slices 0 to 7 or, for $half 1, 8 to 15 of 16-byte blocks. This suits 16 registers.
sub half_to_slices ( $half, @vectors ) {
    return _weave( 2, map { $UNPACK{1}[$half]->( load( $_->[0] ), $_->[1] ) } pairs @vectors );
}

# Eight slices of 16-byte blocks, as eight vectors. The low qwords of vector i belong to the blocks
# of vector 2i, and the high ones to those of vector 2i + 1.
sub half_from_slices (@slices) {
    return _weave( 1, @slices );
}

# For each byte of a slice, the number of the block that it comes from.
sub slice_order ($block_bytes) {
    my $per_lane   = 16 / $block_bytes;
    my $per_vector = width() / $block_bytes;
    return map {
        int( $_ % 16 / $per_lane ) * $per_vector + int( $_ / 16 ) * $per_lane + $_ % $per_lane
    } 0 .. width() - 1;
}

# The four slices, most significant first, of a 32-bit scalar plus each of @addends, which are
# bytes. The sums wrap, and no branch or address depends on them.
sub counter_slices ( $counter, @addends ) {
    my $words  = broadcast( $counter, 4 );
    my @slices = map { pshufb( $words, constant( chr $_ ) ) } 0 .. 3;
    my $addend = byte_constant(@addends);
    my $ones   = constant("\xff");

    if ( has('avx512') ) {
        my ( $is_equal, $is_below ) = ( 0, 1 );
        my $sum   = paddb( $slices[0], $addend );
        my $carry = vpcmpub( $sum, $addend, $is_below );
        my @sums  = ($sum);
        for my $slice ( @slices[ 1 .. 3 ] ) {
            unshift @sums, psubb( $slice, $ones, { mask => $carry, merge => $slice } );
            $carry = vpcmpub( $slice, $ones, $is_equal, { mask => $carry } );
        }
        return @sums;
    }

    # Only signed bytes can be compared: x + a carries if x - 128 > 127 - a.
    my $limit = constant( pack 'c*', map { 127 - $_ } @addends );
    my $carry = pcmpgtb( $slices[0] ^ constant("\x80"), $limit );
    my @sums  = paddb( $slices[0], $addend );
    for my $slice ( @slices[ 1 .. 3 ] ) {
        unshift @sums, psubb( $slice, $carry );
        $carry &= pcmpeqb( $slice, $ones );
    }
    return @sums;
}

1;
