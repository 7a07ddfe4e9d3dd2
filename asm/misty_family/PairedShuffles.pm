# A misty_family::PairedUnit on AVX2, with pshufb for tables. Both lanes hold the same four blocks.
# Of what S9 gives, the first lane looks up the low byte and the second the high; of S7's rows, each
# takes four. A stage ends by XORing the lanes.
#
# pshufb gives zero where an index has its top bit set, so a lookup is a function of four bits times
# a condition. Every table starts with zero, and so the bytes that carry no index add nothing.
package misty_family::PairedShuffles;
use v5.32;
use warnings;
use experimental 'signatures';

use parent qw(misty_family::PairedUnit);

use PerlAsm;
use misty_family::PairedKeys qw(key_word);
use misty_family::Unit       qw(merged_tables);

my $NOTHING = 0x80;    # as an index of pshufb

# Byte $from of each word, at the place $to[0] in the first lane and $to[1] in the second.
sub _placed ( $words, $from, @to ) {
    my @order = map { $_ % 2 == $to[ $_ >> 4 ] ? $_ & 14 | $from : $NOTHING } 0 .. 31;
    return pshufb( $words, byte_constant(@order) );
}

sub _look_up ( $index, $entry ) {
    my @words = map { $entry->($_) } 0 .. 15;
    return pshufb( byte_constant( ( map { $_ & 0xff } @words ), map { $_ >> 8 } @words ), $index );
}

# $table->[the top nine bits] ^ $table->[0], XOR what $meanwhile returns. The table is quadratic: a
# function of each nibble of the high byte, and terms linear in the upper nibble or the ninth bit.
sub _with_nine ( $table, $words, $meanwhile ) {
    my $of    = sub ($x) { $table->[$x] ^ $table->[0] };
    my $cross = sub ( $x,     $y ) { $of->( $x ^ $y ) ^ $of->($x) ^ $of->($y) };
    my $times = sub ( $index, $upper ) {
        _look_up( $index, sub ($n) { $cross->( $upper << 5, $n << 1 ) } );
    };
    my $byte  = _placed( $words, 1, 0, 1 );
    my $upper = psrlw( $byte, 4 ) & constant("\x0f");
    my $lower = $byte & constant("\x0f");
    my $ninth = pcmpgtb( constant("\0"), _placed( $words, 0, 0, 1 ) );
    my @bits = map { paddb( $byte & constant( chr( $_ | 15 ) ), constant( chr( 0x80 - $_ ) ) ) } 32,
        16;

    # These count where bit 7, bit 7 XOR bit 6, bit 5 and bit 4 are clear. $whole makes up for that.
    my $top      = $times->( $byte, 12 ) ^ $times->( paddb( $byte, constant("\x40") ), 4 );
    my $if_ninth = _look_up( $lower, sub ($n) { $of->( $n << 1 | 1 ) ^ $of->( $n << 1 ) } )
        ^ _look_up( $upper, sub ($n) { $cross->( $n << 5, 1 ) } );
    $top ^= $if_ninth & $ninth;
    $top = xor_all( $top, $meanwhile->() );
    my $whole = _look_up( $lower, sub ($n) { $of->( $n << 1 ) ^ $cross->( 11 << 5, $n << 1 ) } );
    $whole ^= _look_up( $upper, sub ($n) { $of->( $n << 5 ) } );
    return $top ^ ( $whole ^ ( $times->( $bits[0], 2 ) ^ $times->( $bits[1], 1 ) ) );
}

# $bytes->[the low seven bits] ^ $bytes->[0], in byte $place of each word. An index that drops by 16
# for each row takes the differences up to its own row.
sub _seven_term ( $bytes, $seven, $place ) {
    my @differences = map { $bytes->[$_] ^ $bytes->[ $_ < 16 ? 0 : $_ - 16 ] } keys $bytes->@*;
    my $index       = $place ? psllw( $seven, 8 ) : $seven;
    my @terms;
    for my $start ( 0, 32, 64, 96 ) {
        my $in_rows = psubb( $index, byte_constant( map { ($_) x 16 } $start, $start + 16 ) );
        push @terms, pshufb( byte_constant( @differences[ $start .. $start + 31 ] ), $in_rows );
    }
    return ( $terms[0] ^ $terms[1] ) ^ ( $terms[2] ^ $terms[3] );
}

# The first stage's result is rotated, so that both read nine bits above seven.
sub _stage ( $self, $number, $words, @key ) {
    my ( $by_nine, $by_seven ) = merged_tables( $self->{cipher}, $number );
    my $rotation = $number ? 0 : 7;
    ( $by_nine, $by_seven ) = map {
        [ map { ( $_ << $rotation | $_ >> 16 - $rotation ) & 0xffff } $_->@* ]
    } $by_nine, $by_seven;

    my $seven  = $words & constant("\x7f\0");
    my $has_s7 = $number == 0 || $self->{cipher}{has_second_s7};
    my @bytes  = map { $number ? $_ >> 8 : $_ & 0x7f } $by_seven->@*;
    my $sum    = _with_nine( $by_nine, $words,
        sub { $has_s7 ? _seven_term( \@bytes, $seven, $number ) : () } );
    my $swapped = vperm2i128( $sum, $sum, 1 );
    my $plain   = $number ? $seven : psllw( $seven, 7 );
    $plain ^= psllw( $words, 9 ) if !$has_s7;
    $plain = xor_all( $plain, constant( pack 'v', $by_nine->[0] ^ $by_seven->[0] ), @key );
    return $swapped ^ ( $sum ^ $plain );
}

sub fi_pair ( $self, $input, $addend, @ki ) {
    my $key = $self->key_pair( map { [ key_word( 'derived', $_, 7 ) ] } @ki );
    return $self->_stage( 1, $self->_stage( 0, $input->[0], $key ) ), $addend;
}

sub _halves_of ($blocks) {
    return [ map { vpermd( constant( pack 'V*', $_, $_ + 2, $_ + 4, $_ + 6 ), $blocks ) } 0, 1 ];
}

sub to_halves ( $, @vectors ) {
    return map { _halves_of($_) } @vectors;
}

sub to_blocks ( $, @halves ) {
    return map { vpblendd( punpckldq( $_->@* ), punpckhdq( $_->@* ), 0xf0 ) } @halves;
}

sub kernels_for ( $class, $cipher ) {
    return $class->kernels(
        $cipher,
        features     => ['avx2'],
        form         => "$cipher->{name}-pairs-avx2",
        serial       => "$cipher->{name}-shuffle-1way-avx2",
        serial_bytes => 32,
        parallel     =>
            { name => "$cipher->{name}-shuffle-avx2", vectors => 2, tail => [1], padded => 1 },
    );
}

1;
