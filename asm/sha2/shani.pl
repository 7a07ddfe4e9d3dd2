# SHA-256 on the SHA extensions, of one message or two, constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use sha2::Definition       qw(variant round_constants);
use sha_family::Extensions qw(extension_kernels);

# For shufps: the low two words of each operand, or the high two, swapped.
my ( $LOW_PAIRS, $HIGH_PAIRS ) = ( 0x11, 0xbb );

# The instructions want the state as ABEF and CDGH, most significant word first.
sub load_state ($state) {
    my ( $abcd, $efgh ) = map { load( $state->plus($_) ) } 0, 16;
    return map { shufps( $efgh, $abcd, $_ ) } $LOW_PAIRS, $HIGH_PAIRS;
}

sub abcd_and_efgh (@halves) {
    return map { shufps( @halves, $_ ) } $HIGH_PAIRS, $LOW_PAIRS;
}

sub store_state ( $state, @halves ) {
    my @words = abcd_and_efgh(@halves);
    store( $state->plus( 16 * $_ ), $words[$_] ) for 0, 1;
    return;
}

sub next_words (@w) {
    return sha256msg2( paddd( sha256msg1( @w[ 0, 1 ] ), palignr( @w[ 3, 2 ], 4 ) ), $w[3] );
}

# The messages take turns of four rounds.
sub rounds (@messages) {
    my $constants = table( join q{}, round_constants(4) );
    my @halves    = map { [ $_->@[ 0, 1 ] ] } @messages;
    my @words     = map {
        [ map { swap_lane_bytes( $_, 4 ) } $_->@[ 2 .. 5 ] ]
    } @messages;
    for my $i ( 0 .. 15 ) {
        for my $message ( keys @messages ) {
            my ( $abef, $cdgh ) = $halves[$message]->@*;
            my $w    = $words[$message];
            my $sums = paddd( $w->[$i], $constants->plus( 16 * $i ) );
            $cdgh = sha256rnds2( $cdgh, $abef, $sums );

            # While the sums hold xmm0, or new words would land there and be moved out again.
            push $w->@*, next_words( $w->@[ $i .. $i + 3 ] ) if $i < 12;
            $abef = sha256rnds2( $abef, $cdgh, pshufd( $sums, 0x0e ) );
            $halves[$message] = [ $abef, $cdgh ];
        }
    }
    return @halves;
}

sub add_state ( $after, @halves ) {
    return map { paddd( $after->[$_], $halves[$_] ) } 0, 1;
}

sub digest_pieces (@halves) {
    return map { swap_lane_bytes( $_, 4 ) } abcd_and_efgh(@halves);
}

extension_kernels(
    name          => 'sha256-shani-sse',
    lanes_name    => 'sha256-lanes-shani',
    primitive     => 'sha256_digest',
    digest_sizes  => variant(4)->{digest_sizes},
    load_state    => \&load_state,
    store_state   => \&store_state,
    rounds        => \&rounds,
    add_state     => \&add_state,
    digest_pieces => \&digest_pieces,
);
write_kernels();
