# SHA-512 on the SHA512 instructions: compress_fn, finish_fn and iterate_fn, constant-time.
#
# The state and the block move 16 bytes at a time, as C stores and loads them, since a load that
# spans two stores stalls.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use sha2::Definition   qw(variant round_constants);
use sha_family::Serial qw(block_pieces define_finish_and_iterate);

my $SWAP_WORDS = 0x4e;

# The instructions want the state as ABEF and CDGH, most significant word first. These are the
# pieces in each half's low and high lanes.
my @LANES_OF_HALF = ( [ 2, 0 ], [ 3, 1 ] );

sub join_pieces ( $low, $high ) { return insert_lane( widen( load( $low, 16 ) ), $high, 1 ) }

sub load_state ($state) {
    my @pieces = map { $state->plus( 16 * $_ ) } 0 .. 3;
    return map { pshufd( join_pieces( @pieces[ $_->@* ] ), $SWAP_WORDS ) } @LANES_OF_HALF;
}

sub pieces_of (@halves) {
    my @pieces;
    for my $half ( keys @halves ) {
        $pieces[ $LANES_OF_HALF[$half][$_] ] = extract_lane( $halves[$half], $_ ) for 0, 1;
    }
    return @pieces;
}

# Words 16 to 19 of the schedule, from words 0 to 15. The instructions leave out words 9 to 12.
sub next_words (@w) {
    my $from_ninth = vpermq( vpblendd( @w[ 2, 3 ], 0x03 ), 0x39 );
    return vsha512msg2( paddq( vsha512msg1( @w[ 0, 1 ] ), $from_ninth ), $w[3] );
}

# After two rounds the old ABEF is the new CDGH, so the halves take turns to be overwritten.
sub compress_block ( $pieces, @before ) {
    my $constants = table( join q{}, round_constants(8) );
    my @w = map { swap_lane_bytes( join_pieces( $pieces->@[ $_, $_ + 1 ] ), 8 ) } 0, 2, 4, 6;
    my ( $abef, $cdgh ) = @before;
    for my $i ( 0 .. 19 ) {
        my $sums = paddq( $w[$i], $constants->plus( 32 * $i ) );
        $cdgh = vsha512rnds2( $cdgh, $abef, $sums );
        $abef = vsha512rnds2( $abef, $cdgh, extract_lane( $sums, 1 ) );
        push @w, next_words( @w[ $i .. $i + 3 ] ) if $i < 16;
    }
    return paddq( $abef, $before[0] ), paddq( $cdgh, $before[1] );
}

sub compress ( $state, $in, $blocks ) {
    my @halves = load_state( at($state) );
    repeat(
        $blocks,
        [ \@halves, \$in ],
        sub { @halves = compress_block( [ block_pieces( $in, 128 ) ], @halves ); $in += 128 }
    );

    my @pieces = pieces_of( map { pshufd( $_, $SWAP_WORDS ) } @halves );
    store( at( $state, 16 * $_ ), $pieces[$_] ) for keys @pieces;
    return;
}

sub absorb ( $state, @pieces ) {
    return [
        pieces_of(
            map { swap_lane_bytes( $_, 16 ) } compress_block( \@pieces, load_state($state) )
        )
    ];
}

my %KERNEL = (
    name          => 'sha512-shani-avx2',
    primitive     => 'sha512_digest',
    features      => ['sha512'],
    constant_time => 1
);

declare_kernel( hash => \%KERNEL );
kernel_function( \%KERNEL, 'compress', 3, \&compress );
define_finish_and_iterate(
    \%KERNEL,
    block_bytes  => 128,
    digest_sizes => variant(8)->{digest_sizes},
    absorb       => sub ($message) {
        at_width( 32, sub { absorb( $message->@* ) } );
    }
);
write_kernels();
