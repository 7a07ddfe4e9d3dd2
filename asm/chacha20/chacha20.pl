# ChaCha20 at every width: chacha20_fn, and chacha20_hashing_fn where scalar Poly1305 keeps pace
# with it. All are constant-time. provider/primitives/stream/chacha20.h has the rules for buffers.
use v5.36;

use PerlAsm;
use chacha20::Run qw(shape_bytes crypt_stream crypt_hashing);
use kernels::Declare;

sub shape ( $batches, $sets, %more ) { return { batches => $batches, sets => $sets, lag => 1, %more } }

my @SETS      = map { shape( 0, $_ ) } 1 .. 3;
my @ONE_BATCH = ( @SETS, shape( 1, 0 ) );

# Four quarter rounds at a time keep no Zen busy. A second batch pays even where it must be spilled,
# but not beside Poly1305, which leaves no time to issue the spills.
my $TWO_BATCHES = shape( 2, 0, lag => 2.5, head_start => 1 );
my @ON_32_BYTES = ( @ONE_BATCH, shape( 1, 1 ), shape( 1, 2 ), $TWO_BATCHES );
my @ON_64_BYTES = ( shape( 0, 1, width => 32 ), @ONE_BATCH, ( map { shape( 1, $_ ) } 1 .. 3 ), $TWO_BATCHES );

my %WITH_SSE = ( width => 16, shapes => \@ONE_BATCH );
my %WITH_AVX = ( width => 32, shapes => \@ON_32_BYTES, unstitched_bytes => 704 );

my @TARGETS = (
    { name => 'chacha20-sse2',     features => [],                %WITH_SSE },
    { name => 'chacha20-ssse3',    features => ['ssse3'],         %WITH_SSE, unstitched_bytes => 256 },
    { name => 'chacha20-avx2',     features => [qw(avx2 bmi2)],   %WITH_AVX },
    { name => 'chacha20-avx512vl', features => [qw(avx512 bmi2)], %WITH_AVX },
    { name => 'chacha20-avx512',   features => ['avx512'], width => 64, shapes => \@ON_64_BYTES },
);

for my $target (@TARGETS) {
    my %kernel = ( $target->%*, primitive => 'chacha20_primitive', constant_time => 1 );
    my ( $shapes, $width ) = $target->@{qw(shapes width)};

    declare_kernel( chacha20 => \%kernel, pass_bytes => shape_bytes( $shapes->[-1], $width ) );
    kernel_function( \%kernel, 'crypt', 5, sub (@arguments) { crypt_stream( $shapes, @arguments ) } );
    next if !$target->{unstitched_bytes};

    add_members( $target->{name}, $target->%{unstitched_bytes}, hashing_pass_bytes => shape_bytes( $ONE_BATCH[-1], $width ) );
    kernel_function( \%kernel, 'crypt_hashing', 6, sub (@arguments) { crypt_hashing( \@ONE_BATCH, @arguments ) } );
}
write_kernels();
