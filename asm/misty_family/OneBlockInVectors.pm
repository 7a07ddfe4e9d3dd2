# The modes around a single block, each of whose words fills all 16-bit elements of a vector.
package misty_family::OneBlockInVectors;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use modes::Words qw(word_kernel);

our @EXPORT_OK = qw(one_block_kernel);

sub _load_block ($memory) {
    my $words = rotate_lanes_left( broadcast( $memory, 8 ), 8, 2 );
    my $pairs = punpcklwd( $words, $words );
    return map { pshufd( $pairs, 0x55 * $_ ) } 0 .. 3;
}

sub _store_block ( $memory, @words ) {
    my $block = punpckldq( map { punpcklwd( @words[ $_, $_ + 1 ] ) } 0, 2 );
    return store( $memory, rotate_lanes_left( $block, 8, 2 ), 8 );
}

# Takes the arguments of word_kernel, less those that are given here.
sub one_block_kernel (%how) {
    return word_kernel(
        %how,
        constant_time => 1,
        block_bytes   => 8,
        load          => \&_load_block,
        store         => \&_store_block,
    );
}

1;
