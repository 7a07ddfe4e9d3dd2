# FI on 32 blocks at once, a word to each 16-bit element, with AVX-512's permutes for tables.
# Constant-time.
#
# S7 is one vpermi2b. S9 would fill 16 registers, but it is quadratic: cut its input in three, and
# it is the XOR of a function of each two parts. Those have 64 entries, which is one vpermi2w.
package misty_family::PermuteUnit;
use v5.32;
use warnings;
use experimental 'signatures';

use parent qw(misty_family::Unit);

use Exporter 'import';

use PerlAsm;
use PerlAsm::WordSlice qw(transpose_words in_fours);
use misty_family::Unit qw(merged_tables);
use modes::Directions  qw(both_directions);
use modes::Wide        qw(wide_kernel);

our @EXPORT_OK = qw(look_up thirds_tables);

sub look_up ( $permute, $index, $bytes ) {
    return $permute->( $index, map { constant($_) } unpack '(a64)*', $bytes );
}

# By the low and middle thirds of the input, the middle and high, and the low and high.
sub thirds_tables ($table) {
    my @low_and_middle  = map { $table->[$_] } 0 .. 63;
    my @middle_and_high = map { $table->[ $_ << 3 ] ^ $table->[ ( $_ & 7 ) << 3 ] } 0 .. 63;
    my @low_and_high    = map {
        $table->[ $_ >> 3 << 6 | $_ & 7 ] ^ $table->[ $_ >> 3 << 6 ] ^ $table->[ $_ & 7 ]
            ^ $table->[0]
    } 0 .. 63;
    return \@low_and_middle, \@middle_and_high, \@low_and_high;
}

# $low has the nine bits at its bottom, and $high the top six of them.
sub _by_nine ( $table, $low, $high ) {
    my @tables  = thirds_tables($table);
    my @indexes = ( $low, $high, select_bits( constant( pack 'v', 7 ), $low, $high ) );
    return xor_all( map { look_up( \&vpermi2w, $indexes[$_], pack 'v*', $tables[$_]->@* ) }
            0 .. 2 );
}

# The table's top seven bits. The rest of an entry is its index.
sub _top_by_seven ( $table, $seven ) {
    return psllw( look_up( \&vpermi2b, $seven, pack 'C*', map { $_ >> 9 } @$table ), 9 );
}

sub fi ( $self, $word, $index, $addend ) {
    my ( $by_nine, $by_seven ) = merged_tables( $self->{cipher}, 0 );
    my @nine  = map { psrlw( $word, $_ ) } 7, 10;
    my $keyed = load( $self->derived_key($index) ) ^ $word & constant( pack 'v', 0x7f );
    $word = $keyed ^ _top_by_seven( $by_seven, $word ) ^ unfused( _by_nine( $by_nine, @nine ) );

    ( $by_nine, $by_seven ) = merged_tables( $self->{cipher}, 1 );
    my ( $high, $seven ) = map { psrlw( $word, $_ ) } 3, 9;
    my $sum
        = $self->{cipher}{has_second_s7}
        ? $seven ^ _top_by_seven( $by_seven, $seven )
        : $seven ^ $word & constant( pack 'v', 0xfe00 );
    return unfused( _by_nine( $by_nine, $word, $high ) ) ^ $sum ^ $addend;
}

sub rotate ( $, $word ) { return rotate_lanes_left( $word, 1, 2 ) }

# The bytes of two blocks, with their like words side by side and little-endian.
my @PAIRED = map { ( 2 * $_ + 1, 2 * $_, 2 * $_ + 9, 2 * $_ + 8 ) } 0 .. 3;
my @UNPAIRED;
@UNPAIRED[@PAIRED] = keys @PAIRED;

sub _to_words (@vectors) {
    return [ transpose_words( map { pshufb( $_, byte_constant(@PAIRED) ) } @vectors ) ];
}

sub _to_blocks ($words) {
    return map { pshufb( $_, byte_constant(@UNPAIRED) ) } transpose_words(@$words);
}

# Up to three sets of 32 blocks hide each other's latency; the last set goes under a mask.
sub parallel_kernel ( $class, $cipher, %how ) {
    my $crypt = sub ( $direction, $keys, @vectors ) {
        my @sets = map { _to_words(@$_) } in_fours(@vectors);
        return map { _to_blocks($_) } $class->shared_rounds($cipher)->( $direction, $keys, @sets );
    };
    return wide_kernel(
        %how,
        primitive     => "$cipher->{name}_cipher",
        batch         => 32,                         # a run is priced by the set
        features      => ['vbmi'],
        constant_time => 1,
        block_bytes   => 8,
        vectors       => 12,
        exact         => 4,
        masked        => 1,
        both_directions($crypt),
    );
}

1;
