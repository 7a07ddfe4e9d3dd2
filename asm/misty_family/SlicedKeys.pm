# MISTY1's and KASUMI's keys in bitsliced form: the eight words of K and then the eight of K', each
# as 16 masks from its lowest bit up. A mask of 4 bytes is broadcast. One as wide as a vector is a
# slice, and so may hold a different key's bit in every lane.
package misty_family::SlicedKeys;
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::BitSlice;

# Words are counted from $first, which is a number or a public scalar.
sub new ( $class, $masks, $mask_bytes, $first = 0 ) {
    return bless { masks => $masks, mask_bytes => $mask_bytes, first => $first }, $class;
}

sub from ( $self, $first ) { return ref($self)->new( $self->@{qw(masks mask_bytes)}, $first ) }

sub _mask ( $self, $word, $bit ) { return key_bits( $self->{mask_bytes} )->( $word, $bit ) }

sub _word_address ( $self, $index ) {
    return $self->{masks} + ( ( $self->{first} + $index ) & 7 ) * ( 16 * $self->{mask_bytes} );
}

# These two return a word's 16 bits as memory operands. $index may be a public scalar.
sub key ( $self, $index, $rotation = 0 ) {
    my $word = $self->_word_address($index);
    return [ map { $self->_mask( $word, ( $_ - $rotation ) % 16 ) } 0 .. 15 ];
}

sub derived_key ( $self, $index ) {
    my $word = $self->_word_address($index);
    return [ map { $self->_mask( $word, 8 * 16 + $_ ) } 0 .. 15 ];
}

# Like `key`, where the rotation, if any, is a public scalar too. Returns a function from a bit's
# number to its operand, since each then needs a register of its own.
sub key_by_bit ( $self, $index, $rotation ) {
    my $word = $self->_word_address($index);
    return sub ($bit) { $self->_mask( $word, $bit ) }
        if !defined $rotation;

    my $twice_round = table( pack 'v*', map { $_ % 16 * $self->{mask_bytes} } 0 .. 31 );
    my $offsets     = address_of( $twice_round->plus( 2 * 16 ) ) - ( $rotation << 1 );
    return sub ($bit) {
        $self->_mask( $word, 0 )
            ->indexed( load_scalar( at( $offsets, 2 * $bit )->public, 2 )->as(8) );
    };
}

1;
