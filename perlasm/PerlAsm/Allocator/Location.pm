# A location is one number for a register, as PerlAsm::Registers has it, or for a stack slot.
# Registers sort first.
package PerlAsm::Allocator::Location;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

our @EXPORT_OK = qw(is_register slot_at slot_offset);

my $FIRST_SLOT = 64;

sub is_register ($location) { return $location < $FIRST_SLOT }
sub slot_at     ($offset)   { return $FIRST_SLOT + $offset }
sub slot_offset ($slot)     { return $slot - $FIRST_SLOT }

1;
