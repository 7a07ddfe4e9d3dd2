# DES and Triple DES by table: one block, for the serial modes, or four, for short runs.
# The keys are a struct des_schedule. Not constant-time: secrets index 4 KiB of tables.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use des::Expanded qw(box_table expanded_output load_halves join_halves crypt_expanded);
use des::Schedule qw(boxes_by_byte);
use kernels::Declare;
use modes::Directions qw(both_directions shared_block_crypt);
use modes::Words      qw(word_kernel);

my @TARGETS = ( { name => 'des-table' }, { name => 'des-table-4way', ways => 4 } );

my $BOX_BYTES = 64 * 8;

# S, P and E together, for each byte of an expanded half.
sub tables () {
    my @entries;
    for my $box ( boxes_by_byte() ) {
        my @expanded = map { expanded_output( $box, $_ ) } 0 .. 15;
        push @entries, @expanded[ box_table($box) ];
    }
    return pack 'Q<*', @entries;
}

# The shortest path from input to result: no byte is more than two steps away, and three sums
# take the entries as they arrive.
sub mix_soonest ( $entry, $target, $input ) {
    my ( $from2, $from4 ) = ( $input >> 16, $input >> 32 );
    $target ^= $entry->( 0, zero_extend( $input, 1 ) );
    my $odd = load_scalar( $entry->( 1, high_byte($input) ) );
    my ( $from6, $top ) = ( $input >> 48, $input >> 56 );
    $target ^= $entry->( 2, zero_extend( $from2, 1 ) );
    $odd    ^= $entry->( 4, zero_extend( $from4, 1 ) );
    my $tops = load_scalar( $entry->( 7, $top ) );
    my @late = ( high_byte($from2), high_byte($from4) );
    $tops   ^= $entry->( 6, zero_extend( $from6, 1 ) );
    $target ^= $entry->( 3, $late[0] );
    $odd    ^= $entry->( 5, $late[1] );
    return $target ^ $tops ^ $odd;
}

# The fewest instructions, for when other blocks hide the wait.
sub mix_cheapest ( $entry, $target, $input ) {
    for my $byte ( 0, 2, 4, 6 ) {
        $target ^= $entry->( $byte,     zero_extend( $input, 1 ) );
        $target ^= $entry->( $byte + 1, high_byte($input) );
        $input >>= 16;
    }
    return $target;
}

sub crypt_blocks ( $direction, $keys, @blocks ) {
    state $tables = tables();
    my $base   = address_of( table($tables) );
    my $entry  = sub ( $byte, $index ) { at( $base, $BOX_BYTES * $byte, $index->as(8), 8 ) };
    my $method = @blocks == 1 ? \&mix_soonest : \&mix_cheapest;
    my $mix    = sub (@halves) { $method->( $entry, @halves ) };
    return crypt_expanded( $mix, $direction, $keys, @blocks );
}

for my $target (@TARGETS) {
    word_kernel(
        $target->%*,
        primitive     => 'des_cipher',
        features      => [],
        constant_time => 0,
        block_bytes   => 8,
        read_ahead    => 1,
        load          => \&load_halves,
        store         => sub ( $to, @halves ) { store( $to, join_halves(@halves) ) },
        store_xored => sub ( $to, $other, @halves ) { store( $to, join_halves(@halves) ^ $other ) },
        both_directions( shared_block_crypt( 'des_table', \&crypt_blocks ) ),
    );
}
write_kernels();
