# poly1305_fn in vectors. With n lanes, each takes every nth block and multiplies by r^n; at the end the
# lanes are multiplied by r^n down to r, and added. Blocks that fill no group go first, in scalars.
package poly1305::Lanes;
use v5.36;

use Exporter 'import';

use Offsets;
use PerlAsm;
use poly1305::Limbs qw(to_limbs to_columns to_factor add_limbs sum_of_products carried sum_of_lanes);
use poly1305::Words qw(load_key load_sum store_sum reduced times_key with_block);

our @EXPORT_OK = qw(absorb_in_lanes);

my $BLOCK_BYTES = 16;
my $MAX_LANES   = 8;
my @POWER_MOST  = ( ~0, ~0, 4 );

# So many groups repay the square of r^n, with which two share their carries.
my $LEAST_GROUPS_TO_PAIR = 8;

sub _lanes () { return width() / 8 }

sub _power_word ( $poly, $word, $lane = 0 ) {
    return at( $poly, offset_of( 'poly1305', 'powers' ) + 8 * ( $MAX_LANES * $word + $lane ) )
        ->at_most( $POWER_MOST[$word] );
}

# Unpacking a group puts its first half in the even lanes, and its second in the odd.
sub _group ($text) {
    my @halves = map { load( $text->plus( $_ * width() ) ) } 0, 1;
    return punpcklqdq(@halves), punpckhqdq(@halves);
}

sub _lane_of ($block) { return 2 * $block % _lanes() + int( 2 * $block / _lanes() ) }

sub _make_powers ( $poly, $key ) {
    my @power = ( $key->@[ 0, 1 ], scalar_constant(0) );
    for my $block ( reverse 0 .. _lanes() - 1 ) {
        store( _power_word( $poly, $_, _lane_of($block) ), $power[$_] ) for 0 .. 2;
        @power = reduced( [ times_key( $key, @power ) ] ) if $block;
    }
    return store( at( $poly, offset_of( 'poly1305', 'has_powers' ) ), scalar_constant(1) );
}

# $in points at the group that $sum ends with.
sub _absorb_groups ( $radix, $poly, $sum, $in, $groups ) {
    my $bytes = $BLOCK_BYTES * _lanes();
    my $power = to_limbs( $radix, map { broadcast( _power_word( $poly, $_ ), 8 ) } 0 .. 2 );
    my $once  = to_factor( $radix, $power );
    my $step  = sub ( $count, @terms ) {
        my $latest = to_columns( $radix, _group( at( $in, $count * $bytes ) ) );
        $sum->@* = carried( $radix, sum_of_products( $radix, $latest, @terms ) )->@*;
        ( $in, $groups ) = ( $in + $count * $bytes, $groups - $count );
    };
    my $in_pairs = sub {
        my $square = carried( $radix, sum_of_products( $radix, [], [ $once, sub {$power} ] ) );
        my @terms  = ( [ to_factor( $radix, $square ), sub {$sum} ], [ $once, sub { to_limbs( $radix, _group( at( $in, $bytes ) ) ) } ] );

        # The sum is ready last, but with few registers it must make room first.
        @terms = reverse @terms if vector_registers() > 16;
        do_while( [ $sum, \$in, \$groups ], sub { $step->( 2, @terms ); $groups >= 2 } );
    };
    branch( $groups >= $LEAST_GROUPS_TO_PAIR, [ $sum, \$in, \$groups ], $in_pairs );
    return loop_while( sub { $groups != 0 }, [ $sum, \$in, \$groups ], sub { $step->( 1, [ $once, sub {$sum} ] ) } );
}

sub absorb_in_lanes ( $radix, $poly, $in, $blocks ) {
    my $key   = load_key($poly);
    my @words = load_sum($poly);
    branch( load_scalar( at( $poly, offset_of( 'poly1305', 'has_powers' ) )->public ) == 0,
        [], sub { _make_powers( $poly, $key ) } );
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
    my $groups = ( $blocks >> { 2 => 1, 4 => 2, 8 => 3 }->{ _lanes() } ) - 1;
    branch( $groups != 0, [$sum], sub { _absorb_groups( $radix, $poly, $sum, $in, $groups ) } );

    my $powers = to_factor( $radix, to_limbs( $radix, map { load( _power_word( $poly, $_ ) ) } 0 .. 2 ) );
    return store_sum( $poly, sum_of_lanes( $radix, sum_of_products( $radix, [], [ $powers, sub {$sum} ] ) ) );
}

1;
