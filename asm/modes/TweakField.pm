# XTS's tweaks in vectors: each block's is the one before times x in GF(2^128).
#
# No carry-less multiply is used: on Zen it would take the AES units' ports.
package modes::TweakField;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(polynomial doubled later_tweak first_eight tweaks_after);

# x^128 = x^7 + x^2 + x + 1
sub polynomial () { return 0x87 }

sub _lanes () { return width() / 16 }

# The tweak after one of 16 bytes. Each half's top bit may be given, if it is at hand sooner.
sub doubled ( $tweak, $leaving = pshufd( $tweak, 0x13 ) ) {
    my $carries = psrad( $leaving, 31 ) & constant( pack 'Q<2', polynomial(), 1 );
    return paddq( $tweak, $tweak ) ^ $carries;
}

# Words of at most 9 bits, or qwords of at most 57, times the polynomial.
sub _reduced ($overflow) {
    my $doubled = paddq( $overflow, $overflow );
    return $overflow ^ $doubled ^ paddq( $doubled, $doubled ) ^ psllq( $overflow, 7 );
}

# The tweak that lies up to 57 $blocks after one of 16 bytes.
sub later_tweak ( $tweak, $blocks ) {
    my $later = sub {
        my $powers   = broadcast( $blocks, 8 );
        my $overflow = vpsrlvq( $tweak, psubq( constant( pack 'Q<', 64 ), $powers ) );
        return vpsllvq( $tweak, $powers )
            ^ punpcklqdq( _reduced( psrldq( $overflow, 8 ) ), $overflow );
    };
    return ( at_width( 16, $later ) )[0];
}

# The vectors of 8 blocks' tweaks, from the first tweak or its memory. Each two share a reduction.
sub first_eight ($first) {
    my $tweak  = broadcast( $first, 16 );
    my @powers = map { ( $_, $_ ) } 0 .. 7;
    my @vectors;
    while (@powers) {
        my @counts    = map { [ splice @powers, 0, 2 * _lanes() ] } 0, 1;
        my @overflows = map {
            vpsrlvq( $tweak, constant( pack 'Q<*', map { 64 - $_ } $_->@* ) )
        } @counts;
        my $reduced = _reduced( punpckhqdq(@overflows) );
        my @carries
            = ( punpcklqdq( $reduced, $overflows[0] ), palignr( $overflows[1], $reduced, 8 ) );
        push @vectors,
            map { vpsllvq( $tweak, constant( pack 'Q<*', $counts[$_]->@* ) ) ^ $carries[$_] } 0, 1;
    }
    return @vectors;
}

# A word for each of 8 vectors from this one on: its top byte, which is a window on this one's top
# bits. Vectors i and i + 4 need the same shift, so they share dword i.
sub _top_bytes_from ($tweaks) {
    my @shifts = map { $_ * _lanes() } map { ( $_, $_ + 4 ) } 0 .. 3;
    my $pairs  = byte_constant( map { ( 14 - ( $_ >> 3 ), 15 - ( $_ >> 3 ) ) } @shifts );
    my $counts = constant( pack 'V*', map { $_ * _lanes() % 8 } 0 .. 3 );
    return psrlw( vpsllvd( pshufb( $tweaks, $pairs ), $counts ), 8 );
}

# Given 8 blocks in vectors of two or four, returns a sub that makes the next vector each time. A
# tweak is the one 8 before, shifted a byte; eight vectors' overflows are reduced at once.
sub tweaks_after (@recent) {
    my ( $made, $products ) = (0);
    return sub {
        my $place = $made++ % 8;
        $products = _reduced( _top_bytes_from( $recent[0] ) ) if $place == 0;
        my $start = 4 * ( $place % 4 ) + 2 * ( $place >> 2 );
        my $word  = byte_constant( $start, $start + 1, (0x80) x 14 );
        push @recent, pslldq( shift(@recent), 1 ) ^ pshufb( $products, $word );
        return $recent[-1];
    };
}

1;
