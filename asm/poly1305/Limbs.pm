# Numbers modulo 2^130 - 5 in vectors, one to each 64-bit lane. A number is a list of limbs.
#
# A radix gives the `bits` of a limb, the `count` of limbs, how to add a product of two limbs to a
# column, and the `carries` that bring columns back to limbs: steps, each a list of those that carry
# at once. PerlAsm::Bounds refuses a radix under which anything could overflow.
package poly1305::Limbs;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(uniq);

use PerlAsm;

our @EXPORT_OK
    = qw(%RADIX_26 %RADIX_44 to_limbs to_columns to_factor add_limbs sum_of_products carried sum_of_lanes);

my $PRIME_BITS = 130;
my $IFMA_BITS  = 52;

# While products are added, a column is a list of parts, each 52 bits above the last.
sub _add_whole_product ( $column, @factors ) {
    my $product = pmuludq(@factors);
    return $column->[0] ? paddq( $column->[0], $product ) : $product;
}

sub _add_product_in_halves ( $column, @factors ) {
    return vpmadd52luq( $column->[0] // zero(), @factors ),
        vpmadd52huq( $column->[1] // zero(), @factors );
}

our %RADIX_26 = (
    bits        => 26,
    count       => 5,
    add_product => \&_add_whole_product,
    carries     => [ [ 0, 3 ], [ 1, 4 ], [ 2, 0 ], [3] ],
);
our %RADIX_44 = (
    bits        => 44,
    count       => 3,
    add_product => \&_add_product_in_halves,
    carries     => [ [ 0, 1, 2 ] ],
);

sub _low_bits ( $value, $bits ) { return $value & constant( pack 'Q<', ( 1 << $bits ) - 1 ) }

# A multiple of 2^(130 + $shift) is 5 times as much at 2^$shift.
sub _wrapped ( $value, $shift ) {
    return paddq( $shift ? psllq( $value, $shift ) : $value, psllq( $value, $shift + 2 ) );
}

sub _bits_to_spare ($radix) { return $radix->{bits} * $radix->{count} - $PRIME_BITS }

# From vectors of a number's three words. Without $top, that is 1, as for a block of text.
sub to_limbs ( $radix, $low, $high, $top = undef ) {
    my $bits = $radix->{bits};
    my @limbs;
    for my $start ( map { $_ * $bits } 0 .. $radix->{count} - 2 ) {
        my $limb
            = $start >= 64 ? psrlq( $high, $start - 64 ) : $start ? psrlq( $low, $start ) : $low;
        $limb |= psllq( $high, 64 - $start ) if $start < 64 && $start + $bits > 64;
        push @limbs, _low_bits( $limb, $bits );
    }

    my $rest  = 128 - $bits * @limbs;
    my $above = $top ? exactly { psllq( $top, $rest ) } : constant( pack 'Q<', 1 << $rest );
    return [ @limbs, psrlq( $high, 64 - $rest ) | $above ];
}

# A block of text as columns to add products to. A column has room for several short limbs.
sub to_columns ( $radix, $low, $high ) {
    my $step   = int( $IFMA_BITS / $radix->{bits} );
    my $pieces = to_limbs( { bits => $step * $radix->{bits}, count => 3 }, $low, $high );
    return [ map { $_ % $step ? undef : $pieces->[ $_ / $step ] } 0 .. $radix->{count} - 1 ];
}

# A number to multiply by: its upper limbs as they count once they wrap, and then all its limbs.
sub to_factor ( $radix, $limbs ) {
    my @upper   = $limbs->@[ 1 .. $radix->{count} - 1 ];
    my @wrapped = exactly {
        map { _wrapped( $_, _bits_to_spare($radix) ) } @upper
    };
    return [ @wrapped, $limbs->@* ];
}

sub add_limbs ( $one, $other ) {
    return exactly {
        [ map { paddq( $one->[$_], $other->[$_] ) } keys $one->@* ]
    };
}

# An upper part belongs to the next column.
sub _join_parts ( $radix, @columns ) {
    my @limbs = map { $_->[0] } @columns;
    my $shift = $IFMA_BITS - $radix->{bits};
    for my $i ( grep { $columns[$_][1] } keys @columns ) {
        my ( $upper, $next ) = ( $columns[$i][1], ( $i + 1 ) % @columns );
        $limbs[$next] = paddq( $limbs[$next],
            $next ? psllq( $upper, $shift ) : _wrapped( $upper, $shift + _bits_to_spare($radix) ) );
    }
    return \@limbs;
}

# The columns are taken in the order in which they will carry.
sub _add_products ( $radix, $columns, $factor, $limbs ) {
    my @order = uniq( ( map { $_->@* } $radix->{carries}->@* ), keys $columns->@* );
    for my $i ( keys $limbs->@* ) {
        for my $column (@order) {
            my @factors = ( $limbs->[$i], $factor->[ $limbs->$#* - $i + $column ] );
            $columns->[$column] = [ $radix->{add_product}->( $columns->[$column], @factors ) ];
        }
    }
    return;
}

# Adds to the columns of $start, which may be empty, and carries nothing. Each term is a factor and
# a sub that makes limbs, when their turn comes.
sub sum_of_products ( $radix, $start, @terms ) {
    my @columns = map { [ $start->[$_] ] } 0 .. $radix->{count} - 1;
    for my $term (@terms) {
        my ( $factor, $limbs ) = ( $term->[0], $term->[1]->() );
        exactly { _add_products( $radix, \@columns, $factor, $limbs ) };
    }
    return exactly { _join_parts( $radix, @columns ) };
}

sub _carry_at_once ( $radix, $limbs, @from ) {
    my %carries;
    for my $i (@from) {
        my $next = ( $i + 1 ) % $radix->{count};
        my $bits = $radix->{bits} - ( $next ? 0 : _bits_to_spare($radix) );
        my $over = psrlq( $limbs->[$i], $bits );
        $limbs->[$i] = _low_bits( $limbs->[$i], $bits );
        $carries{$next} = $next ? $over : _wrapped( $over, 0 );
    }
    $limbs->[$_] = paddq( $limbs->[$_], $carries{$_} ) for sort keys %carries;
    return;
}

sub carried ( $radix, $columns ) {
    my @limbs = $columns->@*;
    exactly { _carry_at_once( $radix, \@limbs, $_->@* ) for $radix->{carries}->@* };
    return \@limbs;
}

sub _across_lanes ($vector) {
    while ( ( my $half = $vector->bytes / 2 ) >= 16 ) {
        $vector = paddq( $vector->as($half), extract_lane( $vector, 1, $half ) );
    }
    return extract_element( paddq( $vector, punpckhqdq( $vector, $vector ) ), 0, 8 );
}

# As three scalar words. The columns need no carrying first.
sub sum_of_lanes ( $radix, $columns ) {
    my ( $first, @others ) = exactly {
        map { _across_lanes($_) } $columns->@*
    };
    my @words = ( $first, scalar_constant(0), scalar_constant(0) );
    for my $i ( keys @others ) {
        my $start = ( $i + 1 ) * $radix->{bits};
        my ( $word, $shift ) = ( $start >> 6, $start % 64 );
        my @pieces = ( $others[$i] << $shift, $others[$i] >> 64 - $shift, 0 );
        @words[ $word .. 2 ]
            = exactly { add_wide( [ @words[ $word .. 2 ] ], [ @pieces[ 0 .. 2 - $word ] ] ) };
    }
    return @words;
}

1;
