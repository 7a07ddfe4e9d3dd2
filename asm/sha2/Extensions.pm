# SHA-256 on the SHA extensions.
package sha2::Extensions;
use v5.36;

use Exporter 'import';

use PerlAsm;
use sha2::Definition qw(variant round_constants);

our @EXPORT_OK = qw(load_state store_state compress_blocks describe_rounds);

# The instructions want the state as ABEF and CDGH, most significant word first.
sub load_state ($state) {
    my ( $abcd, $efgh ) = map { pshufd( $state->plus($_)->aligned, 0x1b ) } 0, 16;
    return punpckhqdq( $efgh, $abcd ), punpcklqdq( $efgh, $abcd );
}

sub store_state ( $state, $abef, $cdgh ) {
    store( $state, pshufd( punpckhqdq( $cdgh, $abef ), 0x1b ) );
    store( $state->plus(16), pshufd( punpcklqdq( $cdgh, $abef ), 0x1b ) );
    return;
}

sub next_words (@w) {
    return sha256msg2( paddd( sha256msg1( @w[ 0, 1 ] ), palignr( @w[ 3, 2 ], 4 ) ), $w[3] );
}

# Takes one block of each of some messages, as [ $abef, $cdgh, @pieces ], and returns their halves
# after the rounds. The messages take turns of four rounds.
sub compress_blocks (@messages) {
    my $constants = table( join q{}, round_constants(4) );
    my @halves    = map { [ $_->@[ 0, 1 ] ] } @messages;
    my @words     = map { [ map { swap_lane_bytes( $_, 4 ) } $_->@[ 2 .. 5 ] ] } @messages;
    for my $i ( 0 .. 15 ) {
        for my $message ( keys @messages ) {
            my ( $abef, $cdgh ) = $halves[$message]->@*;
            my $w    = $words[$message];
            my $sums = paddd( $w->[$i], $constants->plus( 16 * $i ) );
            $cdgh             = sha256rnds2( $cdgh, $abef, $sums );
            $abef             = sha256rnds2( $abef, $cdgh, pshufd( $sums, 0x0e ) );
            $halves[$message] = [ $abef, $cdgh ];
            push $w->@*, next_words( $w->@[ $i .. $i + 3 ] ) if $i < 12;
        }
    }
    return @halves;
}

sub digest_pieces ( $state, $halves ) {
    my @before = load_state($state);
    my ( $abef, $cdgh ) = map { paddd( $halves->[$_], $before[$_] ) } 0, 1;
    return [ map { swap_lane_bytes( $_, 16 ) } punpckhqdq( $cdgh, $abef ), punpcklqdq( $cdgh, $abef ) ];
}

sub absorb (@messages) {
    my @after = compress_blocks( map { [ load_state( $_->[0] ), $_->@[ 1 .. 4 ] ] } @messages );
    return map { digest_pieces( $_->[0], shift @after ) } @messages;
}

# For sha_family::Serial.
sub describe_rounds () {
    return ( block_bytes => 64, digest_sizes => variant(4)->{digest_sizes}, absorb => \&absorb );
}

1;
