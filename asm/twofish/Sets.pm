# Lets modes::Wide run Twofish on word slices: every four vectors of blocks become a set.
package twofish::Sets;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::WordSlice qw(transpose_words in_fours counter_words);
use modes::Directions  qw(both_directions shared_crypt);

our @EXPORT_OK = qw(wide_arguments);

my $PREFIX_WORDS = 5;

sub _blocks_of (@sets) {
    return map { transpose_words( $_->@* ) } @sets;
}

sub _crypt ( $rounds, $direction, $keys, @vectors ) {
    my @sets = map { [ transpose_words( $_->@* ) ] } in_fours(@vectors);
    return _blocks_of( $rounds->crypt_sets( $direction, $keys, @sets ) );
}

sub _start_counter ( $rounds, $keys, $state ) {
    my @prefix
        = $rounds->counter_prefix( $keys, map { broadcast( at( $state, 4 * $_ ), 4 ) } 0 .. 2 );
    my $room = scratch( $PREFIX_WORDS * width() );
    store( $room->plus( $_ * width() ), $prefix[$_] ) for keys @prefix;
    return { keys => $keys, prefix => $room };
}

sub _keystream ( $rounds, $run, $count, $vectors ) {
    my $body = sub ( $keys, $room, @words ) {
        my @prefix = map { load( at( $room, $_ * width() ) ) } 0 .. $PREFIX_WORDS - 1;
        return _blocks_of( $rounds->counter_sets( $keys, \@prefix, @words ) );
    };
    return subroutine(
        "$rounds->{name}_counters", $body, $run->{keys},
        address_of( $run->{prefix} ),
        counter_words( $count, $vectors )
    );
}

# $rounds is a twofish::Rounds with a `name` for its subroutines.
sub wide_arguments ($rounds) {
    my $crypt = shared_crypt( $rounds->{name}, sub (@arguments) { _crypt( $rounds, @arguments ) } );
    return (
        block_bytes     => 16,
        keystream_setup => sub (@arguments) { _start_counter( $rounds, @arguments ) },
        keystream       => sub ( $run, $, @rest ) { _keystream( $rounds, $run, @rest ) },
        both_directions($crypt),
    );
}

1;
