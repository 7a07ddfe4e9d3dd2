# AES's parallel modes, bitsliced 8 blocks at a time, or 16 with AVX2, for CPUs without AES-NI.
# Constant-time. They take whole batches.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aes::BitslicedRounds qw(prepared_bytes prepare_keys crypt_vectors);
use kernels::Declare;
use modes::Directions qw(both_directions shared_crypt);
use modes::Wide       qw(wide_kernel);

my @TARGETS = (
    { name => 'aes-bitsliced-avx2',  features => ['avx2'] },
    { name => 'aes-bitsliced-avx',   features => ['avx'] },
    { name => 'aes-bitsliced-ssse3', features => ['ssse3'] },
    { name => 'aes-bitsliced-sse2',  features => [] },
);

for my $target (@TARGETS) {
    wide_kernel(
        $target->%*,
        primitive     => 'aes_cipher',
        form          => 'aes-bitsliced',
        constant_time => 1,
        block_bytes   => 16,
        vectors       => 8,
        both_directions( shared_crypt( 'aes_bitsliced', \&crypt_vectors ) )
    );
}
declare_form(
    name     => 'aes-bitsliced',
    features => [],
    bytes    => prepared_bytes(),
    both_directions( \&prepare_keys )
);
write_kernels();
