#!/usr/bin/env perl
# Usage: bounds.pl BUILD [--csv] [--alone|--limits] [KERNEL[:OPERATION]...]
#
# What kernels should cost by the instructions that they execute, beside what they do cost where
# this CPU can run them. docs/benchmark.md explains the columns.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(max min sum0 uniq);

use lib "$RealBin/../lib", "$RealBin/../../../tuning";
use Bench::Files      qw(run_report);
use Model::Cores      qw(@CORE_NAMES core_named);
use Model::Program    qw(added_sites text_at);
use Model::Simulation qw(simulate steady_state);
use Model::Tracer     qw(trace);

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

sub cores_for ($trace) {
    return keys $trace->{call}[0]{cycles}->%*;
}

sub bulk_cells ( $program, $timings, $trace ) {
    my ( $shorter, $longer ) = $trace->{call}->@[ -2, -1 ];
    my $added = added_sites( $shorter, $longer );
    my $count = sum0 values %$added;
    my $share = sub ($pattern) {
        my @sites = grep { text_at( $program, $_ ) =~ $pattern } keys %$added;
        return sprintf '%.0f%%', 100 * sum0( $added->@{@sites} ) / $count;
    };
    return (
        'instr/B' =>
            figure( $count / ( $longer->{units} - $shorter->{units} ) / $trace->{unit_bytes} ),
        'code'     => scalar( grep { $_ > 0 } values %$added ),
        'stack'    => $share->(qr/\[rsp/),
        'moves'    => $share->(qr/^v?mov\w* +\w+,[a-z]\w+\z/),
        'measured' => scalar measured( $timings, $trace, 'cycles/B' ),
        map { $_ => figure( ( steady_state( $trace, $_ ) )[0] / $trace->{unit_bytes} ) }
            cores_for($trace)
    );
}

sub alone_cells ( $, $timings, $trace ) {
    my $call = $trace->{call}[0];
    return (
        bytes    => $call->{units} * $trace->{unit_bytes},
        listed   => $trace->{listed},
        measured => scalar measured( $timings, $trace, 'cycles alone' ),
        $call->{cycles}->%*
    );
}

sub limit_cells ( $, $, $trace ) {
    return map { $_ => ( steady_state( $trace, $_ ) )[1] } cores_for($trace);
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

GetOptions( \my %options, qw(csv alone limits) ) or exit 2;
my ( $build, @requests ) = @ARGV;
my @traces = trace( $build, 'entries', map { tracer_pattern($_) } @requests ? @requests : @HOT )
    or die "bench: no kernel matches\n";
my $program = simulate( $build, [ map { core_named($_) } @CORE_NAMES ], @traces );
my $timings = $options{limits} ? {} : timings( $build, @traces );
my ( $cells, @titles )
    = $options{limits} ? ( \&limit_cells, @CORE_NAMES )
    : $options{alone}  ? ( \&alone_cells, 'bytes', @CORE_NAMES, qw(listed measured) )
    :                    ( \&bulk_cells, qw(instr/B code stack moves), @CORE_NAMES, 'measured' );

print_table(
    $options{csv},
    [ qw(kernel subject operation), @titles ],
    map      { +{ %$_, $cells->( $program, $timings, $_ ) } }
        sort { $a->{subject} cmp $b->{subject} || $a->{operation} cmp $b->{operation} } @traces
);
