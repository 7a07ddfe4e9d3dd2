# SHA-1 on the SHA extensions, of one message or two, constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use sha_family::Extensions qw(extension_kernels);

my $REVERSE_WORDS = 0x1b;

# The instructions want ABCD, and E before three zeros, most significant word first.
sub load_state ($state) {
    return map { pshufd( $_, $REVERSE_WORDS ) } $state->aligned, load( $state->plus(16), 4 );
}

sub store_state ( $state, $abcd, $e ) {
    store( $state, pshufd( $abcd, $REVERSE_WORDS ) );
    store( $state->plus(16), pshufd( $e, $REVERSE_WORDS ), 4 );
    return;
}

# After four rounds E is the A from before them, rotated, and sha1nexte adds that to the next word.
# So the working variables are ABCD, and the ABCD before it.
sub rounds_of_one ( $abcd, $e, @pieces ) {
    my @w = map { swap_lane_bytes( $_, 16 ) } @pieces;
    my $previous;
    for my $i ( 0 .. 19 ) {
        my $sums = $i == 0 ? paddd( $w[0], $e ) : sha1nexte( $previous, $w[$i] );
        $previous = copy($abcd);
        $abcd     = sha1rnds4( $abcd, $sums, int $i / 5 );
        push @w, sha1msg2( sha1msg1( @w[ $i, $i + 1 ] ) ^ $w[ $i + 2 ], $w[ $i + 3 ] ) if $i < 16;
    }
    return [ $abcd, $previous ];
}

sub rounds (@messages) {
    my @after;
    interleave_each( sub ($message) { push @after, rounds_of_one( $message->@* ) }, @messages );
    return @after;
}

sub add_state ( $after, $abcd, $e ) {
    return paddd( $after->[0], $abcd ), sha1nexte( $after->[1], $e );
}

sub digest_pieces (@halves) {
    return map { swap_lane_bytes( $_, 16 ) } @halves;
}

extension_kernels(
    name          => 'sha1-shani-sse',
    lanes_name    => 'sha1-lanes-shani',
    primitive     => 'sha1_digest',
    digest_sizes  => [20],
    load_state    => \&load_state,
    store_state   => \&store_state,
    rounds        => \&rounds,
    add_state     => \&add_state,
    digest_pieces => \&digest_pieces,
);
write_kernels();
