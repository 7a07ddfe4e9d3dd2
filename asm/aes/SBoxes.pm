package aes::SBoxes;

# The S-box of FIPS 197, computed from its definition, as 'forward' and 'inverse'.

use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm::GF2 qw(compose gf_inversion x86_field aesenclast_affine);
use PerlAsm::SBoxSet;

my @FORWARD = compose( aesenclast_affine(), gf_inversion( x86_field() ) )->@*;

sub sboxes () {
    state $sboxes = PerlAsm::SBoxSet->new(
        __FILE__,
        forward => \@FORWARD,
        inverse => PerlAsm::SBoxSet::inverse( \@FORWARD )
    );
    return $sboxes;
}

sub circuit ( $name, $form ) { return sboxes()->circuit( $name, $form ) }

1;
