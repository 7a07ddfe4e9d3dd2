# SHA-1 as FIPS 180-4 defines it. Its 80 rounds come in four stages.
package sha1::Definition;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(round_constant mix);

# A quarter of the square root of 2, 3, 5 or 10, in every word of a vector.
sub round_constant ($t) { return constant( pack 'V', 2**30 * sqrt( ( 2, 3, 5, 10 )[ $t / 20 ] ) ) }

# Round $t's function, on scalars or vectors. Each form may overwrite $x, which is not needed again.
sub mix ( $t, $x, $y, $z ) {
    my $stage = int $t / 20;
    return $x ^ $y ^ $z                if $stage % 2;
    return and_not( $x, $z ) ^ $x & $y if $stage == 0;
    return ternary( 0xe8, $x, $y, $z ) if has('avx512');

    my $is_tied = $y ^ $z;
    my $agreed  = and_not( $is_tied, $y );
    return $is_tied & $x ^ $agreed;
}

1;
