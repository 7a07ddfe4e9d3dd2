# SM4's rounds on byte slices, as a cipher for bytewise::Sliced and bytewise::Lanes. A word is four
# slices, most significant first, in the basis of sm4::Algebra. A row has four rounds' keys.
package sm4::SlicedRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::WordSlice  qw(in_fours);
use bytewise::Inversion qw(inverses shift_rows);
use sm4::Algebra        qw(basis key_map round_maps);
use sm4::Keys           qw(form_for);

our @EXPORT_OK = qw(sliced_sm4);

my $KEY_ROWS = 8;

# The first half of a round: its S-boxes' inversions. The keys' words are little-endian.
sub _invert ( $keys, $round, @words ) {
    my @inputs;
    for my $byte ( 0 .. 3 ) {
        my $key = load( $keys->slice( 4 * $round + 3 - $byte ) );
        push @inputs, xor_all( $key, map { $words[ ( $round + $_ ) % 4 ][$byte] } 1 .. 3 );
    }
    return [ map { inverses($_) } map { shift_rows( $_, -1 ) } @inputs ];
}

# L has two factors. The first adds a map of each byte to another of its left neighbour, and the
# second replaces each of those four sums by that of the other three.
sub _add_transform ( $maps, $word, $inverses ) {
    my @sums;
    for my $byte ( 0 .. 3 ) {
        for my $term ( [ $byte, $maps->[3] ], [ ( $byte + 1 ) % 4, $maps->[0] ] ) {
            my ( $to, $mapped ) = ( $term->[0], $inverses->[$byte]->( $term->[1] ) );
            $sums[$to] = $sums[$to] ? unfused( $sums[$to] ^ $mapped ) : $mapped;
        }
    }
    my @pairs = map { unfused( $sums[$_] ^ $sums[ $_ + 1 ] ) } 2, 0;
    return [ map { unfused( $word->[$_] ^ $sums[ $_ ^ 1 ] ^ $pairs[ $_ >> 1 ] ) } 0 .. 3 ];
}

# Each batch starts a round as soon as it has finished one, and waits for the inverses while the
# other works. Two batches stay in their places in memory; one is left to the allocator.
sub _rounds ( $keys, @batches ) {
    my @maps   = round_maps();
    my $stay   = @batches > 1;
    my @states = map {
        [ in_fours( map { $stay ? $_ : load($_) } $_->@* ) ]
    } @batches;
    my $row = sub {
        my @inverses = map { _invert( $keys, 0, $_->@* ) } @states;
        for my $round ( 0 .. 3 ) {
            for my $batch ( keys @states ) {
                my @words = $states[$batch]->@*;
                my $homes = $words[$round];
                $words[$round] = _add_transform( \@maps, $homes, $inverses[$batch] );
                if ($stay) { store( $homes->[$_], $words[$round][$_] ) for 0 .. 3 }
                else       { $states[$batch][$round] = $words[$round] }
                $inverses[$batch] = _invert( $keys, $round + 1, @words ) if $round < 3;
            }
        }
        $keys->next_row;
    };
    repeat( $KEY_ROWS, [ $keys->carried, $stay ? () : \@states ], $row );
    $_->@* = map { $_->@* } reverse shift(@states)->@* for @batches;
    return;
}

sub sliced_sm4 () {
    return {
        name          => 'sm4',
        primitive     => 'sm4_cipher',
        form          => \&form_for,
        key_rows      => sub ($) { scalar_constant($KEY_ROWS) },
        most_key_rows => $KEY_ROWS,
        key_map       => \&key_map,
        basis         => \&basis,
        rounds        => \&_rounds,
    };
}

1;
