# Whirlpool with SSE2 alone, bitsliced within one block: compress_fn, constant-time. Slice b holds
# bit b of every byte. Its 16-bit elements are the columns, with the key's eight rows in the low
# byte and the data's in the high, so that one round serves both.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use whirlpool::Definition    qw(small_boxes circulant times_factor round_constant rounds);
use whirlpool::SmallCircuits qw(smallest_circuit through);

my ( $E, $E_INVERSE, $R ) = map { smallest_circuit($_) } small_boxes();

sub substitute (@slices) {
    my @low    = through( $E_INVERSE, @slices[ 0 .. 3 ] );
    my @high   = through( $E,         @slices[ 4 .. 7 ] );
    my @shared = through( $R,         map { $low[$_] ^ $high[$_] } 0 .. 3 );
    $low[$_]  ^= $shared[$_] for 0 .. 3;
    $high[$_] ^= $shared[$_] for 0 .. 3;
    return through( $E_INVERSE, @low ), through( $E, @high );
}

sub in_columns ( $step, $chosen, $other = 0 ) {
    return byte_constant( map { $_ >> 1 & $step ? $chosen : $other } 0 .. 15 );
}

# Column j moves down by j rows, a bit of j at a time.
sub shift_columns ($slice) {
    for my $step ( 1, 2, 4 ) {
        my $wrapped = ( 1 << $step ) - 1;
        $slice
            = $slice & in_columns( $step, 0, 0xff ) | psllw( $slice, $step )
            & in_columns( $step, 0xff ^ $wrapped ) | psrlw( $slice, 8 - $step )
            & in_columns( $step, $wrapped );
    }
    return $slice;
}

# Each row moves right by an even number of columns.
sub moved ( $slice, $columns ) {
    return $columns ? pshufd( $slice, ( 0x93, 0x4e, 0x39 )[ $columns / 2 - 1 ] ) : $slice;
}

# The sum for each power of x in the circulant's entries, of which there are four.
sub sums_by_power ($slice) {
    my @factors = circulant();
    my @start   = ( $slice, pslldq( $slice, 2 ) | psrldq( $slice, 14 ) );
    my @moves   = map { moved( $start[ $_ % 2 ], $_ & 6 ) } keys @factors;
    my @sums;
    for my $power ( 0 .. 3 ) {
        push @sums, xor_all( @moves[ grep { $factors[$_] >> $power & 1 } keys @factors ] );
    }
    return @sums;
}

# The product has 11 bits, and the top three are then reduced.
sub shift_and_mix (@slices) {
    my @product;
    for my $bit ( keys @slices ) {
        my @sums = sums_by_power( shift_columns( $slices[$bit] ) );
        $product[ $bit + $_ ] = xor_all( $product[ $bit + $_ ] // (), $sums[$_] ) for keys @sums;
    }
    for my $power ( 1 .. 3 ) {
        my $reduced = times_factor( 1 << $power, 0x80 );
        $product[$_] ^= $product[ 7 + $power ] for grep { $reduced >> $_ & 1 } 0 .. 7;
    }
    return @product[ 0 .. 7 ];
}

sub with_key_added ($slice) { return $slice ^ psllw( $slice, 8 ) }

# Exchanges the number of a vector with that of a bit in a byte.
sub transposed (@vectors) {
    for my $step ( 1, 2, 4 ) {
        my $mask = constant( chr 0xff / ( 1 + 2**$step ) );
        for my $i ( grep { !( $_ & $step ) } keys @vectors ) {
            my $difference = ( psrlw( $vectors[$i], $step ) ^ $vectors[ $i + $step ] ) & $mask;
            $vectors[ $i + $step ] ^= $difference;
            $vectors[$i] ^= psllw( $difference, $step );
        }
    }
    return @vectors;
}

sub sliced_constants () {
    my @words;
    for my $round ( 0 .. rounds() - 1 ) {
        for my $bit ( 0 .. 7 ) {
            push @words, map { $_ >> $bit & 1 } round_constant($round);
        }
    }
    return table( pack 'v*', @words );
}

sub compress_block ( $state, $in ) {
    my $row    = sub ( $base, $i ) { load( at( $base, 8 * $i ), 8 ) };
    my @slices = map { with_key_added($_) }
        transposed( map { punpcklbw( $row->( $state, $_ ), $row->( $in, $_ ) ) } 0 .. 7 );
    my $constants = address_of( sliced_constants() );
    my $round     = sub {
        @slices = shift_and_mix( substitute(@slices) );
        @slices = map { with_key_added( $slices[$_] ^ at( $constants, 16 * $_ )->aligned ) } 0 .. 7;
        $constants += 128;
    };
    repeat( rounds(), [ \@slices, \$constants ], $round );

    my @rows = map { psrlw( $_, 8 ) } transposed(@slices);
    for my $i ( 0 .. 3 ) {
        my $start = load( at( $state, 16 * $i ) ) ^ at( $in, 16 * $i );
        store( at( $state, 16 * $i ), packuswb( @rows[ 2 * $i, 2 * $i + 1 ] ) ^ $start );
    }
    return;
}

sub compress ( $state, $in, $blocks ) {
    return repeat( $blocks, [ \$in ], sub { compress_block( $state, $in ); $in += 64 } );
}

my %KERNEL = (
    name          => 'whirlpool-bitsliced-sse2',
    primitive     => 'whirlpool_digest',
    features      => [],
    constant_time => 1
);

declare_kernel( hash => \%KERNEL );
kernel_function( \%KERNEL, 'compress', 3, \&compress );
write_kernels();
