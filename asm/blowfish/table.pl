# Blowfish by tables: a block at a time, Kivilinna's four at a time, eight at a time, and the
# encryptions of the key schedule. Not constant-time.
#
# The plain kernel reads the schedule. The others read struct blowfish_doubled, whose words carry
# their low 24 bits again at the top. Sums and XORs keep the two copies in step, and each of the four
# index bytes is then one instruction away, which takes a cycle off every round.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use modes::Directions qw(both_directions);
use modes::Words      qw(word_kernel);

my $ROUNDS  = 16;
my $SUBKEYS = $ROUNDS + 2;

sub doubled ($word) { return $word->as(8) << 40 | $word }

# Fewer instructions, and a cycle slower.
sub doubled_by_product ($word) { return $word->as(8) * table( pack 'Q<', 1 << 40 | 1 ) }

sub combined ( $size, @entries ) {
    return ( load_scalar( $entries[0], $size ) + $entries[1] ^ $entries[2] ) + $entries[3];
}

# F. In a plain word the second index costs two instructions; it is scaled by them, since a load
# with neither scale nor offset is a cycle quicker on Zen.
sub scramble ( $keys, $half ) {
    my $size = $half->bytes;
    my $entry
        = sub ( $box, $index ) { at( $keys, $size * ( $SUBKEYS + 256 * $box ), $index, $size ) };
    my @found;
    $found[1]
        = $size == 8
        ? $entry->( 1, $half >> 56 )
        : at( $keys + 4 * ( $SUBKEYS + 256 ), 0, $half >> 14 & 0x3fc );
    @found[ 0, 2, 3 ] = (
        $entry->( 0, $half->as(4) >> 24 ),
        $entry->( 2, high_byte($half) ),
        $entry->( 3, zero_extend( $half, 1 ) )
    );
    return combined( $size, @found );
}

# F where throughput counts. Only four registers have a high byte, so a short-lived copy takes one.
sub scramble_among_others ( $keys, $half ) {
    my $copy = copy($half);
    my @indexes;
    @indexes[ 2, 3, 1, 0 ]
        = ( high_byte($copy), zero_extend( $copy, 1 ), $copy >> 56, $half->as(4) >> 24 );
    return combined( 8, map { at( $keys, 8 * ( $SUBKEYS + 256 * $_ ), $indexes[$_], 8 ) } 0 .. 3 );
}

# Returns the distance from one subkey to the next, and a sub that gives subkey $i as memory.
sub subkeys ( $direction, $keys, $size ) {
    my ( $first, $step ) = $direction eq 'decrypt' ? ( $SUBKEYS - 1, -$size ) : ( 0, $size );
    return $step, sub ( $i, @offset ) { at( $keys, $size * $first + $step * $i, @offset ) };
}

sub crypt_one ( $direction, $keys, $block ) {
    my ( undef, $subkey ) = subkeys( $direction, $keys, $block->[0]->bytes );
    my ( $active, $idle ) = ( $block->[0] ^ $subkey->(0), $block->[1] );
    ( $active, $idle ) = ( $idle ^ $subkey->($_) ^ scramble( $keys, $active ), $active )
        for 1 .. $ROUNDS;
    return [ $idle ^ $subkey->( $SUBKEYS - 1 ), $active ];
}

# Calls $round with the number and the subkey of each round from $first to $last, $stride a pass.
# Written out, several blocks' rounds are so long that Zen mispredicts the end of the loop over the
# blocks, which costs a packet more than this loop does.
sub loop_rounds ( $direction, $keys, $rounds, $carried, $round ) {
    my ( $step, $subkey ) = subkeys( $direction, $keys, 8 );
    my ( $first, $end, $stride ) = $rounds->@{qw(first end stride)};
    my $offset = scalar_constant( ( $first - $end ) * $step );
    my $pass   = sub {
        $round->( $first + $_, $subkey->( $end + $_, $offset ) ) for 0 .. $stride - 1;
        $offset += $stride * $step;
        return $offset != 0;
    };
    return do_while( [ $carried, \$offset ], $pass );
}

sub crypt_four ( $direction, $keys, @blocks ) {
    my ( undef, $subkey ) = subkeys( $direction, $keys, 8 );
    my $round = sub ( $, $key ) {
        @blocks
            = map { [ $_->[1] ^ $key ^ scramble_among_others( $keys, $_->[0] ), $_->[0] ] } @blocks;
    };
    @blocks = map { [ $_->[0] ^ $subkey->(0), $_->[1] ] } @blocks;
    loop_rounds( $direction, $keys, { first => 1, end => $ROUNDS + 1, stride => 4 },
        \@blocks, $round );
    return map { [ $_->[1] ^ $subkey->( $SUBKEYS - 1 ), $_->[0] ] } @blocks;
}

# Four blocks do not hide a round's latency, and more do not fit the registers. So each keeps one
# half in a register, and both on the stack. Counters share their left half, and so their first F.
sub crypt_eight ( $direction, $keys, @blocks ) {
    my ( undef, $subkey ) = subkeys( $direction, $keys, 8 );
    my $halves = scratch( 16 * @blocks );
    my $place  = sub ( $i, $round ) { $halves->plus( 16 * $i + 8 * ( $round % 2 ) ) };
    my ( @active, %opening );
    for my $i ( keys @blocks ) {
        my ( $one, $other ) = $blocks[$i]->@*;
        my $id = $one->{id};
        $opening{$id}{half} //= $one ^ $subkey->(0);
        store( $place->( $i, 0 ), $opening{$id}{half} );
        $opening{$id}{sum} //= scramble_among_others( $keys, $opening{$id}{half} ) ^ $subkey->(1);
        store( $place->( $i, 1 ), $active[$i] = $other ^ $opening{$id}{sum} );
    }
    my $round = sub ( $number, $memory ) {
        my $key = load_scalar($memory);
        for my $i ( keys @active ) {
            $active[$i]
                = scramble_among_others( $keys, $active[$i] ) ^ $key ^ $place->( $i, $number );
            store( $place->( $i, $number ), $active[$i] ) if $number < $ROUNDS;
        }
    };
    loop_rounds( $direction, $keys, { first => 2, end => $ROUNDS, stride => 2 }, \@active, $round );
    $round->( $ROUNDS, $subkey->($ROUNDS) );
    return map { [ load_scalar( $place->( $_, 1 ), 4 ) ^ $subkey->( $SUBKEYS - 1 ), $active[$_] ] }
        keys @active;
}

sub load_halves ($memory) {
    return map { swap_bytes( load_scalar( $memory->plus($_), 4 ) ) } 0, 4;
}

sub load_block ($memory) {
    return map { doubled( swap_bytes( load_scalar( $memory->plus($_), 4 ) ) ) } 0, 4;
}

sub plain_counter_blocks ( $state, @counts ) {
    my ($fixed) = load_halves( at($state) );
    return map { [ $fixed, $_ ] } @counts;
}

sub counter_blocks ( $state, @counts ) {
    my ($fixed) = load_block( at($state) );
    return map { [ $fixed, doubled_by_product($_) ] } @counts;
}

sub store_block ( $memory, @halves ) {
    store( $memory->plus( 4 * $_ ), swap_bytes( $halves[$_]->as(4) ) ) for 0, 1;
    return;
}

sub store_xored ( $to, $other, @halves ) {
    my $joined = $halves[0]->as(8) << 32 | zero_extend( $halves[1], 4 )->as(8);
    return store( $to, swap_bytes($joined) ^ $other );
}

sub finish_schedule ($schedule) {
    my $block = [ map { scalar_constant( 0, 4 ) } 0, 1 ];
    my $next  = $schedule;
    repeat(
        ( $SUBKEYS + 1024 ) / 2,
        [ \$block, \$next ],
        sub {
            ($block) = crypt_one( 'encrypt', $schedule, $block );
            store( at( $next, 4 * $_ ), $block->[$_] ) for 0, 1;
            $next += 8;
        }
    );
    return;
}

my %COMMON = (
    primitive     => 'blowfish_cipher',
    features      => [],
    constant_time => 0,
    in_c          => { form => 'blowfish_doubled_form' }
);
my %ONE_WAY = (
    name       => 'blowfish-table-1way',
    in_c       => { $COMMON{in_c}->%*, set_key => 'blowfish_set_key_table' },
    operations =>
        [qw(ecb_encrypt ecb_decrypt cbc_encrypt cbc_decrypt cfb_encrypt cfb8_encrypt ofb ctr)],
);

my %PLAIN = (
    name     => 'blowfish-table-plain',
    in_c     => { set_key => 'blowfish_set_key_table' },
    load     => \&load_halves,
    counters => \&plain_counter_blocks,
);

my @TARGETS = (
    { %PLAIN,   crypt => \&crypt_one },
    { %ONE_WAY, crypt => \&crypt_one },
    { name => 'blowfish-table-4way', ways => 4, crypt => \&crypt_four },
    { name => 'blowfish-table-8way', ways => 8, crypt => \&crypt_eight },
);

for my $target (@TARGETS) {
    word_kernel(
        %COMMON,
        block_bytes => 8,
        load        => \&load_block,
        counters    => \&counter_blocks,
        store       => \&store_block,
        store_xored => \&store_xored,
        both_directions( $target->{crypt} ),
        $target->%*,
    );
}
kernel_function( { %COMMON, %ONE_WAY, c_parameters => 'void *schedule' },
    'finish_schedule', 1, \&finish_schedule );
write_kernels();
