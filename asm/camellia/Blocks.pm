# Camellia around camellia::BlockRound. A block is its two halves in the basis, and stays so from
# one block of a chain to the next. Only FL sees them plain.
#
# The keys are those of camellia::Folded, with the whitening and then each round's step as vectors.
# They decide the direction.
package camellia::Blocks;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use camellia::BlockRound qw(into_basis out_of_basis omitted_constant add_f add_plain_f);
use camellia::Folded     qw(%FOLDED for_each_group);
use camellia::Folding    qw(folded_form);

our @EXPORT_OK = qw(to_half from_halves crypt_blocks block_form);

# The first two fill a gap in the folded subkeys.
my %VECTORS     = ( first => 32, last => 48, steps => $FOLDED{end} );
my $GROUP_BYTES = 6 * 16;

sub _qword  ( $pointer, $offset ) { return load( at( $pointer, $offset )->splat(8) ) }
sub _vector ( $pointer, $offset ) { return at( $pointer, $offset )->aligned->splat(16) }

# From the eight bytes at $start of each 16, in memory's order.
sub to_half ( $bytes, $start ) {
    return into_basis( pshufb( $bytes, byte_constant( reverse $start .. $start + 7 ) ) );
}

sub from_halves (@halves) {
    return swap_lane_bytes( punpcklqdq( map { out_of_basis($_) } @halves ), 8 );
}

# FL's two steps as one, since the next round waits for it.
sub _fl ( $half, $mask ) {
    my $rotated_high = sub ($qword) { rotate_lanes_left( pshufd( $qword, 0xf5 ), 1 ) };
    my $from_low     = psllq( $mask, 32 );
    my $from_high = $rotated_high->($mask) & ( $from_low | constant( pack 'V2', 0xffff_ffff, 0 ) );
    my $rotated   = $rotated_high->($half);
    return unfused( $half ^ ( psllq( $half, 32 ) & $from_low ) )
        ^ ( $rotated & unfused($from_high) );
}

sub _fl_inverse ( $half, $mask ) {
    $half ^= psllq( $half & $mask, 32 );
    return $half ^ psrlq( rotate_lanes_left( $half & $mask, 1 ), 32 );
}

# The last round before FL leaves its half plain.
sub crypt_blocks ( $keys, @blocks ) {
    @blocks = map { [ $_->[0] ^ _vector( $keys, $VECTORS{first} ), $_->[1] ] } @blocks;

    my $count = load_scalar( at( $keys, $FOLDED{group_count} )->public );
    my ( $group, $steps ) = map { $keys + $_ } $FOLDED{groups}, $VECTORS{steps};

    my $round = sub ($number) {
        my ( $read, $written ) = ( $number % 2, 1 - $number % 2 );
        $_->[$written] = add_f( $_->[$written] ^ _vector( $steps, 16 * $number ), $_->[$read] )
            for @blocks;
    };
    my $round_and_fl = sub {
        my @masks = map { _qword( $group, $FOLDED{masks} + 8 * $_ ) } 0, 1;
        $_->[0] = add_plain_f( out_of_basis( $_->[0] ) ^ _vector( $steps, 16 * 5 ), $_->[1] )
            for @blocks;
        $_->[0] = into_basis( _fl( $_->[0], $masks[0] ) )                         for @blocks;
        $_->[1] = into_basis( _fl_inverse( out_of_basis( $_->[1] ), $masks[1] ) ) for @blocks;
    };
    my $pass = sub {
        $round->($_) for 0 .. 4;
        $count -= 1;
        branch( $count != 0, [ \@blocks ], $round_and_fl, sub { $round->(5) } );
        $group += $FOLDED{group_bytes};
        $steps += $GROUP_BYTES;
        return $count != 0;
    };
    do_while( [ \( $count, $group, $steps ), \@blocks ], $pass );
    return map { [ $_->[1] ^ _vector( $keys, $VECTORS{last} ), $_->[0] ] } @blocks;
}

sub _derive_keys ($keys) {
    store( at( $keys, $VECTORS{$_} ), into_basis( _qword( $keys, $FOLDED{$_} ) ) )
        for qw(first last);

    my $steps = $keys + $VECTORS{steps};
    my $step  = sub ( $group, $number ) {
        _qword( $group, $FOLDED{steps} + 8 * $number )
            ^ byte_constant( reverse omitted_constant() );
    };
    my $rounds = sub ($group) {
        store( at( $steps, 16 * $_ ), into_basis( $step->( $group, $_ ) ) ) for 0 .. 5;
        $steps += $GROUP_BYTES;
    };
    my $before_fl = sub ($group) { store( at( $steps, -16 ), $step->( $group, 5 ) ) };
    return for_each_group( $keys, [ \$steps ], $rounds, $before_fl );
}

# Declares the form of the key, given its `name` and the `features` that choose the inverter.
sub block_form (%how) {
    return folded_form(
        %how,
        bytes  => $VECTORS{steps} + 4 * $GROUP_BYTES,
        derive => \&_derive_keys
    );
}

1;
