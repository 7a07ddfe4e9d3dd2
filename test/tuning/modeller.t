#!/usr/bin/env perl
# Usage: modeller.t BUILD
# What `tune --model` writes, into a folder of the test's own.
use v5.32;
use warnings;
use experimental 'signatures';

use File::Temp qw(tempdir);
use FindBin    qw($RealBin);
use List::Util qw(any);
use Test::More;

use lib "$RealBin/../bench/lib", "$RealBin/../../tuning";
use Bench::Files   qw(read_file write_file);
use Model::Timings qw($MCA);
use Profile        qw(read_profile);

my ($build) = @ARGV;
my $folder = tempdir( CLEANUP => 1 );

for my $tool ( $MCA, 'bochs' ) {
    plan
        skip_all => "$tool is not installed"
        if !any {-x} $tool,
        map {"$_/$tool"} split /:/, $ENV{PATH};
}

sub model (@arguments) {
    my $failed = system 'sh', '-c', 'exec "$@" >"$0" 2>&1', "$folder/log", $^X,
        "$RealBin/../../tuning/tune.pl", $build, '--folder', $folder, '--model', @arguments;
    return ( $failed ? 'refused: ' : q{} ) . read_file("$folder/log");
}

sub rows_of ($name) { return read_profile("$folder/$name.tsv")->{rows} }

sub is_about ( $name, $key, $cycles, $why ) {
    my $actual = rows_of($name)->{$key}{cycles}[1];
    return ok( abs( $actual / $cycles - 1 ) < 0.1, $why ) || diag "$actual is not about $cycles";
}

my $ZEN_3 = "cpu AuthenticAMD 25 1\naes-aesni-sse serial 1 0 400 0 measured AuthenticAMD-25-1\n";
my $ZEN_4 = "cpu AuthenticAMD 25 17\naes-aesni-sse parallel 1 0 90 0 measured AuthenticAMD-25-17\n";
my $KEPT  = "cpu GenuineIntel 6 60\naes-aesni-sse key 1 0 7 0 measured elsewhere\n";

write_file( "$folder/generic.tsv", "aes-portable key 1 0 7 0 derived none\n" );
write_file( "$folder/zen3.tsv",    $ZEN_3 );
write_file( "$folder/zen4.tsv",    $ZEN_4 );
write_file( "$folder/haswell.tsv", "${KEPT}gone key 1 0 7 0 modelled haswell\n" );

my $log = model( 'Haswell, zen5', '*aes-aesni-sse', 'ghash-vpclmul-avx512' );
like( $log, qr/1 rows from a real zen3, .* is 89%/, 'the error is reported' );

# Intel gives Haswell's AES round a latency of 7 on one port, and AMD gives Zen's 4 on two.
is_about( 'haswell', 'aes-aesni-sse parallel',         10,  'ten rounds, whatever Zen 4 took' );
is_about( 'haswell', 'openssl-aes-aesni-sse parallel', 10,  'and the same for the rival' );
is_about( 'zen5',    'aes-aesni-sse parallel',         5,   'a new profile is started' );
is_about( 'haswell', 'aes-aesni-sse serial',           700, "Zen 3's measurement scales it" );
like( read_file("$folder/haswell.tsv"), qr/\A\Q$KEPT\E/, 'CPUs and measured rows stay' );
ok( !rows_of('haswell')->{'gone key'}, 'a modelled row goes with its kernel' );
is_deeply(
    [ map { rows_of($_)->{'ghash-vpclmul-avx512 parallel'}{source} } qw(haswell zen5) ],
    [ undef, 'modelled' ],
    'a core has rows for what it can run'
);
is( read_file("$folder/zen3.tsv"), $ZEN_3, 'another profile is left alone' );
is_deeply(
    [
        map { rows_of('generic')->{$_}{source} } 'aes-portable key',
        'ghash-vpclmul-avx512 parallel'
    ],
    [qw(derived modelled)],
    'the generic one keeps its rows, and gains those that it lacks'
);

like( model('pentium'),               qr/\Arefused: .*one of: haswell/, 'a core must be known' );
like( model(qw(haswell gfni)),        qr/\Arefused: no kernel's name/,  'a pattern must match' );
like( model(qw(zen4 --profile mine)), qr/\Arefused: .*for measuring/,   'the two jobs do not mix' );
done_testing();
