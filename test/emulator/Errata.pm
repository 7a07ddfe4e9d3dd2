# Finds the instructions in a program that Bochs 2.7 gets wrong, for guest/errata.c to correct.
package Errata;
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(first);

my $MNEMONIC = qr/v?gf2p8affine | sha1rnds4 | (?: vpmultishiftqb | vpbroadcastb ) .* %k/x;

# What their bytes look like. Other bytes match too; only a disassembler can tell.
my $MAP_2  = join q{|}, map { sprintf '\x%x2', $_ } 0 .. 15;
my $MAP_3  = join q{|}, map { sprintf '\x%x3', $_ } 0 .. 15;
my $AFFINE = qr/(?: \x62 (?:$MAP_3) .. | \xc4 (?:$MAP_3) . | \x0f\x3a ) [\xce\xcf]/xs;
my $MASKED = qr/\x62 (?:$MAP_2) . [^\x00\x08\x20\x28\x40\x48] [\x78\x83]/xs;
my $SHA1   = qr/\x0f\x3a\xcc/x;
my $BYTES  = qr/(?= [\x62\xc4\x0f] ) (?: $AFFINE | $MASKED | $SHA1 )/x;

my $LONGEST_INSTRUCTION = 15;

# Disassembling this many bytes takes about as long as starting objdump again.
my $WORTHWHILE_GAP = 32_768;

sub output_of (@command) {
    local $ENV{LC_ALL} = 'C';
    open my $output, '-|', @command or die "cannot run $command[0]: $!\n";
    my @lines = <$output>;
    close $output or die "$command[0] failed\n";
    return @lines;
}

sub code_sections ($path) {
    my @sections;
    for ( grep { /\bCODE\b/x } output_of( qw(objdump --section-headers --wide), $path ) ) {
        my ( $size, $address, undef, $offset ) = map { hex } (split)[ 2 .. 5 ];
        push @sections, { size => $size, address => $address, offset => $offset };
    }
    return @sections;
}

# Disassembling a whole static program takes seconds. Returns the [start, end] of the ranges
# that deserve it, each starting where a function does.
sub suspect_ranges ( $section, $image, $symbols, $bytes ) {
    my $code = substr $image, $section->{offset}, $section->{size};
    my @ranges;
    while ( $code =~ /(?= $bytes )/gx ) {
        my $address = $section->{address} + pos $code;
        if ( !@ranges || $address > $ranges[-1][1] + $WORTHWHILE_GAP ) {
            my $function = first { $_ <= $address && $_ >= $section->{address} } $symbols->@*;
            push @ranges, [ $function // $section->{address} ];
        }
        $ranges[-1][1] = $address + $LONGEST_INSTRUCTION;
    }
    return @ranges;
}

# Returns a list of pairs: an instruction's address, and its length. Other instructions can be
# asked for, by how their bytes start and by their text.
sub find_instructions ( $path, $image, $start = $BYTES, $text = $MNEMONIC ) {
    my @symbols = map { /\A (\w+) [ ] [tT] [ ]/x ? hex $1 : () }
      output_of( qw(nm --quiet --numeric-sort --reverse-sort), $path );
    my %length_at;
    for my $range ( map { suspect_ranges( $_, $image, \@symbols, $start ) } code_sections($path) ) {
        my @limits = ( "--start-address=$range->[0]", "--stop-address=$range->[1]" );
        for ( output_of( qw(objdump --disassemble --insn-width=15), @limits, $path ) ) {
            my ( $address, $bytes ) = /\A \s* (\w+): \t ([^\t]+) \t $text/x or next;
            $length_at{ hex $address } = () = $bytes =~ /\w\w/gx;
        }
    }
    return map { ( $_, $length_at{$_} ) } sort { $a <=> $b } keys %length_at;
}

1;
