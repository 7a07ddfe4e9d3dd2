#!/usr/bin/env perl
# usage: check-layers.pl provider/FILE...
#
# A file includes from its own folder of provider/ and those before it here. Only the last knows
# OpenSSL, whose headers start with the same word.
use v5.32;
use warnings;
use experimental 'signatures';

my @LAYERS = qw(core primitives modes batch openssl);
my %HEIGHT = map { $LAYERS[$_] => $_ } keys @LAYERS;

sub faults_of ($path) {
    my ($layer) = $path =~ m{(?:\A|/)provider/(\w+)/}x;
    return "$path: is in none of the folders @LAYERS\n" if !defined $HEIGHT{ $layer // q{} };

    open my $file, '<', $path or die "cannot read $path: $!\n";
    my @lines = <$file>;
    close $file or die "cannot read $path: $!\n";

    my @faults;
    for my $number ( 1 .. @lines ) {
        my ( $header, $folder )
            = $lines[ $number - 1 ] =~ m{\A\s*[#]\s*include\s*["<](([^/">]+)/[^">]+)}x
            or next;
        push @faults, "$path:$number: $layer/ must not include $header\n"
            if $folder =~ /\A[.]/x || ( $HEIGHT{$folder} // 0 ) > $HEIGHT{$layer};
    }
    return @faults;
}

my @faults = map { faults_of($_) } @ARGV;
print {*STDERR} @faults or die "cannot write: $!\n";
exit( @faults ? 1 : 0 );
