# ChaCha20 at every width: chacha20_fn, and chacha20_hashing_fn where scalar Poly1305 keeps pace
# with it. All are constant-time. provider/primitives/stream/chacha20.h has the rules for buffers.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use chacha20::Run qw(shape_bytes crypt_stream crypt_short crypt_hashing);
use kernels::Declare;

sub shape ( $batches, $sets, %more ) {
    return { batches => $batches, sets => $sets, lag => 1, %more };
}

my @SETS      = map { shape( 0, $_ ) } 1 .. 3;
my @ONE_BATCH = ( @SETS, shape( 1, 0, lag => 2.25 ) );
my @ONE_PASS  = ( @ONE_BATCH, shape( 1, 1 ), shape( 1, 2 ) );

# A second batch keeps more of the vector pipes busy. With 16 registers it must be spilled, which on
# Zen 5 gains 35%. Zen 3 gains 7% while the core's other thread is idle, and loses 22% while it is
# not.
my @ONE_AT_A_TIME = ( @ONE_PASS, shape( 1, 0, lag => 2.25, head_start => 1 ) );
my @TWO_AT_A_TIME = ( @ONE_PASS, shape( 2, 0, lag => 3.5,  head_start => 1 ) );

# A short call has a function of its own, which has no spills to wipe and no 512-bit code.
my $SHORT_BYTES = shape_bytes( $SETS[-1], 32 );

# Only a kernel with `unstitched_bytes` can hash. Asking for IFMA keeps 512 bits off Skylake-SP, whose
# clock they would lower.
my %SSE    = ( width => 16, shapes => \@ONE_AT_A_TIME );
my %AVX2   = ( width => 32, shapes => \@ONE_AT_A_TIME, unstitched_bytes => 704 );
my %VL     = ( %AVX2, shapes => \@TWO_AT_A_TIME );
my %PAIRED = (
    %VL,
    hashing_shapes   => [ @ONE_BATCH, shape( 2, 0, lag => 3.5 ) ],
    unstitched_bytes => 1280,
    shares           => { crypt_short => 'chacha20-avx2' }
);
my %AVX512 = (
    width  => 64,
    shapes => \@TWO_AT_A_TIME,
    shares => { crypt_short => 'chacha20-avx512vl' }
);

my @TARGETS = (
    { name => 'chacha20-sse2',        features => [],        %SSE },
    { name => 'chacha20-ssse3',       features => ['ssse3'], %SSE, unstitched_bytes => 320 },
    { name => 'chacha20-avx2',        features => [qw(avx2 bmi2)],   %AVX2 },
    { name => 'chacha20-paired-avx2', features => [qw(avx2 bmi2)],   %PAIRED },
    { name => 'chacha20-avx512vl',    features => [qw(avx512 bmi2)], %VL },
    { name => 'chacha20-avx512',      features => [qw(ifma bmi2)],   %AVX512 },
);

for my $target (@TARGETS) {
    my %kernel = ( $target->%*, primitive => 'chacha20_primitive', constant_time => 1 );
    my ( $name, $width ) = @kernel{qw(name width)};
    my $generate = sub ( $role, $arguments, $body, $shapes ) {
        kernel_function( \%kernel, $role, $arguments, sub (@given) { $body->( $shapes, @given ) } );
    };

    declare_kernel(
        chacha20   => \%kernel,
        pass_bytes => shape_bytes( $kernel{shapes}[-1], $width )
    );
    $generate->( 'crypt', 5, \&crypt_stream, $kernel{shapes} );
    $generate->( 'crypt_short', 5, \&crypt_short, \@SETS ) if $width >= 32;
    add_members( $name, short_bytes => $SHORT_BYTES )      if $width >= 32;
    next                                                   if !$kernel{unstitched_bytes};

    my $hashing = $kernel{hashing_shapes} // \@ONE_BATCH;
    $generate->( 'crypt_hashing', 6, \&crypt_hashing, $hashing );
    add_members( $name, %kernel{unstitched_bytes} );
    add_members( $name, hashing_pass_bytes => shape_bytes( $hashing->[-1], $width ) );
}
write_kernels();
