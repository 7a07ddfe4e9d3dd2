# Camellia on eight tables of 64-bit words, each an S-box followed by P (Matsui, "How Far Can We Go
# on the x64 Processors?", 2006; Kivilinna, 2013): kernel_fn, for any x86-64 CPU. Addresses depend
# on secrets. They read the schedule itself, so a new key or a copied context prepares nothing.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use camellia::Algebra  qw(sbox sbox_constant p_terms);
use camellia::Schedule qw(set_key group_count_field);
use kernels::Declare;
use modes::Directions qw(both_directions);
use modes::Words      qw(word_kernel);

my $TABLE_BYTES = 256 * 8;

sub reaches ( $input, $output ) {
    return scalar grep { $_ == $input } p_terms($output);
}

# P copies an S-box's output to five or six bytes.
sub table_for ($byte) {
    my @is_reached = map { reaches( $byte, $_ ) } reverse 0 .. 7;
    my $entry_for  = sub ($value) {
        pack 'C*', map { $_ * $value } @is_reached;
    };
    my $sbox = sbox($byte);
    return join q{}, map { $entry_for->( $sbox->[ $_ ^ sbox_constant($byte) ] ) } 0 .. 255;
}

my $TABLES = join q{}, map { table_for($_) } reverse 0 .. 7;

# $place counts from the least significant byte.
sub entry ( $tables, $place, $index ) { return at( $tables, $TABLE_BYTES * $place, $index, 8 ) }

# $addend plus F of $half. The order is the quickest found on Zen 3.
sub add_f ( $tables, $half, $addend ) {
    my @indexes = zero_extend( $half, 1 );
    my $from_4  = $half >> 32;
    $indexes[4] = zero_extend( $from_4, 1 );
    $indexes[1] = high_byte($half);
    $indexes[7] = byte_of( $half, 7 );
    $indexes[5] = high_byte($from_4);
    my ( $from_2, $from_6 ) = ( $half->as(4) >> 16, $half >> 48 );
    $indexes[2] = zero_extend( $from_2, 1 );
    $indexes[6] = zero_extend( $from_6, 1 );
    $indexes[3] = high_byte($from_2);

    my @entries = map { entry( $tables, $_, $indexes[$_] ) } 0 .. 7;
    $addend = $addend ^ $entries[0] ^ $entries[4];
    $addend ^= load_scalar( $entries[ $_->[0] ] ) ^ $entries[ $_->[1] ]
        for [ 1, 7 ], [ 5, 2 ], [ 6, 3 ];
    return $addend;
}

sub fl_and ( $half, $subkey ) {
    return $half ^ rotate_left( ( ( $half & $subkey ) >> 32 )->as(4), 1 );
}

sub fl_or ( $half, $subkey ) {
    return $half ^ ( $half | $subkey ) << 32;
}

# A half carries the subkey of the round that reads it next. The round that writes it exchanges that
# for the next one while it waits for the tables, so only the first is on the critical path.
sub six_rounds ( $tables, $subkey, @blocks ) {
    $_->[0] ^= $subkey->(0) for @blocks;
    for my $round ( 0 .. 5 ) {
        my ( $read, $written ) = ( $round % 2, 1 - $round % 2 );
        my ( $step, @other )   = map { $subkey->($_) } grep { $_ >= 0 && $_ < 6 } $round - 1,
            $round + 1;
        $step = load_scalar($step) ^ $other[0] if @other;
        $_->[$written] = add_f( $tables, $_->[$read], $_->[$written] ^ $step ) for @blocks;
    }
    $_->[1] ^= $subkey->(5) for @blocks;
    return;
}

sub fl_layer ( $subkey, @blocks ) {
    for my $block (@blocks) {
        $block->[1] = fl_and( fl_or( $block->[1], $subkey->(7) ), $subkey->(7) );
        $block->[0] = fl_or( fl_and( $block->[0], $subkey->(6) ), $subkey->(6) );
    }
    return;
}

# Decryption is encryption with the subkeys backwards, save that each whitening pair stays put.
sub crypt_blocks ( $direction, $schedule, @inputs ) {
    my $tables = address_of( table($TABLES) );
    my $groups = load_scalar( group_count_field($schedule) );
    my ( $start, $stride, $last_pair ) = $direction eq 'encrypt' ? ( 16, 8, 48 ) : ( -8, -8, -56 );
    my $first_pair = $direction eq 'encrypt' ? $schedule : $schedule + ( $groups << 6 );
    my @blocks     = map { [ $_->[0] ^ at($first_pair), $_->[1] ^ at( $first_pair, 8 ) ] } @inputs;
    my $group      = $first_pair + $start;
    my $subkey     = sub ($i) { at( $group, $stride * $i ) };
    my $pass       = sub {
        six_rounds( $tables, $subkey, @blocks );
        $groups -= 1;
        branch( $groups != 0, [ \@blocks ], sub { fl_layer( $subkey, @blocks ) } );
        $group += 8 * $stride;
        return $groups != 0;
    };

    do_while( [ \( $group, $groups ), \@blocks ], $pass );
    $last_pair = at( $group, $last_pair - 8 * $stride );
    return map { [ $_->[1] ^ $last_pair, $_->[0] ^ $last_pair->plus(8) ] } @blocks;
}

my %CIPHER = (
    primitive     => 'camellia_cipher',
    features      => [],
    constant_time => 0,
    block_bytes   => 16,
    load          => sub ($memory) {
        map { swap_bytes( load_scalar( $memory->plus( 8 * $_ ) ) ) } 0, 1;
    },
    store => sub ( $memory, @halves ) {
        store( $memory->plus( 8 * $_ ), swap_bytes( $halves[$_] ) ) for 0, 1;
    },
    both_directions( \&crypt_blocks ),
);

my %ONE_WAY = ( %CIPHER, name => 'camellia-table-1way' );

word_kernel(
    %CIPHER,
    name   => 'camellia-table-2way',
    ways   => 2,
    shares => { set_key => $ONE_WAY{name} }
);
word_kernel(%ONE_WAY);

my %KEY_ROUNDS = (
    enter => sub ($half) {$half},
    add_f => sub ( $addend, $half, @bytes ) {
        my $sigma = unpack 'Q>', pack 'C*', map { $bytes[$_] ^ sbox_constant($_) } keys @bytes;
        add_f( address_of( table($TABLES) ), $half ^ $sigma, $addend );
    },
    leave => sub (@halves) {
        punpcklqdq( map { to_vector($_) } @halves );
    },
);
kernel_function( \%ONE_WAY, 'set_key', 3,
    sub (@arguments) { set_key( \%KEY_ROUNDS, @arguments ) } );
write_kernels();
