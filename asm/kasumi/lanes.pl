# Bitsliced KASUMI with a key in each of 128, 256 or 512 lanes, for CBC encryption, f8 and f9
# (Matsui and Nakajima, 2007). The key schedule only copies and inverts slices.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kasumi::SlicedRounds qw(sliced_rounds);
use kernels::Declare;
use misty_family::LaneKernels qw(lane_kernels_around);

my @TARGETS = (
    { name => 'kasumi-lanes-avx512',   features => ['avx512'], workspace => 1 },
    { name => 'kasumi-lanes-avx512vl', features => ['avx512'], width     => 32, workspace => 1 },
    { name => 'kasumi-lanes-avx2',     features => ['avx2'],   workspace => 1 },
    { name => 'kasumi-lanes-avx',      features => ['avx'] },
    { name => 'kasumi-lanes-sse2',     features => [] },
);

my @CONSTANTS = ( 0x0123, 0x4567, 0x89ab, 0xcdef, 0xfedc, 0xba98, 0x7654, 0x3210 );

sub derive ($keys) {
    for my $word ( keys @CONSTANTS ) {
        my ( $from, $to ) = ( $keys->key($word), $keys->derived_key($word) );
        store( $to->[$_], $CONSTANTS[$word] >> $_ & 1 ? ~$from->[$_] : load( $from->[$_] ) )
            for 0 .. 15;
    }
    return;
}

lane_kernels_around(
    \@TARGETS,
    primitive => 'kasumi_cipher',
    rounds    => \&sliced_rounds,
    derive    => \&derive
);
write_kernels();
