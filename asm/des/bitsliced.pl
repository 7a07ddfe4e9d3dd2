# Bitsliced DES and Triple DES: 128, 256 or 512 blocks at once, in constant time.
# The keys are a struct des_key_masks, with masks of 16 bytes for SSE2 and of 4 for the others.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use des::SlicedRounds qw(sliced_rounds result_places);
use kernels::Declare;
use modes::Directions qw(both_directions shared_crypt);
use modes::Sliced     qw(sliced_kernel);

my @TARGETS = (
    { name => 'des-bitsliced-avx512',   features => ['avx512'], workspace => 1 },
    { name => 'des-bitsliced-avx512vl', features => ['avx512'], width     => 32 },
    { name => 'des-bitsliced-avx2',     features => ['avx2'] },
    { name => 'des-bitsliced-avx',      features => ['avx'] },
    { name => 'des-bitsliced-sse2', features => [], in_c => { form => 'des_vector_masks_form' } },
);

for my $target (@TARGETS) {
    sliced_kernel(
        primitive     => 'des_cipher',
        in_c          => { form => 'des_word_masks_form' },
        block_bytes   => 8,
        result_places => result_places(),
        both_directions( shared_crypt( 'des_sliced', \&sliced_rounds ) ),
        $target->%*,
    );
}
write_kernels();
