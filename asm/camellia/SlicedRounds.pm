# Camellia's round and FL layer on byte slices. A half is eight slices, in registers or in memory,
# in the basis of its half_inverter, and offset by the key as camellia::Folded describes.
#
# Instructions for a round, loads and stores aside:
#   GFNI, AVX-512   10 GFNI and 20 vpternlog
#   GFNI, AVX2      10 GFNI and 32 XOR
#   AES             8 AES (on 32 bytes without VAES, 16 and 8 inserts), 10 maps of 6, and 24 XOR
package camellia::SlicedRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2         qw(compose inverse_map linear_part);
use bytewise::Inversion  qw(aes_round);
use bytewise::Maps       qw(apply_map invert_and_map nibbles);
use camellia::Algebra    qw(input_rotation output_rotation);
use camellia::Diffusion  qw(add_p);
use camellia::Folded     qw(%FOLDED);
use camellia::SlicedKeys qw(half_inverter key_layout key_slice fl_terms);

our @EXPORT_OK = qw(substitute diffuse feistel_round fl_layer run_rounds);

my @AES_INSTRUCTIONS = ( \&aesenclast, \&aesdeclast );

# The two s4 have an extra map to go through, which starts first.
my @S4 = ( 3, 6 );

# As it measures best.
sub _sbox_order () {
    return has('avx512') ? ( 4, 2, 3, 5, 6, 0, 1, 7 ) : ( 2, 4, 1, 5, 3, 6, 0, 7 );
}

# The S-boxes' outputs, in the other half's basis. Slices that are undefined stay so.
sub substitute ( $half, $keys, @slices ) {
    my ( $basis, $result ) = half_inverter($half)->@{qw(basis result)};
    my $other_basis = linear_part( half_inverter( 1 - $half )->{basis} );

    for my $byte ( grep { $slices[$_] } @S4 ) {
        my $rotation = compose( $basis, input_rotation($byte), inverse_map($basis) );
        $slices[$byte] = apply_map( $rotation, $slices[$byte] );
    }
    for my $byte ( grep { $slices[$_] } _sbox_order() ) {
        my $after = compose( $other_basis, output_rotation($byte), $result );
        $slices[$byte]
            = has('gfni')
            ? invert_and_map( $after, $slices[$byte] )
            : apply_map( $after,
            aes_round( $AES_INSTRUCTIONS[$half], $slices[$byte], key_slice( $keys, $byte ) ) );
    }
    return @slices;
}

# Adds P of the S-boxes' outputs to the other half, and the key if the S-boxes did not.
sub diffuse ( $keys, $outputs, @other ) {
    my $addend_of = sub ($byte) {
        has('gfni') ? $other[$byte] ^ key_slice( $keys, $byte ) : $other[$byte];
    };
    add_p( $outputs, $addend_of, sub ( $byte, $sum ) { $other[$byte] = $sum } );
    return @other;
}

# The other half, after the round that reads $half.
sub feistel_round ( $half, $keys, $slices, $other ) {
    return diffuse( $keys, [ substitute( $half, $keys, $slices->@* ) ], $other->@* );
}

# What each of a word's four bytes adds to the other word, by the byte that it goes to.
sub _fl_step ( $keys, $slices, @sources ) {
    for my $source (@sources) {
        my @inputs = has('gfni') ? load( $slices->[$source] ) : nibbles( $slices->[$source] );
        for my $term ( fl_terms($source) ) {
            my $key     = $keys->plus( $term->{offset} )->aligned;
            my @nibbles = $term->{nibbles}->@*;
            my @parts
                = has('gfni')
                ? gf2p8affineqb( $inputs[0], $key->splat(8), 0 )
                : map { pshufb( $key->plus( 16 * $_ )->splat(16), $inputs[ $nibbles[$_] ] ) }
                keys @nibbles;
            $slices->[ $term->{to} ] ^= xor_all(@parts);
        }
    }
    return;
}

# FL on the left half, or its inverse on the right.
sub fl_layer ( $half, $keys, @slices ) {
    my @words = ( [ 0 .. 3 ], [ 4 .. 7 ] );
    _fl_step( $keys, \@slices, $_->@* ) for $half == 0 ? @words : reverse @words;
    return @slices;
}

# Loops over the rounds and FL layers, less the first $pairs_done pairs of rounds. $round takes the
# half to read and its keys, and $fl the keys for each half. Both may rebind what is $carried.
sub run_rounds ( $keys, $pairs_done, $carried, $round, $fl ) {
    my $layout = key_layout();
    my $groups = load_scalar( at( $keys, $FOLDED{group_count} )->public );
    my $next   = $keys + $pairs_done * ( 2 * $layout->{round} ) + $layout->{groups};
    my $pairs  = 3 - $pairs_done;
    my $pair   = sub {
        $round->( $_, at( $next, $_ * $layout->{round} ) ) for 0, 1;
        $next += 2 * $layout->{round};
    };
    my $layer = sub {
        $fl->( map { at( $next, $_ * $layout->{fl} ) } 0, 1 );
        $next += 2 * $layout->{fl};
    };
    my $group = sub {
        repeat( $pairs, [ \$next, $carried->@* ], $pair );
        $groups -= 1;
        branch( $groups != 0, [ \$next, $carried->@* ], $layer );
        $pairs = scalar_constant(3);
        return $groups != 0;
    };
    return do_while( [ \( $groups, $next, $pairs ), $carried->@* ], $group );
}

1;
