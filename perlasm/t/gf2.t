# PerlAsm::GF2 against FIPS 197's examples, and its constants against the instructions themselves.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use List::Util qw(all uniq);
use Test::More;

use Harness qw(can_run test_kernel run_generated refusal);
use PerlAsm;
use PerlAsm::GF2 qw(
    byte_map matrix_map xor_map rotation_map compose inverse_map linear_part is_affine same_map
    gf_multiply gf_power gf_scaling gf_inversion field_isomorphisms
    x86_field aesenclast_affine gfni_matrix nibble_tables
);

my $FIELD     = x86_field();
my $INVERSION = gf_inversion($FIELD);
my $AFFINE    = aesenclast_affine();
my $AES_SBOX  = compose( $AFFINE, $INVERSION );

subtest 'arithmetic' => sub {
    is( gf_multiply( 0x57, 0x83, $FIELD ),  0xc1, 'a product' );
    is( gf_scaling( 0x13, $FIELD )->[0x57], 0xfe, 'a product by a constant' );
    is_deeply(
        [ map { gf_power( 2, $_, $FIELD ) } 0, 7,    8,    9 ],
        [ 0x01,                                0x80, 0x1b, 0x36 ],
        'the round constants'
    );
    is_deeply( [ $AES_SBOX->@[ 0x00, 0x01, 0x53, 0xff ] ], [ 0x63, 0x7c, 0xed, 0x16 ],
        'the S-box' );
    like( refusal( sub { gf_inversion(0x101) } ), qr/not\ irreducible/xms, 'a ring is refused' );
};

subtest 'maps' => sub {
    is_deeply( [ map { rotation_map($_)->[0x83] } 1, -1, 8 ], [ 0x07, 0xc1, 0x83 ], 'rotations' );
    is( compose( rotation_map(1), xor_map(1) )->[0], 2, 'the last map is applied first' );
    ok( same_map( matrix_map( 2, 4, 8, 16, 32, 64, 128, 1 ), rotation_map(1) ), 'columns' );
    ok( !same_map( $AFFINE, linear_part($AFFINE) ), 'different maps differ' );
    is( inverse_map($AES_SBOX)->[0xed], 0x53,        'an inverse' );
    is( linear_part($AFFINE)->[1],      0x7c ^ 0x63, 'a linear part' );
    ok( is_affine($AFFINE) && !is_affine($INVERSION), 'affine maps are told from others' );
    ok( !is_affine( byte_map( sub ($x) { $x == 255 ? 0 : $x } ) ), 'one wrong value is enough' );

    like( refusal( sub { matrix_map(1) } ), qr/8\ columns/xms, 'a short matrix is refused' );
    like(
        refusal( sub { inverse_map( gf_scaling( 0, $FIELD ) ) } ),
        qr/not\ a\ permutation/xms,
        'a singular matrix has no inverse'
    );
    for my $encoder ( \&gfni_matrix, \&nibble_tables ) {
        like( refusal( sub { $encoder->($INVERSION) } ), qr/not\ affine/xms, 'nor a false table' );
    }
};

subtest 'isomorphisms' => sub {
    for my $from ( 0x11d, 0x169, $FIELD ) {
        my @maps = field_isomorphisms( $from, $FIELD );
        is( scalar uniq( map {"@$_"} @maps ), 8, "eight from $from" );
        my $keeps_products = sub ($map) {
            all {
                same_map(
                    compose( $map,                             gf_scaling( $_, $from ) ),
                    compose( gf_scaling( $map->[$_], $FIELD ), $map )
                )
            } map { 1 << $_ } 0 .. 7;
        };
        ok( ( all { $keeps_products->($_) } @maps ), 'each keeps products' );
    }
};

sub by_nibbles ($x) {
    my ( $low, $high ) = map { byte_constant( $_->@* ) } nibble_tables($AFFINE);
    return pshufb( $low, $x & byte_constant(15) )
        ^ pshufb( $high, psrlw( $x, 4 ) & byte_constant(15) );
}

my @INVERSE_SHIFT_ROWS = map { 13 * $_ % 16 } 0 .. 15;

for my $case (
    [ ssse3 => $AFFINE, \&by_nibbles ],
    [
        aesni => $AES_SBOX,
        sub ($x) { aesenclast( pshufb( $x, byte_constant(@INVERSE_SHIFT_ROWS) ), zero() ) }
    ],
    [
        gfni => $AFFINE,
        sub ($x) { gf2p8affineqb( $x, byte_constant( gfni_matrix($AFFINE) ), 0x63 ) }
    ],
    [
        gfni => $AES_SBOX,
        sub ($x) { gf2p8affineinvqb( $x, byte_constant( gfni_matrix($AFFINE) ), 0x63 ) }
    ],
    )
{
    my ( $feature, $map, $code ) = $case->@*;
SKIP: {
        skip( "neither this CPU nor an emulator has $feature", 1 ) if !can_run($feature);
        my $body = sub ( $out, $ ) {
            store( at( $out, $_ ), $code->( byte_constant( $_ .. $_ + 15 ) ) )
                for map { 16 * $_ } 0 .. 15;
        };
        test_kernel( [$feature], $body );
        is_deeply( [ unpack 'C256', ( run_generated($feature) )[0] ], $map, "$feature agrees" );
    }
}
done_testing();
