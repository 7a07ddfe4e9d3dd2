# FI and FO on slices, for MISTY1 and KASUMI. A word is a list of 16 slices from its lowest bit up,
# and a cipher is the hash that its Rounds.pm returns.
package misty_family::SlicedFO;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(any);

use PerlAsm;
use PerlAsm::BitSlice;

our @EXPORT_OK = qw(words_of fo_workspace sliced_fi sliced_fo unrolled_fo);

# The left and the right word of the half block that a scalar points to.
sub words_of ($half) {
    return [ slices( $half, 16 .. 31 ) ], [ slices( $half, 0 .. 15 ) ];
}

# $input returns a bit of the word, by number. $consume is given each number and bit of the result.
sub sliced_fi ( $cipher, $input, $key, $consume ) {
    my ( $s7, $s9 ) = map { circuit_for( $cipher->{sboxes}, $_ ) } qw(s7 s9);
    my ( @lazily, @known, @nine, @seven );
    for my $bit ( 0 .. 15 ) {
        push @lazily, sub { $known[$bit] //= load( $input->($bit) ) };
    }

    # In this order no S-box waits for the one just before it.
    substitute_each(
        $s9,
        [ @lazily[ 7 .. 15 ] ],
        sub ( $bit, $output ) { $nine[$bit] = $bit < 7 ? $output ^ $lazily[$bit]->() : $output }
    );
    substitute_each(
        $s7,
        [ @lazily[ 0 .. 6 ] ],
        sub ( $bit, $output ) { $seven[$bit] = $output ^ $nine[$bit] ^ $key->[ 9 + $bit ] }
    );

    my @keyed_nine;
    for my $bit ( 0 .. 8 ) {
        push @keyed_nine, sub { $nine[$bit] ^ $key->[$bit] };
    }
    my @new_nine;
    my $second_nine = sub ( $bit, $output ) {
        $new_nine[$bit] = $bit < 7 ? $output ^ $seven[$bit] : $output;
        $consume->( $bit,     $new_nine[$bit] );
        $consume->( 9 + $bit, $seven[$bit] ) if $bit < 7 && !$cipher->{has_second_s7};
    };
    substitute_each( $s9, \@keyed_nine, $second_nine );
    return if !$cipher->{has_second_s7};
    return substitute_each( $s7, \@seven,
        sub ( $bit, $output ) { $consume->( 9 + $bit, $output ^ $new_nine[$bit] ) } );
}

# Room for the three words that FO makes. It starts with a half block, which may be FO's source.
sub fo_workspace () { return address_of( scratch( 3 * 16 * width() ) ) }

# Leaves at $work FO of the half at $source, without MISTY1's fourth KO. $keys are counted from the
# round. FI is in a loop because three copies outgrow the CPU's cache of decoded instructions,
# which costs a third of the speed.
sub sliced_fo ( $cipher, $keys, $source, $work ) {
    my $word_bytes = 16 * width();
    my @ko         = $cipher->{ko}->@[ 0 .. 2 ];
    my $rotates    = any { $_->{rotation} } @ko;
    my $itinerary  = pack 'C*', map { ( $ko[$_]->@{qw(word rotation)}, $cipher->{ki}[$_] ) } 0 .. 2;
    my $step       = address_of( table($itinerary) );
    my ( $older, $newer, $next ) = ( $source + $word_bytes, $source, $work + 2 * $word_bytes );

    my $one_fi = sub {
        my ( $ko_word, $rotation, $ki_word )
            = map { load_scalar( at( $step, $_ )->public, 1 )->as(8) } 0 .. 2;
        my $ko_bit = $keys->key_by_bit( $ko_word, $rotates ? $rotation : undef );
        my $input  = sub ($bit) { load( $ko_bit->($bit) ) ^ slice( $older, $bit ) };
        my $put    = sub ( $bit, $output ) {
            store( slice( $next, $bit ), $output ^ slice( $newer, $bit ) );
        };
        sliced_fi( $cipher, $input, $keys->derived_key($ki_word), $put );
        ( $older, $newer, $next, $step ) = ( $newer, $next, $next - $word_bytes, $step + 3 );
    };
    return repeat( 3, [ \( $older, $newer, $next, $step ) ], $one_fi );
}

# FO with three copies of FI, for which AVX-512's shorter circuits leave room. $consume is given
# each bit's number and that bit of the two words, so that its stores overlap the last FI's logic.
sub unrolled_fo ( $cipher, $keys, $source, $work, $consume ) {
    my @words = ( words_of($source), map { [ slices( $work, 16 * $_ .. 16 * $_ + 15 ) ] } 2, 1 );
    for my $step ( 0 .. 2 ) {
        my ( $older, $newer, $next ) = @words[ $step .. $step + 2 ];
        my $ko  = $keys->key( $cipher->{ko}[$step]->@{qw(word rotation)} );
        my $put = sub ( $bit, $output ) {
            return store( $next->[$bit], $output ^ $newer->[$bit] ) if $next;
            my $high = load( $newer->[$bit] );
            return $consume->( $bit, [ $high, $output ^ $high ] );
        };
        sliced_fi(
            $cipher,
            sub ($bit) { load( $ko->[$bit] ) ^ $older->[$bit] },
            $keys->derived_key( $cipher->{ki}[$step] ), $put
        );
    }
    return;
}

1;
