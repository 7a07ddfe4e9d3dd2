# Poly1305 in general registers. A number is three 64-bit words, the lowest first. A sum is kept as
# the multiplication leaves it, and reduced while the next block is added.
package poly1305::Words;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;

our @EXPORT_OK = qw(load_key load_sum store_sum reduced times_key with_block write_tag);

my @CLAMP = ( 0x0fff_fffc << 32 | 0x0fff_ffff, 0x0fff_fffc << 32 | 0x0fff_fffc );

# Every kernel relies on this when it loads a sum, and is shown to keep it when it stores one.
my @SUM_MOST = ( ~0, ~0, 3 << 62 );

sub _key_word ( $poly, $i ) { return at( $poly, offset_of( 'poly1305', 'key' ) + 8 * $i ) }

sub _sum_word ( $poly, $i ) {
    return at( $poly, offset_of( 'poly1305', 'sum' ) + 8 * $i )->at_most( $SUM_MOST[$i] );
}

# r's two words, and what stands for the upper at 2^128: it is a multiple of 4, and 2^130 is 5.
sub load_key ($poly) {
    my @r = map { scalar_constant( $CLAMP[$_] ) & _key_word( $poly, $_ ) } 0, 1;
    return [ @r, exactly { ( $r[1] >> 2 ) + $r[1] } ];
}

sub load_sum ($poly) {
    return map { load_scalar( _sum_word( $poly, $_ ) ) } 0 .. 2;
}

sub store_sum ( $poly, @sum ) {
    store( _sum_word( $poly, $_ ), $sum[$_] ) for 0 .. 2;
    return;
}

# Folds what lies above 2^130, after adding any other number, which need not wait for that.
sub reduced ( $sum, $addend = undef ) {
    return exactly {
        my $top   = $sum->[2];
        my @words = ( $sum->@[ 0, 1 ], $top & 3 );
        my $over  = $top >> 2;
        my $fold  = address_of( at( $over, 0, $over, 4 ) );
        @words = add_wide( \@words, $addend ) if $addend;
        return add_wide( \@words, [ $fold, 0, 0 ] );
    };
}

sub times_key ( $key, $low, $high, $top ) {
    my ( $r0, $r1, $r1_wrapped ) = $key->@*;
    return exactly {
        my ( $low_times, $high_times ) = map { wide_multiplier($_) } $low, $high;
        my @at_0  = $low_times->($r0);
        my @at_64 = $low_times->($r1);
        @at_0  = add_wide( \@at_0,  [ $high_times->($r1_wrapped) ] );
        @at_64 = add_wide( \@at_64, [ $high_times->($r0) ] );
        return $at_0[0], add_wide( \@at_64, [ $top * $r1_wrapped + $at_0[1], $top * $r0 ] );
    };
}

sub with_block ( $key, $sum, $block, $top_bit = 1 ) {
    return times_key( $key, reduced( $sum, [ $block, $block->plus(8), $top_bit ] ) );
}

# A reduced sum is below twice the prime, and at least the prime if 5 more would reach 2^130.
sub write_tag ( $poly, $tag, $unreduced ) {
    my @sum    = reduced($unreduced);
    my $excess = ( add_wide( \@sum, [ 5, 0, 0 ] ) )[2] >> 2;
    my @words  = add_wide( [ @sum[ 0, 1 ] ], [ map { _key_word( $poly, $_ ) } 2, 3 ] );
    @words = add_wide( \@words, [ $excess * 5, 0 ] );
    store( at( $tag, 8 * $_ ), $words[$_] ) for 0, 1;
    return;
}

1;
