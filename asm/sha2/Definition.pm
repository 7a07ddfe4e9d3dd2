# SHA-256 and SHA-512 as FIPS 180-4 defines them, by the size of their words.
package sha2::Definition;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(all);
use Math::BigInt;

use PerlAsm;

our @EXPORT_OK = qw(variant round_constants add_words small_sigma);

my %VARIANTS = (
    4 => {
        rounds       => 64,
        digest_sizes => [ 32, 28 ],
        big          => [ [ 2, 13, 22 ], [ 6,  11, 25 ] ],
        small        => [ [ 7, 18, 3 ],  [ 17, 19, 10 ] ]
    },
    8 => {
        rounds       => 80,
        digest_sizes => [ 64, 48, 32, 28 ],
        big          => [ [ 28, 34, 39 ], [ 14, 18, 41 ] ],
        small        => [ [ 1, 8, 7 ], [ 19, 61, 6 ] ]
    },
);

# The number of rounds, the digests' bytes, and the rotations and shifts of the big and small sigmas.
sub variant ($word_bytes) { return $VARIANTS{$word_bytes} }

sub _is_prime ($number) {
    return all { $number % $_ } 2 .. sqrt $number;
}

# The fractions of the first primes' cube roots, each packed as a little-endian word.
sub round_constants ($word_bytes) {
    state @fractions = map { substr Math::BigInt->new($_)->blsft(192)->broot(3)->to_bytes, -8 }
        grep { _is_prime($_) } 2 .. 409;
    return
        map { scalar reverse substr $_, 0, $word_bytes }
        @fractions[ 0 .. variant($word_bytes)->{rounds} - 1 ];
}

sub add_words ( $word_bytes, $sum, @vectors ) {
    $sum = $word_bytes == 4 ? paddd( $sum, $_ ) : paddq( $sum, $_ ) for @vectors;
    return $sum;
}

sub small_sigma ( $word_bytes, $which, $vector ) {
    my ( $one, $other, $shift ) = variant($word_bytes)->{small}[$which]->@*;
    return xor_all( ( $word_bytes == 4 ? \&psrld : \&psrlq )->( $vector, $shift ),
        map { rotate_lanes_left( $vector, -$_, $word_bytes ) } $one, $other );
}

1;
