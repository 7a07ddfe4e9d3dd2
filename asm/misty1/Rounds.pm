# MISTY1 (RFC 2994) on the words of a misty_family::Unit. Rounds and key words are counted from 0.
package misty1::Rounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use misty1::SBoxes;

our @EXPORT_OK = qw(misty1 fl fl_keys);

# What FL ANDs and ORs with the left half (0) or the right (1), in one of its five layers. $holder
# is a unit or a misty_family::SlicedKeys.
sub fl_keys ( $holder, $layer, $half ) {
    return $half == 0
        ? ( $holder->key($layer), $holder->derived_key( $layer + 6 ) )
        : ( $holder->derived_key( $layer + 2 ), $holder->key( $layer + 4 ) );
}

sub fl ( $direction, $half, $for_and, $for_or ) {
    my ( $high, $low ) = @$half;
    $low  ^= $high & $for_and if $direction eq 'encrypt';
    $high ^= $low | $for_or;
    $low  ^= $high & $for_and if $direction eq 'decrypt';
    return [ $high, $low ];
}

# Each step changes a block's two halves in place.
sub _steps ( $unit, $direction ) {
    my $fl_layer = sub ($layer) {
        sub ($halves) {
            $halves->[$_] = fl( $direction, $halves->[$_], fl_keys( $unit, $layer, $_ ) ) for 0, 1;
        };
    };
    my $fo_round = sub ($round) {
        my $from = $round % 2;
        sub ($halves) {
            $halves->[ 1 - $from ] = $unit->fo( $round, $halves->@[ $from, 1 - $from ] );
        };
    };
    my @steps = (
        ( map { ( $fl_layer->($_), $fo_round->( 2 * $_ ), $fo_round->( 2 * $_ + 1 ) ) } 0 .. 3 ),
        $fl_layer->(4), sub ($halves) { @$halves = reverse @$halves },
    );
    return $direction eq 'encrypt' ? @steps : reverse @steps;
}

sub _paired_fl_layer ( $unit, $direction, $layer, $halves ) {
    my @for_and = ( [ 'key',     $layer ], [ 'derived', $layer + 2 ] );
    my @for_or  = ( [ 'derived', $layer + 6 ], [ 'key', $layer + 4 ] );
    for my $side ( 0, 1 ) {
        my $half = $halves->[$side];
        $half = $unit->fl_and( $half, 0, $for_and[$side]->@* ) if $direction eq 'encrypt';
        $half = $unit->fl_or( $half, 0, $for_or[$side] );
        $half = $unit->fl_and( $half, 0, $for_and[$side]->@* ) if $direction eq 'decrypt';
        $halves->[$side] = $half;
    }
    return;
}

# A layer of FL and the two FOs that follow it in this direction.
sub _paired_step ( $unit, $direction, $layer ) {
    my $from   = $direction eq 'encrypt'       ? 0          : 1;
    my @rounds = map { 2 * $layer + $_ } $from ? ( -1, -2 ) : ( 0, 1 );
    return sub ($halves) {
        _paired_fl_layer( $unit, $direction, $layer, $halves );
        $halves->@[ 1 - $from, $from ]
            = $unit->fo_rounds( \@rounds, $halves->@[ $from, 1 - $from, $from ] );
    };
}

# The steps on a misty_family::PairedUnit: the first, a list of like ones, and the last.
sub _paired_steps ( $unit, $direction ) {
    my @layers  = $direction eq 'encrypt' ? 0 .. 4 : reverse 0 .. 4;
    my $opening = sub ($halves) { $halves->@* = reverse $halves->@* if $direction eq 'decrypt' };
    my $closing = sub ($halves) {
        _paired_fl_layer( $unit, $direction, $layers[4], $halves );
        $halves->@* = reverse $halves->@* if $direction eq 'encrypt';
    };
    return $opening, [ map { _paired_step( $unit, $direction, $_ ) } @layers[ 0 .. 3 ] ], $closing;
}

# `ko` and `ki` say which words of K and K' a round takes, counted from its own number.
sub misty1 () {
    return {
        name          => 'misty1',
        sboxes        => misty1::SBoxes::sboxes(),
        has_second_s7 => 0,
        ko            => [ map { { word => $_, rotation => 0 } } 0, 2, 7, 4 ],
        ki            => [ 5, 1, 3 ],
        steps         => \&_steps,
        paired_steps  => \&_paired_steps,
    };
}

1;
