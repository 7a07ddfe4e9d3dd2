# The layout of a round key in a struct des_schedule, and of a half block that E has expanded.
package des::Schedule;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use des::Standard qw(box_input);

our @EXPORT_OK = qw(box_byte boxes_by_byte expand_half);

# The byte of a round key, or of an expanded half, that holds a box's six bits.
sub box_byte ($box) { return ( $box % 2 ? 3 : 7 ) - ( $box >> 1 ) }

sub boxes_by_byte () {
    my @boxes = sort { box_byte($a) <=> box_byte($b) } 0 .. 7;
    return @boxes;
}

# The expanded half in which just the given bits of the half are set.
sub expand_half (@numbers) {
    my %is_set   = map { $_ => 1 } @numbers;
    my $expanded = 0;
    for my $box ( 0 .. 7 ) {
        $expanded |= 1 << 8 * box_byte($box) + $_
            for grep { $is_set{ box_input( $box, $_ ) } } 0 .. 5;
    }
    return $expanded;
}

1;
