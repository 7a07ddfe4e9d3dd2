#!/usr/bin/env perl
use v5.32;
use warnings;
use experimental 'signatures';

use File::Path qw(make_path);
use File::Temp qw(tempdir);
use FindBin    qw($RealBin);
use IPC::Open3 qw(open3);
use Test::More;

use lib "$RealBin/../test/bench/lib";
use Bench::Files qw(write_file);

my $top = tempdir( CLEANUP => 1 );

sub verdict ( $folder, $header ) {
    my $path = "$top/provider/$folder/file.c";
    make_path("$top/provider/$folder");
    write_file( $path, "\n#include $header\n" );

    my $child = open3( undef, my $output, undef, $^X, "$RealBin/check-layers.pl", $path );
    my $said  = do { local $/ = undef; <$output> };
    waitpid $child, 0;
    return $? == 0 ? "passed$said" : $said;
}

is verdict( $_->@* ), 'passed', "@$_"
    for [ 'modes/aead', '"core/bytes.h"' ], [ 'modes', '"modes/run.h"' ],
    [ 'openssl/host', '<openssl/core.h>' ], [ 'core', '<sys/types.h>' ];
like verdict( $_->@* ), qr/file[.]c:2: \w+\/ must not include/, "@$_"
    for [ 'core', '"primitives/block/key.h"' ], [ 'batch', '<openssl/evp.h>' ],
    [ 'modes', '"../batch/job.h"' ];
like verdict( 'helpers', '<stdint.h>' ), qr/is in none of the folders/, 'a stray folder';
done_testing;
