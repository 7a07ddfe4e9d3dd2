# The S-boxes that Twofish's function h makes from a list of key words, on a vector of inputs.
# Constant-time from SSSE3 on; plain SSE2 looks q0 and q1 up by secret addresses.
package twofish::KeyedSBoxes;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2     qw(compose xor_map);
use twofish::Algebra qw(nibble_table mix_nibbles q_map q_choice stored_entry);
use twofish::Lookup  qw(look_up);

our @EXPORT_OK = qw(list_entry keyed_sboxes);

my $UNCHANGED = xor_map(0);

# A list has a vector for each byte of each word. Even and odd inputs may get different bytes.
sub list_entry ( $list, $word, $byte ) {
    return at( $list, width() * ( 4 * $word + $byte ) )->aligned;
}

sub _shuffled ( $indexes, @entries ) { return pshufb( byte_constant(@entries), $indexes ) }

# A q from its 4-bit tables, and then a linear map. The second result of mix_nibbles is kept rotated
# left, so that the low nibble goes into both results as it is; the next table makes up for that.
sub _permute_by_nibbles ( $bytes, $q, $then ) {
    my @t         = map { [ nibble_table( $q, $_ ) ] } 0 .. 3;
    my @unrotated = map { ( mix_nibbles( 0, $_ ) )[1] } 0 .. 15;
    my @from_high = map { ( $_ << 1 | $_ >> 3 ) & 15 } map { ( mix_nibbles( $_, 0 ) )[1] } 0 .. 15;

    my $high = psrlw( $bytes, 4 ) & constant("\x0f");
    my $low  = $bytes & constant("\x0f");
    my @pair = ( $high ^ $low, _shuffled( $high, @from_high ) ^ $low );

    $low  = _shuffled( $pair[1], $t[1]->@[@unrotated] );
    @pair = map { _shuffled( $pair[0], $_->@* ) ^ $low } $t[0], [ @from_high[ $t[0]->@* ] ];
    return _shuffled( $pair[0], $then->@[ $t[2]->@* ] )
        ^ _shuffled( $pair[1], map { $then->[ $_ << 4 ] } $t[3]->@[@unrotated] );
}

sub _table_of ( $q, $then ) { return pack 'C*', compose( $then, q_map($q) )->@* }

sub _permute_vector ( $bytes, $q, $then ) {
    return _permute_by_nibbles( $bytes, $q, $then ) if !has('vbmi');
    return ( look_up( table( _table_of( $q, $then ) ), $bytes ) )[0];
}

# Each of @lanes is a value and the number of the S-box that it goes through. $key_for takes the
# numbers of a word and of a lane.
sub _run_stages ( $key_bytes, $permute, $key_for, @lanes ) {
    my @values = map { $_->[0] } @lanes;
    my $step   = sub ( $i, $word, $then ) {
        $permute->( $values[$i], q_choice( $lanes[$i][1], $word ), $then );
    };
    for my $word ( reverse 0 .. 3 ) {
        my $stage = sub {
            @values
                = map { $step->( $_, $word, $UNCHANGED ) ^ $key_for->( $word, $_ ) } keys @values;
        };
        if   ( $word < 2 ) { $stage->() }
        else               { branch( $key_bytes > 8 * $word, [ \@values ], $stage ) }
    }
    return map { $step->( $_, -1, stored_entry() ) } keys @values;
}

sub _by_vectors ( $list, $key_bytes, $inputs ) {
    return _run_stages(
        $key_bytes, \&_permute_vector,
        sub (@which) { list_entry( $list, @which ) },
        map { [ copy($inputs), $_ ] } 0 .. 3
    );
}

sub _by_addresses ( $list, $key_bytes, $inputs ) {
    my $room    = scratch( 4 * width() );
    my @tables  = map { ( _table_of( 0, $_ ), _table_of( 1, $_ ) ) } $UNCHANGED, stored_entry();
    my $tables  = address_of( table( join q{}, @tables ) );
    my $permute = sub ( $byte, $q, $then ) {
        load_scalar( at( $tables, 256 * $q + ( $then == $UNCHANGED ? 0 : 512 ), $byte ), 1 );
    };
    my @slices = map { $room->plus( $_ * width() ) } 0 .. 3;

    store( $_, $inputs ) for @slices;
    for my $box ( 0 .. 3 ) {
        for my $parity ( 0, 1 ) {
            my @keys
                = map { load_scalar( list_entry( $list, $_, $box )->plus($parity), 1 ) } 0 .. 3;
            my @places  = map { $slices[$box]->plus( 2 * $_ + $parity ) } 0 .. 7;
            my @entries = _run_stages(
                $key_bytes, $permute,
                sub ( $word, $ ) { $keys[$word] },
                map { [ load_scalar( $_, 1 ), $box ] } @places
            );
            store( $places[$_], $entries[$_], 1 ) for keys @places;
        }
    }
    return map { load($_) } @slices;
}

# Four slices, one for each S-box, as a schedule stores them.
sub keyed_sboxes ( $list, $key_bytes, $inputs ) {
    return subroutine( 'twofish_keyed_sboxes', has('ssse3') ? \&_by_vectors : \&_by_addresses,
        $list, $key_bytes, $inputs );
}

1;
