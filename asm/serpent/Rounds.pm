# Serpent's rounds on sets of four words. A word is a scalar, or a vector that holds the same word
# of several blocks, so one description serves every kernel.
package serpent::Rounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(min);

use PerlAsm;
use PerlAsm::BitSlice::SBox qw(%GATES);
use serpent::SBoxes;

our @EXPORT_OK = qw(substitute substitute_in_round mix unmix key_corrections crypt_sets);

my $WORD = 0xffffffff;

# These two also work on plain numbers, for key_corrections, and on a serpent::SpreadWord.
sub _rotate ( $word, $count ) {
    return ( $word << $count | $word >> 32 - $count ) & $WORD if !ref $word;
    return $word->rotated_left($count)                        if $word->can('rotated_left');
    return rotate_left( $word, $count )                       if $word->is_scalar;
    return rotate_lanes_left( $word, $count );
}

sub _shift ( $word, $count ) {
    return $word << $count & $WORD     if !ref $word;
    return $word->shifted_left($count) if $word->can('shifted_left');
    return $word->is_scalar ? $word << $count : pslld( $word, $count );
}

sub substitute ( $name, @words ) {
    return serpent::SBoxes::circuit( $name, 'binary' )->apply( \%GATES, @words );
}

# Without vpternlog an inversion costs an instruction, so the round keys make up for its lack.
sub substitute_in_round ( $name, @words ) {
    return serpent::SBoxes::circuit( $name, 'ternary' )->apply( \%GATES, @words ) if has('avx512');
    return serpent::SBoxes::circuit( $name, 'binary' )->apply_complemented( \%GATES, @words );
}

# The four words by which an S-box's result is off.
sub _errors_of ($name) {
    my $complemented = serpent::SBoxes::circuit( $name, 'binary' )->complemented;
    return map { $complemented >> $_ & 1 ? $WORD : 0 } 0 .. 3;
}

# In each sum the term that is ready last comes last.
sub mix (@x) {
    ( $x[0], $x[2] ) = ( _rotate( $x[0], 13 ), _rotate( $x[2], 3 ) );
    $x[1] = _rotate( $x[1] ^ $x[2] ^ $x[0],              1 );
    $x[3] = _rotate( $x[3] ^ $x[2] ^ _shift( $x[0], 3 ), 7 );
    $x[0] = _rotate( $x[0] ^ $x[1] ^ $x[3],              5 );
    $x[2] = _rotate( $x[2] ^ $x[3] ^ _shift( $x[1], 7 ), 22 );
    return @x;
}

sub unmix (@x) {
    $x[2] = $x[3] ^ _shift( $x[1], 7 ) ^ _rotate( $x[2], -22 );
    $x[0] = $x[1] ^ $x[3] ^ _rotate( $x[0], -5 );
    $x[3] = _rotate( $x[3], -7 ) ^ $x[2] ^ _shift( $x[0], 3 );
    $x[1] = _rotate( $x[1], -1 ) ^ $x[0] ^ $x[2];
    return _rotate( $x[0], -13 ), $x[1], _rotate( $x[2], -3 ), $x[3];
}

# What to XOR into the schedule for the kernels below AVX-512: each key undoes the inversions left
# by the S-box before it.
sub key_corrections ($direction) {
    my @none = (0) x 4;
    return pack 'V*', ( map { _errors_of( sprintf 's%d-inverse', $_ % 8 ) } 0 .. 31 ), @none
        if $direction eq 'decrypt';
    return pack 'V*', @none, ( map { mix( _errors_of( sprintf 's%d', $_ % 8 ) ) } 0 .. 30 ),
        _errors_of('s7');
}

# Round key $round after the pointer, as four operands.
sub _key ( $keys, $round, $like ) {
    my @words = map { at( $keys, 4 * ( 4 * $round + $_ ) )->aligned } 0 .. 3;
    return @words if $like->is_scalar;
    return map { $_->splat(4) } @words if has('avx');
    return map { pshufd( $words[0], 0x55 * $_ ) } 0 .. 3;
}

sub _lane_key ( $keys, $index ) {
    return map { at( $keys, width() * ( 4 * $index + $_ ) )->aligned } 0 .. 3;
}

# Four ways to order steps over the sets; which is quickest was measured on Zen. Each is given
# the number of sets and of steps, and $run, which takes one set through one step.
sub _in_turn ( $run, $sets, $steps ) {
    for my $step ( grep { $_ % 2 == 0 } 0 .. $steps - 1 ) {
        for my $i ( 0 .. $sets - 1 ) {
            $run->( $i, $_ ) for $step .. min( $step + 1, $steps - 1 );
        }
    }
    return;
}

# Each set is a step behind the one before, so that one's rotations meet another's logic.
sub _staggered ( $run, $sets, $steps ) {
    for my $time ( 0 .. $steps + $sets - 2 ) {
        interleave_each( sub ($i) { $run->( $i, $time - $i ) },
            grep { $_ <= $time && $time - $_ < $steps } 0 .. $sets - 1 );
    }
    return;
}

# A set's mixing waits for the next set's S-box. Three sets have no registers for both at once.
sub _lagging ( $run, $sets, $steps ) {
    my @pending;
    for my $step ( grep { $_ % 2 == 0 } 0 .. $steps - 1 ) {
        for my $i ( 0 .. $sets - 1 ) {
            $run->( $i, $step );
            $run->( splice @pending )    if @pending;
            @pending = ( $i, $step + 1 ) if $step + 1 < $steps;
        }
    }
    return;
}

# Many sets, which only AVX-512 has room for, are each a few instructions behind the one before.
sub _closely_staggered ( $run, $sets, $steps ) {
    return stagger( 4, sub ($i) { $run->( $i, $_ ) for 0 .. $steps - 1 }, 0 .. $sets - 1 );
}

sub _order_for ( $forward, $sets ) {
    return \&_closely_staggered if $sets > 3;
    return \&_lagging           if $sets == 3;
    return $forward ? \&_in_turn : \&_staggered;
}

# Returns the sets encrypted or decrypted. With `per_lane`, a round key is four vectors for each set.
sub crypt_sets ( $direction, $keys, $sets, %how ) {
    my @sets    = map { [ $_->@* ] } $sets->@*;
    my $eight   = 32 * ( $how{per_lane} ? @sets * width() : 4 );
    my $forward = $direction eq 'encrypt';
    my $mix     = $forward ? \&mix : \&unmix;
    my $order   = _order_for( $forward, scalar @sets );

    my $add_key = sub ( $i, $round, @words ) {
        my @key
            = $how{per_lane}
            ? _lane_key( $keys, $round * @sets + $i )
            : _key( $keys, $round, $words[0] );
        return map { $words[$_] ^ $key[$_] } 0 .. 3;
    };
    my $whiten
        = sub ($round) { $sets[$_]->@* = $add_key->( $_, $round, $sets[$_]->@* ) for keys @sets };

    # Of a pass's fifteen steps, the even ones are a key and an S-box, and the odd ones mix.
    my $run = sub ( $i, $step ) {
        my ( $round, @x ) = ( $forward ? $step / 2 : 7 - $step / 2, $sets[$i]->@* );
        $sets[$i]->@*
            = $step % 2 ? $mix->(@x)
            : $forward  ? substitute_in_round( "s$round", $add_key->( $i, $round, @x ) )
            :             $add_key->( $i, $round, substitute_in_round( "s$round-inverse", @x ) );
    };

    # Four passes over the eight S-boxes, mixed between passes, with one more key at the far end.
    my $final = $forward ? $keys + 4 * $eight : $keys - $eight;
    if ( !$forward ) {
        $keys += 3 * $eight;
        $whiten->(8);
    }
    do_while(
        [ \$keys, \@sets ],
        sub {
            $order->( $run, scalar @sets, 15 );
            $keys += $forward ? $eight : -$eight;
            branch( $keys != $final, [ \@sets ], sub { $run->( $_, 1 ) for keys @sets } );
            return $keys != $final;
        }
    );
    $whiten->(0) if $forward;
    return @sets;
}

1;
