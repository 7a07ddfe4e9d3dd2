# ARIA's rounds on byte slices, as a cipher for bytewise::Sliced and bytewise::Lanes.
#
# A column of aria::Algebra's grid and the sums of the rows make a row of the next round, which goes
# straight through its S-boxes and is summed in turn. So a round reads and writes each slice once.
package aria::SlicedRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2        qw(xor_map);
use PerlAsm::Recorder   qw(is_memory);
use aria::Algebra       qw(grid_column grid_row sbox_number);
use aria::BlockRounds   qw(rounds_field);
use aria::Keys          qw(sliced_form_for);
use aria::SBoxes        qw(enter_sbox sbox_shifts start_sbox);
use bytewise::Inversion qw(shift_rows uses_aes);

our @EXPORT_OK = qw(sliced_aria);

# An AES instruction adds a key for nothing. aria::Keys moves each back to the S-boxes before it.
sub _sboxes_add_keys ($keys) { return uses_aes() && !$keys->is_per_lane }

# A row of the next round, with its keys unless they are in already.
sub _diffuse ( $keys, $row, $slices, $sums ) {
    my @column = map { load($_) } $slices->@[ grid_column($row) ];
    my @keys   = map { [ _sboxes_add_keys($keys) ? () : $keys->slice($_) ] } grid_row($row);
    if ( has('avx512') && !_sboxes_add_keys($keys) ) {
        my @parts
            = map { unfused( xor_all( load( $keys[$_]->@* ), @column[ $_ ^ 2, $_ ^ 3 ] ) ) } 0 .. 3;
        return map { unfused( xor_all( $parts[$_], $column[ $_ ^ 1 ], $sums->[$_] ) ) } 0 .. 3;
    }
    my @pairs = map { $column[$_] ^ $column[ $_ + 1 ] } 2, 0;
    return
        map { xor_all( $sums->[$_], $keys[$_]->@*, $column[ $_ ^ 1 ], $pairs[ $_ >> 1 ] ) } 0 .. 3;
}

# The places in a row of the S-boxes with these numbers.
sub _places ( $round, $row, @numbers ) {
    my @bytes = grid_row($row);
    my %place = map { sbox_number( $round, $bytes[$_] ) => $_ } keys @bytes;
    return @place{@numbers};
}

# Inverts a row, and returns a function that finishes its S-boxes.
#
# Half of the AES instructions shift the blocks one way and half the other. If all blocks have the
# same key, it is enough that one half follows the other: there in one round, and back in the next.
sub _start_row ( $keys, $round, $row, @slices ) {
    my @bytes   = grid_row($row);
    my @numbers = map { sbox_number( $round, $_ ) } @bytes;
    my $shifts  = $keys->is_per_lane ? 0 : $round % 2 ? -1 : 1;
    my $start   = sub ($i) {
        my @key = _sboxes_add_keys($keys) ? ( key => $keys->slice( 16 + $bytes[$i] ) ) : ();
        $slices[$i] = start_sbox( $numbers[$i], $slices[$i], @key );
    };

    # The order and the lag are those that measure best.
    stagger( has('vaes') ? 0 : 5, $start, _places( $round, $row, 1, 0, 2, 3 ) );
    return sub {
        $_ = $_->() for @slices;
        return map { shift_rows( $slices[$_], $shifts - sbox_shifts( $numbers[$_] ) ) } 0 .. 3;
    };
}

# Each row is finished only when the next is ready for its inversions, as few instructions can wait
# at once. Slices that have places in memory keep to them: a row takes those of the column that made
# it.
sub _round ( $keys, $round, $state ) {
    my ( $slices, $sums ) = $state->@{qw(slices sums)};
    my ( @outputs, @new_sums, $finish_row );
    my $keep = sub ($row) {
        my @row   = $finish_row->();
        my @terms = @row[ _places( $round, $row, 0, 2, 3, 1 ) ];
        $new_sums[$row] = unfused( xor_all( unfused( $terms[0] ^ $terms[1] ), @terms[ 2, 3 ] ) );
        if ( is_memory( $slices->[0] ) ) {
            my @homes = $slices->@[ $sums->@* ? grid_column($row) : grid_row($row) ];
            store( $_, shift @row ) for @homes;
            @row = @homes;
        }
        @outputs[ grid_row($row) ] = @row;
    };
    for my $row ( 0 .. 3 ) {
        my @bytes = grid_row($row);
        my @row
            = $sums->@*
            ? _diffuse( $keys, $row, $slices, $sums )
            : map { load( $slices->[$_] ) ^ $keys->slice($_) } @bytes;
        @row = map { enter_sbox( sbox_number( $round, $bytes[$_] ), $row[$_] ) } 0 .. 3;
        $keep->( $row - 1 ) if $row > 0;
        $finish_row = _start_row( $keys, $round, $row, @row );
    }
    $keep->(3);
    $slices->@* = @outputs;
    $sums->@*   = @new_sums;
    return;
}

sub _rounds ( $keys, @batches ) {
    my @states  = map { +{ slices => $_, sums => [] } } @batches;
    my @carried = map { $_->@{ 'sums', is_memory( $batches[0][0] ) ? () : 'slices' } } @states;
    my $round   = sub ($number) {
        _round( $keys, $number, $_ ) for @states;
        $keys->next_row;
    };
    $round->(0);
    repeat( ( $keys->rows >> 1 ) - 1, [ $keys->carried, @carried ], sub { $round->($_) for 1, 0 } );
    $round->(1);
    return if _sboxes_add_keys($keys);
    for my $slices (@batches) {
        $slices->[$_] = load( $slices->[$_] ) ^ $keys->slice($_) for 0 .. 15;
    }
    return;
}

sub sliced_aria () {
    return {
        name          => 'aria',
        primitive     => 'aria_cipher',
        form          => \&sliced_form_for,
        key_rows      => sub ($keys) { load_scalar( rounds_field($keys) ) + 1 },
        most_key_rows => 17,
        key_map       => sub () { xor_map(0) },
        basis         => sub () { xor_map(0) },
        rounds        => \&_rounds,
    };
}

1;
