#!/usr/bin/env perl
# The reader of the tables, through the C that it writes.
use v5.32;
use warnings;
use experimental 'signatures';

use File::Temp qw(tempdir);
use FindBin    qw($RealBin);
use Test::More;

use lib "$RealBin/../bench/lib";
use Bench::Files qw(read_file write_file);

my $GENERIC = "toy\tserial\t1\t0\t9\t0\tmodelled\tnone\n";
my $ROW     = "toy-wide\tparallel\t8\t12\t3.25\t0\tmeasured\tAuthenticAMD-25-1\n";
my $CPU     = "cpu\tAuthenticAMD\t25\t0-15\n";
my $CLEAN   = "# A comment.\n${CPU}toy\tkey\t1\t0\t70\t0\tderived\tzen4\t# Why.\n$ROW$GENERIC";

# The C, or else the complaint.
sub compiled (%files) {
    my $folder = tempdir( 'two words XXXX', TMPDIR => 1, CLEANUP => 1 );
    my %all    = ( 'generic.tsv' => $GENERIC, %files );

    write_file( "$folder/$_", $all{$_} ) for grep { defined $all{$_} } keys %all;
    my $failed = system 'sh', '-c', 'exec "$@" 2>"$0"', "$folder/errors", $^X,
        "$RealBin/../../tuning/profiles.pl", $folder, "$folder/out.c", "$folder/out.d";
    return 'refused: ' . read_file("$folder/errors") if $failed;

    my $escaped = $folder =~ s/ /\\ /gr;
    fail('a new file would not be built') if read_file("$folder/out.d") !~ /: \Q$escaped\E /;
    return read_file("$folder/out.c");
}

my $code = compiled( 'early.tsv' => $CLEAN );

# The costs in ticks of the last profile, by row.
sub last_costs ($text) {
    my ($table) = $text =~ /.*costs_\d\[\] = (.*?)^[}];/ms;
    return { reverse $table =~ m{^ +[{]0x\w+, (.*)[}], /[*] (.*) [*]/$}mg };
}

is_deeply(
    last_costs($code),
    {
        'toy serial'        => '1, 0, 900, 0',
        'toy key'           => '1, 0, 7000, 0',
        'toy-wide parallel' => '8, 1200, 325, 0'
    },
    'rows are in ticks'
);
is_deeply(
    [ $code =~ /^ +[{](".*)[}],$/mg ],
    [
        '"generic", costs_0, 2, false, "from other CPUs"',
        '"early", costs_1, 4, true, "partly measured"',
        '"authenticamd", 25, 0, 15, 1',
    ],
    'the generic profile is first'
);
like( compiled( 'a.tsv' => $ROW ), qr/"a", .* false, "measured"/,    'a measured profile says so' );
like( compiled( 'a.tsv' => $GENERIC ), qr/"a", .* true, "modelled"/, 'and so does a modelled one' );
like(
    compiled( 'a.tsv' => "cpu __Shanghai__ 7 59\n$ROW" ),
    qr/"  shanghai  ", 7, 59, 59/,
    'a vendor with spaces'
);

sub serial_rows (%cycles) {
    return join q{}, map {"$_ serial 1 1 $cycles{$_} 0 modelled none\n"} keys %cycles;
}

my %lacking = map { $_ => 10 } qw(a-x-new openssl-a-x b-new);
my %own     = ( 'a-x-old' => 20, 'a-y' => 30, 'b-old' => 5 );
my $filled  = last_costs(
    compiled(
        'generic.tsv' => serial_rows( %lacking, map { $_ => 10 } keys %own ) . $ROW,
        'a.tsv'       => serial_rows(%own)
    )
);
my @borrowed = ( ( map {"$_ serial"} sort keys %lacking ), 'toy-wide parallel' );
is_deeply(
    [ $filled->@{@borrowed} ],
    [ '1, 200, 2000, 0', '1, 50, 500, 0', '1, 200, 2000, 0', '8, 1200, 325, 0' ],
    'a row that is lacking is scaled as its nearest kin are'
);

my %savings = (
    'CRLF'             => $CLEAN =~ s/\n/\r\n/gr,
    'CR'               => $CLEAN =~ s/\n/\r/gr,
    'a BOM'            => "\x{feff}$CLEAN",
    'a BOM before cpu' => "\x{feff}" . $CLEAN =~ s/.*\n//r,
    'spaces'           => $CLEAN =~ s/\t/   /gr =~ s/0-15/0 - 15/r,
    'empty cells'      => $CLEAN =~ s/\n/\t\t\n\t\t\n /gr,
    'no last newline'  => $CLEAN =~ s/\n\z//r,
    'upper case'       => uc $CLEAN,
    'lower case'       => lc $CLEAN,
);
is( compiled( 'early.tsv' => $savings{$_} ),                $code, $_ ) for sort keys %savings;
is( compiled( 'Early.TSV' => $CLEAN, '.#lock.tsv' => q{} ), $code, 'the names of files' );

my @faults = (
    [ 'a.tsv:2: toy-wide has a row', 'a.tsv'   => $ROW x 2 ],
    [ 'a.tsv:1: expected 8 columns', 'a.tsv'   => $ROW =~ tr/\t/;/r ],
    [ '"3,25" is not cycles',        'a.tsv'   => $ROW =~ tr/./,/r ],
    [ '"99999999" is not cycles',    'a.tsv'   => $ROW =~ s/12/99999999/r ],
    [ 'at least 0.01',               'a.tsv'   => $ROW =~ s/3[.]25/0/r ],
    [ '"0" is not a count',          'a.tsv'   => $ROW =~ tr/8/0/r ],
    [ '"quick" is not one of',       'a.tsv'   => $ROW =~ s/parallel/quick/r ],
    [ '"guessed" is not one of',     'a.tsv'   => $ROW =~ s/measured/guessed/r ],
    [ q{is not a kernel's name},     'a.tsv'   => $ROW =~ s/-/"/r ],
    [ 'a.tsv:1: expected `cpu',      'a.tsv'   => "cpu AuthenticAMD 25 9-3\n$ROW" ],
    [ 'UTF-16',                      'a.tsv'   => $ROW =~ s/(.)/$1\0/gsr ],
    [ 'has no costs',                'a.tsv'   => $CPU ],
    [ 'cannot name a profile',       'a"b.tsv' => $ROW ],
    [ 'claim the same CPU', 'a.tsv' => $CPU . $ROW, 'b.tsv' => "cpu authenticamd 25 15-20\n$ROW" ],
    [ 'can claim none',     'generic.tsv' => $CPU . $ROW ],
    [ 'has no generic.tsv', 'generic.tsv' => undef, 'a.tsv' => $ROW ],
);

for my $fault (@faults) {
    my ( $words, %files ) = @$fault;
    like( compiled(%files), qr/\Arefused: .*\Q$words\E/, $words );
}
done_testing();
