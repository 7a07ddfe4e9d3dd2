# KASUMI on slices. The code is one round in a loop.
package kasumi::SlicedRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use kasumi::Rounds         qw(kasumi);
use misty_family::SlicedFO qw(words_of fo_workspace sliced_fo unrolled_fo);

our @EXPORT_OK = qw(sliced_rounds);

# Gives $put each slice of the half at $target, with that bit of FL of the half at $source.
sub _fl ( $keys, $source, $target, $put ) {
    my ( $high,    $low )    = words_of($source);
    my ( $to_high, $to_low ) = words_of($target);
    my ( $for_and, $for_or ) = ( $keys->key( 0, 1 ), $keys->derived_key(2) );

    my ( $below, $here ) = map { load( $high->[$_] ) } 15, 0;
    for my $bit ( 0 .. 15 ) {
        my $new_low = ( $below & $for_and->[ $bit - 1 ] ) ^ $low->[$bit];
        my $next    = ( $bit + 1 ) % 16;
        ( $below, $here ) = ( $here, load( $high->[$next] ) );
        $put->( $to_low->[$bit],   $new_low );
        $put->( $to_high->[$next], ( $new_low | $for_or->[$bit] ) ^ $here );
    }
    return;
}

sub _add_to_slice ( $slice, $value ) { return store( $slice, $value ^ $slice ) }

sub _add_half ( $source, $target ) {
    my @source = map {@$_} words_of($source);
    _add_to_slice( $_, load( shift @source ) ) for map {@$_} words_of($target);
    return;
}

# One copy of FO serves both kinds of round.
sub _looped_round ( $round, $keys, $work, $source, $target ) {
    branch( no_bits( $round, 1 ), [], sub { _fl( $keys, $source, $work, \&store ) } );
    sliced_fo( kasumi(), $keys, select_if( no_bits( $round, 1 ), $work, $source ), $work );
    return branch(
        no_bits( $round, 1 ),
        [],
        sub { _add_half( $work, $target ) },
        sub { _fl( $keys, $work, $target, \&_add_to_slice ) },
    );
}

sub _unrolled_round ( $round, $keys, $work, $source, $target ) {
    my $fl_first = sub {
        my @words = words_of($target);
        _fl( $keys, $source, $work, \&store );
        unrolled_fo( kasumi(), $keys, $work, $work,
            sub ( $bit, $fo ) { _add_to_slice( $words[$_][$bit], $fo->[$_] ) for 0, 1 } );
    };
    my $fl_last = sub {
        my ( undef, $low ) = words_of($work);
        unrolled_fo( kasumi(), $keys, $source, $work,
            sub ( $bit, $fo ) { store( $low->[$bit], $fo->[1] ) } );
        _fl( $keys, $work, $target, \&_add_to_slice );
    };
    return branch( no_bits( $round, 1 ), [], $fl_first, $fl_last );
}

# Encrypts or decrypts, in place, the 64 slices that a scalar points to. $keys is a
# misty_family::SlicedKeys.
sub sliced_rounds ( $direction, $keys, $slices ) {
    my $work  = fo_workspace();
    my $round = scalar_constant( $direction eq 'encrypt' ? 0 : 7 );
    my ( $source, $target ) = ( $slices + 32 * width(), $slices );
    ( $source, $target ) = ( $target, $source ) if $direction eq 'decrypt';

    my $one_round = sub {
        ( has('avx512') ? \&_unrolled_round : \&_looped_round )
            ->( $round, $keys->from($round), $work, $source, $target );
        ( $source, $target ) = ( $target, $source );
        $round += $direction eq 'encrypt' ? 1 : -1;
        return $round < 8;
    };
    return do_while( [ \$round, \$source, \$target ], $one_round );
}

1;
