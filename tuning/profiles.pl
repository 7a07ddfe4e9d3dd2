#!/usr/bin/env perl
# usage: profiles.pl FOLDER OUTPUT.c DEPFILE
# Writes every profile in the folder as C. docs/tuning.md has their format.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin    qw($RealBin);
use List::Util qw(first min uniq);

use lib $RealBin;
use Profile qw(@WORKS key_of read_profiles);

my %WORK_NUMBER     = map { $WORKS[$_] => $_ } keys @WORKS;
my $TICKS_PER_CYCLE = 100;
my $MOST_TICKS      = 0xffff_ffff;

# As in provider/core/costs.c.
sub cost_key ($row) {
    my $hash = 0x811c_9dc5;
    $hash = ( $hash ^ $_ ) * 0x0100_0193 & 0xffff_ffff
        for $WORK_NUMBER{ $row->{work} }, unpack 'C*', $row->{kernel};
    return $hash;
}

sub cycles_for_a_block ($row) { return $row->{cycles}[1] / $row->{blocks} }

# From the most alike: "serial aes aesni avx", "serial aes aesni", "serial aes" and "serial".
sub kinships ($row) {
    my @words = ( $row->{work}, split /-/, $row->{kernel} =~ s/\Aopenssl-//r );
    return map {"@words[ 0 .. $_ ]"} reverse keys @words;
}

# The generic rows that a profile lacks. Each is scaled as its nearest kin are, ours and OpenSSL's
# alike, lest it win or lose merely for being from another CPU.
sub borrowed_rows ( $profile, $generic ) {
    my ( %ratios, @lacking );

    for my $row ( values $generic->{rows}->%* ) {
        my $own = $profile->{rows}{ key_of($row) };
        push @lacking, $row if !$own;
        push $ratios{$_}->@*, cycles_for_a_block($own) / cycles_for_a_block($row)
            for $own ? kinships($row) : ();
    }
    for my $row (@lacking) {
        my @kin   = sort { $a <=> $b } ( first {defined} @ratios{ kinships($row) }, [1] )->@*;
        my $ratio = $kin[ $#kin / 2 ];
        $row = { %$row, cycles => [ map { $_ * $ratio } $row->{cycles}->@* ] };
    }
    return @lacking;
}

sub hash_table (@rows) {
    my @slots = (undef) x ( 1 + int 1.25 * @rows );

    for my $row ( sort { key_of($a) cmp key_of($b) } @rows ) {
        my $key  = cost_key($row) or die "rename $row->{kernel}: its key is an empty slot's\n";
        my $slot = $key % @slots;
        while ( my $other = $slots[$slot] ) {
            die "rename $row->{kernel}: $other->{kernel} has its key\n" if $other->{key} == $key;
            $slot = ( $slot + 1 ) % @slots;
        }
        $slots[$slot] = { %$row, key => $key };
    }
    return \@slots;
}

sub cost_entry ($row) {
    return "    {0},\n" if !$row;
    return sprintf "    {%#x, %d, %.0f, %.0f, %.0f}, /* %s */\n", $row->@{qw(key blocks)},
        ( map { min $MOST_TICKS, $_ * $TICKS_PER_CYCLE } $row->{cycles}->@* ), key_of($row);
}

sub source_of ($profile) {
    my @sources = uniq map { $_->{source} } values $profile->{rows}->%*;

    return 'from other CPUs' if $profile->{name} eq 'generic';
    return $sources[0]       if @sources == 1;
    return ( grep { $_ eq 'measured' } @sources ) ? 'partly measured' : 'modelled';
}

sub profile_entry ( $profile, $i ) {
    my $source = source_of($profile);

    return sprintf qq(    {"%s", costs_%d, %d, %s, "%s"},\n), $profile->{name}, $i,
        scalar $profile->{slots}->@*, $source =~ /modelled|partly/ ? 'true' : 'false', $source;
}

sub cost_array ( $profile, $i ) {
    return "\nstatic const struct cost costs_${i}[] = {\n",
        ( map { cost_entry($_) } $profile->{slots}->@* ), "};\n";
}

sub claim_entries ( $profile, $i ) {
    return map {
        sprintf qq(    {"%s", %d, %d, %d, %d},\n), $_->{vendor} =~ tr/_/ /r,
            $_->@{qw(family from to)}, $i
    } $profile->{cpus}->@*;
}

sub write_file ( $path, @text ) {
    open my $file, '>', $path or die "cannot write $path: $!\n";
    print {$file} @text;
    close $file or die "cannot write $path: $!\n";
    return;
}

die "usage: profiles.pl FOLDER OUTPUT.c DEPFILE\n" if @ARGV != 3;
my ( $folder, $output, $depfile ) = @ARGV;
my @profiles = read_profiles($folder);

$_->{slots} = hash_table( values $_->{rows}->%*, borrowed_rows( $_, $profiles[0] ) ) for @profiles;
write_file(
    $output,
    qq(#include "core/costs.h"\n),
    ( map { cost_array( $profiles[$_], $_ ) } keys @profiles ),
    "\nconst struct profile all_profiles[] = {\n",
    ( map { profile_entry( $profiles[$_], $_ ) } keys @profiles ),
    "    {0},\n};\n\nconst struct cpu_claim all_cpu_claims[] = {\n",
    ( map { claim_entries( $profiles[$_], $_ ) } keys @profiles ),
    "    {.family = 0},\n};\n"
);

# The folder's own time changes when a file is added.
my @inputs = ( $folder, map { $_->{path} } @profiles );
write_file( $depfile, "$output:", ( map { q{ } . s/([ #])/\\$1/gr =~ s/[\$]/\$\$/gr } @inputs ),
    "\n" );
