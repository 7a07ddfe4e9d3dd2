# CPU features as sets of bits, numbered as enum cpu_feature in provider/core/cpu.h.
package PerlAsm::Features;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';
use List::Util qw(pairs);

our @EXPORT_OK = qw(feature_bit feature_set widest_vector assembler_extensions);

my @IMPLIES = (
    ssse3   => [],
    avx     => ['ssse3'],
    avx2    => ['avx'],
    bmi2    => [],
    aesni   => ['ssse3'],
    pclmul  => ['ssse3'],
    sha     => ['ssse3'],
    vaes    => [ 'aesni',  'avx2' ],
    vpclmul => [ 'pclmul', 'avx2' ],
    gfni    => ['ssse3'],
    avx512  => ['avx2'],
    vbmi    => ['avx512'],
    sha512  => ['avx2'],
    ifma    => ['avx512'],
);

# GNU as's names, where they are not ours.
my %EXTENSIONS = (
    bmi2    => [qw(bmi bmi2)],
    aesni   => ['aes'],
    vpclmul => ['vpclmulqdq'],
    avx512  => [qw(avx512f avx512bw avx512dq avx512vl)],
    vbmi    => [qw(avx512vbmi avx512_vbmi2)],
    ifma    => ['avx512ifma'],
    sha512  => [],                                         # written as bytes
);

my %BIT     = ( sse2 => 0 );
my %CLOSURE = ( sse2 => 0 );
my $next    = 1;
for my $feature ( pairs @IMPLIES ) {
    my ( $name, $implied ) = $feature->@*;
    $BIT{$name}     = $next;
    $CLOSURE{$name} = $next | feature_set( $implied->@* );
    $next <<= 1;
}

sub feature_bit ($name) {
    return $BIT{$name} // croak "unknown CPU feature '$name'";
}

# The named features and all that they imply.
sub feature_set (@names) {
    my $bits = 0;
    $bits |= feature_bit($_) | $CLOSURE{$_} for @names;
    return $bits;
}

# In bytes.
sub widest_vector (@names) {
    my $bits = feature_set(@names);
    return $bits & $BIT{avx512} ? 64 : $bits & $BIT{avx2} ? 32 : 16;
}

sub assembler_extensions ($bits) {
    return map { ( $EXTENSIONS{$_} // [$_] )->@* } grep { $bits & $BIT{$_} } sort keys %BIT;
}

1;
