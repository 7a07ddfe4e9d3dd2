#!/usr/bin/env perl
# Usage: bounds.t BUILD
# The tracer against the work that FIPS 197 prescribes, and the simulation against known latencies.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin    qw($RealBin);
use List::Util qw(any sum0);
use Test::More;

use lib "$RealBin/../lib", "$RealBin/../../../tuning";
use Model::Cores      qw(core_named);
use Model::Program    qw(disassemble added_sites text_at);
use Model::Simulation qw(simulate_program steady_state);
use Model::Timings    qw($MCA);
use Model::Tracer     qw(tracer_of trace);

my ($build) = @ARGV;

sub is_installed ($name) {
    return any {-x} $name, map {"$_/$name"} split /:/, $ENV{PATH};
}

sub rounds_for_a_block ($label) {
    my ($trace) = trace( $build, $label =~ /:.*:/ ? 'entries' : 'rows', $label );
    my $program = disassemble( tracer_of($build), $trace );
    my ( $shorter, $longer ) = $trace->{call}->@[ -2, -1 ];
    my $added = added_sites( $shorter, $longer );

    return sum0( $added->@{ grep { text_at( $program, $_ ) =~ /aesenc/ } keys %$added } )
        / ( $longer->{units} - $shorter->{units} );
}

# The cycles for each turn of a loop, and what limits it. Every instruction has four bytes.
sub pace_of ( $core, @loop ) {
    my @calls = map { +{ units => $_, site_runs => [ ( 0, $#loop ) x $_ ] } } 200, 400;
    my $trace = { call => \@calls, preparation => [], needs => [] };

    simulate_program(
        $build,
        [ core_named($core) ],
        { texts => \@loop, sites => [ map { ( $_, 4 ) } keys @loop ] }, $trace
    );
    return sprintf '%.1f %s', ( $calls[1]{cycles}{$core} - $calls[0]{cycles}{$core} ) / 200,
        ( steady_state( $trace, $core ) )[1];
}

is( rounds_for_a_block('aes-aesni-sse:*:ecb-encrypt'),    10, 'a kernel runs ten rounds' );
is( rounds_for_a_block('openssl-aes-aesni-sse:parallel'), 10, 'so does its rival' );
is( rounds_for_a_block('openssl-aes-ssse3:parallel'),     0,  'a rival sees only what it needs' );
SKIP: {
    skip 'Bochs is not installed', 1 if !is_installed('bochs');
    is( rounds_for_a_block('aes-vaes-avx512:*:ecb-encrypt'), 10 / 4, 'four blocks share a round' );
}

my @ROUNDS = map {"vaesenc xmm$_,xmm$_,xmm15"} 0 .. 11;
my @WIDE   = map {s/xmm/zmm/gr} @ROUNDS;
my @SPILL  = ( 'mov QWORD PTR [rsp+0x8],rax', 'mov rax,QWORD PTR [rsp+0x8]' );
my @loops  = (
    [ 'a chain',           '3\.0 latency', skylake => 'imul eax,eax' ],
    [ 'a new value',       '1\.0 p1',      skylake => 'imul eax,ecx,0x5' ],
    [ 'zeroing',           '1\.0 p1',      skylake => 'xor eax,eax', 'imul eax,eax' ],
    [ 'a copy is free',    '3\.0',       skylake => 'mov rcx,rax', 'mov rax,rcx', 'imul rax,rax' ],
    [ 'a spill',           '8\.0',       skylake => @SPILL,        'imul rax,rax' ],
    [ 'another place',     '1\.0',       skylake => $SPILL[0],     'mov rax,QWORD PTR [rsp+0x10]' ],
    [ 'a pointer chase',   '5\.0',       skylake => 'mov rax,QWORD PTR [rax]' ],
    [ 'the carry',         '2\.0',       skylake => 'adc rax,rsi', 'adc rcx,rsi' ],
    [ 'dispatch',          '2\.0 front', skylake => ('nop') x 8 ],
    [ 'an accumulator',    '2\.0',       zen5    => 'vpternlogd zmm0,zmm1,zmm2,0x96' ],
    [ 'a merging mask',    '2\.0',       zen5    => 'vpaddb zmm0{k1},zmm1,zmm2' ],
    [ 'a round',           '7\.0',       haswell => $ROUNDS[0] ],
    [ 'a corrected round', '3\.0',       icelake => $ROUNDS[0] ],
    [ 'one AES unit',      '12\.0 p0',   skylake => @ROUNDS ],
    [ 'two AES units',     '6\.0',       icelake => @ROUNDS ],
    [ 'a closed port',     '12\.0 p0',   icelake => @WIDE ],
    [ 'vectors in halves', '12\.0',      zen4    => @WIDE ],
    [ 'whole vectors',     '6\.0',       zen5    => @WIDE ],
);
SKIP: {
    skip "$MCA is not installed", scalar @loops if !is_installed($MCA);
    for my $loop (@loops) {
        my ( $name, $expected, @arguments ) = @$loop;
        like( pace_of(@arguments), qr/\A$expected/, $name );
    }
}
done_testing();
