#!/usr/bin/perl
# Reads meson's JSON test log; prints what was skipped and why, what failed, and the totals.
use v5.32;
use warnings;
use experimental 'signatures';
use JSON::PP qw(decode_json);

my %OUTCOME = ( OK => 'passed', EXPECTEDFAIL => 'passed', SKIP => 'skipped' );

sub read_log ($path) {
    open my $log, '<', $path or die "no test ran: cannot read $path: $!\n";
    my @tests = map { decode_json($_) } <$log>;
    close $log or die "cannot read $path: $!\n";
    return @tests;
}

# Our own "SKIP reason" lines, and those of TAP.
sub skip_reasons ($test) {
    my @lines = split /\n/, $test->{stdout} // '';
    return map { /(?:^|[#][ ]*)SKIP\s+(.+)/i ? $1 : () } @lines;
}

@ARGV == 1 or die "usage: $0 TESTLOG.json\n";
my @tests = sort { $a->{name} cmp $b->{name} } read_log( $ARGV[0] );
my %names = ( passed => [], failed => [], skipped => [] );

for my $test (@tests) {
    push $names{ $OUTCOME{ $test->{result} } // 'failed' }->@*, $test->{name};
    say "SKIP $test->{name}: $_" for skip_reasons($test);
}
say "FAIL $_" for $names{failed}->@*;
say join ', ', map { scalar( $names{$_}->@* ) . " $_" } qw(passed failed skipped);
exit( $names{failed}->@* || !$names{passed}->@* ? 1 : 0 );
