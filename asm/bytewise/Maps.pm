# Affine maps on the bytes of a vector: one instruction with GFNI, and two nibble lookups without.
package bytewise::Maps;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2 qw(gfni_matrix nibble_tables same_map xor_map);

our @EXPORT_OK = qw(nibbles odd_nibbles mapper apply_map invert_and_map xor_tree);

sub nibbles ($vector) {
    my $value = load($vector);
    return ( $value & byte_constant(0x0f), psrlw( $value, 4 ) & byte_constant(0x0f) );
}

# Right only at the odd places, where a shift of words leaves nothing above the high nibbles.
sub odd_nibbles ($vector) { return ( $vector & byte_constant(0x0f), psrlw( $vector, 4 ) ) }

# Returns a function that applies any map to $vector. Its calls share what work they can.
sub mapper ( $vector, $split = \&nibbles ) {
    my @nibbles;
    return sub ($map) {
        return $vector if same_map( $map, xor_map(0) );
        return gf2p8affineqb( $vector, byte_constant( gfni_matrix($map) ), $map->[0] )
            if has('gfni');
        @nibbles = $split->($vector) if !@nibbles;
        my ( $low, $high ) = map { byte_constant( $_->@* ) } nibble_tables($map);
        return pshufb( $low, $nibbles[0] ) ^ pshufb( $high, $nibbles[1] );
    };
}

sub apply_map ( $map, $vector ) { return mapper($vector)->($map) }

sub invert_and_map ( $map, $vector ) {
    return gf2p8affineinvqb( $vector, byte_constant( gfni_matrix($map) ), $map->[0] );
}

# The sum, in the fewest levels. What comes last is needed last.
sub xor_tree (@values) {
    push @values, shift(@values) ^ shift(@values) while @values > 1;
    return $values[0];
}

1;
