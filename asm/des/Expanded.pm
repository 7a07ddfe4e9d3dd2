# DES a block at a time, with each half kept as E leaves it: a byte for each S-box, laid out like
# a round key. E is linear, so it moves out of the rounds and into the S-boxes' outputs.
package des::Expanded;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use des::Permutation qw(load_permuted join_permuted);
use des::SBoxes;
use des::Schedule qw(expand_half);
use des::Standard qw(box_output);

our @EXPORT_OK = qw(box_table expanded_output load_halves join_halves crypt_expanded crypt_held);

my $UNROLLED = 4;
my $SIX_BITS = 0x3f3f_3f3f << 32 | 0x3f3f_3f3f;

sub box_table ($box) { return des::SBoxes::sboxes()->table( 's' . ( $box + 1 ) ) }

# What an output of a box adds to an expanded half.
sub expanded_output ( $box, $output ) {
    return expand_half( map { box_output( $box, $_ ) } grep { $output >> $_ & 1 } 0 .. 3 );
}

sub _expand ($half) {
    return ( rotate_right( $half, 3 )->as(8) << 32 | rotate_left( $half, 1 )->as(8) ) & $SIX_BITS;
}

sub _compress ($expanded) {
    return rotate_right( $expanded->as(4), 1 ) | rotate_left( ( $expanded >> 32 )->as(4), 3 );
}

# The expanded halves, left then right, of a block in memory.
sub load_halves ($memory) {
    return map { _expand($_) } load_permuted($memory);
}

# The block, as a scalar in memory's order.
sub join_halves (@halves) {
    return join_permuted( map { _compress($_) } @halves );
}

# Encrypts or decrypts blocks of two expanded halves, however those are held. $mix takes a target
# and an input, and returns $target ^ E(P(S($input))). $keyed takes a half and the memory of a key.
#
# Within a pass each half carries the key that it meets when it is next read. That key replaces the
# last one before the S-boxes' outputs arrive, which keeps it off the critical path.
sub crypt_held ( $mix, $keyed, $direction, $keys, @blocks ) {
    my $passes = load_scalar( at( $keys, offset_of( 'des_schedule', 'passes' ) )->public );
    my $step   = $direction eq 'encrypt' ? 8     : -8;
    my $cursor = $direction eq 'encrypt' ? $keys : $keys + ( $passes << 7 ) - 8;
    my $key    = sub ($round) { at( $cursor, $step * $round )->splat(8) };

    my $rounds = sub {
        for my $round ( 0 .. $UNROLLED - 1 ) {
            my $change = $key->($round)->plus( offset_of( 'des_schedule', 'key_changes' ) );
            @blocks = map { [ $_->[1], $mix->( $keyed->( $_->[0], $change ), $_->[1] ) ] } @blocks;
        }
        $cursor += $UNROLLED * $step;
    };
    my $pass = sub {
        @blocks = map { [ $_->[0], $keyed->( $_->[1], $key->(0) ) ] } @blocks;
        repeat( 16 / $UNROLLED, [ \$cursor, \@blocks ], $rounds );
        @blocks = map { [ $_->[1], $keyed->( $_->[0], $key->(-1) ) ] } @blocks;
    };
    repeat( $passes, [ \$cursor, \@blocks ], $pass );
    return @blocks;
}

# The same, for halves that are scalars or the qwords of vectors.
sub crypt_expanded ( $mix, @how ) {
    return crypt_held( $mix, sub ( $half, $key ) { $half ^ $key }, @how );
}

1;
