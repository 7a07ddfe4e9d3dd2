# Bitsliced DES and Triple DES with a key in each of 128, 256 or 512 lanes, for CBC encryption.
# A key row is one pass's key, and becomes the slices of des::SlicedKeys.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::BitSlice;
use des::SlicedKeys   qw(pass_key_bits key_places round_key_start);
use des::SlicedRounds qw(sliced_round result_places);
use des::Standard     qw(permuted_choice_1);
use kernels::Declare;
use modes::Lanes       qw(lane_kernels for_each_row);
use modes::SlicedLanes qw(sliced_row_bytes slice_row chain_rows);

my @TARGETS = (
    { name => 'des-lanes-avx512',   features => ['avx512'], workspace => 1 },
    { name => 'des-lanes-avx512vl', features => ['avx512'], width     => 32 },
    { name => 'des-lanes-avx2',     features => ['avx2'] },
    { name => 'des-lanes-avx',      features => ['avx'] },
    { name => 'des-lanes-sse2',     features => [] },
);

sub slice_keys ( $keys, $rows, $passes ) {
    my $bits     = address_of( scratch( 64 * width() ) );
    my $one_pass = sub ($row) {
        slice_row( $bits, $row );
        for my $number ( 1 .. 56 ) {
            my $bit = load( slice( $bits, 64 - permuted_choice_1($number) ) );
            store( $_, $bit ) for slices( $keys, key_places($number) );
        }
        $keys += pass_key_bits() * width();
    };
    return for_each_row( $rows, $passes, sliced_row_bytes(), $one_pass, \$keys );
}

# For each round, the offsets of the half that it changes, of the half that it reads, and of its
# key. One pass takes the first 16.
sub itinerary () {
    my @slices;
    for my $pass ( 0 .. 2 ) {
        for my $round ( 0 .. 15 ) {
            my $half = ( $pass + $round ) % 2;
            push @slices, $half, 1 - $half, round_key_start( $pass, $round );
        }
    }
    return table( pack 'v*', map { $_ * width() } @slices );
}

sub encrypt ( $keys, $slices, $passes ) {
    my $round = sub ($step) {
        my ( $target, $source, $key )
            = map { load_scalar( at( $step, 2 * $_ )->public, 2 )->as(8) } 0 .. 2;
        $key += $keys;
        sliced_round(
            $slices + $target,
            $slices + $source,
            sub ( $index, $ ) { slice( $key, $index ) }
        );
    };
    return for_each_row( address_of( itinerary() ), $passes << 4, 6, $round );
}

sub run ( $keys, $rows, $steps, $passes ) {
    return chain_rows( $rows, $steps, sub ($slices) { encrypt( $keys, $slices, $passes ) },
        result_places() );
}

lane_kernels(
    \@TARGETS,
    primitive  => 'des_cipher',
    lanes      => \&lanes,
    slice_keys => \&slice_keys,
    run_rows   => \&run
);
write_kernels();
