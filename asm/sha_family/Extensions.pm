# The kernels of SHA-1 or SHA-256 on the SHA extensions, which hold a state in two vectors: one for
# a lone message, and one for two. Each of a message's rounds must wait for the last, which leaves
# the unit idle half the time. %how has:
#
#   name, lanes_name, primitive, digest_sizes
#   load_state, store_state   sub ($memory) and sub ($memory, @halves)
#   rounds          takes messages, each as [ @halves, a block's pieces ], and returns an array of
#                   the working variables for each
#   add_state       sub ($variables, @halves) returns the next halves
#   digest_pieces   sub (@halves)
package sha_family::Extensions;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use kernels::Declare;
use modes::Lanes       qw(lane_kernels chain_field);
use sha_family::Serial qw(block_pieces iterate_chains define_finish_and_iterate);

our @EXPORT_OK = qw(extension_kernels);

my $BLOCK_BYTES = 64;
my @LANES       = ( 0, 1 );

sub _compress ( $how, $state, $in, $blocks ) {
    my @halves = $how->{load_state}->( at($state) );
    my $step   = sub {
        my ($after) = $how->{rounds}->( [ @halves, block_pieces( $in, $BLOCK_BYTES ) ] );
        @halves = $how->{add_state}->( $after, @halves );
        $in += $BLOCK_BYTES;
    };
    repeat( $blocks, [ \@halves, \$in ], $step );
    return $how->{store_state}->( at($state), @halves );
}

# Each state is loaded again at the end, since two messages leave no registers to keep it in.
sub _absorb ( $how, @messages ) {
    my $load   = $how->{load_state};
    my @after  = $how->{rounds}->( map { [ $load->( $_->[0] ), $_->@[ 1 .. 4 ] ] } @messages );
    my $digest = sub ($state) {
        [ $how->{digest_pieces}->( $how->{add_state}->( shift @after, $load->($state) ) ) ];
    };
    return map { $digest->( $_->[0] ) } @messages;
}

sub _pointers ( $chains, $name ) {
    return map { load_scalar( chain_field( $chains, $_, $name )->public ) } @LANES;
}

sub _run_chains ( $how, $chains, $steps ) {
    my @in      = _pointers( $chains, 'in' );
    my @digests = map { at($_) } _pointers( $chains, 'digest' );
    my @states  = map { [ $how->{load_state}->($_) ] } @digests;
    my $room    = scratch( 32 * @LANES );
    my @before  = map { [ $room->plus( 32 * $_ ), $room->plus( 32 * $_ + 16 ) ] } @LANES;
    my $step    = sub {
        for my $lane (@LANES) {
            store( $before[$lane][$_], $states[$lane][$_] ) for 0, 1;
        }
        my @after = $how->{rounds}
            ->( map { [ $states[$_]->@*, block_pieces( $in[$_], $BLOCK_BYTES ) ] } @LANES );
        @states = map { [ $how->{add_state}->( $after[$_], $before[$_]->@* ) ] } @LANES;
        $_ += $BLOCK_BYTES for @in;
    };
    repeat( $steps, [ \@states, \@in ], $step );
    $how->{store_state}->( $digests[$_], $states[$_]->@* ) for @LANES;
    return;
}

sub extension_kernels (%how) {
    my %lone   = ( %how{qw(name primitive)}, features => ['sha'], constant_time => 1 );
    my %paired = ( %lone, name => $how{lanes_name} );
    my %serial = (
        %how{digest_sizes},
        block_bytes => $BLOCK_BYTES,
        absorb      => sub (@messages) { _absorb( \%how, @messages ) }
    );
    my $iterate = sub ( $padding, $chains, $steps ) {
        iterate_chains( \%serial, $padding, $steps, _pointers( $chains, 'hmac' ) );
    };

    declare_kernel( hash => \%lone );
    kernel_function( \%lone, 'compress', 3, sub (@arguments) { _compress( \%how, @arguments ) } );
    define_finish_and_iterate( \%lone, %serial );
    lane_kernels(
        [ \%paired ], %how{primitive},
        lanes      => sub { scalar @LANES },
        run_chains => sub ( $, $chains, $steps, $ ) { _run_chains( \%how, $chains, $steps ) }
    );
    return kernel_function( \%paired, 'iterate', 3, $iterate );
}

1;
