# What the kernels of the batch interface share: a message, and a key, for each lane.
# provider/batch/lane_kernel.h has the prototypes. All are constant-time.
package modes::Lanes;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use kernels::Declare;

our @EXPORT_OK = qw(
    row_bytes lane_kernels for_each_row chain_field pointer_table gather_lanes scatter_lanes
);

sub row_bytes ( $lanes, $block_bytes ) { return $lanes * $block_bytes + 64 }

# A target has a `name`, `features` and perhaps a `width`. `lanes` returns their number, for the
# target at hand. The rest of %how is the `primitive`, and a body for each role.
sub lane_kernels ( $targets, %how ) {
    for my $target ( $targets->@* ) {
        my %kernel = ( $target->%*, %how{primitive}, constant_time => 1 );
        my $lanes;
        for my $role ( grep { $how{$_} } qw(run_rows run_chains slice_keys) ) {
            my $body = sub (@arguments) { $lanes = $how{lanes}->(); $how{$role}->(@arguments) };
            kernel_function( \%kernel, $role, $role eq 'slice_keys' ? 3 : 4, $body );
        }
        declare_kernel( lanes => \%kernel, lanes => $lanes );
    }
    return;
}

# Calls $body with a pointer to each of $count rows in turn.
sub for_each_row ( $row, $count, $stride, $body, @carried ) {
    return repeat( $count, [ \$row, @carried ], sub { $body->($row); $row += $stride } );
}

# A field of a lane's struct chain, as memory.
sub chain_field ( $chains, $lane, $name ) {
    return at( load_scalar( at( $chains, 8 * $lane )->public ), offset_of( 'chain', $name ) );
}

# Copies a pointer out of each chain. Returns a function from a lane to its pointer.
sub pointer_table ( $chains, $lanes, $name ) {
    my $table = scratch( 8 * $lanes );
    store( $table->plus( 8 * $_ ), load_scalar( chain_field( $chains, $_, $name )->public ) )
        for 0 .. $lanes - 1;
    return sub ($lane) { load_scalar( $table->plus( 8 * $lane )->public ) };
}

# A vector of 16 bytes from each of several places, which $place gives by number.
sub gather_lanes ($place) {
    my $vector = broadcast( $place->(0), 16 );
    $vector = insert_lane( $vector, $place->($_), $_ ) for 1 .. width() / 16 - 1;
    return $vector;
}

sub scatter_lanes ( $vector, $place ) {
    store( $place->($_), extract_lane( $vector, $_ ) ) for 0 .. width() / 16 - 1;
    return;
}

1;
