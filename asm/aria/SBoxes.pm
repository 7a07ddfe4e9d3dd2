# One of ARIA's S-boxes on every byte of a vector, in three steps that a caller may space out. With
# AES, SB1 and SB3 need no map, and the others one each.
package aria::SBoxes;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2        qw(aesenclast_affine compose);
use aria::Algebra       qw(is_inverse_sbox sbox_maps);
use bytewise::Inversion qw(aes_round inverses inverter_basis uses_aes);
use bytewise::Maps      qw(mapper);

our @EXPORT_OK = qw(enter_sbox start_sbox sbox_shifts);

# How many ShiftRows the bytes go through on the way.
sub sbox_shifts ($number) { return !uses_aes() ? 0 : is_inverse_sbox($number) ? -1 : 1 }

# The map before the inversion. @split is as for `mapper`.
sub enter_sbox ( $number, $vector, @split ) {
    my ($before) = sbox_maps($number);
    my $basis = sbox_shifts($number) < 0 ? aesenclast_affine() : inverter_basis();
    return mapper( $vector, @split )->( compose( $basis, $before ) );
}

# Inverts, and returns a function that gives the S-box's output. %how is as for `inverses`.
sub start_sbox ( $number, $entered, %how ) {
    if ( sbox_shifts($number) < 0 ) {
        my $output = aes_round( \&aesdeclast, $entered, $how{key} // () );
        return sub {$output};
    }
    my $inverses = inverses( $entered, %how );
    return sub { $inverses->( ( sbox_maps($number) )[1] ) };
}

1;
