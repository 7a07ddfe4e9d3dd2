# SM4's round function (GB/T 32907) as algebra.
#
# The S-box is an inversion between two copies of one affine map (Liu et al., "Analysis of the SMS4
# Block Cipher", 2007). Our kernels hold each byte of the state with the first already applied, in a
# "basis", and its constant goes with the round keys. The second map, the linear transform and the
# basis then merge into one map for each distance by which a byte moves.
package sm4::Algebra;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(reduce);

use PerlAsm::GF2 qw(
    byte_map compose field_isomorphisms inverse_map linear_part rotation_map x86_field xor_map
);
use bytewise::Inversion qw(inverter_basis);

our @EXPORT_OK = qw(sbox_maps basis key_map sum_of_maps round_rotations round_maps schedule_maps);

sub sum_of_maps (@maps) {
    return byte_map(
        sub ($x) {
            reduce { $a ^ $b } map { $_->[$x] } @maps;
        }
    );
}

my $AFFINE   = compose( xor_map(0xd3), sum_of_maps( map { rotation_map($_) } 0, 1, 3, 6, 7 ) );
my ($TO_X86) = field_isomorphisms( 0x1f5, x86_field() );
my $BEFORE   = compose( $TO_X86, $AFFINE );
my $AFTER    = compose( $AFFINE, inverse_map($TO_X86) );

# The maps before and after an inversion in x86's field.
sub sbox_maps () { return $BEFORE, $AFTER }

# For each byte of a round key.
sub key_map ( $inverter_basis = inverter_basis() ) { return compose( $inverter_basis, $BEFORE ) }

sub basis () { return linear_part( key_map() ) }

# A linear transform is the sum of some rotations of a word. Map n of the four takes a byte's
# inverse to what it adds n bytes to its left. The first has all their constants.
sub _transform_maps (@rotations) {
    my $transform = sub ($x) {
        reduce { $a ^ $b } map { $x << $_ | $x >> 32 - $_ } @rotations;
    };
    my @maps;
    for my $shift ( 0, 8, 16, 24 ) {
        push @maps, compose( basis(), byte_map( sub ($x) { $transform->($x) >> $shift } ), $AFTER );
    }
    my $constant = sum_of_maps(@maps)->[0];
    @maps = map { linear_part($_) } @maps;
    return compose( xor_map($constant), shift @maps ), @maps;
}

sub round_rotations () { return 0, 2, 10, 18, 24 }

# Of L. The middle two are equal, and are the sum of the outer two but for the constant.
sub round_maps () { return _transform_maps( round_rotations() ) }

# Of L'.
sub schedule_maps () { return _transform_maps( 0, 13, 23 ) }

1;
