#!/usr/bin/env perl
# Measures this CPU with the benchmark's report `costs`, or models others, and writes the profiles.
# See docs/tuning.md.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(first);

use lib $RealBin, "$RealBin/../test/bench/lib";
use Bench::Files  qw(run_report);
use Model::Update qw(model_profiles);
use Profile       qw(check_name key_of new_profile read_profiles profile_for set_row write_profile);

my $USAGE = <<'END_OF_USAGE';
usage: ./run tune [--profile NAME] [--seconds S] [PATTERN...]
       ./run tune --model NAME,...|all [PATTERN...]
END_OF_USAGE

# The benchmark tells this with any report of costs, so this asks for a very short one.
sub this_cpu ($build) {
    my $report = run_report( $build, qw(costs --seconds 1e-9 ghash-portable) );
    my ( $vendor, $family, $model )
        = map {/\Amodel: "(.{12})" (\d+) (\d+)\z/} $report->{remarks}->@*
        or die "this CPU tells no vendor and model\n";

    return { vendor => $vendor =~ tr/ /_/r, family => $family, from => $model, to => $model };
}

sub label_of ($cpu) { return join q{-}, $cpu->@{qw(vendor family from)} }

# The one that claims this CPU, unless `name` asks for another.
sub choose_profile ( $folder, $name, $cpu, @profiles ) {
    my $owner = profile_for( $cpu, @profiles );

    $name = check_name( lc( $name // ( $owner ? $owner->{name} : label_of($cpu) =~ tr/_//dr ) ) );
    my $profile = ( first { $_->{name} eq $name } @profiles ) // new_profile( $folder, $name );

    die "$profile->{path} is for other CPUs; to use it for this one, add the line: "
        . "cpu $cpu->{vendor} $cpu->{family} $cpu->{from}\n"
        if $profile->{cpus}->@* && $profile != ( $owner // 0 );
    if ( !$owner && $name ne 'generic' ) {
        unshift $profile->{lines}->@*,
            { text => join "\t", 'cpu', $cpu->@{qw(vendor family from)} };
    }
    elsif ( $owner && $profile != $owner ) {
        say "This CPU keeps the profile $owner->{name}, unless the `tuning` setting names $name.";
    }
    return $profile;
}

sub row_text ( $row, $cpu ) {
    return join "\t", $row->@{ qw(kernel work blocks fixed), 'per pass', 'preparation' },
        'measured',
        label_of($cpu), $row->{note} ne q{} ? "# $row->{note}" : ();
}

my %options = ( folder => $RealBin );
my $build   = shift @ARGV;
if ( !defined $build || !GetOptions( \%options, qw(profile=s model=s seconds=s folder=s help) ) ) {
    print {*STDERR} $USAGE;
    exit 2;
}
if ( $options{help} ) {
    print $USAGE;
    exit 0;
}
STDOUT->autoflush(1);
if ( defined $options{model} ) {
    die "--profile and --seconds are for measuring, not for --model\n"
        if grep {defined} @options{qw(profile seconds)};
    model_profiles( $build, @options{qw(folder model)}, @ARGV );
    exit 0;
}

my ( $generic, @others ) = read_profiles( $options{folder} );
my $cpu     = this_cpu($build);
my $profile = choose_profile( $options{folder}, $options{profile}, $cpu, $generic, @others );

# A few of this CPU's costs would be ranked against another's.
die "$profile->{path} is new, so it must be measured whole, with no pattern\n"
    if @ARGV && !$profile->{rows}->%*;

say 'Measuring ', label_of($cpu), @ARGV ? q{.} : ', which takes about a minute.';
my @pace = map { ( '--seconds', $_ ) } $options{seconds} // ();
my @rows = run_report( $build, 'costs', @pace, @ARGV )->{rows}->@*;
my @done = grep { $_->{blocks} ne q{} } @rows;
die "this CPU can run none of those kernels\n" if !@done;

my $is_new = sub ($row) { !$generic->{rows}{ key_of($row) } };
my @added  = grep { $is_new->($_) } @done;

set_row( $profile, row_text( $_, $cpu ) ) for @done;
set_row( $generic, row_text( $_, $cpu ) ) for @added;
write_profile($profile);
write_profile($generic) if @added;
say "$profile->{path}: rows measured: ", scalar @done;
say "$generic->{path}: added $_->{kernel} $_->{work}" for @added;
say "$generic->{path} lacks $_->{kernel} $_->{work}, which this CPU cannot run; --model adds it"
    for grep { $is_new->($_) } @rows;
