# Word-sliced Serpent with a key in each of 8, 16 or 32 lanes, for CBC encryption. The key rows are
# the round keys, and are transposed as the blocks are.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::WordSlice qw(transpose_words);
use kernels::Declare;
use modes::Lanes    qw(row_bytes lane_kernels for_each_row);
use serpent::Rounds qw(key_corrections crypt_sets);

my @TARGETS = (
    { name => 'serpent-lanes-avx512',   features => ['avx512'] },
    { name => 'serpent-lanes-avx512vl', features => ['avx512'], width => 32 },
    { name => 'serpent-lanes-avx2',     features => ['avx2'] },
    { name => 'serpent-lanes-avx',      features => ['avx'] },
    { name => 'serpent-lanes-sse2',     features => [] },
);

my @SETS = ( 0, 1 );

sub lane_count () { return @SETS * width() / 4 }
sub stride ()     { return row_bytes( lane_count(), 16 ) }

sub set_at ( $row, $number ) {
    return map { at( $row, ( 4 * $number + $_ ) * width() )->aligned } 0 .. 3;
}

sub store_set ( $row, $number, @vectors ) {
    store( $_, shift @vectors ) for set_at( $row, $number );
    return;
}

sub slice_keys ( $keys, $rows, $count ) {
    my $corrections = address_of( table( key_corrections('encrypt') ) );
    my $round_key   = sub ($row) {
        for my $number (@SETS) {
            my @blocks = map { load($_) } set_at( $row, $number );
            @blocks = map { $_ ^ at($corrections)->aligned->splat(16) } @blocks if !has('avx512');
            store_set( $keys, $number, transpose_words(@blocks) );
        }
        $keys        += @SETS * 4 * width();
        $corrections += 16;
    };
    return for_each_row( $rows, $count, stride(), $round_key, \( $keys, $corrections ) );
}

sub run ( $keys, $rows, $steps, $ ) {
    my $chained = sub ($block) { load($block) ^ $block->plus( -stride() ) };
    my $step    = sub ($row) {
        my @sets = map {
            [ transpose_words( map { $chained->($_) } set_at( $row, $_ ) ) ]
        } @SETS;
        @sets = crypt_sets( 'encrypt', $keys, \@sets, per_lane => 1 );
        store_set( $row, $_, transpose_words( $sets[$_]->@* ) ) for @SETS;
    };
    return for_each_row( $rows + stride(), $steps, stride(), $step );
}

lane_kernels(
    \@TARGETS,
    primitive  => 'serpent_cipher',
    lanes      => \&lane_count,
    slice_keys => \&slice_keys,
    run_rows   => \&run
);
write_kernels();
