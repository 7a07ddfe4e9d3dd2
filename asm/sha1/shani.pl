# SHA-1 on the SHA extensions: compress_fn, finish_fn and iterate_fn, constant-time.
use v5.36;

use PerlAsm;
use kernels::Declare;
use sha_family::Serial qw(block_pieces define_finish_and_iterate);

my $REVERSE_WORDS = 0x1b;

# The instructions want ABCD, and E before three zeros, most significant word first.
sub load_state ($state) {
    return map { pshufd( $_, $REVERSE_WORDS ) } $state->aligned, load( $state->plus(16), 4 );
}

# After four rounds E is the A from before them, rotated, and sha1nexte adds that to the next word.
sub compress_block ( $pieces, $first_abcd, $first_e ) {
    my @w = map { swap_lane_bytes( $_, 16 ) } $pieces->@*;
    my ( $abcd, $previous ) = ($first_abcd);
    for my $i ( 0 .. 19 ) {
        my $sums = $i == 0 ? paddd( $w[0], $first_e ) : sha1nexte( $previous, $w[$i] );
        ( $abcd, $previous ) = ( sha1rnds4( $abcd, $sums, int $i / 5 ), $abcd );
        push @w, sha1msg2( sha1msg1( @w[ $i, $i + 1 ] ) ^ $w[ $i + 2 ], $w[ $i + 3 ] ) if $i < 16;
    }
    return paddd( $abcd, $first_abcd ), sha1nexte( $previous, $first_e );
}

sub compress ( $state, $in, $blocks ) {
    my @parts = load_state( at($state) );
    repeat( $blocks, [ \@parts, \$in ],
        sub { @parts = compress_block( [ block_pieces( $in, 64 ) ], @parts ); $in += 64 } );
    store( at($state), pshufd( $parts[0], $REVERSE_WORDS ) );
    store( at( $state, 16 ), pshufd( $parts[1], $REVERSE_WORDS ), 4 );
    return;
}

sub absorb ($message) {
    my ( $state, @pieces ) = $message->@*;
    return [ map { swap_lane_bytes( $_, 16 ) } compress_block( \@pieces, load_state($state) ) ];
}

my %KERNEL = (
    name          => 'sha1-shani-sse',
    primitive     => 'sha1_digest',
    features      => ['sha'],
    constant_time => 1
);

declare_kernel( hash => \%KERNEL );
kernel_function( \%KERNEL, 'compress', 3, \&compress );
define_finish_and_iterate( \%KERNEL, block_bytes => 64, digest_sizes => [20], absorb => \&absorb );
write_kernels();
