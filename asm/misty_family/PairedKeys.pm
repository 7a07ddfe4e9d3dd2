# The key's form for a misty_family::PairedUnit: pairs of words, each made from the schedule by a
# sub. A word is in both halves of a 4-byte scalar until it is paired.
package misty_family::PairedKeys;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use misty_family::Unit qw(schedule_word);

our @EXPORT_OK = qw(both_words key_word sum_of_words write_pairs);

sub _signed ($number) { return unpack 'l', pack 'L', $number }

sub both_words ($bits) { return _signed( 0x10001 * $bits ) }

# A sub that gives word $index of the schedule's $list, rotated left and then masked.
sub key_word ( $list, $index, $rotation = 0, $mask = 0xffff ) {
    return sub ($schedule) {
        my $word = load_scalar( schedule_word( $schedule, $list, $index ), 4 );
        $word = rotate_left( $word, $rotation % 16 ) if $rotation % 16;
        return $mask == 0xffff ? $word : $word & both_words($mask);
    };
}

# The XOR of a scalar or a number, and of key_words.
sub sum_of_words ( $schedule, $first, @words ) {
    return xor_all( !ref $first && !$first && @words ? () : $first,
        map { $_->($schedule) } @words );
}

sub _in_place ( $word, $place ) {
    return $word & _signed( 0xffff << 16 * $place ) if ref $word;
    return $word ? scalar_constant( ( $word & 0xffff ) << 16 * $place, 4 ) : ();
}

sub write_pairs ( $pairs, $form, $schedule ) {
    for my $slot ( keys $pairs->@* ) {
        my @words = $pairs->[$slot]->($schedule);
        store( at( $form, 4 * $slot ),
            xor_all( map { _in_place( $words[$_], $_ ) } 0, 1 ) // scalar_constant( 0, 4 ) );
    }
    return;
}

1;
