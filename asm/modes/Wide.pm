# Fuses the parallel modes around a cipher that works on vectors of whole blocks.
package modes::Wide;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use modes::Counter qw(counter_vectors);
use modes::HeldTweaks;
use modes::Kernels qw(mode_kernel vector_bytes parallel_operations);
use modes::Run     qw(run_passes);
use modes::Tweaks;

our @EXPORT_OK = qw(wide_kernel xts_mode);

# A batch's inputs, each handed to the cipher's `stage` as soon as $make has made it.
sub _staged ( $cipher, $keys, $pass, $make = undef ) {
    $make //= sub ($i) { $pass->input($i) };
    my $stage = $cipher->{stage} // sub ( $, $, $vector ) { load($vector) };
    return map { $stage->( $keys, $_, $make->($_) ) } 0 .. $pass->vectors - 1;
}

sub _ecb ( $direction, $cipher, $keys, @ ) {
    my $pass_of = sub ($pass) {
        $pass->put_all( $cipher->{$direction}->( $keys, _staged( $cipher, $keys, $pass ) ) );
    };
    return { pass => $pass_of };
}

sub _ctr ( $cipher, $keys, $state, $ ) {
    my $bytes = $cipher->{block_bytes};
    my ( $counter, $next );
    if ( $cipher->{keystream} ) {
        $keys    = $cipher->{keystream_setup}->( $keys, $state ) if $cipher->{keystream_setup};
        $counter = swap_bytes( load_scalar( at( $state, $bytes - 4 ), 4 ) );
        $next    = sub ($pass) {
            my @stream = $cipher->{keystream}->( $keys, $state, $counter, $pass->vectors );
            $counter += $pass->blocks;
            return @stream;
        };
    }
    else {
        my $take = counter_vectors( at($state), $bytes, \$counter );
        $next = sub ($pass) { return $cipher->{encrypt}->( $keys, $take->( $pass->vectors ) ) };
    }
    return { carried => [ \$counter ], pass => sub ($pass) { $pass->put_xored( $next->($pass) ) } };
}

# Writing a vector may overwrite the block before the next, so that is read first.
sub _cbc_decrypt ( $cipher, $keys, $state, $ ) {
    my $pass_of = sub ($pass) {
        my @plain    = $cipher->{decrypt}->( $keys, _staged( $cipher, $keys, $pass ) );
        my $previous = $pass->previous_blocks( 0, at($state) );
        $pass->save_last_block( at($state) );
        for my $i ( keys @plain ) {
            my $result = $plain[$i] ^ $previous;
            $previous = load( $pass->previous_blocks( $i + 1 ) ) if $i < $#plain;
            $pass->put( $i, $result );
        }
    };
    return { pass => $pass_of };
}

sub _cfb_decrypt ( $cipher, $keys, $state, $ ) {
    my $pass_of = sub ($pass) {
        my $before   = sub ($i) { $pass->previous_blocks( $i, at($state) ) };
        my @previous = _staged( $cipher, $keys, $pass, $before );
        $pass->save_last_block( at($state) );
        $pass->put_xored( $cipher->{encrypt}->( $keys, @previous ) );
    };
    return { pass => $pass_of };
}

sub _tweaks_for ( $cipher, $first, $blocks ) {
    return modes::HeldTweaks->new( $first, $cipher->{vectors} ) if $cipher->{holds_tweaks};
    my $narrowest = ( $cipher->{tail} // [ $cipher->{vectors} ] )->[-1] * width() / 16;
    return modes::Tweaks->new(
        $first, $cipher->{vectors},
        in_place => $cipher->{tweaks_in_place},
        $narrowest <= 8 ? ( blocks => $blocks ) : ()
    );
}

# XTS as a mode for run_passes, from the first tweak. Its `tweaks` then stand at the next block.
sub xts_mode ( $direction, $cipher, $keys, $first, $blocks ) {
    my $tweaks  = _tweaks_for( $cipher, $first, $blocks );
    my $pass_of = sub ($pass) {
        my @work = sub { $tweaks->look_ahead($pass) };

        # Among the rounds if registers allow. Scalar stores must retire before vectors read them.
        shift(@work)->() if width() == 16 || 2 * $pass->vectors > vector_registers();
        my @blocks
            = _staged( $cipher, $keys, $pass, sub ($i) { $pass->input($i) ^ $tweaks->of($i) } );
        interleave( sub { @blocks = $cipher->{$direction}->( $keys, @blocks ) }, @work );
        $pass->put( $_, $blocks[$_] ^= $tweaks->of($_) ) for keys @blocks;
        $tweaks->advance($pass);
        return $blocks[-1];
    };
    return { carried => [ $tweaks->carried ], pass => $pass_of, tweaks => $tweaks };
}

sub _xts ( $direction, $cipher, $keys, $state, $blocks ) {
    my $mode = xts_mode( $direction, $cipher, $keys, at($state), $blocks );
    return { $mode->%*, finish => sub { store( at($state), $mode->{tweaks}->current ) } };
}

# Each returns a mode for run_passes, which may also have something to `finish`.
my %MODES = (
    ecb_encrypt => sub (@how) { _ecb( 'encrypt', @how ) },
    ecb_decrypt => sub (@how) { _ecb( 'decrypt', @how ) },
    ctr         => \&_ctr,
    cbc_decrypt => \&_cbc_decrypt,
    cfb_decrypt => \&_cfb_decrypt,
    xts_encrypt => sub (@how) { _xts( 'encrypt', @how ) },
    xts_decrypt => sub (@how) { _xts( 'decrypt', @how ) },
);

sub _generate ( $start, $cipher, $run ) {
    my $mode = $start->( $cipher, $run->@{qw(keys state blocks)} );
    run_passes( $cipher, $mode, $run );
    $mode->{finish}->() if $mode->{finish};
    return;
}

# As enum tail has it.
sub _tail_of (%cipher) {
    return 'TAIL_SCALED' if ( $cipher{exact} // 0 ) == 1 || $cipher{tail} && !$cipher{padded};
    return $cipher{masked} ? 'TAIL_MASKED' : 'TAIL_PADDED';
}

# Takes the arguments of every mode, which docs/perlasm.md has, and:
#   vectors           How many make a batch.
#   encrypt, decrypt  `sub ($keys, @vectors)`, with blocks in memory's order, returning as many.
#   keystream         Optional, for counters made in sliced form: `sub ($keys, $state, $count,
#                     $vectors)`. `$state` points at the first counter block, and the scalar
#                     `$count` replaces its last 32 bits.
#   keystream_setup   Optional. `sub ($keys, $state)`, run after `setup` in `ctr`. Its result
#                     replaces `$keys`.
#   stage             Optional, for a batch too large for the registers: `sub ($keys, $i, $vector)`
#                     takes each input as it is made, and returns what stands for it, such as its
#                     place in scratch. Results may be in memory too. It needs `keystream`.
#   tail              Optional. Smaller passes, each tried once, such as `[ 4, 2, 1 ]`. A lone block
#                     left in a 32-byte vector goes through at width 16.
#   halved            With `tail`, 32-byte vectors and no XTS: a batch less one block is one pass.
#   padded            The count is a multiple of the smallest pass of `tail`.
#   masked            With AVX-512: the last pass runs under masks.
#   exact             Instead of `tail`: the rest goes in one pass, of a multiple of this many
#                     vectors. With `masked`, that many are under masks; without, it must be 1 and a
#                     vector one block.
#   narrow            With `exact` and `masked`: a rest of at most this many blocks goes without
#                     masks, in narrow vectors.
#   around_batches    Optional, with a way to end a run: `sub ($keys, $loop)` runs the loop over
#                     whole batches, and may keep more in registers meanwhile.
#   tweaks_in_place   XTS keeps one list of tweaks, not two: a smaller frame, for less overlap with
#                     the rounds.
#   holds_tweaks      With `exact` and `masked`: the rounds leave room for XTS's tweaks in
#                     registers.
# Without `tail`, `masked` or `exact`, the count must be a multiple of the batch.
sub wide_kernel (%cipher) {
    my $vectors = $cipher{padded} ? $cipher{tail}[-1] : $cipher{vectors};
    $cipher{operations} //= [ $cipher{block_bytes} == 16 ? keys %MODES : parallel_operations() ];
    return mode_kernel(
        \%cipher, \%MODES, \&_generate,
        batch => $vectors * vector_bytes( \%cipher ) / $cipher{block_bytes},
        tail  => _tail_of(%cipher)
    );
}

1;
