# Twofish's MDS matrix, times x^2 to suit a schedule's S-boxes, on vectors of bytes.
package twofish::Mds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2     qw(gfni_matrix);
use twofish::Algebra qw(mds_field mds_scaling);

our @EXPORT_OK = qw(doubled scaled mds_slices);

# Times a constant of the MDS matrix's field, by GFNI.
sub scaled ( $bytes, $factor ) {
    return gf2p8affineqb( $bytes, byte_constant( gfni_matrix( mds_scaling($factor) ) ), 0 );
}

my $REDUCTION = mds_field() & 0xff;

sub doubled ($bytes) {
    return paddb( $bytes, $bytes ) ^ ( pcmpgtb( zero(), $bytes ) & constant( chr $REDUCTION ) );
}

# An instruction shorter, but off by the reduction: pshufb gives it where the top bit is clear.
sub _doubled_with_offset ($bytes) {
    return doubled($bytes) ^ constant( chr $REDUCTION ) if !has('ssse3');
    return pshufb( constant( chr $REDUCTION ), $bytes ) ^ paddb( $bytes, $bytes );
}

# The matrix is 5 everywhere, plus 1 at one place in each row, plus 2 at one or two.
# The third row has its twos where the second has none, which adds twice the sum of all to it.
sub _rows ( $common, $twos, @z ) {
    return (
        $common->[0] ^ $z[0] ^ $twos->[0],
        $common->[0] ^ $z[3] ^ $twos->[1],
        $common->[1] ^ $z[2] ^ $twos->[1],
        $common->[0] ^ $z[1] ^ $twos->[2],
    );
}

sub _mds_by_gfni (@z) {
    my $inner = unfused( $z[1] ^ $z[2] );
    my $sum   = $inner ^ $z[0] ^ $z[3];
    my @twos  = map { scaled( $_, 2 ) } $z[1], $inner, $z[0] ^ $z[2];
    return _rows( [ map { scaled( $sum, $_ ) } 5, 7 ], \@twos, @z );
}

sub _mds_by_horner (@z) {
    my $even  = $z[0] ^ $z[2];
    my $sum   = $even ^ ( $z[1] ^ $z[3] );
    my $twice = _doubled_with_offset($sum);
    my $inner = $twice ^ $z[1];
    my @outer = map { _doubled_with_offset($_) } $inner, $inner ^ $z[2], $twice ^ $even;

    # The offsets are cancelled here.
    my @ones = map { $sum ^ constant( chr mds_scaling($_)->[$REDUCTION] ) } 3, 2;
    $ones[1] ^= $twice;
    return _rows( \@ones, \@outer, @z );
}

# From four slices of a schedule's S-box entries to four of the matrix's product.
sub mds_slices (@slices) { return has('gfni') ? _mds_by_gfni(@slices) : _mds_by_horner(@slices) }

1;
