# modes::Lanes for bitsliced ciphers with 8-byte blocks: each bit of a vector has its own key.
package modes::SlicedLanes;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::BitSlice;
use modes::Lanes qw(row_bytes for_each_row);

our @EXPORT_OK = qw(sliced_row_bytes slice_row chain_rows);

my $BLOCK_BYTES = 8;

sub sliced_row_bytes () { return row_bytes( lanes(), $BLOCK_BYTES ) }

sub _vector ( $cursor, $number ) { return at( $cursor, $number * width() )->aligned }

sub _walk ($cursor) {
    return (
        block_bytes => $BLOCK_BYTES,
        advance     => sub { $cursor->$* += $BLOCK_BYTES * width() },
        carried     => [$cursor],
    );
}

# Takes `places`, as blocks_to_slices does, and `read`, which replaces a vector's memory.
sub slice_row ( $slices, $row, %how ) {
    my $read = $how{read} // sub ($memory) {$memory};
    return blocks_to_slices(
        $slices, _walk( \$row ),
        places => $how{places},
        read   => sub ($number) { $read->( _vector( $row, $number ) ) },
    );
}

# The body of a rows_fn. $encrypt is given the slices, and leaves them in $result_places.
sub chain_rows ( $rows, $steps, $encrypt, $result_places = undef ) {
    my $stride = sliced_row_bytes();
    my $slices = address_of( scratch( 8 * $BLOCK_BYTES * width() ) );
    my $step   = sub ($row) {
        slice_row( $slices, $row,
            read => sub ($block) { load($block) ^ $block->plus( -$stride ) } );
        $encrypt->($slices);
        slices_to_blocks(
            $slices, _walk( \$row ),
            places => $result_places,
            write  => sub ( $number, $value ) { store( _vector( $row, $number ), $value ) },
        );
    };
    return for_each_row( $rows + $stride, $steps, $stride, $step );
}

1;
