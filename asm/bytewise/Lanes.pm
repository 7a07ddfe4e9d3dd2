# CBC encryption on byte slices, with a key in each of 16, 32 or 64 lanes. The key rows are the
# start of the schedule, and are transposed as the blocks are.
package bytewise::Lanes;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::ByteSlice qw(half_to_slices);
use bytewise::KeySlices;
use bytewise::Maps   qw(apply_map);
use bytewise::Sliced qw(enter_half leave_slices);
use modes::Lanes     qw(row_bytes lane_kernels for_each_row);

our @EXPORT_OK = qw(sliced_lane_kernels row_stride vectors_at);

sub row_stride () { return row_bytes( width(), 16 ) }

sub vectors_at ($row) {
    return map { at( $row, $_ * width() )->aligned } 0 .. 15;
}

sub _slice_keys ( $cipher, $keys, $rows, $count ) {
    my $map   = $cipher->{key_map}->();
    my $slice = sub ($row) {
        my @homes = vectors_at($keys);
        for my $half ( 0, 1 ) {
            store( shift @homes, apply_map( $map, $_ ) )
                for half_to_slices( $half, vectors_at($row) );
        }
        $keys += 16 * width();
    };
    return for_each_row( $rows, $count, row_stride(), $slice, \$keys );
}

sub _run_rows ( $cipher, $keys, $rows, $steps, $key_rows ) {
    my $step = sub ($row) {
        my @homes  = vectors_at($row);
        my @blocks = map { load($_) ^ $_->plus( -row_stride() ) } @homes;
        my @slices = map { enter_half( $cipher, $_, @blocks ) } 0, 1;
        $cipher->{rounds}->( bytewise::KeySlices->per_lane( $keys, $key_rows ), \@slices );
        leave_slices( $cipher, sub ( $i, $vector ) { store( $homes[$i], $vector ) }, @slices );
    };
    return for_each_row( $rows + row_stride(), $steps, row_stride(), $step );
}

# The cipher is as for bytewise::Sliced. Its `key_map` gives the map of each byte of the schedule.
sub sliced_lane_kernels ( $cipher, @targets ) {
    return lane_kernels(
        \@targets,
        $cipher->%{primitive},
        lanes      => \&width,
        slice_keys => sub (@arguments) { _slice_keys( $cipher, @arguments ) },
        run_rows   => sub (@arguments) { _run_rows( $cipher, @arguments ) },
    );
}

1;
