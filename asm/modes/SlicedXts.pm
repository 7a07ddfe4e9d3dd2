# Fuses XTS around a cipher that works on slices of 16-byte blocks. It takes the arguments of
# modes::Sliced, and adds xts_encrypt and xts_decrypt to its kernel.
#
# A whole batch's tweaks would double the frame, so they are made twice, a
# group at a time: once on the way in and once on the way out.
package modes::SlicedXts;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::BitSlice;
use modes::Kernels qw(mode_function);
use modes::Pass;
use modes::Tweaks;

our @EXPORT_OK = qw(sliced_xts_functions);

my $GROUP_VECTORS = 16;

# One end of the cipher: its pass over a group, its tweaks, and the transposition's arguments.
sub _end ( $run, $pointer ) {
    my $pass    = modes::Pass->new( $run, block_bytes => 16, vectors => $GROUP_VECTORS );
    my $tweaks  = modes::Tweaks->new( at( $run->{state} ), $GROUP_VECTORS, in_place => 1 );
    my $advance = sub {
        $tweaks->look_ahead($pass);
        $tweaks->advance($pass);
        $run->{$pointer} += $GROUP_VECTORS * width();
    };
    my @carried = ( \$run->{$pointer}, $tweaks->carried );
    return $pass, $tweaks, { block_bytes => 16, advance => $advance, carried => \@carried };
}

sub _generate ( $direction, $cipher, $run ) {
    my ( $reading, $opening, $way_in )  = _end( $run, 'in' );
    my ( $writing, $closing, $way_out ) = _end( $run, 'out' );
    my $slices = address_of( scratch( 128 * width() ) );

    my $batch = sub {
        blocks_to_slices(
            $slices, $way_in->%*,
            places => $cipher->{places},
            read   => sub ($i) { $reading->input($i) ^ $opening->of($i) }
        );
        $cipher->{$direction}->( $run->{keys}, $slices );
        slices_to_blocks(
            $slices, $way_out->%*,
            places => $cipher->{result_places},
            write  => sub ( $i, $value ) { $writing->put( $i, $value ^ $closing->of($i) ) }
        );
        $run->{blocks} -= lanes();
        return $run->{blocks} != 0;
    };
    do_while( [ \$run->{blocks}, map { $_->{carried}->@* } $way_in, $way_out ], $batch );
    return store( at( $run->{state} ), $closing->current );
}

sub sliced_xts_functions (%cipher) {
    for my $direction (qw(encrypt decrypt)) {
        my $generate = sub ($run) { _generate( $direction, \%cipher, $run ) };
        mode_function( { %cipher, constant_time => 1 }, "xts_$direction", $generate );
    }
    return;
}

1;
