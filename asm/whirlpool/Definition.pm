# Whirlpool's parts, as ISO/IEC 10118-3 defines them. The state is 8 rows of 8 bytes.
package whirlpool::Definition;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::GF2 qw(gf_multiply);

our @EXPORT_OK = qw(small_boxes sbox circulant times_factor round_constant rounds);

my @E = map {hex} qw(1 b 9 c d 6 f 3 e 8 7 4 a 2 5 0);
my @R = map {hex} qw(7 c b d e 4 9 f 6 3 8 a 2 5 1 0);
my @E_INVERSE;
@E_INVERSE[@E] = keys @E;

sub rounds ()      { return 10 }
sub small_boxes () { return \@E, \@E_INVERSE, \@R }

# MixRows adds each byte, times entry n of this, to the column n further on.
sub circulant () { return 1, 1, 4, 1, 8, 5, 2, 9 }

sub times_factor ( $factor, $byte ) { return gf_multiply( $factor, $byte, 0x11d ) }

sub sbox ($byte) {
    my ( $high, $low ) = ( $E[ $byte >> 4 ], $E_INVERSE[ $byte & 15 ] );
    my $shared = $R[ $high ^ $low ];
    return $E[ $high ^ $shared ] << 4 | $E_INVERSE[ $low ^ $shared ];
}

# Row 0 of the constant that a round, counted from 0, adds to the key. The other rows are zero.
sub round_constant ($round) {
    return map { sbox( 8 * $round + $_ ) } 0 .. 7;
}

1;
