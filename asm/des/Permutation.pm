# IP and its inverse, as exchanges of bits between a block's two little-endian words. The words are
# scalars, or the 32-bit elements of vectors.
package des::Permutation;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(permute_words restore_words load_permuted join_permuted);

# Distance and mask.
my @EXCHANGES = (
    [ 4,  0x0f0f_0f0f ],
    [ 16, 0x0000_ffff ],
    [ 2,  0x3333_3333 ],
    [ 8,  0x00ff_00ff ],
    [ 1,  0x5555_5555 ],
);

sub _exchange ( $one, $other, $distance, $mask ) {
    if ( $one->is_scalar ) {
        my $difference = ( ( $one >> $distance ) ^ $other ) & $mask;
        return ( $one ^ ( $difference << $distance ), $other ^ $difference );
    }
    my $difference = ( psrld( $one, $distance ) ^ $other ) & constant( pack 'V', $mask );
    return ( $one ^ pslld( $difference, $distance ), $other ^ $difference );
}

# The halves, left then right.
sub permute_words (@words) {
    @words = _exchange( @words, $_->@* ) for @EXCHANGES;
    return @words;
}

sub restore_words (@halves) {
    @halves = _exchange( @halves, $_->@* ) for reverse @EXCHANGES;
    return @halves;
}

sub load_permuted ($memory) {
    return permute_words( map { load_scalar( $memory->plus($_), 4 ) } 0, 4 );
}

# The block, as a scalar in memory's order.
sub join_permuted (@halves) {
    my ( $low, $high ) = restore_words(@halves);
    return $high->as(8) << 32 | $low->as(8);
}

1;
