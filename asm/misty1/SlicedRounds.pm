# MISTY1 on slices. The code is one round in a loop.
package misty1::SlicedRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::BitSlice;
use misty1::Rounds         qw(misty1 fl fl_keys);
use misty_family::SlicedFO qw(words_of fo_workspace sliced_fo unrolled_fo);

our @EXPORT_OK = qw(sliced_rounds result_places);

# Either direction ends by swapping the halves, which is left to the caller.
sub result_places () {
    return [ map { $_ ^ 32 } 0 .. 63 ];
}

# Outside FI each bit of a word stands alone, so a change takes a bit's number and that bit of the
# two words, and returns the new two.
sub _change_bit ( $half, $bit, @changes ) {
    my @words = words_of($half);
    my $pair  = [ map { load( $_->[$bit] ) } @words ];
    $pair = $_->( $bit, $pair ) for @changes;
    store( $words[$_][$bit], $pair->[$_] ) for 0, 1;
    return;
}

sub _change_half ( $half, @changes ) {
    _change_bit( $half, $_, @changes ) for 0 .. 15;
    return;
}

# $keys are counted from the layer's number.
sub _by_fl ( $direction, $keys, $half_number ) {
    my ( $for_and, $for_or ) = fl_keys( $keys, 0, $half_number );
    return sub ( $bit, $pair ) { fl( $direction, $pair, $for_and->[$bit], $for_or->[$bit] ) };
}

# Adds FO of the source to the target, and then makes the changes, if any, to the target and the
# source. Without AVX-512, FO is at $work already. $keys are counted from the round's number.
sub _add_fo ( $keys, $work, $source, $target, @changes ) {
    my $last_ko = $keys->key( misty1()->{ko}[3]{word} );
    my $take    = sub ( $bit, $fo ) {
        my $add
            = sub ( $, $pair ) { [ $pair->[0] ^ $fo->[0] ^ $last_ko->[$bit], $pair->[1] ^ $fo->[1] ] };
        _change_bit( $target, $bit, $add, $changes[0] // () );
        _change_bit( $source, $bit, $changes[1] ) if @changes;
    };
    return unrolled_fo( misty1(), $keys, $source, $work, $take ) if has('avx512');
    my ( $high, $low ) = words_of($work);
    $take->( $_, [ $high->[$_], $low->[$_] ] ) for 0 .. 15;
    return;
}

# Encrypts or decrypts the 64 slices that a scalar points to, leaving them in result_places. $keys
# is a misty_family::SlicedKeys.
sub sliced_rounds ( $direction, $keys, $slices ) {
    my $encrypts = $direction eq 'encrypt';
    my $work     = fo_workspace();
    my $round    = scalar_constant( $encrypts ? 0 : 7 );
    my ( $source, $target ) = ( $slices + 32 * width(), $slices );

    # The half, 0 for the left, that the round after a layer of FL reads, and the other.
    my ( $leading, $trailing ) = $encrypts ? ( 0, 1 ) : ( 1, 0 );
    my $first_keys = $keys->from( $encrypts ? 0 : 4 );
    _change_half( $source, _by_fl( $direction, $first_keys, $leading ) );
    _change_half( $target, _by_fl( $direction, $first_keys, $trailing ) );

    my $one_round = sub {
        sliced_fo( misty1(), $keys->from($round), $source, $work ) if !has('avx512');
        my $add
            = sub (@changes) { _add_fo( $keys->from($round), $work, $source, $target, @changes ) };
        my $boundary    = $encrypts ? $round + 1 : $round;  # the rounds above where the data now is
        my $add_with_fl = sub {
            my $layer_keys = $keys->from( $boundary >> 1 );
            $add->( map { _by_fl( $direction, $layer_keys, $_ ) } $leading, $trailing );
        };
        branch( no_bits( $boundary, 1 ), [], $add_with_fl, $add );
        ( $source, $target ) = ( $target, $source );
        $round += $encrypts ? 1 : -1;
        return $round < 8;
    };
    return do_while( [ \$round, \$source, \$target ], $one_round );
}

1;
