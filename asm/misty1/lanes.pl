# Bitsliced MISTY1 with a key in each of 128, 256 or 512 lanes, for CBC encryption.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use misty_family::LaneKernels qw(lane_kernels_around);
use misty1::Rounds            qw(misty1);
use misty_family::SlicedFO    qw(sliced_fi);
use misty1::SlicedRounds      qw(sliced_rounds result_places);

my @TARGETS = (
    { name => 'misty1-lanes-avx512',   features => ['avx512'], workspace => 1 },
    { name => 'misty1-lanes-avx512vl', features => ['avx512'], width     => 32, workspace => 1 },
    { name => 'misty1-lanes-avx2',     features => ['avx2'],   workspace => 1 },
    { name => 'misty1-lanes-avx',      features => ['avx'] },
    { name => 'misty1-lanes-sse2',     features => [] },
);

# Each word of K' is FI of that word of K, under the next.
sub derive ($keys) {
    my $word     = scalar_constant(0);
    my $one_word = sub {
        my ( $from, $to ) = ( $keys->key($word), $keys->derived_key($word) );
        sliced_fi(
            misty1(),
            sub ($bit) { $from->[$bit] },
            $keys->key( $word + 1 ),
            sub ( $bit, $value ) { store( $to->[$bit], $value ) },
        );
        $word += 1;
        return $word < 8;
    };
    return do_while( [ \$word ], $one_word );
}

lane_kernels_around(
    \@TARGETS,
    primitive     => 'misty1_cipher',
    rounds        => \&sliced_rounds,
    result_places => result_places(),
    derive        => \&derive
);
write_kernels();
