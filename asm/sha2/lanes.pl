# SHA-256 and SHA-512 of several messages at once, a message to each word of a vector: chains_fn.
# These are the 4- and 2-way SSE kernels of Matsui (2006), at any width.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use sha2::Definition  qw(variant round_constants add_words small_sigma);
use sha_family::Lanes qw(digest_lane_kernels);

my @SHA256 = (
    { name => 'sha256-lanes-avx512',   features => ['avx512'] },
    { name => 'sha256-lanes-avx512vl', features => ['avx512'], width => 32 },
    { name => 'sha256-lanes-avx2',     features => ['avx2'] },
    { name => 'sha256-lanes-avx',      features => ['avx'] },
    { name => 'sha256-lanes-sse2',     features => [] },
);

my @SHA512 = (
    { name => 'sha512-lanes-avx512',   features => ['avx512'] },
    { name => 'sha512-lanes-avx512vl', features => ['avx512'], width => 32 },
    { name => 'sha512-lanes-avx2',     features => ['avx2'] },
    { name => 'sha512-lanes-avx',      features => ['avx'] },
    { name => 'sha512-lanes-sse2',     features => [] },
);

sub big_sigma ( $size, $which, $word ) {
    return xor_all( map { rotate_lanes_left( $word, -$_, $size ) }
            variant($size)->{big}[$which]->@* );
}

# @$state is a to h, and then b ^ c, which without vpternlog saves Maj an instruction.
sub round ( $size, $state, $constant, $word ) {
    my @v      = $state->@*;
    my $choice = ( $v[5] ^ $v[6] ) & $v[4] ^ $v[6];
    my $t1     = add_words( $size, $v[7], $word, $constant, $choice );
    $t1 = add_words( $size, $t1, big_sigma( $size, 1, $v[4] ) );

    my $new_e      = add_words( $size, $v[3], $t1 );
    my @difference = has('avx512') ? ()                           : $v[0] ^ $v[1];
    my $majority   = @difference ? $v[8] & $difference[0] ^ $v[1] : ternary( 0xe8, @v[ 2, 1, 0 ] );
    my $new_a      = add_words( $size, $t1, $majority, big_sigma( $size, 0, $v[0] ) );
    $state->@* = ( $new_a, @v[ 0 .. 2 ], $new_e, @v[ 4 .. 6 ], @difference );
    return;
}

sub next_word ( $size, @recent ) {
    my @sigmas = map { small_sigma( $size, $_, $recent[ $_ ? 14 : 1 ] ) } 0, 1;
    return add_words( $size, @sigmas, @recent[ 0, 9 ] );
}

sub rounds ( $size, $word_of_block, @state ) {
    my $constants = address_of(
        table( join q{}, map { has('avx') ? $_ : $_ x ( 16 / $size ) } round_constants($size) ) );
    my $spacing = has('avx') ? $size : 16;
    my @recent;
    my $take = sub ( $t, $word ) {
        $recent[$t] = $word;
        round( $size, \@state, at( $constants, $t * $spacing )->aligned->splat($spacing), $word );
    };
    my $sixteen = sub {
        $constants += 16 * $spacing;
        $take->( $_, next_word( $size, @recent[ $_ .. 15, 0 .. $_ - 1 ] ) ) for 0 .. 15;
    };

    push @state, $state[1] ^ $state[2] if !has('avx512');
    $take->( $_, $word_of_block->($_) ) for 0 .. 15;
    repeat( variant($size)->{rounds} / 16 - 1, [ \$constants, \@state, \@recent ], $sixteen );
    return @state[ 0 .. 7 ];
}

sub kernels_of ( $targets, $primitive, $size ) {
    return digest_lane_kernels(
        $targets,
        primitive  => $primitive,
        word_bytes => $size,
        words      => 8,
        rounds     => sub (@arguments) { rounds( $size, @arguments ) }
    );
}

kernels_of( \@SHA256, 'sha256_digest', 4 );
kernels_of( \@SHA512, 'sha512_digest', 8 );
write_kernels();
