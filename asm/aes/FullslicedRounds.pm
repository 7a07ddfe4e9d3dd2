# AES's rounds with a block in each bit of a vector, after Matsui (2006) and Matsui and Nakajima
# (2007). Slice 8j + i has bit i of byte j, and nothing is ever shuffled.
#
# A round is two passes. One takes each byte through its key and the S-box, to the place that
# ShiftRows gives it in a second set of slices. The other mixes each column on the way back.
# The keys are a mask for each bit of each round key, in their order of use, and then their count.
package aes::FullslicedRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::BitSlice;
use aes::Block     qw(shift_step recast_schedule);
use aes::Columns   qw(mix_columns sliced_form);
use aes::SlicedBox qw(substitute_planes missing_nots);

our @EXPORT_OK = qw(prepared_bytes prepare_keys slice_places crypt_slices);

my $MASK_BYTES   = 4;
my $KEY_BYTES    = 128 * $MASK_BYTES;
my $ROUNDS_FIELD = 15 * $KEY_BYTES;

sub prepared_bytes () { return $ROUNDS_FIELD + 64 }

# For each bit of the block as a big-endian number, its slice.
sub slice_places () {
    return [ map { $_ ^ 120 } 0 .. 127 ];
}

# The body of a prepare_fn.
sub prepare_keys ( $direction, $keys, $schedule ) {
    my $masks  = $keys;
    my $spread = sub ($key) {
        for my $word ( 0 .. 3 ) {
            my $copies = pshufd( $key, 0x55 * $word );
            for my $nibble ( 0 .. 7 ) {
                my $bits = constant( pack 'V*', map { 1 << 4 * $nibble + $_ } 0 .. 3 );
                store(
                    at( $masks, 16 * ( 8 * $word + $nibble ) ),
                    pcmpeqd( $copies & $bits, $bits )
                );
            }
        }
        $masks += $KEY_BYTES;
    };
    my $after_sbox = sub ( $key, @ ) { $spread->( $key ^ missing_nots($direction) ) };
    my $rounds     = recast_schedule(
        $direction, $schedule,
        first   => $spread,
        middle  => $after_sbox,
        last    => $after_sbox,
        carried => [ \$masks ]
    );
    return store( at( $keys, $ROUNDS_FIELD ), $rounds );
}

# SSE has no broadcast from memory, but pshufd picks a mask from four.
sub _keyed ( $slices, $masks, $bit ) {
    my $key
        = has('avx')
        ? broadcast( at( $masks, $MASK_BYTES * $bit ), $MASK_BYTES )
        : pshufd( at( $masks, 16 * ( $bit >> 2 ) )->aligned, 0x55 * ( $bit % 4 ) );
    return $key ^ slice( $slices, $bit );
}

# ShiftRows moves byte j back by 4j, modulo 16.
sub _substitute_and_shift ( $direction, $to, $from, $masks ) {
    my $byte_bytes = 8 * width();
    my $offset     = scalar_constant(0);
    my $byte       = sub {
        my @planes = substitute_planes( $direction, map { _keyed( $from, $masks, $_ ) } 0 .. 7 );
        store( slice( $to, $_ )->indexed($offset), $planes[$_] ) for 0 .. 7;
        $offset += ( 1 - 4 * shift_step($direction) ) * $byte_bytes;
        $offset &= 16 * $byte_bytes - 1;
        $from  += $byte_bytes;
        $masks += 8 * $MASK_BYTES;
    };
    return repeat( 16, [ \( $offset, $from, $masks ) ], $byte );
}

# A plane is four slices, one for each row. Rotation makes some sums come up twice.
sub _column_form () {
    my %sums;
    my $sum = sub ( $x, $y ) {
        $sums{ join q{ }, sort map { $_->{id} } $x, $y } //= $x ^ $y;
    };
    return sliced_form(
        sub ( $x, $y ) {
            [ map { $sum->( $x->[$_], $y->[$_] ) } 0 .. 3 ]
        },
        sub ( $plane, $rows ) {
            [ map { $plane->[ ( $_ + $rows ) % 4 ] } 0 .. 3 ]
        }
    );
}

sub _mix ( $direction, $to, $from ) {
    my $column = sub {
        my @planes;
        my $plane_of = sub ($bit) {
            $planes[$bit] //= [ map { load( slice( $from, 8 * $_ + $bit ) ) } 0 .. 3 ];
        };
        my $mixed = mix_columns( $direction, _column_form(), $plane_of );
        for my $bit ( 0 .. 7 ) {
            store( slice( $to, 8 * $_ + $bit ), $mixed->($bit)->[$_] ) for 0 .. 3;
        }
        $_ += 32 * width() for $to, $from;
    };
    return repeat( 4, [ \( $to, $from ) ], $column );
}

sub _add_key ( $to, $from, $masks ) {
    my $byte = sub {
        store( slice( $to, $_ ), _keyed( $from, $masks, $_ ) ) for 0 .. 7;
        $_ += 8 * width() for $to, $from;
        $masks += 8 * $MASK_BYTES;
    };
    return repeat( 16, [ \( $to, $from, $masks ) ], $byte );
}

sub crypt_slices ( $direction, $keys, $slices ) {
    my $shifted = address_of( scratch( 128 * width() ) );
    my $rounds  = load_scalar( at( $keys, $ROUNDS_FIELD )->public, 4 );
    my $round   = sub {
        _substitute_and_shift( $direction, $shifted, $slices, $keys );
        $keys   += $KEY_BYTES;
        $rounds -= 1;
        branch( $rounds != 0, [], sub { _mix( $direction, $slices, $shifted ) } );
        return $rounds != 0;
    };
    do_while( [ \$keys, \$rounds ], $round );
    return _add_key( $slices, $shifted, $keys );
}

1;
