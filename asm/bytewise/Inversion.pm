# Inversion in GF(2^8), which the S-boxes of ARIA, Camellia and SM4 have between two affine maps. It
# is done by GFNI if the target has that, else by an AES round, and else by pshufb alone.
package bytewise::Inversion;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2      qw(aesenclast_affine compose inverse_map linear_part xor_map);
use PerlAsm::Recorder qw(is_memory);
use aes::Tower        qw(to_tower start_inverse finish_inverse);
use bytewise::Maps    qw(invert_and_map mapper);

our @EXPORT_OK = qw(
    uses_aes uses_tower inverter_basis shift_rows_source shift_rows aes_round after_aes inverses
);

sub uses_aes ()   { return !has('gfni') && has('aesni') }
sub uses_tower () { return !has('gfni') && !has('aesni') }

# The map from x86's field to the bytes that `inverses` takes.
sub inverter_basis () { return uses_tower() ? to_tower() : xor_map(0) }

# The place in a lane from which so many ShiftRows take this one's byte. aesdeclast makes -1.
sub shift_rows_source ( $place, $times = 1 ) {
    return ( $place + 4 * $times * ( $place % 4 ) ) % 16;
}

# Nothing happens unless the target inverts by AES, whose own ShiftRows this is to make up for.
sub shift_rows ( $vector, $times ) {
    return $vector if !uses_aes() || $times % 4 == 0;
    return pshufb( $vector, byte_constant( map { shift_rows_source( $_, $times ) } 0 .. 15 ) );
}

# Without VAES, a lane at a time. A vector in memory gives its lanes for the price of a load.
sub aes_round ( $instruction, $vector, $key = byte_constant(0) ) {
    return $instruction->( $vector, $key ) if width() == 16 || has('vaes');
    $key = load( $key, 16 )                if is_memory($key) && $key->{splat} < 16;
    my @lanes
        = is_memory($vector)
        ? map { load( $vector->plus( 16 * $_ ), 16 ) } 0, 1
        : map { extract_lane( $vector, $_ ) } 0, 1;
    return join_lanes( map { $instruction->( $_, $key ) } @lanes );
}

# What to apply to aesenclast's result for this map of the inverse.
sub after_aes ($map) {
    state $undone = inverse_map( aesenclast_affine() );
    return compose( $map, $undone );
}

# Returns a function that applies any affine map to the inverses of the vector's bytes. With AES
# they have been through ShiftRows, and there may be a `key` for aesenclast and a `split` for
# `mapper`.
sub inverses ( $vector, %how ) {
    return sub ($map) { invert_and_map( $map, $vector ) }
        if has('gfni');
    if ( uses_aes() ) {
        my $mapper
            = mapper( aes_round( \&aesenclast, $vector, $how{key} // () ), $how{split} // () );
        return sub ($map) { $mapper->( after_aes($map) ) };
    }
    my $started = start_inverse($vector);
    return sub ($map) {
        my $mapped = finish_inverse( linear_part($map), $started );
        return $map->[0] ? $mapped ^ byte_constant( $map->[0] ) : $mapped;
    };
}

1;
