#!/usr/bin/env perl
# compat.sh must not pass for a version of OpenSSL that it did not test. Its tools are mocks here.
use v5.32;
use warnings;
use experimental 'signatures';

use File::Path qw(make_path);
use File::Temp qw(tempdir);
use FindBin    qw($RealBin);
use JSON::PP   qw(encode_json);
use Test::More;

use lib "$RealBin/../test/bench/lib";
use Bench::Files qw(write_file);

my $top = tempdir( CLEANUP => 1 );
chdir $top or die "cannot enter $top: $!\n";
make_path(qw(bin tools build/meson-logs));

sub write_script ( $path, $body ) {
    write_file( $path, "#!/bin/sh\n$body\n" );
    chmod oct 755, $path or die "cannot change $path: $!\n";
    return;
}

# The path holds these tools alone, so micromamba is never on it.
write_script( $_, 'exit 0' ) for qw(bin/meson bin/ninja tools/run-suites.sh);
for my $tool (qw(bash cut jq realpath)) {
    my ($path) = grep {-x} map {"$_/$tool"} split /:/, $ENV{PATH};
    plan skip_all => "$tool is not installed" if !$path;
    symlink $path, "bin/$tool" or die "cannot link $tool: $!\n";
}
for my $version (qw(3.0 3.5 4.0)) {
    make_path( "$version/bin", "$version/include/openssl" );
    write_script( "$version/bin/openssl", "echo OpenSSL $version.1" );
}

# %results holds the result of the one test that ran under each version.
sub compat ( $mode, %results ) {
    my @log = map { { command => [ 'under.sh', "$top/$_" ], result => $results{$_} } } keys %results;
    write_file( 'build/meson-logs/testlog-quick.json', join "\n", map { encode_json($_) } @log );
    local @ENV{qw(PATH OPENSSL_PREFIXES)} = ( "$top/bin", join ':', sort keys %results );
    open my $pipe, '-|', 'bash', "$RealBin/compat.sh", 'build', $mode or die "no bash: $!\n";
    my $output = do { local $/ = undef; <$pipe> };
    return ( close $pipe ? 'passed' : 'failed' ) . ": $output";
}

like( compat(q{}),    qr/^passed.*SKIP OpenSSL 4.0.*micromamba/s, 'a user is told of a skip' );
like( compat('--ci'), qr/^failed.*3.5 was not.*4.0 was not/s, 'CI takes no skip' );
like( compat( '--ci', '3.5' => 'OK', '4.0' => 'OK' ),   qr/^passed/, 'both were tested' );
like( compat( '--ci', '3.5' => 'OK', '3.0' => 'OK' ),   qr/^failed.*4.0 was not/s, 'another was' );
like( compat( q{},    '3.5' => 'OK', '4.0' => 'SKIP' ), qr/^failed.*no test passed/s, 'none ran' );
chdir q{/} or die "cannot leave $top: $!\n";
done_testing();
