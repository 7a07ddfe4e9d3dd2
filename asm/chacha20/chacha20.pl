# ChaCha20 at every width: chacha20_fn, and chacha20_hashing_fn where scalar Poly1305 keeps pace
# with it. All are constant-time. provider/primitives/stream/chacha20.h has the rules for buffers.
use v5.36;

use PerlAsm;
use chacha20::Run qw(shape_bytes crypt_stream crypt_hashing);
use kernels::Declare;

sub shape ( $batches, $sets, %more ) { return { batches => $batches, sets => $sets, %more } }

my @NARROW = ( ( map { shape( 0, $_ ) } 1 .. 3 ), shape( 1, 0 ) );

# Zen 5's operations take two cycles, and it needs two batches to stay busy.
my @WIDE = ( shape( 0, 1, width => 32 ), ( map { shape( 0, $_ ) } 1 .. 3 ), ( map { shape( 1, $_ ) } 0 .. 3 ), shape( 2, 0 ) );

my @TARGETS = (
    { name => 'chacha20-sse2',     features => [],                width => 16, shapes => \@NARROW },
    { name => 'chacha20-ssse3',    features => ['ssse3'],         width => 16, shapes => \@NARROW, hashes => 1 },
    { name => 'chacha20-avx2',     features => [qw(avx2 bmi2)],   width => 32, shapes => \@NARROW, hashes => 1 },
    { name => 'chacha20-avx512vl', features => [qw(avx512 bmi2)], width => 32, shapes => \@NARROW, hashes => 1 },
    { name => 'chacha20-avx512',   features => ['avx512'],        width => 64, shapes => \@WIDE },
);

for my $target (@TARGETS) {
    my %kernel = ( $target->%*, primitive => 'chacha20_primitive', constant_time => 1 );
    my $shapes = $target->{shapes};

    declare_kernel( chacha20 => \%kernel, pass_bytes => shape_bytes( $shapes->[-1], $target->{width} ) );
    kernel_function( \%kernel, 'crypt', 5, sub (@arguments) { crypt_stream( $shapes, @arguments ) } );
    next if !$target->{hashes};
    kernel_function( \%kernel, 'crypt_hashing', 6, sub (@arguments) { crypt_hashing( $shapes, @arguments ) } );
}
write_kernels();
