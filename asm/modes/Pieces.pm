# From 1 to 15 bytes as two pieces of 8, 4, 2 or 1 that may overlap, one in each half of a vector.
# Moving them touches nothing around them, where a masked move would be slow beside an absent page.
package modes::Pieces;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(first);

use PerlAsm;

our @EXPORT_OK = qw(load_pieces store_pieces pieces_of_block block_of_pieces);

my @SIZES = ( 8, 4, 2, 1 );
my $ZERO  = 0x80;             # as an index of pshufb

# Calls $body with the size of the pieces of so many $bytes.
sub _by_size ( $bytes, $carried, $body, $size = $SIZES[0] ) {
    return $body->($size) if $size == 1;
    return branch(
        $bytes >= $size,
        $carried,
        sub { $body->($size) },
        sub { _by_size( $bytes, $carried, $body, $size / 2 ) }
    );
}

sub _places ( $pointer, $bytes, $size ) { return at($pointer), at( $pointer, -$size, $bytes ) }

sub load_pieces ( $pointer, $bytes ) {
    my $pieces;
    my $load = sub ($size) {
        $pieces
            = punpcklqdq(
            map { $size >= 4 ? load( $_, $size ) : to_vector( load_scalar( $_, $size ) ) }
                _places( $pointer, $bytes, $size ) );
    };
    _by_size( $bytes, [ \$pieces ], $load );
    return $pieces;
}

sub store_pieces ( $pointer, $bytes, $pieces ) {
    my @halves = ( $pieces, psrldq( $pieces, 8 ) );
    my $store  = sub ($size) {
        my @places = _places( $pointer, $bytes, $size );
        store( $places[$_], $size >= 4 ? $halves[$_] : extract_element( $halves[$_], 0, 4 ), $size )
            for 0, 1;
    };
    return _by_size( $bytes, [], $store );
}

# For each byte of the pieces, its place in the block; undef where it has none.
sub _places_in_block ($bytes) {
    my $size = first { $_ <= $bytes } @SIZES;
    return map { $_ % 8 >= $size ? undef : $_ < 8 ? $_ : $bytes - $size + $_ - 8 } 0 .. 15;
}

sub _places_in_pieces ($bytes) {
    my @in_block  = _places_in_block($bytes);
    my %in_pieces = map { $in_block[$_] => $_ } grep { defined $in_block[$_] } keys @in_block;
    return @in_pieces{ 0 .. 15 };
}

sub _shuffle ( $vector, $bytes, $places_for ) {
    my $orders
        = address_of( table( pack 'C*', map { $_ // $ZERO } map { $places_for->($_) } 1 .. 15 ) );
    return pshufb( $vector, at( $orders, -16, $bytes + $bytes, 8 )->aligned );
}

# Between a block's first $bytes and their pieces. All other bytes become zero.
sub pieces_of_block ( $block, $bytes )  { return _shuffle( $block,  $bytes, \&_places_in_block ) }
sub block_of_pieces ( $pieces, $bytes ) { return _shuffle( $pieces, $bytes, \&_places_in_pieces ) }

1;
