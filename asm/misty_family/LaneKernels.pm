# Makes the bitsliced kernels of MISTY1 or KASUMI that have a key in each lane. The key is two rows,
# which become the slices of misty_family::SlicedKeys.
package misty_family::LaneKernels;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::BitSlice;
use misty_family::SlicedKeys;
use modes::Lanes       qw(lane_kernels for_each_row);
use modes::SlicedLanes qw(sliced_row_bytes slice_row chain_rows);

our @EXPORT_OK = qw(lane_kernels_around);

sub _slice_key_words ( $slices, $rows ) {
    my @places = map { 16 * ( 3 - ( $_ >> 4 ) ) + $_ % 16 } 0 .. 63;
    my $half   = sub ($row) {
        slice_row( $slices, $row, places => \@places );
        $slices += 64 * width();
    };
    return for_each_row( $rows, 2, sliced_row_bytes(), $half, \$slices );
}

# `primitive`, `rounds` and `result_places` are the cipher's own. `derive` is given the keys, and makes K' of K.
sub lane_kernels_around ( $targets, %cipher ) {
    my $keys_at = sub ($slices) { misty_family::SlicedKeys->new( $slices, width() ) };
    return lane_kernels(
        $targets,
        primitive  => $cipher{primitive},
        lanes      => \&lanes,
        slice_keys => sub ( $keys, $rows, $ ) {
            _slice_key_words( $keys, $rows );
            $cipher{derive}->( $keys_at->($keys) );
        },
        run_rows => sub ( $keys, $rows, $steps, $ ) {
            my $encrypt
                = sub ($slices) { $cipher{rounds}->( 'encrypt', $keys_at->($keys), $slices ) };
            chain_rows( $rows, $steps, $encrypt, $cipher{result_places} );
        },
    );
}

1;
