# Prints the module Offsets, with offset_of($struct, $member) and size_of($struct).
# Usage: offsets.pl ASSEMBLY_OF_OFFSETS_C
use v5.32;
use warnings;
use experimental 'signatures';

my $numbers = q{};
while ( my $line = <<>> ) {
    $numbers .= "    '$1' => $2,\n" if $line =~ /"layout[ ](\S+)[ ](\d+)"/xms;
}

printf <<'MODULE', $numbers or die "cannot print: $!\n";
# Written by asm/kernels/offsets.pl.
package Offsets;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';

our @EXPORT = qw(offset_of size_of);

my %%NUMBERS = (
%s);

sub size_of ($name) { return $NUMBERS{$name} // croak "asm/kernels/offsets.c does not list $name" }
sub offset_of ( $struct, $member ) { return size_of("$struct.$member") }

1;
MODULE
