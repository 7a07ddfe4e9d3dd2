# The keys of the byte-sliced kernels: their layout, and the code that derives them from the folded
# subkeys.
#
# For a fixed key FL is linear, so it works in any basis: its masks and shifts become GFNI matrices
# or nibble tables, made here. The state then never leaves its basis between the rounds.
package camellia::SlicedKeys;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2      qw(byte_map compose inverse_map linear_part nibble_tables);
use bytewise::Maps    qw(apply_map mapper xor_tree);
use camellia::Algebra qw(inverter output_rotation p_inverse_terms);
use camellia::Mixing  qw(mix place_of);
use camellia::Folded  qw(%FOLDED);

our @EXPORT_OK = qw(half_inverter key_layout key_slice fl_terms derive_sliced_keys);

# aesenclast shifts rows and aesdeclast shifts them back. If the halves take one each, and the right
# half's blocks stay in shifted order, no round needs a shuffle.
sub half_inverter ($half) {
    return inverter( has('gfni') ? 'gf2p8affineinvqb' : (qw(aesenclast aesdeclast))[$half] );
}

# What FL adds to the bytes of a half from one of them, once masked. A term has a matrix, or a
# table for each of the `nibbles` that matter to it, at `offset` among the half's FL keys.
sub fl_terms ($source) {
    my $doubling = byte_map( sub ($x) { $x << 1 } );
    my $carry    = byte_map( sub ($x) { $x >> 7 } );
    my $identity = byte_map( sub ($x) {$x} );
    my ( $whole, $top ) = has('gfni') ? ( 8, 8 ) : ( 32, 16 );

    if ( $source >= 4 ) {
        my $offset = 4 * ( $whole + $top ) + ( $source - 4 ) * $whole;
        return { to => $source - 4, map => $identity, nibbles => [ 0, 1 ], offset => $offset };
    }
    my $offset = $source * ( $whole + $top );
    return (
        { to => 4 + $source, map => $doubling, nibbles => [ 0, 1 ], offset => $offset },
        {
            to      => 4 + ( $source - 1 ) % 4,
            map     => $carry,
            nibbles => [1],
            offset  => $offset + $whole
        },
    );
}

# Sizes and offsets. A key byte is repeated to fill a `slice`, the cheapest unit to broadcast.
sub key_layout ( $with_gfni = has('gfni') ) {
    my ( $slice, $fl ) = $with_gfni ? ( 4, 12 * 8 ) : ( 16, 20 * 16 );
    my $round = 8 * $slice;
    my $group = 6 * $round + 2 * $fl;
    return {
        slice  => $slice,
        round  => $round,
        fl     => $fl,
        group  => $group,
        first  => $FOLDED{end},
        last   => $FOLDED{end} + $round,
        groups => $FOLDED{end} + 2 * $round,
        end    => $FOLDED{end} + 2 * $round + 4 * $group,
    };
}

# One byte of the eight at $memory, as an operand that has it in every place.
sub key_slice ( $memory, $byte ) {
    my $size = key_layout()->{slice};
    return $memory->plus( $size * $byte )->aligned->splat($size);
}

sub _store_slices ( $memory, $half ) {
    my $size = key_layout()->{slice};
    for my $offset ( map { 16 * $_ } 0 .. $size / 2 - 1 ) {
        my @places = map { place_of( int( ( $offset + $_ ) / $size ) ) } 0 .. 15;
        store( $memory->plus($offset), pshufb( $half, byte_constant(@places) ) );
    }
    return;
}

# The key of the round that reads this half. With GFNI it is added after P, in the basis. The AES
# instructions add a key for nothing, so it is taken back through P and the S-boxes' last maps.
sub _round_key ( $half, $step ) {
    return apply_map( half_inverter( 1 - $half )->{basis}, $step ) if has('gfni');

    my @terms;
    for my $byte ( 0 .. 7 ) {
        my $after
            = linear_part( compose( output_rotation($byte), half_inverter($half)->{result} ) );
        push @terms, map { [ $byte, place_of($_), inverse_map($after) ] } p_inverse_terms($byte);
    }
    return xor_tree( mix( mapper($step), @terms ) );
}

# Each term is: out of the basis, the mask, the term's map, and into the basis.
sub _store_fl_terms ( $memory, $half, $masks ) {
    my $basis   = half_inverter($half)->{basis};
    my $unbasis = inverse_map($basis);
    my @inputs
        = has('gfni') ? [ map { $unbasis->[ 0x80 >> $_ ] } 0 .. 7 ] : nibble_tables($unbasis);

    for my $source ( 0 .. 7 ) {
        my $mask   = pshufb( $masks, byte_constant( place_of($source) ) );
        my @masked = map { mapper( $mask & byte_constant( $_->@* ) ) } @inputs;
        for my $term ( fl_terms($source) ) {
            my $map   = compose( linear_part($basis), $term->{map} );
            my $place = $memory->plus( $term->{offset} );
            if ( has('gfni') ) {
                my $transposer = byte_constant( map { 0x80 >> $_ } 0 .. 7 );
                store( $place, gf2p8affineqb( $transposer, $masked[0]->($map), 0 ), 8 );
                next;
            }
            my @tables = map { $masked[$_]->($map) } $term->{nibbles}->@*;
            store( $place->plus( 16 * $_ ), $tables[$_] ) for keys @tables;
        }
    }
    return;
}

# The body of a function that takes the keys, of which the folded part is filled in.
sub derive_sliced_keys ($keys) {
    my $layout = key_layout();
    _store_slices( at( $keys, $layout->{$_} ), load( at( $keys, $FOLDED{$_} ), 8 ) )
        for qw(first last);

    my $groups = load_scalar( at( $keys, $FOLDED{group_count} )->public );
    my ( $from, $to ) = ( $keys + $FOLDED{groups}, $keys + $layout->{groups} );
    my $advance = sub ( $from_bytes, $to_bytes ) { $from += $from_bytes; $to += $to_bytes };
    my $pair    = sub {
        for my $half ( 0, 1 ) {
            my $key = _round_key( $half, load( at( $from, 8 * $half ), 8 ) );
            _store_slices( at( $to, $half * $layout->{round} ), $key );
        }
        $advance->( 16, 2 * $layout->{round} );
    };
    my $fl_layer = sub {
        _store_fl_terms( at( $to, $_ * $layout->{fl} ), $_, load( at( $from, 8 * $_ ), 8 ) )
            for 0, 1;
        $advance->( 16, 2 * $layout->{fl} );
    };
    do_while(
        [ \$groups, \$from, \$to ],
        sub {
            repeat( 3, [ \$from, \$to ], $pair );
            $groups -= 1;
            branch( $groups != 0, [ \$from, \$to ], $fl_layer );
            return $groups != 0;
        }
    );
    return;
}

1;
