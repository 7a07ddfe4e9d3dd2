# AES's rounds on eight blocks to each 16 bytes of eight vectors, after Kaesper and Schwabe (2009)
# and Kivilinna (2013).
#
# Vector i has bit i of every byte. Its bytes are the state's, row by row, and a byte's bits are
# the blocks'. So MixColumns rotates words, and ShiftRows rotates the bytes in each word.
package aes::BitslicedRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::BitSlice::Transpose qw(transpose_bits);
use aes::Block                   qw(byte_order shifted_order shift_step recast_schedule);
use aes::Columns                 qw(mix_columns sliced_form);
use aes::SlicedBox               qw(substitute_planes missing_nots);

our @EXPORT_OK = qw(prepared_bytes prepare_keys crypt_vectors);

# Round keys in their order of use. A middle one is eight slices, which have a byte of ones or zeroes
# for each of the key's.
my %KEYS      = ( first => 0, last => 16, rounds => 32, middle => 64 );
my $KEY_BYTES = 8 * 16;

sub prepared_bytes () { return $KEYS{middle} + 13 * $KEY_BYTES }

my @TRANSPOSED = byte_order( sub ( $row, $column ) { ( $column, $row ) } );

sub _shuffled ( $vector, @order ) { return pshufb( $vector, byte_constant(@order) ) }

# From columns to rows, or back.
sub _transposed ($vector) {
    return _shuffled( $vector, @TRANSPOSED ) if has('ssse3');
    $vector = punpcklbw( $vector, pshufd( $vector, 0xee ) ) for 1, 2;
    return $vector;
}

sub _shifted ( $direction, $rows ) {
    my $step = shift_step($direction);
    return _shuffled( $rows, @TRANSPOSED[ ( shifted_order($step) )[@TRANSPOSED] ] ) if has('ssse3');

    # Rows 2 and 3 turn by two bytes. Rows 1 and 3 then turn by one, as the halves of doubled words.
    $rows = pshufhw( $rows, 0xb1 );
    my $odd_rows = psrlq( pshufd( $rows, 0xf5 ), 8 * ( $step % 4 ) );
    return pshufd( shufps( $rows, $odd_rows, 0x88 ), 0xd8 );
}

sub _shifted_to_columns ( $direction, $rows ) {
    return _transposed( _shifted( $direction, $rows ) ) if !has('ssse3');
    return _shuffled( $rows, @TRANSPOSED[ shifted_order( shift_step($direction) ) ] );
}

my $FORM = sliced_form( sub ( $x, $y ) { $x ^ $y },
    sub ( $plane, $rows ) { pshufd( $plane, $rows == 1 ? 0x39 : 0x4e ) } );

sub _key ( $base, $offset ) { return at( $base, $offset )->aligned->splat(16) }

# The body of a prepare_fn. The outer keys are added to whole blocks, and so are not sliced.
sub prepare_keys ( $direction, $keys, $schedule ) {
    my $slice = sub ( $key, $offset ) {
        my $rows  = _transposed( $key ^ missing_nots($direction) );
        my $place = at( $keys, $KEYS{middle} - $KEY_BYTES, $offset, $KEY_BYTES / 16 );
        for my $bit ( reverse 0 .. 7 ) {
            store( $place->plus( 16 * $bit ), pcmpgtb( zero(), $rows ) );
            $rows = paddb( $rows, $rows );
        }
    };
    my $rounds = recast_schedule(
        $direction, $schedule,
        first  => sub ($key) { store( at( $keys, $KEYS{first} ), $key ) },
        middle => $slice,
        last   => sub ($key) { store( at( $keys, $KEYS{last} ), $key ^ missing_nots($direction) ) },
    );
    return store( at( $keys, $KEYS{rounds} ), $rounds );
}

sub _round ( $direction, $key, @planes ) {
    my @substituted = substitute_planes( $direction, @planes );
    my @shifted;
    my $mixed = mix_columns( $direction, $FORM,
        sub ($bit) { $shifted[$bit] //= _shifted( $direction, $substituted[$bit] ) } );
    return map { $mixed->($_) ^ _key( $key, 16 * $_ ) } 0 .. 7;
}

sub crypt_vectors ( $direction, $keys, @blocks ) {
    my $opening = load( _key( $keys, $KEYS{first} ) );
    my @planes  = transpose_bits( map { _transposed( $_ ^ $opening ) } @blocks );
    my $key     = $keys + $KEYS{middle};
    my $round   = sub {
        @planes = _round( $direction, $key, @planes );
        $key += $KEY_BYTES;
    };
    repeat( load_scalar( at( $keys, $KEYS{rounds} )->public, 4 ) - 1, [ \$key, \@planes ], $round );

    @blocks = transpose_bits( substitute_planes( $direction, @planes ) );
    my $closing = load( _key( $keys, $KEYS{last} ) );
    return map { _shifted_to_columns( $direction, $_ ) ^ $closing } @blocks;
}

1;
