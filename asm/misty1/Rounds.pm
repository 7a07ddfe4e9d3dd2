# MISTY1 (RFC 2994) on the words of a misty_family::Unit. Rounds and key words are counted from 0.
package misty1::Rounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use misty1::SBoxes;
use misty_family::PairedFL   qw(misty1_fl);
use misty_family::PairedKeys qw(key_word);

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

# The half that FO reads next in this direction, and the two rounds that follow a layer, if any.
sub _source_side ($direction) { return $direction eq 'encrypt' ? 0 : 1 }

sub _rounds_after ( $direction, $layer ) {
    return grep { $_ >= 0 && $_ < 8 }
        map { 2 * $layer + $_ } $direction eq 'encrypt' ? ( 0, 1 ) : ( -1, -2 );
}

# That half gains the next round's opening keys, and may lack @words as yet.
sub _paired_fl_layer ( $unit, $direction, $layer, $halves, @words ) {
    my @keys = (
        [ key_word( 'key',     $layer ),     key_word( 'derived', $layer + 6 ) ],
        [ key_word( 'derived', $layer + 2 ), key_word( 'key',     $layer + 4 ) ]
    );
    my ($next)     = _rounds_after( $direction, $layer );
    my %for_source = ( words => $words[0], added => [ $unit->opening_keys($next) ] );
    my $from       = _source_side($direction);
    for my $side ( 1 - $from, $from ) {
        $halves->[$side] = misty1_fl(
            $unit, $direction, $halves->[$side],
            keys => $keys[$side],
            $side == $from ? %for_source : ()
        );
    }
    return;
}

# The two FOs that follow a layer of FL in this direction, and the next layer.
sub _paired_step ( $unit, $direction, $layer, $next_layer ) {
    my $from   = _source_side($direction);
    my @rounds = _rounds_after( $direction, $layer );
    return sub ($halves) {
        my $source = $unit->without_opening_keys( $rounds[0], $halves->[$from] );
        ( $halves->[ 1 - $from ], my $words, $halves->[$from] )
            = $unit->fo_rounds( \@rounds, $halves->@[ $from, 1 - $from ], $source );
        _paired_fl_layer( $unit, $direction, $next_layer, $halves, $words );
    };
}

# The steps on a misty_family::PairedUnit: the first, a list of like ones, and the last.
sub _paired_steps ( $unit, $direction ) {
    my @layers  = $direction eq 'encrypt' ? 0 .. 4 : reverse 0 .. 4;
    my $opening = sub ($halves) {
        $halves->@* = reverse $halves->@* if $direction eq 'decrypt';
        _paired_fl_layer( $unit, $direction, $layers[0], $halves );
    };
    my $closing = sub ($halves) { $halves->@* = reverse $halves->@* if $direction eq 'encrypt' };
    return $opening, [ map { _paired_step( $unit, $direction, @layers[ $_, $_ + 1 ] ) } 0 .. 3 ],
        $closing;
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
