# Twofish's network around its function g. A "set" is an array of four words: scalars for one
# block, or vectors for as many blocks as they have elements.
#
# A kernel brings its own g: a sub that takes the keys and pairs of a word and the bytes by which
# to rotate it left first, and returns a word for each pair.
package twofish::Rounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use twofish::Layout qw(subkey_at);

our @EXPORT_OK = qw(whitening_keys each_round);

my $ROUNDS = 16;

# The numbers of the first subkeys for the input and for the output.
sub whitening_keys ($direction) { return $direction eq 'encrypt' ? ( 0, 4 ) : ( 4, 0 ) }

# Calls $round with the memory of each round's two subkeys, less the first $done rounds. Given
# variables to carry, it makes a loop; otherwise it unrolls.
sub each_round ( $direction, $keys, $done, $round, $carried = undef ) {
    my ( $first, $step ) = $direction eq 'encrypt' ? ( 8, 2 ) : ( 6 + 2 * $ROUNDS, -2 );
    if ( !$carried ) {
        $round->( subkey_at( $keys, $first + $step * $_ ) ) for $done .. $ROUNDS - 1;
        return;
    }
    my $pointer = address_of( subkey_at( $keys, $first + $step * $done ) );
    my $pass    = sub {
        $round->( at($pointer) );
        $pointer += 4 * $step;
    };
    return repeat( $ROUNDS - $done, [ \$pointer, $carried->@* ], $pass );
}

sub _subkey ( $like, $memory, $number ) {
    my $place = $memory->plus( 4 * $number );
    return $like->is_scalar ? $place : $place->splat(4);
}

sub _rotate ( $word, $count ) {
    return rotate_left( $word, $count ) if $word->is_scalar;
    return rotate_lanes_left( $word, $count );
}

# The pseudo-Hadamard transform and the subkeys. With lea, scalars do it in two steps.
sub _f ( $subkeys, $t0, $t1 ) {
    my @keys = map { _subkey( $t0, $subkeys, $_ ) } 0, 1;
    return $t0 + $keys[0] + $t1, address_of( at( $t0 + $keys[1], 0, $t1, 2 ), 4 )
        if $t0->is_scalar;
    my $sum = paddd( $t0, $t1 );
    return paddd( $sum, $keys[0] ), paddd( paddd( $t1, $keys[1] ), $sum );
}

# The rest of a round, given both results of g. The halves change places.
sub _finish_round ( $direction, $subkeys, $words, @t ) {
    my ( $after, $before ) = $direction eq 'encrypt' ? ( 0, 1 ) : ( 1, 0 );
    my @written = $words->@[ 2, 3 ];

    $written[$before] = _rotate( $written[$before], 1 );
    my @f = _f( $subkeys, @t );
    $written[$_] ^= $f[$_] for 0, 1;
    $written[$after] = _rotate( $written[$after], 31 );
    $words->@* = ( @written, $words->@[ 0, 1 ] );
    return;
}

sub _whitened ( $keys, $first, @words ) {
    return map { $words[$_] ^ _subkey( $words[$_], subkey_at( $keys, $first ), $_ ) } keys @words;
}

# Takes `g`; `together`, if g is to get the words of all sets at once; and, for twofish::Sets, a
# `name`.
sub new ( $package, %parts ) { return bless {%parts}, $package }

# One round, or what is left of it if g of the first words is known.
sub _round ( $self, $how, $sets, $known = undef ) {
    my ( $direction, $keys, $subkeys ) = $how->@*;
    for my $group ( $self->{together} ? $sets : map { [$_] } $sets->@* ) {
        my @pairs = map { [ $_->[1], 1 ] } $group->@*;
        unshift @pairs, map { [ $_->[0], 0 ] } $group->@* if !$known;
        my @t = ( $known ? ($known) x $group->@* : (), $self->{g}->( $keys, @pairs ) );
        _finish_round( $direction, $subkeys, $group->[$_], @t[ $_, $_ + $group->@* ] )
            for keys $group->@*;
    }
    return;
}

sub _rounds_and_exit ( $self, $direction, $keys, $done, @sets ) {
    each_round(
        $direction, $keys, $done,
        sub ($subkeys) { $self->_round( [ $direction, $keys, $subkeys ], \@sets ) },
        $sets[0][0]->is_scalar ? undef : [ \@sets ]
    );
    my ( undef, $exit ) = whitening_keys($direction);
    return map { [ _whitened( $keys, $exit, $_->@[ 2, 3, 0, 1 ] ) ] } @sets;
}

sub crypt_sets ( $self, $direction, $keys, @sets ) {
    my ($entry) = whitening_keys($direction);
    return $self->_rounds_and_exit( $direction, $keys, 0,
        map { [ _whitened( $keys, $entry, $_->@* ) ] } @sets );
}

# Counter blocks differ only in their last word, which the first three uses of g do not see. This
# takes the other words, and returns the five that counter_sets needs of them.
sub counter_prefix ( $self, $keys, @fixed ) {
    my @words = _whitened( $keys, 0, @fixed );
    my @f     = _f( subkey_at( $keys, 8 ), $self->{g}->( $keys, map { [ $words[$_], $_ ] } 0, 1 ) );
    $words[2] = _rotate( $words[2] ^ $f[0], 31 );
    return @words, $f[1], $self->{g}->( $keys, [ $words[2], 0 ] );
}

# Encrypts a set for each of @last_words.
sub counter_sets ( $self, $keys, $prefix, @last_words ) {
    my ( $f1, $known ) = $prefix->@[ 3, 4 ];
    my @sets = map { [ $prefix->[2], _rotate( $_, 1 ) ^ $f1, $prefix->@[ 0, 1 ] ] }
        map { _whitened( $keys, 3, $_ ) } @last_words;
    $self->_round( [ 'encrypt', $keys, subkey_at( $keys, 10 ) ], \@sets, $known );
    return $self->_rounds_and_exit( 'encrypt', $keys, 2, @sets );
}

1;
