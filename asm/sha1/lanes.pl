# SHA-1 of several messages at once, a message to each word of a vector: chains_fn.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use sha1::Definition  qw(round_constant mix);
use sha2::Definition  qw(add_words);
use sha_family::Lanes qw(digest_lane_kernels);

my @TARGETS = (
    { name => 'sha1-lanes-avx512',   features => ['avx512'] },
    { name => 'sha1-lanes-avx512vl', features => ['avx512'], width => 32 },
    { name => 'sha1-lanes-avx2',     features => ['avx2'] },
    { name => 'sha1-lanes-sse2',     features => [] },
);

sub rounds ( $word_of_block, @v ) {
    my @w;
    for my $t ( 0 .. 79 ) {
        my ( $A, $B, $C, $D, $E ) = @v;
        push @w, $t < 16
            ? $word_of_block->($t)
            : rotate_lanes_left( xor_all( @w[ -16, -14, -8, -3 ] ), 1 );

        my $rotated_b = rotate_lanes_left( $B, 30 );
        my $sum       = add_words( 4, $E, $w[-1], round_constant($t), mix( $t, $B, $C, $D ) );
        @v = ( paddd( $sum, rotate_lanes_left( $A, 5 ) ), $A, $rotated_b, $C, $D );
    }
    return @v;
}

digest_lane_kernels(
    \@TARGETS,
    primitive  => 'sha1_digest',
    word_bytes => 4,
    words      => 5,
    rounds     => \&rounds
);
write_kernels();
