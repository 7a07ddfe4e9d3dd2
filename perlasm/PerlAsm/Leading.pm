# Masked loads and stores of a vector's leading bytes, for the end of a caller's buffer.
#
# A masked access that reaches into an unmapped or untouched page costs hundreds of cycles, even if
# it selects nothing there. So a vector that starts near the end of a page is moved back, out of
# line, to end where the data does, and its bytes are rotated to match.
package PerlAsm::Leading;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::Control;
use PerlAsm::Memory;
use PerlAsm::Scalar;
use PerlAsm::Target;
use PerlAsm::Transfer;
use PerlAsm::Vector;

our @EXPORT = qw(load_leading store_leading);

my $PAGE = 4096;
my ( $IS_AT_LEAST, $IS_ABOVE ) = ( 5, 6 );    # as predicates of vpcmpub

# Each byte comes from the place that $step makes of its own and $counts. Permutes ignore an index's
# high bits, which closes the circle.
sub _rotated ( $value, $step, $counts, $element ) {
    return pshufb( $value, $step->( byte_constant( 0 .. 15 ), $counts ) & byte_constant(15) )
        if width() == 16;

    my $places = $step->( byte_constant( 0 .. width() - 1 ), $counts );
    my $words  = psrld( $places, 2 );
    return vpermd( $words, $value ) if $element >= 4;

    my $bits = pslld( $places & constant( pack 'V', 3 ), 3 );
    my $next = vpermd( paddd( $words, constant( pack 'V', 1 ) ), $value );
    return vpsrlvd( vpermd( $words, $value ), $bits )
        | vpsllvd( $next, psubd( constant( pack 'V', 32 ), $bits ) );
}

# Calls $access with memory and a mask, and out of line with the count of bytes in every byte too.
# That path works in vectors, since a second scalar would cost many callers a saved register.
sub _either_way ( $memory, $bytes, $how, $carried, $access ) {
    my $count  = ref $bytes eq 'CODE' ? $bytes : sub {$bytes};
    my @starts = map { $_ * $how->{element} } 0 .. width() / $how->{element} - 1;
    my $mask   = $how->{mask}
        // vpcmpub( broadcast( $count->(), 1 ), byte_constant(@starts), $IS_ABOVE );
    my $moved = sub {
        my $selected = $count->()->as(8);
        my $counts   = broadcast( $selected, 1 );
        my $start    = $memory->{index} ? at( address_of($memory) ) : $memory;
        $access->(
            $start->plus( -width() )->indexed($selected),
            vpcmpub( $counts, byte_constant( map { width() - $_ } @starts ), $IS_AT_LEAST ), $counts
        );
    };
    my $is_near_end = no_bits( address_of( $memory->plus( width() ), 4 ), $PAGE - width() );
    return rarely( $is_near_end, $carried, $moved, sub { $access->( $memory, $mask ) } );
}

# From 1 to width() bytes, followed by zeros. $bytes is a public scalar, or a sub that makes one
# when it is needed. It is a multiple of `element`. A `mask` of those elements may be given.
sub load_leading ( $memory, $bytes, %how ) {
    my $element = $how{element} //= 1;
    my $value;
    my $access = sub ( $place, $mask, $counts = undef ) {
        $value = load_masked( $place, $mask, $element );
        $value = _rotated( $value, \&psubb, $counts, $element ) if $counts;
    };
    _either_way( $memory, $bytes, \%how, [ \$value ], $access );
    return $value;
}

sub store_leading ( $memory, $value, $bytes, %how ) {
    my $element = $how{element} //= 1;
    my $access  = sub ( $place, $mask, $counts = undef ) {
        store_masked( $place, $counts ? _rotated( $value, \&paddb, $counts, $element ) : $value,
            $mask, $element );
    };
    return at_width( $value->bytes, sub { _either_way( $memory, $bytes, \%how, [], $access ) } );
}

1;
