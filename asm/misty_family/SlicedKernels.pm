# Makes the bitsliced kernels of MISTY1 or KASUMI, with one key for all lanes.
package misty_family::SlicedKernels;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use misty_family::SlicedKeys;
use modes::Directions qw(both_directions shared_crypt);
use modes::Sliced     qw(sliced_kernel);

our @EXPORT_OK = qw(kernel_around);

# $rounds is the cipher's sliced_rounds; the rest is for sliced_kernel. SSE2 has no load that
# broadcasts, so its masks are whole vectors.
sub kernel_around ( $rounds, %how ) {
    my $crypt = sub ( $direction, $masks, $slices ) {
        my $keys = misty_family::SlicedKeys->new( $masks, has('avx') ? 4 : width() );
        return $rounds->( $direction, $keys, $slices );
    };
    return sliced_kernel(
        %how,
        form        => $how{features}->@* ? 'misty-word-masks' : 'misty-vector-masks',
        block_bytes => 8,
        both_directions( shared_crypt( 'sliced', $crypt ) )
    );
}

1;
