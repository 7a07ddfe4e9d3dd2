# AES's linear steps on a block that lies in a vector as in memory, a column to each 4 bytes.
# They need only SSE2.
package aes::Block;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use aes::Columns qw(mix_columns);
use aes::Rounds  qw(rounds_field);

our @EXPORT_OK = qw(byte_order shifted_order shift_step each_byte mix_block recast_schedule);

# A pshufb pattern. $source_of takes a row and a column, and returns those to take the byte from.
sub byte_order ($source_of) {
    my @sources = map { [ $source_of->( $_ % 4, $_ >> 2 ) ] } 0 .. 15;
    return map { $_->[0] % 4 + 4 * ( $_->[1] % 4 ) } @sources;
}

# ShiftRows, so many times over.
sub shifted_order ($times) {
    return byte_order( sub ( $row, $column ) { ( $row, $column + $times * $row ) } );
}

# How many ShiftRows a round makes.
sub shift_step ($direction) { return $direction eq 'encrypt' ? 1 : -1 }

sub each_byte ($value) { return constant( chr $value ) }

my %FORM = (
    sum     => sub ( $x, $y ) { $x ^ $y },
    doubled => sub ($x) { paddb( $x, $x ) ^ ( pcmpgtb( zero(), $x ) & each_byte(0x1b) ) },
    rotated => sub ( $x, $rows ) {
        return pshufhw( pshuflw( $x, 0xb1 ), 0xb1 ) if $rows == 2 && !has('ssse3');
        return rotate_lanes_left( $x, -8 * $rows );
    },
);

sub mix_block ( $direction, $block ) { return mix_columns( $direction, \%FORM, $block ) }

# Hands over the round keys in their order of use; for decryption, those of FIPS 197's equivalent
# inverse cipher. `first` and `last` are given the key. `middle` is given the key and then the
# scalar 16 * round, and may rebind what is `carried`. Returns the number of rounds.
sub recast_schedule ( $direction, $schedule, %to ) {
    my $rounds = load_scalar( rounds_field($schedule), 4 );
    my $end    = ( $rounds << 4 )->as(8);
    my @outer  = ( at($schedule), at( $schedule, 0, $end ) );
    my $offset = scalar_constant(16);

    @outer = reverse @outer if $direction eq 'decrypt';
    $to{first}->( load( $outer[0] ) );
    my $step = sub {
        my $key
            = $direction eq 'encrypt'
            ? load( at( $schedule, 0, $offset ) )
            : mix_block( $direction, load( at( $schedule, 0, $end - $offset ) ) );
        $to{middle}->( $key, $offset );
        $offset += 16;
        return $offset != $end;
    };
    do_while( [ \$offset, ( $to{carried} // [] )->@* ], $step );
    $to{last}->( load( $outer[1] ) );
    return $rounds;
}

1;
