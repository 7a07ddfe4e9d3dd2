# The cores that can be modelled, by the names of their profiles.
package Model::Cores;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter   qw(import);
use List::Util qw(all pairkeys);

our @EXPORT_OK = qw(@CORE_NAMES core_named can_run);

# llvm          the model from which llvm-mca gives each instruction's latency and ports
# width, op_cache, decoders, fetch_bytes, window, in_flight: see test/bench/bounds/pipeline.h
# loads, stores for each cycle: scalar, vector, and of 512 bits
# load_latency, forwarding: scalar and vector; the second runs from a store's data to a load's
# halves        the turns for a 512-bit instruction, where it is otherwise as one of 256 bits
my %HASWELL = (
    llvm         => 'haswell',
    features     => 'ssse3 avx avx2 bmi2 aesni pclmul',
    width        => 4,
    op_cache     => 1536,
    decoders     => 4,
    fetch_bytes  => 16,
    window       => 60,
    in_flight    => 168,
    loads        => [ 2, 2, 2 ],
    stores       => [ 1, 1, 1 ],
    load_latency => [ 5, 7 ],
    forwarding   => [ 5, 6 ],
);
my %SKYLAKE = (
    %HASWELL,
    llvm      => 'skylake-avx512',
    features  => "$HASWELL{features} avx512",
    window    => 97,
    in_flight => 180,
);
my %ICE_LAKE = (
    %SKYLAKE,
    llvm      => 'icelake-server',
    features  => "$SKYLAKE{features} sha vaes vpclmul gfni vbmi ifma",
    width     => 5,
    op_cache  => 2304,
    in_flight => 280,
    stores    => [ 2, 2, 1 ],
);
my %GOLDEN_COVE = (
    %ICE_LAKE,
    llvm         => 'sapphirerapids',
    width        => 6,
    op_cache     => 4096,
    decoders     => 6,
    fetch_bytes  => 32,
    in_flight    => 400,
    loads        => [ 3, 3, 2 ],
    load_latency => [ 5, 8 ],
    forwarding   => [ 1, 8 ],
);

# LLVM's models of the other Zens have more wrong entries than this one has differences from them.
my %ZEN_3 = (
    llvm         => 'znver3',
    features     => "$HASWELL{features} sha vaes vpclmul",
    width        => 6,
    op_cache     => 4096,
    decoders     => 4,
    fetch_bytes  => 32,
    window       => 64,
    in_flight    => 192,
    loads        => [ 3, 2, 1 ],
    stores       => [ 2, 1, 0.5 ],
    load_latency => [ 4, 8 ],
    forwarding   => [ 1, 9 ],
    halves       => 2,
);
my %ZEN_4 = (
    %ZEN_3,
    features  => $ICE_LAKE{features},
    op_cache  => 6912,
    in_flight => 224,
);

my @CORES = (
    haswell        => \%HASWELL,
    skylake        => \%SKYLAKE,
    icelake        => \%ICE_LAKE,
    sapphirerapids => \%GOLDEN_COVE,
    alderlake      => { %GOLDEN_COVE, features => "$ZEN_3{features} gfni" },
    zen2           => {
        %ZEN_3,
        features  => "$HASWELL{features} sha",
        width     => 5,
        window    => 56,
        in_flight => 180,
        loads     => [ 2, 2, 1 ],
        stores    => [ 1, 1, 0.5 ],
    },
    zen3 => \%ZEN_3,
    zen4 => \%ZEN_4,
    zen5 => {
        %ZEN_4,
        width     => 8,
        op_cache  => 6144,
        window    => 114,
        in_flight => 384,
        loads     => [ 4, 2, 2 ],
        stores    => [ 2, 2, 1 ],
        halves    => 1,
    },
);

our @CORE_NAMES = pairkeys @CORES;

# Undefined if there is none.
sub core_named ($name) {
    my $core = {@CORES}->{$name};
    return $core && { %$core, name => $name };
}

sub can_run ( $core, @needs ) {
    return all { " $core->{features} " =~ / $_ / } @needs;
}

1;
