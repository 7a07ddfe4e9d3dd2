# The AES-NI and VAES block kernels, as targets for the modes that are fused around them.
package aes::Fused;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use aes::Rounds qw(holding_keys);

our @EXPORT_OK = qw(fused_targets hashing_targets);

my @TARGETS = (
    { block => 'aes-vaes-avx512', features => [qw(avx512 vaes)], exact => 1, masked => 1 },
    { block => 'aes-vaes-avx2',   features => ['vaes'],          tail  => [ 4, 2, 1 ] },
    { block => 'aes-aesni-avx',   features => [qw(aesni avx)],   exact => 1 },
    { block => 'aes-aesni-sse',   features => ['aesni'],         exact => 1 },
);

my %HASHING = (
    'aes-vaes-avx512' => [ vpclmul => 64 ],
    'aes-vaes-avx2'   => [ vpclmul => 32 ],
    'aes-aesni-avx'   => [ pclmul  => 16 ],
    'aes-aesni-sse'   => [ pclmul  => 16 ],
);

# Each is also a cipher for modes::Run.
sub fused_targets ($mode) {
    my %shape
        = ( constant_time => 1, block_bytes => 16, vectors => 8, around_batches => \&holding_keys );
    return map { +{ $_->%*, %shape, name => "$_->{block}-$mode" } } @TARGETS;
}

sub _with_hash ($target) {
    my ( $multiplier, $powers ) = $HASHING{ $target->{block} }->@*;
    return { $target->%*, features => [ $target->{features}->@*, $multiplier ], powers => $powers };
}

# With the carry-less multiplier of the same width, and the most `powers` of the key that repay it.
sub hashing_targets ($mode) {
    return map { _with_hash($_) } fused_targets($mode);
}

1;
