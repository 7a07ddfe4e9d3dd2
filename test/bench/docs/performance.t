#!/usr/bin/env perl
# Usage: performance.t BUILD
# Remaking the page replaces its figures and keeps its prose; a failure leaves it as it was.
use v5.32;
use warnings;
use experimental 'signatures';

use File::Temp qw(tempdir);
use FindBin    qw($RealBin);
use Test::More;

use lib "$RealBin/../lib";
use Bench::Files qw(read_file write_file);
use Bench::Page  qw(markdown_table);

my ($build) = @ARGV;
my $folder  = tempdir( CLEANUP => 1 );
my $path    = "$folder/page.md";

sub remake ( $page, @arguments ) {
    write_file( $path, $page );
    return
        system( "$build/test/bench/bench", qw(docs --seconds 0.001 --page), $path, @arguments )
        == 0;
}

sub prose_of ($page) {
    return $page =~ s/<!-- figures.*?<!-- end -->//gsr;
}

my $page = join q{},
    map {"Before $_.\n<!-- figures: $_ -->\nstale\n<!-- end -->\n"} qw(machine bulk required);
ok( remake($page), 'the page is remade' );
my $new = read_file($path);
is( prose_of($new), prose_of($page), 'the prose stays' );
unlike( $new, qr/stale/, 'the old figures go' );
like( $new, qr/BF-CBC [ |]+ [\d.]+ [ |*]+ \d .* (?:OpenSSL|Botan|libgcrypt)/x, 'a row has its ratios' );
like( $new, qr/AES-128-CTR .* same .* \d [*]* [ ] [|] $/mx, 'AES has a cost of `required`' );
like( read_file("$folder/speed-up.svg"), qr{\A<svg .*WHIRLPOOL.*</svg>}s, 'the chart is drawn' );

ok( remake( $page, 'machine' ), 'one part is remade' );
is( scalar( () = read_file($path) =~ /stale/g ), 2, 'the others stay' );

my %faults = (
    'a missing peer'  => [ $page, '--gcrypt', "$folder/missing.so" ],
    'an unknown name' => [ $page, 'nonsense' ],
    'a missing end'   => [ $page =~ s/<!-- end -->\n//r ],
);
for my $fault ( sort keys %faults ) {
    ok( !remake( $faults{$fault}->@* ), "$fault fails" );
    is( read_file($path), $faults{$fault}[0], "$fault changes nothing" );
}

is(
    markdown_table( [qw(a b c)], [ 'x', q{}, '1.5' ] ),
    "| a | c |\n| --- | --: |\n| x | 1.5 |\n",
    'a table drops its empty columns'
);
done_testing();
