# KASUMI (3GPP TS 35.202) on the words of a misty_family::Unit. Rounds and key words count from 0.
package kasumi::Rounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use kasumi::SBoxes;
use misty_family::PairedFL   qw(kasumi_fl);
use misty_family::PairedKeys qw(key_word);
use misty_family::PairedUnit qw(joined);

our @EXPORT_OK = qw(kasumi);

# Returns FL($source), XOR $target if there is one.
sub _fl ( $unit, $round, $source, $target = undef ) {
    my ( $high, $low ) = @$source;
    $low  ^= $unit->rotate( $high & $unit->key( $round, 1 ) );
    $high ^= $target->[0] if $target;
    $high ^= $unit->rotate( $low | $unit->derived_key( $round + 2 ) );
    $low  ^= $target->[1] if $target;
    return [ $high, $low ];
}

sub _round ( $unit, $round, $halves ) {
    my ( $upper, $lower ) = @$halves;
    if ( $round % 2 == 0 ) {
        $halves->[1] = $unit->fo( $round, _fl( $unit, $round, $upper ), $lower );
    }
    else {
        $halves->[0] = _fl( $unit, $round, $unit->fo( $round, $lower ), $upper );
    }
    return;
}

# Each step changes a block's two halves in place.
sub _steps ( $unit, $direction ) {
    my @steps;
    for my $round ( 0 .. 7 ) {
        push @steps, sub ($halves) { _round( $unit, $round, $halves ) };
    }
    return $direction eq 'encrypt' ? @steps : reverse @steps;
}

sub _paired_fl ( $unit, $round, $half, %more ) {
    my @keys = ( key_word( 'by1', $round, 1 ), key_word( 'derived', $round + 2, 1 ) );
    return kasumi_fl( $unit, $half, keys => \@keys, %more );
}

# An even round, and the odd one after it if any: no FL parts their FOs.
sub _paired_step ( $unit, @rounds ) {
    return sub ($halves) {
        my ( $upper, $lower ) = $halves->@*;
        my $keyed = _paired_fl( $unit, $rounds[0], $upper,
            added => [ $unit->opening_keys( $rounds[0] ) ] );
        ( $halves->[1], my @output ) = $unit->fo_rounds( \@rounds, $keyed, $lower );
        $halves->[0] = _paired_fl( $unit, $rounds[1], joined(@output), target => $upper )
            if @output;
    };
}

# The steps on a misty_family::PairedUnit: the first, a list of like ones, and the last.
sub _paired_steps ( $unit, $direction ) {
    my $nothing = sub ($) { };
    return $nothing, [ map { _paired_step( $unit, $_, $_ + 1 ) } 0, 2, 4, 6 ], $nothing
        if $direction eq 'encrypt';
    my $opening = sub ($halves) {
        my $keyed  = $halves->[1] ^ $unit->key_pair( $unit->opening_keys(7) );
        my $output = $unit->fo_rounds( [7], $keyed, zero() );
        $halves->[0] = _paired_fl( $unit, 7, $output, target => $halves->[0] );
    };
    return $opening, [ map { _paired_step( $unit, $_, $_ - 1 ) } 6, 4, 2 ],
        _paired_step( $unit, 0 );
}

# `ko` and `ki` say which words of K and K' a round takes, counted from its own number.
sub kasumi () {
    return {
        name          => 'kasumi',
        sboxes        => kasumi::SBoxes::sboxes(),
        has_second_s7 => 1,
        ko            => [
            { word => 1, rotation => 5 },
            { word => 5, rotation => 8 },
            { word => 6, rotation => 13 },
        ],
        ki           => [ 4, 3, 7 ],
        steps        => \&_steps,
        paired_steps => \&_paired_steps,
    };
}

1;
