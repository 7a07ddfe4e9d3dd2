# ChaCha20 at every width: chacha20_fn, and chacha20_hashing_fn where scalar Poly1305 keeps pace
# with it. All are constant-time. provider/primitives/stream/chacha20.h has the rules for buffers.
use v5.36;

use PerlAsm;
use chacha20::Run qw(shape_bytes crypt_stream crypt_short crypt_hashing);
use kernels::Declare;

sub shape ( $batches, $sets, %more ) { return { batches => $batches, sets => $sets, lag => 1, %more } }

my @SETS      = map { shape( 0, $_ ) } 1 .. 3;
my @ONE_BATCH = ( @SETS, shape( 1, 0 ) );

# Four quarter rounds at a time keep no Zen busy. A second batch pays even where it must be spilled,
# but not beside Poly1305, which leaves no time to issue the spills.
my @TWO_BATCHES = ( @ONE_BATCH, shape( 1, 1 ), shape( 1, 2 ), shape( 2, 0, lag => 3.5, head_start => 1 ) );

# A short call has a function of its own, which has no spills to wipe and no 512-bit code.
my %WITH_SSE = ( width => 16, shapes => \@ONE_BATCH );
my %WITH_AVX = ( width => 32, shapes => \@TWO_BATCHES, short_bytes => shape_bytes( $SETS[-1], 32 ) );

my @TARGETS = (
    { %WITH_SSE, name => 'chacha20-sse2',     features => [] },
    { %WITH_SSE, name => 'chacha20-ssse3',    features => ['ssse3'],         unstitched_bytes => 256 },
    { %WITH_AVX, name => 'chacha20-avx2',     features => [qw(avx2 bmi2)],   unstitched_bytes => 704 },
    { %WITH_AVX, name => 'chacha20-avx512vl', features => [qw(avx512 bmi2)], unstitched_bytes => 704 },
    {
        %WITH_AVX,
        name     => 'chacha20-avx512',
        features => [qw(ifma bmi2)],    # IFMA rules out Skylake-SP, whose clock 512 bits would lower
        width    => 64,
        shares   => { crypt_short => 'chacha20-avx512vl' }
    },
);

sub add_function ( $kernel, $role, $arguments, $body, $shapes ) {
    return kernel_function( $kernel, $role, $arguments, sub (@values) { $body->( $shapes, @values ) } );
}

for my $target (@TARGETS) {
    my %kernel = ( short_bytes => 0, $target->%*, primitive => 'chacha20_primitive', constant_time => 1 );
    my ( $shapes, $width ) = @kernel{qw(shapes width)};

    declare_kernel( chacha20 => \%kernel, %kernel{short_bytes}, pass_bytes => shape_bytes( $shapes->[-1], $width ) );
    add_function( \%kernel, 'crypt', 5, \&crypt_stream, $shapes );
    add_function( \%kernel, 'crypt_short', 5, \&crypt_short, \@SETS ) if $kernel{short_bytes} && !$kernel{shares};
    next if !$kernel{unstitched_bytes};

    add_members( $kernel{name}, %kernel{unstitched_bytes}, hashing_pass_bytes => shape_bytes( $ONE_BATCH[-1], $width ) );
    add_function( \%kernel, 'crypt_hashing', 6, \&crypt_hashing, \@ONE_BATCH );
}
write_kernels();
