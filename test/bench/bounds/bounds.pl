#!/usr/bin/env perl
# Usage: bounds.pl BUILD [--csv] [--alone] [--no-mca] [KERNEL[:OPERATION]...]
#
# What kernels should cost by the instructions that they execute, beside what they do cost where
# this CPU can run them. docs/benchmark.md explains the columns.
use v5.36;

use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(max min sum0 uniq);

use lib "$RealBin/../lib";
use Bench::Files  qw(run_report);
use Bench::Mca    qw(mca_version mca_cycles mca_cycles_once mca_models mca_can_run);
use Bench::Tracer qw(trace_kernels);

my $SOURCE = "$RealBin/../../..";

# What bulk data meets, with AVX-512 and with AVX2.
my @HOT = qw(
    aes-vaes-avx512:ctr-cached    aes-vaes-avx2:ctr-cached
    aes-vaes-avx512:xts-encrypt   aes-vaes-avx2:xts-encrypt
    aes-vaes-avx512:gcm-encrypt-cached aes-vaes-avx2:gcm-encrypt-cached
    aes-aesni-avx:ctr-cached      aes-aesni-avx:gcm-encrypt-cached
    blowfish-vbmi-avx512:ctr      blowfish-table-8way:ctr
    camellia-gfni-avx512:ctr      camellia-vaes-avx2:ctr    camellia-aesni-avx2:ctr
    aria-gfni-avx512:ctr          aria-vaes-avx2:ctr        aria-aesni-avx2:ctr
    sm4-gfni-avx512:ctr           sm4-vaes-avx2:ctr         sm4-aesni-avx2:ctr
    des-bitsliced-avx512:ctr      des-bitsliced-avx2:ctr
    kasumi-bitsliced-avx512:ctr   kasumi-bitsliced-avx2:ctr
    misty1-bitsliced-avx512:ctr   misty1-bitsliced-avx2:ctr
    serpent-wordsliced-avx512:ctr serpent-triple-avx2:ctr
    twofish-bytesliced-vbmi:ctr   twofish-bytesliced-avx2:ctr
    sha512-bmi2-avx512:compress   sha512-bmi2-avx2:compress
    whirlpool-gfni-avx512:compress whirlpool-shuffle-avx2:compress
    sha256-lanes-avx512 sha512-lanes-avx512 sha512-lanes-avx2
);

my $RUNS = 4;

sub figure ($value) {
    return sprintf '%.*f', ( $value < 100 ) + ( $value < 10 ) + ( $value < 1 ), $value;
}

sub instructions_of ($trace) {
    return map {@$_} $trace->{blocks}->@*;
}

# The rows of `bench kernels`, by kernel. A neighbour on the core can slow a whole run, so there are
# several, well apart.
sub timings ( $build, @traces ) {
    my %rows;
    for my $kernel ( ( uniq map { $_->{kernel} } grep { $_->{native} } @traces ) x $RUNS ) {
        push $rows{$kernel}->@*, run_report( $build, 'kernels', $kernel )->{rows}->@*;
    }
    return \%rows;
}

# The best figure in a column, for the same entry point.
sub measured ( $timings, $trace, $column ) {
    return min map { $_->{$column} } grep {
               $_->{kernel} eq $trace->{kernel}
            && $_->{for} eq $trace->{subject}
            && $_->{operation}
            . ( $_->{note} ? '-cached' : q{} ) eq $trace->{operation}
    } ( $timings->{ $trace->{kernel} } // [] )->@*;
}

sub models_for ( $trace, @models ) {
    return grep { mca_can_run( $_, $trace->{needs}->@* ) } @models;
}

sub bulk_cells ( $timings, $trace, @models ) {
    my @code  = instructions_of( $trace->{steady} ) or return ( note => 'it has no steady state' );
    my $bytes = $trace->{steady}{bytes};
    my $share = sub ($pattern) {
        sprintf '%.0f%%', 100 * grep( {/$pattern/} @code ) / @code;
    };
    return (
        'instr/B'  => figure( @code / $bytes ),
        'code'     => sum0( map { scalar @$_ } uniq $trace->{steady}{blocks}->@* ),
        'stack'    => $share->(qr/\[rsp/),
        'moves'    => $share->(qr/^v?mov\w* \w+, [a-z]\w+\z/),
        'measured' => measured( $timings, $trace, 'cycles/B' ),
        map { $_ => figure( mca_cycles( $_, @code ) / $bytes ) } models_for( $trace, @models )
    );
}

sub alone_cells ( $timings, $trace, @models ) {
    my @code = instructions_of( $trace->{alone} );
    return (
        bytes        => $trace->{alone}{bytes},
        instructions => scalar @code,
        listed       => $trace->{listed},
        measured     => measured( $timings, $trace, 'cycles alone' ),
        map { $_ => mca_cycles_once( $_, @code ) } models_for( $trace, @models )
    );
}

sub tracer_pattern ($request) {
    my ( $kernel, $operation ) = split /:/, $request;
    return join ':', $kernel, q{*}, $operation // q{*};
}

sub print_table ( $csv, $titles, @rows ) {
    my @lines = (
        $titles,
        map {
            [ map { $_ // q{} } @$_{@$titles} ]
        } @rows
    );
    my @widths;
    for my $column ( keys @$titles ) {
        push @widths, ( $column < 3 ? -1 : 1 ) * max map { length $_->[$column] } @lines;
    }
    for my $cells (@lines) {
        say $csv
            ? join ',', @$cells
            : join( q{  }, map { sprintf '%*s', $widths[$_], $cells->[$_] } keys @$cells )
            =~ s/ +\z//r;
    }
    return;
}

GetOptions( \my %options, qw(csv alone no-mca) ) or exit 2;
my ( $build, @requests ) = @ARGV;
@requests = @HOT if !@requests;

my @models;
if ( !$options{'no-mca'} ) {
    my $version = mca_version();
    warn '# llvm-mca: ', $version // 'skipped, since it is not installed', "\n";
    @models = mca_models($version) if $version;
}
my @traces = trace_kernels( $SOURCE, $build, map { tracer_pattern($_) } @requests );
die "bench: no kernel matches\n" if !@traces;

my $timings = timings( $build, @traces );
my $cells   = $options{alone} ? \&alone_cells : \&bulk_cells;
my @titles
    = $options{alone}
    ? ( qw(bytes instructions), @models, qw(listed measured) )
    : ( qw(instr/B code stack moves), @models, qw(measured note) );
print_table(
    $options{csv},
    [ qw(kernel subject operation), @titles ],
    map      { +{ %$_, $cells->( $timings, $_, @models ) } }
        sort { $a->{subject} cmp $b->{subject} || $a->{operation} cmp $b->{operation} } @traces
);
