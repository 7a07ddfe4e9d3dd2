# SHA-256 of two messages at once on the SHA extensions: chains_fn. Each of one message's rounds
# must wait for the last, which leaves the unit idle about half the time.
use v5.36;

use PerlAsm;
use kernels::Declare;
use modes::Lanes     qw(lane_kernels chain_field);
use sha2::Extensions qw(load_state store_state compress_blocks describe_rounds);
use sha_family::Serial qw(block_pieces iterate_chains);

my @LANES = ( 0, 1 );

sub pointers ( $chains, $name ) {
    return map { load_scalar( chain_field( $chains, $_, $name )->public ) } @LANES;
}

sub run ( $, $chains, $steps, $ ) {
    my @in      = pointers( $chains, 'in' );
    my @digests = map { at($_) } pointers( $chains, 'digest' );
    my @states  = map { [ load_state($_) ] } @digests;
    my $room    = scratch( 32 * @LANES );
    my $before  = sub ( $lane, $half ) { $room->plus( 32 * $lane + 16 * $half ) };
    my $step    = sub {
        for my $lane (@LANES) {
            store( $before->( $lane, $_ ), $states[$lane][$_] ) for 0, 1;
        }
        @states = compress_blocks( map { [ $states[$_]->@*, block_pieces( $in[$_], 64 ) ] } @LANES );
        for my $lane (@LANES) {
            $states[$lane][$_] = paddd( $states[$lane][$_], $before->( $lane, $_ ) ) for 0, 1;
            $in[$lane] += 64;
        }
    };
    repeat( $steps, [ \@states, \@in ], $step );
    store_state( $digests[$_], $states[$_]->@* ) for @LANES;
    return;
}

sub iterate ( $padding, $chains, $steps ) {
    return iterate_chains( { describe_rounds() }, $padding, $steps, pointers( $chains, 'hmac' ) );
}

my %KERNEL = ( name => 'sha256-lanes-shani', features => ['sha'], constant_time => 1 );

lane_kernels(
    [ \%KERNEL ],
    primitive  => 'sha256_digest',
    lanes      => sub { scalar @LANES },
    run_chains => \&run
);
kernel_function( \%KERNEL, 'iterate', 3, \&iterate );
write_kernels();
