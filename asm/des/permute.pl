# DES and Triple DES for packets, in constant time: 8 blocks to a vector, and any number of them.
# The keys are a struct des_schedule.
#
# Every byte of an expanded half indexes its S-box through vpermi2b. P and E are then six
# vpmultishiftqb, each of which fetches one input bit for every box.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use des::Expanded qw(box_table crypt_expanded);
use des::Halves   qw(to_halves from_halves);
use des::Schedule qw(boxes_by_byte);
use des::Standard qw(box_input box_output);
use kernels::Declare;
use modes::Directions qw(both_directions shared_block_crypt);
use modes::Wide       qw(wide_kernel);

my @BOXES = boxes_by_byte();

# The boxes of two neighbouring bytes share a table, a nibble each.
sub shared_table ($pair) {
    my ( $low, $high ) = map { [ box_table($_) ] } @BOXES[ 2 * $pair, 2 * $pair + 1 ];
    return byte_constant( map { $high->[$_] << 4 | $low->[$_] } 0 .. 63 );
}

# Bit 6 of an index chooses between vpermi2b's two tables. The rounds leave it alone.
sub toggle_table_choice ($halves) {
    return [ map { $_ ^ byte_constant( 0, 0, 0x40, 0x40 ) } @$halves ];
}

# Where the lookups leave each bit of the half.
sub looked_up_places () {
    my %place;
    for my $byte ( keys @BOXES ) {
        $place{ box_output( $BOXES[$byte], $_ ) } = 8 * $byte + 4 * ( $byte % 2 ) + $_ for 0 .. 3;
    }
    return %place;
}

sub mix ( $target, $input ) {
    my @lookups = map { vpermi2b( $input, shared_table($_), shared_table( $_ + 1 ) ) } 0, 2;
    my $outputs = select_bits( byte_constant( (0xff) x 4, (0) x 4 ), @lookups );
    my %place   = looked_up_places();
    my $fetch   = sub ($bit) {
        my @starts = map { ( $place{ box_input( $_, $bit ) } - $bit ) % 64 } @BOXES;
        return vpmultishiftqb( byte_constant(@starts), $outputs );
    };
    my @pairs
        = map { unfused( select_bits( byte_constant( 1 << $_ ), $fetch->($_), $fetch->( $_ + 1 ) ) ) }
        0, 2, 4;
    my $four = unfused( select_bits( byte_constant(0x03), @pairs[ 0, 1 ] ) );
    return unfused( unfused($target) ^ $pairs[2] & byte_constant(0x30) ) ^ $four
        & byte_constant(0x0f);
}

my $ROUNDS = shared_block_crypt( 'des_permute', sub (@how) { crypt_expanded( \&mix, @how ) } );

sub crypt_vectors ( $direction, $keys, @vectors ) {
    my @blocks = map { toggle_table_choice( [ to_halves($_) ] ) } @vectors;
    return
        map { from_halves( toggle_table_choice($_)->@* ) } $ROUNDS->( $direction, $keys, @blocks );
}

wide_kernel(
    name          => 'des-permute-avx512',
    primitive     => 'des_cipher',
    features      => [qw(vbmi gfni)],
    constant_time => 1,
    block_bytes   => 8,
    vectors       => 4,
    exact         => 1,
    masked        => 1,
    both_directions( \&crypt_vectors ),
);
write_kernels();
