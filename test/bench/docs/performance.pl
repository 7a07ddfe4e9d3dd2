#!/usr/bin/env perl
# Usage: performance.pl BUILD [--seconds S] [--page FILE] [--openssl|--gcrypt|--botan FILE]... [NAME...]
#
# Measures the figures of docs/performance.md or of --page afresh, all or those named, and draws its charts.
# The prose stays. Nothing is written unless every report succeeds.
use v5.32;
use warnings;
use experimental 'signatures';

use File::Basename qw(dirname);
use FindBin        qw($RealBin);
use Getopt::Long   qw(GetOptions);

use lib "$RealBin/../lib";
use Bench::Contests qw(bulk packets lengths tiers required key_setup threads);
use Bench::Files    qw(read_file write_file);
use Bench::Page     qw(places_in fill_place markdown_table);
use Bench::Session;

sub machine ($session) {
    my ($cpu)   = $session->remarks('cpu');
    my ($clock) = ( $session->remarks('clock') )[0] =~ /^([^;]+)/;
    my $cpuinfo = read_file('/proc/cpuinfo');
    my @model   = map { $cpuinfo =~ /^(?:cpu )?($_)\s*: (\d+)/m ? "$1 $2" : () } qw(family model);
    return markdown_table(
        [ 'CPU',      join ', ', $cpu // 'unknown', @model, "at $clock" ],
        [ 'Features', join ', ', $session->features ],
        [ 'Ours',     $session->remarks('ours') ],
        [ 'Peers',    join ', ', sort $session->remarks('peer') ],
    );
}

sub papers ($session) {
    my @table;
    for my $row ( $session->rows('papers') ) {
        push @table,
            [
            "$row->{paper}: $row->{system}",
            $row->{published} && "$row->{published} ($row->{on})",
            $row->{'cycles/B'} . ( $row->{note} && " ($row->{note})" ),
            $row->{'best cycles/B'}
            ];
    }
    return markdown_table( [ qw(System Published), 'Our version', 'Our best' ], @table )
        . join q{}, "\n", map {"- $_.\n"} $session->remarks('paper');
}

# A row has many parts to time, so it gets longer.
sub batches ($session) {
    my @columns = qw(algorithm jobs bytes peer ratio);
    my @rows    = $session->rows( 'batches', $session->patient );
    return markdown_table(
        [qw(Algorithm Jobs Bytes Against Ratio)],
        map { [ $_->@{@columns} ] } grep { $_->{kernel} } @rows
    );
}

my %MAKERS = (
    machine  => \&machine,
    bulk     => \&bulk,
    packets  => \&packets,
    lengths  => \&lengths,
    tiers    => \&tiers,
    required => \&required,
    keys     => \&key_setup,
    threads  => \&threads,
    batches  => \&batches,
    papers   => \&papers,
);

my ( $seconds, $path, @peers ) = ( 0.2, "$RealBin/../../../docs/performance.md" );
my $add_peer = sub ( $option, $file ) { push @peers, "--$option", $file };
GetOptions(
    'seconds=f' => \$seconds,
    'page=s'    => \$path,
    map { ( "$_=s" => $add_peer ) } qw(openssl gcrypt botan)
) or exit 2;
my ( $build, @names ) = @ARGV;
my $page = read_file($path);
@names = places_in($page) if !@names;

for my $name ( grep { !$MAKERS{$_} } @names ) {
    die "bench: no figures are called $name; the choices are @{[ sort keys %MAKERS ]}\n";
}
fill_place( $page, $_, q{} ) for @names;    # fails now, not minutes later

my $session = Bench::Session->new( build => $build, seconds => $seconds, peers => \@peers );
my %figures;
for my $name (@names) {
    my $start = time;
    $figures{$name} = $MAKERS{$name}->($session);
    warn "bench: $name took ", time - $start, " s\n";
}
$page = read_file($path);                   # it may have been edited meanwhile
$page = fill_place( $page, $_, $figures{$_} ) for @names;
write_file( dirname($path) . "/$_", $session->charts->{$_} ) for keys $session->charts->%*;
write_file( $path, $page );
