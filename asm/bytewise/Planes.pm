# S-boxes on eight bit planes, the lowest first, through AES's circuits: for CPUs without pshufb.
package bytewise::Planes;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::BitSlice;
use PerlAsm::GF2 qw(aesenclast_affine compose linear_part same_map xor_map);
use aes::SBoxes;
use bytewise::Inversion qw(after_aes);
use modes::Directions   qw(both_directions);
use modes::Sliced       qw(sliced_kernel);

our @EXPORT_OK = qw(byte_planes sbox_planes bitsliced_kernel);

# A mask for each bit of the byte in memory.
sub byte_planes ($memory) {
    my $bytes = broadcast( $memory, 1 );
    my @masks;
    for ( 0 .. 7 ) {
        unshift @masks, pcmpgtb( zero(), $bytes );
        $bytes = paddb( $bytes, $bytes );
    }
    return @masks;
}

sub _map_planes ( $map, @planes ) {
    my $linear = linear_part($map);
    my @outputs;
    for my $bit ( 0 .. 7 ) {
        my $sum = xor_all( @planes[ grep { $linear->[ 1 << $_ ] >> $bit & 1 } 0 .. 7 ] );
        push @outputs, $map->[0] >> $bit & 1 ? ~$sum : $sum;
    }
    return @outputs;
}

# An inversion in x86's field between two affine maps. The inverse circuit ends in one.
sub sbox_planes ( $before, $after, @planes ) {
    my $is_inverse = same_map( $after, xor_map(0) );
    my $circuit    = circuit_for( aes::SBoxes::sboxes(), $is_inverse ? 'inverse' : 'forward' );
    if ($is_inverse) { $before = compose( aesenclast_affine(), $before ) }
    else             { $after = after_aes($after) }

    my @inputs = _map_planes( $before, map { load($_) } @planes );
    return _map_planes(
        compose( $after, xor_map( $circuit->complemented ) ),
        substitute( $circuit, \@inputs, complemented => 1 )
    );
}

# A kernel for SSE2, which reads the schedule. $crypt is as for modes::Directions.
sub bitsliced_kernel ( $crypt, %cipher ) {
    return sliced_kernel(
        %cipher, both_directions($crypt),
        features    => [],
        workspace   => 1,
        block_bytes => 16,
    );
}

1;
