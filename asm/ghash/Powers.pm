# A struct ghash_table, which is the same at every width.
#
# The powers of the shifted key run down to H just before its middle, so that the last n of them
# line up with n blocks. From the middle on come, for each eight of them starting with the lowest,
# the folded halves of the first four beside those of the other four.
package ghash::Powers;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(pairmap);

use Offsets;
use PerlAsm;
use ghash::Field qw(reverse_bytes shifted_key folded_halves multiply square);

our @EXPORT_OK
    = qw(table_middle table_count power folded_powers powers_before fold_distance extend_powers);

# Both take the memory of the structure. The functions below take its middle as their $table.
sub table_middle ($memory) {
    return load_scalar( $memory->plus( offset_of( 'ghash_table', 'middle' ) )->public );
}
sub table_count ($memory) { return $memory->plus( offset_of( 'ghash_table', 'count' ) )->public }

# The bytes between two blocks, or two powers, that are folded together.
sub fold_distance () { return 64 }

# H^$exponent, with the lower powers after it.
sub power ( $table, $exponent ) { return at( $table, -16 * $exponent )->aligned }

# The same for the exponent -$offset / 16, where $offset is a negative scalar.
sub powers_before ( $table, $offset ) { return power( $table, 0 )->indexed($offset) }

# The folds for H^$exponent, which is among the first four of its eight.
sub folded_powers ( $table, $exponent ) {
    my $eight = int( ( $exponent - 1 ) / 8 );
    return at( $table, fold_distance() * $eight + 16 * ( -$exponent % 8 ) )->aligned;
}

# They are stored in whole vectors, since a wider load would stall on them.
sub _first_four ( $table, $h ) {
    my @powers = at_width( 16, sub { shifted_key( reverse_bytes( at($h) ) ) } );
    unshift @powers, square( $powers[0] );
    unshift @powers, square( $powers[0] ), multiply(@powers);
    while ( $powers[0]->bytes < width() ) {
        @powers = pairmap { insert_lane( widen( $a, 2 * $a->bytes ), $b, 1 ) } @powers;
    }
    store( power( $table, 4 )->plus( $_ * width() ), $powers[$_] ) for keys @powers;
    return;
}

# The products of the highest power with all the powers are independent, so they overlap.
sub _double ( $table, $have ) {
    my $offset  = -( $have << 4 );
    my $new     = $table + $offset;
    my $highest = broadcast( powers_before( $table, $offset ), 16 );
    return do_while(
        [ \$offset ],
        sub {
            my $known = load( powers_before( $table, $offset ) );
            store( powers_before( $new, $offset ), multiply( $known, $highest ) );
            $offset += width();
            return $offset != 0;
        }
    );
}

sub _fold ( $table, $have ) {
    my ( $eight, $folds ) = ( $table, $table );
    my $fold_eight = sub {
        for my $exponent ( grep { $_ % ( width() / 16 ) == 0 } 5 .. 8 ) {
            my @pair = map { load( power( $eight, $_ ) ) } $exponent, $exponent - 4;
            store( folded_powers( $folds, $exponent ), folded_halves(@pair) );
        }
        $eight -= 2 * fold_distance();
        $folds += fold_distance();
    };
    return repeat( $have >> 3, [ \$eight, \$folds ], $fold_eight );
}

# A ghash_extend_fn. The table holds a power of two of them, and at least four.
sub extend_powers ( $structure, $h, $want ) {
    my ( $table, $have )
        = ( table_middle( at($structure) ), load_scalar( table_count( at($structure) ) ) );
    my $start = sub {
        _first_four( $table, $h );
        $have = scalar_constant(4);
    };
    my $grow = sub {
        do_while( [ \$have ],
            sub { _double( $table, $have ); $have += $have; return $have < $want } );
        _fold( $table, $have );
    };
    branch( $have == 0,    [ \$have ], $start );
    branch( $have < $want, [ \$have ], $grow );
    return store( table_count( at($structure) ), $have );
}

1;
