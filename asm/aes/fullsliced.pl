# AES's parallel modes for long input, bitsliced 128 blocks at a time, or 256 with AVX2.
# Constant-time. They take whole batches.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aes::FullslicedRounds qw(prepared_bytes prepare_keys slice_places crypt_slices);
use kernels::Declare;
use modes::Directions qw(both_directions shared_crypt);
use modes::Sliced     qw(sliced_kernel);
use modes::SlicedXts  qw(sliced_xts_functions);

my @TARGETS = (
    { name => 'aes-fullsliced-avx2', features => ['avx2'] },
    { name => 'aes-fullsliced-avx',  features => ['avx'] },
    { name => 'aes-fullsliced-sse2', features => [] },
);

my $crypt = shared_crypt( 'aes_fullsliced', sub (@arguments) { crypt_slices(@arguments); return } );
for my $target (@TARGETS) {
    my %cipher = (
        $target->%*,
        primitive     => 'aes_cipher',
        form          => 'aes-fullsliced',
        workspace     => 1,
        block_bytes   => 16,
        places        => slice_places(),
        result_places => slice_places(),
        both_directions($crypt)
    );
    sliced_kernel(%cipher);
    sliced_xts_functions(%cipher);
}
declare_form(
    name     => 'aes-fullsliced',
    features => [],
    bytes    => prepared_bytes(),
    both_directions( \&prepare_keys )
);
write_kernels();
