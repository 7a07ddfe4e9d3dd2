# Writes the C that lists every generated kernel.
# Usage: collect.pl MANIFEST... SOURCE_TO_WRITE HEADER_TO_WRITE
use v5.32;
use warnings;
use experimental 'signatures';

use JSON::PP qw(decode_json);

use PerlAsm::Output    qw(write_file);
use kernels::Collector qw(collect);
use kernels::Table     qw(table_source helpers_header);

sub lines_of ($path) {
    open my $file, '<', $path or die "cannot read $path: $!\n";
    my @lines = <$file>;
    close $file or die "cannot read $path: $!\n";
    return @lines;
}

my @manifests = @ARGV;
my ( $source, $header ) = splice @manifests, -2;
my $all = collect( map { decode_json( join q{}, lines_of($_) ) } @manifests );
write_file( $source, table_source($all) );
write_file( $header, helpers_header($all) );
