package Bench::Files;

# Files, programs and CSV, each failing loudly.

use v5.32;
use warnings;
use experimental 'signatures';

use Exporter         qw(import);
use File::Temp       ();
use Text::ParseWords qw(parse_line);

our @EXPORT_OK = qw(read_file write_file output_of run_report);

sub read_file ($path) {
    open my $file, '<:encoding(UTF-8)', $path or die "cannot read $path: $!\n";
    my $content = do { local $/ = undef; <$file> };
    close $file or die "cannot read $path: $!\n";
    return $content;
}

sub write_file ( $path, $content ) {
    open my $file, '>:encoding(UTF-8)', $path or die "cannot write $path: $!\n";
    print {$file} $content;
    close $file or die "cannot write $path: $!\n";
    return;
}

sub output_of (@command) {
    open my $pipe, '-|', @command or die "cannot run $command[0]: $!\n";
    my $output = do { local $/ = undef; <$pipe> };
    close $pipe or die join( "\n", "failed: @command", $output =~ /^(.*FAILED.*)/mg ), "\n";
    utf8::decode($output);
    return $output;
}

# A hash for each row, keyed by the first line's titles.
sub parse_csv ($text) {
    my ( $titles, @lines ) = map { [ parse_line( ',', 0, s/'/\\'/gr ) ] } split /\n/, $text;
    my @rows;
    for my $cells (@lines) {
        push @rows, { map { $titles->[$_] => $cells->[$_] // q{} } keys @$titles };
    }
    return @rows;
}

# Runs one of the benchmark's reports, and returns its rows and its remarks.
sub run_report ( $build, @arguments ) {
    my $log     = File::Temp->new;
    my @command = ( "$build/test/bench/bench", @arguments, '--csv' );
    my $csv     = eval { output_of( 'sh', '-c', 'exec "$@" 2>"$0"', "$log", @command ) }
        // die read_file("$log"), $@;    ## no critic (RequireCarping)
    return { rows => [ parse_csv($csv) ], remarks => [ read_file("$log") =~ /^[#] (.*)/mg ] };
}

1;
