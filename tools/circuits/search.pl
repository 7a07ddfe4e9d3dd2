#!/usr/bin/perl

# Searches for an S-box circuit, and replaces its file if the result is better.
# Each file's header holds the command that makes it again. Build `circuit-search` first.
#
#   anneal  For DES. Anneals random circuits of GATES gates until no output bit is wrong, and then
#           drops a gate.
#   tower   For inversions. Builds GF(256) over GF(16) in TRIES random ways, and keeps the smallest.
#   walk    Rebuilds one gate at a time from other nodes. GROWTH percent of steps may add a gate.
#           As a first stage, it starts from a recursive decomposition of the table.
#   tidy    Anneals gates and order together, for size, live values, copies and depth. A level of
#           depth costs LEVEL_COST, and a gate 160. AES and Serpent are bound by depth, so their
#           binary circuits are not the smallest.

use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($RealBin);
use lib "$RealBin/lib", "$RealBin/../../perlasm", "$RealBin/../../asm";
use Getopt::Long qw(GetOptions);
use List::Util   qw(first);
use PerlAsm::Circuit;
use Search;

sub usage () {
    print {*STDERR} <<'END';
usage: search.pl [--programs FOLDER] [--print] CIPHER SBOX binary|ternary STAGE...
stages: anneal:SEED,GATES,POPULATION,STEPS   tower:SEED,TRIES
        walk:SEED,POPULATION,GROWTH,STEPS    tidy:SEED,LEVEL_COST,STEPS
        resume (first only: start from the present file)
STEPS is in thousands. --print shows the result and leaves the file alone.
END
    exit 2;
}

my %NUMBER_COUNTS = ( anneal => 4, tower => 2, walk => 4, tidy => 3 );

sub parse_stage ($stage) {
    my ( $method, $numbers ) = $stage =~ /\A(\w+):(\d+(?:,\d+)*)\z/x or usage();
    my @numbers = split /,/x, $numbers;
    usage() if @numbers != ( $NUMBER_COUNTS{$method} // 0 );
    return [ $method, @numbers ];
}

sub recorded_stages ($path) {
    open my $file, '<', $path or die "cannot read $path: $!\n";
    my @header = grep {/\A[#]/x} <$file>;
    close $file or die "cannot read $path: $!\n";
    return map {/\b(\w+:[\d,]+)/gx} @header;
}

sub summary ( $search, $circuit ) {
    my $size = $circuit->size . ' gates';
    $size .= ' (' . $circuit->size_with_xors . q{ with the outputs' XORs)}
        if $search->{form} eq 'fused';
    $size .= ', latency ' . $search->latency($circuit) if $search->{cipher} eq 'serpent';
    return sprintf '%s, depth %d, %d live values', $size, $circuit->depth, $circuit->live_values;
}

sub header ( $search, $circuit, $command ) {
    my $recipe = "tools/circuits/search.pl $command" =~ s/(.{1,94})(?:[ ]|\z)/#   $1\n/grx;
    return '# ' . summary( $search, $circuit ) . ". Found by\n$recipe";
}

sub replace_file ( $path, $text ) {
    open my $file, '>', "$path.new" or die "cannot write $path.new: $!\n";
    print {$file} $text;
    close $file or die "cannot write $path.new: $!\n";
    rename "$path.new", $path or die "cannot replace $path: $!\n";
    return;
}

my $programs = "$RealBin/../../build/tools/circuits";
usage() if !GetOptions( 'programs=s' => \$programs, print => \my $only_print ) || @ARGV < 4;
my ( $cipher, $name, $form, @stages ) = @ARGV;
my $resumes = $stages[0] eq 'resume' && shift @stages;
my @calls   = map { parse_stage($_) } @stages or usage();

my $module = "$cipher/SBoxes.pm";
die "there is no asm/$module\n" if !-f "$RealBin/../../asm/$module";
require $module;
my $sboxes = "${cipher}::SBoxes"->can('sboxes')->();
my @table  = $sboxes->table($name);
my $path   = $sboxes->path( $name, $form );
my $search = Search->new(
    programs => $programs,
    cipher   => $cipher,
    name     => $name,
    form     => $form,
    table    => \@table,
);

# Stages pass circuits as text, so resuming from a file is the same as running its stages again.
my $circuit = $resumes ? $sboxes->circuit( $name, $form ) : undef;
unshift @stages, recorded_stages($path) if $resumes;
my $body;
for my $call (@calls) {
    my ( $method, $seed, @numbers ) = @$call;
    $body    = $search->text( $search->$method( $seed, $circuit, @numbers ) );
    $circuit = PerlAsm::Circuit->parse( $body, "the result of $method" )->check( \@table );
}
my $text = header( $search, $circuit, "$cipher $name $form @stages" ) . $body;
if ($only_print) {
    print $text;
    exit;
}

my @costs     = $search->costs($circuit);
my @old_costs = -e $path ? $search->costs( $sboxes->circuit( $name, $form ) ) : ('inf');
my $order     = first {$_} map { $costs[$_] <=> $old_costs[$_] } keys @old_costs;
my $is_better = ( $order // 0 ) < 0;
replace_file( $path, $text ) if $is_better;
say "$cipher $name $form: ", summary( $search, $circuit ), '; ',
    $is_better ? 'kept' : 'no better than the file';
