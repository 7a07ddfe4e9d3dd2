# Prints a generator's assembly with a plain read at both ends of every masked access, so that one
# which reaches into a guard page faults. Prints nothing if there is none. Usage: probe_masks.pl FILE
use v5.32;
use warnings;
use experimental 'signatures';

# No kernel uses k0, and neither instruction changes a flag.
sub probed ($line) {
    my ( $size, $address ) = $line =~ /([xyz])mmword[ ]ptr[ ]\[(r(?!ip|sp)[^\]]*)\]/xms;
    return $line if !$size || $line !~ /[{]k\d[}]/xms;
    return (
        map {"\tkmovb k0, byte ptr [$address+$_]\n"} 0,
        { x => 15, y => 31, z => 63 }->{$size}
        ),
        "\tkxorw k0, k0, k0\n", $line;
}

my @lines  = <<>>;
my @probed = map { probed($_) } @lines;
print @probed > @lines ? @probed : qq{.section .note.GNU-stack,"",\@progbits\n}
    or die "cannot print: $!\n";
