# AES-CTR with counter-mode caching, for any count of blocks: kernel_fn.
# Constant-time in the key and the data, but not in the counter.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aes::CounterCache;
use aes::Rounds qw(round_keys holding_keys finish_rounds);
use kernels::Declare;
use modes::Run qw(run_passes);

my $VECTORS = 8;

my @TARGETS = (
    { name => 'aes-vaes-avx512', features => [qw(avx512 vaes)], exact => 1, masked => 1 },
    { name => 'aes-vaes-avx2',   features => ['vaes'],          tail  => [ 4, 2, 1 ] },
    { name => 'aes-aesni-avx',   features => [qw(aesni avx)],   tail  => [ 4, 2, 1 ] },
    { name => 'aes-aesni-sse',   features => ['aesni'],         tail  => [ 4, 2, 1 ] },
);

sub caching_ctr ( $keys, $counter, $table ) {
    my $cache   = aes::CounterCache->new( $keys, at($counter), $table );
    my $pass_of = sub ($pass) {
        my @states
            = $pass->vectors == $VECTORS
            ? $cache->take($VECTORS)
            : $cache->take_directly( $pass->vectors );
        $pass->put_xored( finish_rounds( 'encrypt', $keys, 2, @states ) );
    };
    return { carried => [ $cache->carried ], pass => $pass_of };
}

for my $target (@TARGETS) {
    my $body = sub ( $schedule, $out, $in, $blocks, $counter, $table ) {
        my $keys = round_keys($schedule);
        run_passes(
            {
                $target->%*,
                block_bytes    => 16,
                vectors        => $VECTORS,
                around_batches => \&holding_keys
            },
            caching_ctr( $keys, $counter, $table ),
            { in => $in, out => $out, blocks => $blocks, keys => $keys }
        );
    };
    kernel_function( { $target->%*, constant_time => 1 }, 'ctr_caching', 6, $body );
}
write_kernels();
