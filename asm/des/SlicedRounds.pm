# DES on slices. IP, E, P and PC-2 only choose which slice an instruction names, so the code is one
# round in a loop. A small table tells each round which half to change and where its key starts.
package des::SlicedRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use PerlAsm::BitSlice;
use des::SBoxes;
use des::SlicedKeys qw(pass_key_bits key_places round_key_start);
use des::Standard   qw(initial_permutation box_input box_output box_key_bit);

our @EXPORT_OK = qw(sliced_round sliced_rounds result_places);

my $MASKS_OFFSET = offset_of( 'des_key_masks', 'masks' );

# The first box reads nothing from the last, so a round can start before the one before has ended.
# Of the orders with that property which were timed, this was the fastest.
my @BOX_ORDER = ( 0, 1, 4, 5, 6, 7, 3, 2 );

# The slice of a bit of the left half. That of the right half is the next.
sub _place ($number) { return 64 - initial_permutation($number) }

# The last round does not swap the halves.
sub result_places () {
    return [ map { $_ ^ 1 } 0 .. 63 ];
}

sub _circuit ($box) { return circuit_for( des::SBoxes::sboxes(), 's' . ( $box + 1 ) ) }

# Adds f($source) to $target; each points to the first slice of its half. $key_bit takes an index
# into a pass's key bits, and the number of the bit of $source that it is added to.
sub sliced_round ( $target, $source, $key_bit, %how ) {
    my $substitute = sub ($box) {
        my @inputs;
        for my $bit ( 0 .. 5 ) {
            my $number = box_input( $box, $bit );
            my ($index) = key_places( box_key_bit( $box, $bit ) );
            push @inputs,
                sub { load( $key_bit->( $index, $number ) ) ^ slice( $source, _place($number) ) };
        }
        my $add = sub ( $bit, $output ) {
            my $slice = slice( $target, _place( box_output( $box, $bit ) ) );
            store( $slice, $output ^ $slice );
        };
        substitute_each( _circuit($box), \@inputs, $add, %how );
    };
    return overlap( $substitute, @BOX_ORDER );
}

# The bits of a half that come out of the circuits inverted.
sub _inverted_bits () {
    my %is_inverted;
    for my $box ( 0 .. 7 ) {
        $is_inverted{ box_output( $box, $_ ) } = _circuit($box)->complemented >> $_ & 1 for 0 .. 3;
    }
    return \%is_inverted;
}

# For each round, four offsets: of the half that it changes, of the half that it reads, of its key,
# and of its key for inverted bits. Inversions cancel in pairs, so a half has them only when it is
# read by the second or third round of four, and those take the key's complement.
sub _itinerary ( $direction, $passes, $mask_bytes ) {
    my @keys;
    for my $pass ( 0 .. $passes - 1 ) {
        push @keys, map { round_key_start( $pass, $_ ) } 0 .. 15;
    }
    @keys = reverse @keys if $direction eq 'decrypt';

    my @offsets;
    for my $round ( keys @keys ) {
        my $half       = ( $round + ( $round >> 4 ) ) % 2;
        my $complement = ( $round + 1 ) & 2 ? 3 * pass_key_bits() : 0;
        push @offsets, $half * width(), ( 1 - $half ) * width(),
            map { $MASKS_OFFSET + $mask_bytes * ( $keys[$round] + $_ ) } 0, $complement;
    }
    return table( pack 'v*', @offsets );
}

# One pass or three, under a struct des_key_masks.
sub sliced_rounds ( $direction, $keys, $slices ) {
    my $mask_bytes  = has('avx') ? 4 : 16;
    my $mask        = key_bits($mask_bytes);
    my $is_inverted = _inverted_bits();
    my $passes      = load_scalar( at( $keys, offset_of( 'des_key_masks', 'passes' ) )->public );
    my @itineraries = map { address_of( _itinerary( $direction, $_, $mask_bytes ) ) } 1, 3;
    my $step        = select_if( $passes == 1, @itineraries );

    my $round = sub {
        my ( $target, $source, @round_keys ) = map {
            load_scalar( at( $step, 2 * $_ )->public, 2 )->as(8) + ( $_ < 2 ? $slices : $keys )
        } 0 .. 3;
        my $key_bit
            = sub ( $index, $number ) { $mask->( $round_keys[ $is_inverted->{$number} ], $index ) };
        sliced_round( $target, $source, $key_bit, complemented => 1 );
        $step += 8;
    };
    return repeat( $passes << 4, [ \$step ], $round );
}

1;
