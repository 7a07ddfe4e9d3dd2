# Twofish with its S-boxes on byte slices: kernel_fn, constant-time. A batch has as many blocks as a
# vector has bytes, half as many in a narrow kernel, or twice in a paired one. The keys are the
# schedule with VBMI, and the rows of twofish::Layout without.
#
# Only g works on bytes. The state stays in word slices, since going there and back costs fewer
# instructions than carrying four additions and two rotations from byte to byte.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::ByteSlice qw(from_slices);
use PerlAsm::WordSlice qw(in_fours transpose_words);
use kernels::Declare;
use modes::Wide     qw(wide_kernel);
use twofish::Layout qw(sbox_at);
use twofish::Lookup qw(look_up);
use twofish::Mds    qw(mds_slices);
use twofish::Rounds;
use twofish::Sets qw(wide_arguments);

# Where a lane has byte $byte of word $word, if its words are taken as rotated left.
sub byte_place ( $word, $byte, $rotation ) { return 4 * $word + ( $byte - $rotation ) % 4 }

# In each lane, byte $first of two vectors' eight words, and then the next byte of them.
sub two_bytes_of_each ( $first, @pairs ) {
    my @from;
    for my $i ( 0 .. 63 ) {
        my $source = $i >> 2 & 1;
        push @from,
              64 * $source
            + ( $i & 0x30 )
            + byte_place( $i & 3, $first + ( $i >> 3 & 1 ), $pairs[$source][1] );
    }
    return vpermt2b( $pairs[0][0], byte_constant(@from), $pairs[1][0] );
}

sub by_byte ( $words, $rotation ) {
    return pshufb( $words,
        byte_constant( map { byte_place( $_ & 3, $_ >> 2, $rotation ) } 0 .. 15 ) );
}

# Takes four pairs of a vector of words and the bytes by which to rotate them left. Returns four
# slices, least significant first, as from_slices takes them.
sub words_to_slices (@pairs) {
    return transpose_words( map { by_byte( $_->@* ) } @pairs ) if !has('vbmi');
    my @slices;
    for my $first ( 0, 2 ) {
        my @halves = map { two_bytes_of_each( $first, @pairs[ $_, $_ + 1 ] ) } 0, 2;
        push @slices, punpcklqdq(@halves), punpckhqdq(@halves);
    }
    return @slices;
}

# Every four vectors of words make four slices; fewer are repeated.
sub g_on_slices ( $keys, @pairs ) {
    my @groups = map { [ words_to_slices( $_->@* ) ] }
        in_fours( @pairs < 4 ? (@pairs) x ( 4 / @pairs ) : @pairs );
    for my $box ( 0, 2, 1, 3 ) {
        my @entries = look_up( sbox_at( $keys, $box ), map { $_->[$box] } @groups );
        $_->[$box] = shift @entries for @groups;
    }
    my $mix = sub ($group) { $group->@* = from_slices( mds_slices( $group->@* ) ) };

    # Two at once are a little quicker, unless SSE's copies take up the registers.
    if ( has('avx') ) { interleave_each( $mix, @groups ) }
    else              { $mix->($_) for @groups }
    return ( map { $_->@* } @groups )[ keys @pairs ];
}

my $ROUNDS
    = twofish::Rounds->new( name => 'twofish_bytesliced', g => \&g_on_slices, together => 1 );

my %NARROW = ( vectors => 8, operations => [qw(ecb_encrypt ecb_decrypt ctr)] );

# One batch's round is a single chain, which leaves Zen's ports idle.
my %PAIRED = ( vectors => 32, workspace => 1 );

my @TARGETS = (
    { name => 'twofish-paired-vbmi',      features => [qw(vbmi gfni)], %PAIRED },
    { name => 'twofish-bytesliced-vbmi',  features => [qw(vbmi gfni)], masked => 1 },
    { name => 'twofish-bytesliced-avx2',  features => ['avx2'],  form => 'twofish-rows-avx' },
    { name => 'twofish-bytesliced-avx',   features => ['avx'],   form => 'twofish-rows-avx' },
    { name => 'twofish-bytesliced-ssse3', features => ['ssse3'], form => 'twofish-rows-sse2' },
    { name => 'twofish-narrow-vbmi',      features => [qw(vbmi gfni)], %NARROW, masked => 1 },
    { name => 'twofish-narrow-avx2', features => ['avx2'], %NARROW, form => 'twofish-rows-avx' },
);

for my $target (@TARGETS) {
    wide_kernel(
        primitive     => 'twofish_cipher',
        constant_time => 1,
        vectors       => 16,
        wide_arguments($ROUNDS), $target->%*
    );
}
write_kernels();
