# Between 16-byte blocks and word slices. Four vectors of blocks make four slices, of which slice i
# holds the 32-bit word i of every block. Nothing crosses a 128-bit lane.
package PerlAsm::WordSlice;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(transpose_words in_fours counter_words);

# In either direction. Two vectors, rather than four, are taken to hold 64-bit words.
sub transpose_words (@rows) {
    return punpcklqdq(@rows), punpckhqdq(@rows) if @rows == 2;
    my @low  = map { punpckldq( @rows[ $_, $_ + 1 ] ) } 0, 2;
    my @high = map { punpckhdq( @rows[ $_, $_ + 1 ] ) } 0, 2;
    return map { ( punpcklqdq( $_->@* ), punpckhqdq( $_->@* ) ) } \@low, \@high;
}

sub in_fours (@items) {
    return map { [ splice @items, 0, 4 ] } 1 .. @items / 4;
}

# Of $vectors vectors of counter blocks that start at the scalar $count, each set's last slice.
sub counter_words ( $count, $vectors ) {
    my $lanes  = width() / 16;
    my @order  = map { $_ % 4 * $lanes + ( $_ >> 2 ) } 0 .. 4 * $lanes - 1;
    my $counts = broadcast( $count, 4 );
    my @slices;
    for my $first ( map { $_ * @order } 0 .. $vectors / 4 - 1 ) {
        my $ahead = constant( pack 'V*', map { $first + $_ } @order );
        push @slices, swap_lane_bytes( paddd( $counts, $ahead ), 4 );
    }
    return @slices;
}

1;
