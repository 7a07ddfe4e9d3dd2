#!/usr/bin/env perl
# Usage: tuner.t BUILD
# What the tuner writes, into a folder of the test's own. Nothing here depends on a speed.
use v5.32;
use warnings;
use experimental 'signatures';

use File::Temp qw(tempdir);
use FindBin    qw($RealBin);
use Test::More;

use lib "$RealBin/../bench/lib", "$RealBin/../../tuning";
use Bench::Files qw(read_file write_file run_report);
use Profile      qw(read_profile read_profiles);

my ($build) = @ARGV;
my $folder = tempdir( CLEANUP => 1 );

sub tune (@arguments) {
    my $failed = system 'sh', '-c', 'exec "$@" >"$0" 2>&1', "$folder/log", $^X,
        "$RealBin/../../tuning/tune.pl", $build, '--folder', $folder, qw(--seconds 1e-9),
        @arguments;
    return ( $failed ? 'refused: ' : q{} ) . read_file("$folder/log");
}

sub text_of ($name) { return read_file("$folder/$name.tsv") }
sub rows_of ($name) { return [ sort keys read_profile("$folder/$name.tsv")->{rows}->%* ] }

my $KEPT = "aes-portable\tkey\t1\t0\t7\t0\tderived\tnone\t# Kept.\n";

write_file( "$folder/generic.tsv", $KEPT );
my $report = run_report( $build, qw(costs --seconds 1e-9) );
if ( !grep {/\Amodel: ".{12}"/} $report->{remarks}->@* ) {
    plan skip_all => 'this build cannot tell the model of the CPU';
}
my @runnable = sort map {"$_->{kernel} $_->{work}"} grep { $_->{blocks} } $report->{rows}->@*;
my @others   = grep     { !$_->{blocks} } $report->{rows}->@*;

my %needed = map { ( "$_->{kernel} $_->{work}" => 1 ) } $report->{rows}->@*;
for my $profile ( read_profiles("$RealBin/../../tuning") ) {
    is( join( ', ', grep { !$needed{$_} } sort keys $profile->{rows}->%* ),
        q{}, "$profile->{name}.tsv has no row of a kernel that is gone" );
}

like( tune('aes-portable'),        qr/\Arefused: .*whole/,       'a new profile takes no pattern' );
like( tune(qw(--profile ../away)), qr/\Arefused: .*cannot name/, 'a name is no path' );

my $log = tune(qw(--profile Mine));
is_deeply( rows_of('mine'), \@runnable, 'a new profile has all that this CPU can run' )
    or diag $log;
is_deeply( rows_of('generic'), \@runnable, 'the generic one gains what it lacked' );
like( text_of('generic'), qr/^\Q$KEPT\E/m, 'and keeps what it had' );
is( scalar( () = $log =~ /cannot run/g ), scalar @others, 'what it still lacks is named' );
like(
    text_of('mine'),
    qr/^openssl-des-table \t serial \t .* \t measured \t .* OpenSSL/mx,
    'rivals are measured'
);

my ($cpu)   = read_profile("$folder/mine.tsv")->{cpus}->@*;
my $head    = "# Mine.\ncpu $cpu->{vendor} $cpu->{family} 0-255\n";
my $stale   = "des-portable\tkey\t1\t0\t7\t0\tmodelled\tnone\n";
my $fresh   = qr/des-portable \t key \t 1 \t 0 \t [\d.]+ \t 0 \t measured \t \S+ \n/x;
my $generic = text_of('generic');

write_file( "$folder/mine.tsv", "$head$KEPT$stale" =~ s/\n/\r\n/gr );
tune('des-portable');
like( text_of('mine'), qr/\A\Q$head$KEPT\E$fresh/,
    'a pattern keeps the name, the CPUs and the other rows' );
is( text_of('generic'), $generic, 'the generic one is left alone' );

my $mine = text_of('mine');

tune(qw(--profile generic aes-portable));
unlike( text_of('generic'), qr/Kept|^cpu/m, 'the generic one is measured again when it is named' );
like( tune('no-such-kernel'), qr/\Arefused: .*no kernel's name matches/s, 'a pattern must match' );
write_file( "$folder/theirs.tsv", "cpu UnheardOfCPU 1 1\n$KEPT" );
like( tune(qw(--profile theirs)), qr/\Arefused: .*other CPUs/, q{another CPU's profile is safe} );
is( text_of('mine'), $mine, 'none of those touches the profile' );
done_testing();
