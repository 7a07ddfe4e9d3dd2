# FL on the halves of a misty_family::PairedUnit, with the left word in the low 16 bits.
#
# Under a given key FL is affine, so its two steps become one: a constant, and each way in which a
# word moves, under a mask. Both ciphers' functions take the `keys` for AND and OR, each a key_word,
# and may take two lists of key_words, which they add to the result's words at no cost.
package misty_family::PairedFL;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use misty_family::PairedKeys qw(both_words sum_of_words);

our @EXPORT_OK = qw(misty1_fl kasumi_fl);

# An operand from `sub ($for_and, $for_or)`, which returns its left and right words.
sub _operand ( $unit, $keys, $words, @added ) {
    my $pair = sub ($schedule) {
        my @pair = $words->( map { $_->($schedule) } $keys->@* );
        return map { sum_of_words( $schedule, $pair[$_], ( $added[$_] // [] )->@* ) } 0, 1;
    };
    return $unit->derived_pair($pair);
}

sub _mixed ( $half, $own, $swapped, $rest ) {
    my $other = rotate_lanes_left( $half, 16 );
    return unfused( unfused( $half & $own ^ load($rest) ) ^ $other & $swapped );
}

# What each word keeps of itself, and takes of the other.
sub _misty1_masks ( $direction, $for_and, $for_or ) {
    my @own = ( ~$for_and | $for_or, both_words(0xffff) );
    return [ $direction eq 'encrypt' ? @own : reverse @own ], [ ~$for_or, $for_and ];
}

# With `words`, of what fi_pair returns: those, joined, and $half. Joining them then takes no time.
sub misty1_fl ( $unit, $direction, $half, %how ) {
    my $masks = sub ($pick) {
        _operand( $unit, $how{keys},
            sub (@keys) { $pick->( _misty1_masks( $direction, @keys ) ) } );
    };
    my $constant = sub ( $for_and, $for_or ) {
        return $for_or, $direction eq 'encrypt' ? 0 : $for_and & $for_or;
    };
    $half = _mixed(
        $half,
        $masks->( sub ( $own, $ ) { $own->@* } ),
        $masks->( sub ( $,    $swapped ) { $swapped->@* } ),
        _operand( $unit, $how{keys}, $constant, ( $how{added} // [] )->@* )
    );
    return $half if !$how{words};
    return _mixed(
        $how{words},
        $masks->( sub ( $own, $swapped ) { return $swapped->[0] ^ $own->[0], $own->[1] } ),
        $masks->( sub ( $own, $swapped ) { return $swapped->[0], $swapped->[1] ^ $own->[1] } ),
        $half
    );
}

# It adds any `target` too. The other word comes rotated by a bit, which is one rotation of the half
# for bit 0 and another for the rest. The left word also comes back to itself, rotated twice.
sub kasumi_fl ( $unit, $half, %how ) {
    my $operand = sub ( $words, @added ) { _operand( $unit, $how{keys}, $words, @added ) };
    my $across  = sub ($bits) {
        $operand->(
            sub ( $for_and, $for_or ) {
                map { $_ & both_words($bits) } ~$for_or, $for_and;
            }
        );
    };
    my $back
        = $operand->( sub ( $for_and, $for_or ) { return rotate_left( $for_and, 1 ) & ~$for_or, 0 }
        );
    my $constant
        = $operand->( sub ( $, $for_or ) { return $for_or, 0 }, ( $how{added} // [] )->@* );

    my @moved = map { rotate_lanes_left( $half, $_->@* ) } [17], [1], [ 2, 2 ];
    my $sum   = unfused( xor_all( $half, $how{target} // (), $constant ) );
    my @terms = map { unfused($_) } $sum ^ $moved[0] & $across->(0xfffe), $moved[1] & $across->(1),
        $moved[2] & $back;
    return unfused( $terms[0] ^ ( $terms[1] ^ $terms[2] ) );
}

1;
