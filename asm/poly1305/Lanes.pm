# poly1305_lanes_fn. With n lanes, each takes every nth block and multiplies by r^n; at the end
# the lanes are multiplied by r^n down to r, and added. Two groups of n blocks share their carries,
# by way of r^2n. Blocks that fill no group go first, in scalars.
#
# The powers hold a factor with r^n to r in its lanes, and then one lane of r^2n's.
package poly1305::Lanes;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use poly1305::Limbs
    qw(to_limbs to_columns to_factor add_limbs sum_of_products carried sum_of_lanes);
use poly1305::Words qw(load_key load_sum store_sum reduced times_key with_block);

our @EXPORT_OK = qw(absorb_in_lanes);

my $BLOCK_BYTES  = 16;
my %LANE_BITS    = ( 2 => 1, 4 => 2, 8 => 3 );
my $REDUCED_MOST = 4;                            # in a number's top word

sub _lanes () { return width() / 8 }

sub _has_powers ($poly) { return at( $poly, offset_of( 'poly1305', 'has_powers' ) )->public }

# The places of the two factors.
sub _places ( $radix, $powers ) {
    my $start = at($powers)->at_most( 1 << $radix->{bits} + 5 );
    my @items = 0 .. 2 * $radix->{count} - 2;
    return [ map { $start->plus( width() * $_ ) } @items ],
        [ map { $start->plus( width() * @items + 8 * $_ ) } @items ];
}

sub _in_every_lane ($places) {
    return [ map { broadcast( $_, 8 ) } $places->@* ];
}

# Unpacking a group puts its first half in the even lanes, and its second in the odd.
sub _group ($text) {
    my @halves = map { load( $text->plus( $_ * width() ) ) } 0, 1;
    return punpcklqdq(@halves), punpckhqdq(@halves);
}

sub _lane_of ($block) { return 2 * $block % _lanes() + int( 2 * $block / _lanes() ) }

sub _make_powers ( $radix, $poly, $powers, $key ) {
    my @words
        = ( scratch( width() ), scratch( width() ), scratch( width() )->at_most($REDUCED_MOST) );
    my @power = ( $key->@[ 0, 1 ], scalar_constant(0) );
    for my $block ( reverse 0 .. _lanes() - 1 ) {
        store( $words[$_]->plus( 8 * _lane_of($block) ), $power[$_] ) for 0 .. 2;
        @power = reduced( [ times_key( $key, @power ) ] ) if $block;
    }

    my ( $each_at, $square_at ) = _places( $radix, $powers );
    my $limbs  = to_limbs( $radix, map { load($_) } @words );
    my $factor = to_factor( $radix, $limbs );
    store( $each_at->[$_], $factor->[$_] ) for keys $factor->@*;

    my $square = to_factor( $radix,
        carried( $radix, sum_of_products( $radix, [], [ $factor, sub {$limbs} ] ) ) );
    store( $square_at->[$_], $square->[$_], 8 ) for keys $square->@*;
    return store( _has_powers($poly), scalar_constant(1) );
}

# $in points at the group that $sum ends with. An odd group goes first, while the square is made.
sub _absorb_groups ( $radix, $powers, $sum, $in, $groups ) {
    my ( $each_at, $square_at ) = _places( $radix, $powers );
    my $bytes = $BLOCK_BYTES * _lanes();
    my $once  = _in_every_lane($each_at);
    my $step  = sub (@terms) {
        my $latest = to_columns( $radix, _group( at( $in, @terms * $bytes ) ) );
        $sum->@* = carried( $radix, sum_of_products( $radix, $latest, @terms ) )->@*;
        $in += @terms * $bytes;
    };
    my $in_pairs = sub {
        my @terms = (
            [ _in_every_lane($square_at), sub {$sum} ],
            [ $once,                      sub { to_limbs( $radix, _group( at( $in, $bytes ) ) ) } ]
        );

        # The sum is ready last, but with few registers it must make room first.
        @terms = reverse @terms if vector_registers() > 16;
        repeat( $groups >> 1, [ $sum, \$in ], sub { $step->(@terms) } );
    };
    branch(
        ( $groups & 1 ) != 0,
        [ $sum, \$in ],
        sub {
            $step->( [ $once, sub {$sum} ] );
        }
    );
    return branch( $groups >= 2, [$sum], $in_pairs );
}

sub absorb_in_lanes ( $radix, $poly, $in, $blocks, $powers ) {
    my $key   = load_key($poly);
    my @words = load_sum($poly);
    branch( load_scalar( _has_powers($poly) ) == 0,
        [], sub { _make_powers( $radix, $poly, $powers, $key ) } );
    loop_while(
        sub { ( $blocks & _lanes() - 1 ) != 0 },
        [ \@words, \$in, \$blocks ],
        sub {
            @words = with_block( $key, \@words, at($in) );
            ( $in, $blocks ) = ( $in + $BLOCK_BYTES, $blocks - 1 );
        }
    );

    my $so_far = to_limbs( $radix, map { widen( to_vector($_) ) } reduced( \@words ) );
    my $sum    = add_limbs( to_limbs( $radix, _group( at($in) ) ), $so_far );
    my $groups = ( $blocks >> $LANE_BITS{ _lanes() } ) - 1;
    branch( $groups != 0, [$sum], sub { _absorb_groups( $radix, $powers, $sum, $in, $groups ) } );

    my ($each_at) = _places( $radix, $powers );
    return store_sum( $poly,
        sum_of_lanes( $radix, sum_of_products( $radix, [], [ $each_at, sub {$sum} ] ) ) );
}

1;
