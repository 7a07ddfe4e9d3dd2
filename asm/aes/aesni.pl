# AES's parallel modes on AES-NI and VAES, eight vectors at a time, for any count of blocks.
# Constant-time. Decryption reads the inverse schedule of schedule.pl. That and the other
# generators on AES-NI add their functions to the kernels that are declared here.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aes::Rounds qw(round_keys holding_keys crypt_vectors);
use kernels::Declare;
use modes::Directions qw(both_directions);
use modes::Kernels    qw(parallel_operations);
use modes::Wide       qw(wide_kernel);

my %UNDER_MASKS = (
    exact           => 1,
    masked          => 1,
    narrow          => 8,
    for_cbc_decrypt => { narrow => 5 },
    for_cfb_decrypt => { narrow => 5 },
    for_ctr         => { narrow => 1 },
);

my @TARGETS = (
    { name => 'aes-vaes-avx512', features => [qw(avx512 vaes)], %UNDER_MASKS },
    { name => 'aes-vaes-avx2',   features => ['vaes'],          tail  => [ 4, 2, 1 ] },
    { name => 'aes-aesni-avx',   features => [qw(aesni avx)],   exact => 1 },
    { name => 'aes-aesni-sse',   features => ['aesni'], exact => 1, form => 'aes-inverse-sse' },
);

for my $target (@TARGETS) {
    wide_kernel(
        primitive      => 'aes_cipher',
        operations     => [ parallel_operations() ],
        form           => 'aes-inverse-avx',
        constant_time  => 1,
        block_bytes    => 16,
        vectors        => 8,
        setup          => \&round_keys,
        around_batches => \&holding_keys,
        both_directions( \&crypt_vectors ),
        $target->%*,
    );
}
write_kernels();
