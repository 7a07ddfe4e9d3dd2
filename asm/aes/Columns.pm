# MixColumns and its inverse, for any form of the state.
#
# A form is three functions: sum($x, $y); doubled($x), in the field; and rotated($x, $rows), whose
# row r is row r + $rows of $x.
package aes::Columns;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

our @EXPORT_OK = qw(mix_columns sliced_form);

my $POLYNOMIAL = 0x1b;

# 2a + 3b + c + d, where b, c and d are the rows below a.
sub _mixed ( $state, $sum, $doubled, $rotated ) {
    my $below = $rotated->( $state, 1 );
    my $pairs = $sum->( $state, $below );
    return $sum->( $sum->( $below, $rotated->( $pairs, 2 ) ), $doubled->($pairs) );
}

# 14a + 11b + 13c + 9d = (5a + 4c) + (11a + 9c) + (11b + 9d), which takes only two rotations.
sub _unmixed ( $state, $sum, $doubled, $rotated ) {
    my $opposites = $sum->( $state,     $rotated->( $state, 2 ) );
    my $five_four = $sum->( $state,     $doubled->( $doubled->($opposites) ) );
    my $eleven    = $sum->( $opposites, $doubled->($five_four) );
    return $sum->( $sum->( $five_four, $eleven ), $rotated->( $eleven, 1 ) );
}

sub mix_columns ( $direction, $form, $state ) {
    my $mix = $direction eq 'encrypt' ? \&_mixed : \&_unmixed;
    return $mix->( $state, $form->@{qw(sum doubled rotated)} );
}

sub _on_demand ($plane_of) {
    my @planes;
    return sub ($bit) { $planes[$bit] //= $plane_of->($bit) };
}

# The form in which a state is a function from a bit's number to its plane, given how to XOR and
# rotate planes. Each is computed when first asked for, so that few are live at once.
sub sliced_form ( $xor, $rotate ) {
    my $doubled_plane = sub ( $x, $bit ) {
        return $x->(7) if $bit == 0;
        return $POLYNOMIAL >> $bit & 1 ? $xor->( $x->( $bit - 1 ), $x->(7) ) : $x->( $bit - 1 );
    };
    return {
        sum => sub ( $x, $y ) {
            _on_demand( sub ($bit) { $xor->( $x->($bit), $y->($bit) ) } );
        },
        doubled => sub ($x) {
            _on_demand( sub ($bit) { $doubled_plane->( $x, $bit ) } );
        },
        rotated => sub ( $x, $rows ) {
            _on_demand( sub ($bit) { $rotate->( $x->($bit), $rows ) } );
        },
    };
}

1;
