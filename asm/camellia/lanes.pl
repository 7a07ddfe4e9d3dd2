# Byte-sliced Camellia with a key in each of 16, 32 or 64 lanes, for CBC encryption. A key row is
# two subkeys, as little-endian words, and is transposed as the blocks are.
#
# The other byte-sliced kernels keep their state in another basis, where FL takes tables made from
# the key. Those cannot differ by lane, so here the state is plain and each S-box has both its maps.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::ByteSlice  qw(to_slices from_slices);
use PerlAsm::GF2        qw(compose xor_map);
use bytewise::Inversion qw(aes_round shift_rows);
use bytewise::Lanes     qw(row_stride vectors_at);
use bytewise::Maps      qw(apply_map invert_and_map);
use camellia::Algebra   qw(inverter sbox_constant input_rotation output_rotation);
use camellia::Mixing    qw(place_of);
use camellia::Diffusion qw(add_p);
use kernels::Declare;
use modes::Lanes qw(lane_kernels for_each_row);

my @TARGETS = (
    { name => 'camellia-lanes-gfni-avx512', features => [qw(gfni avx512)] },
    { name => 'camellia-lanes-gfni-avx2',   features => [qw(gfni avx2)] },
    { name => 'camellia-lanes-vaes-avx2',   features => ['vaes'] },
    { name => 'camellia-lanes-aesni-avx2',  features => [qw(aesni avx2)] },
    { name => 'camellia-lanes-aesni-avx',   features => [qw(aesni avx)] },
    { name => 'camellia-lanes-aesni-sse',   features => ['aesni'] },
);

sub store_vectors ( $row, @vectors ) {
    store( $_, shift @vectors ) for vectors_at($row);
    return;
}

# The eight slices of a row's first or second subkey.
sub subkey ( $keys, $number ) {
    return [ ( vectors_at($keys) )[ map { 8 * $number + place_of($_) } 0 .. 7 ] ];
}

sub slice_keys ( $keys, $rows, $count ) {
    my $pair = sub ($row) {
        store_vectors( $keys, to_slices( vectors_at($row) ) );
        $keys += 16 * width();
    };
    return for_each_row( $rows, $count, row_stride(), $pair, \$keys );
}

# Each stage for all eight bytes before the next, as a lone S-box is mostly waiting.
sub substitute (@slices) {
    my ( $basis, $result )
        = inverter( has('gfni') ? 'gf2p8affineinvqb' : 'aesenclast' )->@{qw(basis result)};
    for my $byte ( 0 .. 7 ) {
        my $before = compose( $basis, input_rotation($byte), xor_map( sbox_constant($byte) ) );
        $slices[$byte] = apply_map( $before, $slices[$byte] );
    }
    @slices = map { aes_round( \&aesenclast, shift_rows( $_, -1 ) ) } @slices if !has('gfni');
    my $finish = has('gfni') ? \&invert_and_map : \&apply_map;
    return map { $finish->( compose( output_rotation($_), $result ), $slices[$_] ) } 0 .. 7;
}

# The halves are in memory, which the S-boxes would push them to in any case.
sub feistel_round ( $source, $target, $key ) {
    my @outputs = substitute( map { load( $source->[$_] ) ^ $key->[$_] } 0 .. 7 );
    return add_p(
        \@outputs,
        sub ($byte) { $target->[$byte] },
        sub ( $byte, $sum ) { store( $target->[$byte], $sum ) }
    );
}

sub fl_and ( $half, $key ) {
    my @masked = map { load( $half->[$_] ) & $key->[$_] } 0 .. 3;
    for my $byte ( 0 .. 3 ) {
        my $carry = psrlw( $masked[ ( $byte + 1 ) % 4 ], 7 ) & byte_constant(1);
        store( $half->[ 4 + $byte ],
            paddb( @masked[ $byte, $byte ] ) ^ $carry ^ $half->[ 4 + $byte ] );
    }
    return;
}

sub fl_or ( $half, $key ) {
    store( $half->[$_], ( load( $half->[ 4 + $_ ] ) | $key->[ 4 + $_ ] ) ^ $half->[$_] ) for 0 .. 3;
    return;
}

sub whitening ($keys) {
    return map { subkey( $keys, $_ )->@* } 0, 1;
}

# Every fourth key row is FL's, but for the first and the last, which whiten.
sub encrypt ( $keys, $last_keys, @blocks ) {
    my @state  = vectors_at( address_of( scratch( 16 * width() ) ) );
    my @halves = ( [ @state[ 0 .. 7 ] ], [ @state[ 8 .. 15 ] ] );
    my @first  = whitening($keys);
    my @slices = to_slices(@blocks);
    store( $state[$_], $slices[$_] ^ $first[$_] ) for 0 .. 15;

    my $pair = sub {
        $keys += 16 * width();
        feistel_round( @halves[ $_, 1 - $_ ], subkey( $keys, $_ ) ) for 0, 1;
    };
    my $fl_layer = sub {
        $_->( $halves[0], subkey( $keys, 0 ) ) for \&fl_and, \&fl_or;
        $_->( $halves[1], subkey( $keys, 1 ) ) for \&fl_or,  \&fl_and;
    };
    my $group = sub {
        repeat( 3, [ \$keys ], $pair );
        $keys += 16 * width();
        branch( $keys != $last_keys, [], $fl_layer );
        return $keys != $last_keys;
    };
    do_while( [ \$keys ], $group );

    my @final = whitening($keys);
    return from_slices( map { load( $state[ $_ ^ 8 ] ) ^ $final[$_] } 0 .. 15 );
}

sub run ( $keys, $rows, $steps, $key_rows ) {
    my $last_keys = $keys + ( $key_rows - 1 ) * ( 16 * width() );
    my $step      = sub ($row) {
        my @blocks = map { load($_) ^ $_->plus( -row_stride() ) } vectors_at($row);
        store_vectors( $row, encrypt( $keys, $last_keys, @blocks ) );
    };
    return for_each_row( $rows + row_stride(), $steps, row_stride(), $step );
}

lane_kernels(
    \@TARGETS,
    primitive  => 'camellia_cipher',
    lanes      => \&width,
    slice_keys => \&slice_keys,
    run_rows   => \&run
);
write_kernels();
