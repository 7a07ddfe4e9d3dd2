# A misty_family::PairedUnit on AVX-512, with the tables of misty_family::PermuteUnit.
#
# Between FI's stages the nine bits have their lowest three again above them, so that each index is
# one shift away, and the seven have a vector of their own.
package misty_family::PairedPermutes;
use v5.32;
use warnings;
use experimental 'signatures';

use parent qw(misty_family::PairedUnit);

use PerlAsm;
use misty_family::PairedUnit  qw(key_word);
use misty_family::PermuteUnit qw(look_up thirds_tables);
use misty_family::Unit        qw(merged_tables);

# Only the tables need the full width.
sub _permuted ( $permute, $index, $bytes ) {
    my $found = at_width( 64, sub { look_up( $permute, widen($index), $bytes ) } );
    return $found->as( $index->bytes );
}

sub _by_six ( $index, $table ) { return _permuted( \&vpermi2w, $index, pack 'v*', $table->@* ) }

sub _by_seven ( $index, $table ) {
    return _permuted( \&vpermi2b, $index, pack 'C*', map { $_ >> 9 } $table->@* );
}

# Returns the nine bits and the seven, with the key added. Bits above those are arbitrary.
sub _first_stage ( $self, $words, @ki ) {
    my ( $by_nine, $by_seven ) = merged_tables( $self->{cipher}, 0 );
    my @tables   = thirds_tables( [ map { $_ & 0x1ff | ( $_ & 7 ) << 9 } $by_nine->@* ] );
    my $nine_key = $self->key_pair(
        map { [ key_word( 'derived', $_, 0, 0x1ff ), key_word( 'derived', $_, 9, 0xe00 ) ] } @ki );
    my $seven_key
        = $self->key_pair( map { [ key_word( 'derived', $_ ), key_word( 'derived', $_, 7 ) ] }
            @ki );

    my ( $low, $high ) = map { psrlw( $words, $_ ) } 7, 10;
    my $s7    = _by_seven( $words, [ map { $by_seven->[$_] ^ $_ << 9 } keys $by_seven->@* ] );
    my $ends  = select_bits( constant( pack 'v', 7 ), $low, $high );
    my @parts = map { _by_six( ( $low, $high, $ends )[$_], $tables[$_] ) } 0 .. 2;
    my $plain = unfused( $words & constant( pack 'v', 0x7f ) ^ $nine_key ) ^ psllw( $words, 9 );
    my $nine  = unfused( unfused( unfused($plain) ^ $parts[0] ) ^ $parts[1] ^ $parts[2] );
    return $nine, unfused( $s7 ^ $seven_key ^ $nine );
}

sub fi_pair ( $self, $words, $addend, @ki ) {
    my ( $nine,    $seven )    = $self->_first_stage( unfused($words), @ki );
    my ( $by_nine, $by_seven ) = merged_tables( $self->{cipher}, 1 );
    my @tables = thirds_tables($by_nine);
    $tables[2] = [ map { $tables[2][ $_ >> 3 | ( $_ & 7 ) << 3 ] } 0 .. 63 ];

    my @indexes = ( $nine, map { psrlw( $nine, $_ ) } 3, 6 );
    my @parts   = map { _by_six( $indexes[$_], $tables[$_] ) } 0 .. 2;
    my $top     = $self->{cipher}{has_second_s7} ? _by_seven( $seven, $by_seven ) : $seven;
    my $first   = unfused( $seven & constant( pack 'v', 0x7f ) ^ $parts[0] );
    my $sum     = unfused( $first ^ $parts[1] ^ $parts[2] );
    my $rest    = unfused( unfused($addend) ^ psllw( $top, 9 ) ^ pslld( $top, 25 ) );
    return unfused( pslld( $sum, 16 ) ^ $sum ^ $rest );
}

sub to_halves ( $, @vectors ) {
    return [ map { shufps( @vectors, $_ ) } 0x88, 0xdd ];
}

sub to_blocks ( $, $halves ) { return punpckldq( $halves->@* ), punpckhdq( $halves->@* ) }

sub kernels_for ( $class, $cipher ) {
    return $class->kernels(
        $cipher,
        features     => ['vbmi'],
        form         => "$cipher->{name}-pairs-avx512",
        serial       => "$cipher->{name}-permute-1way-avx512",
        serial_bytes => 16,
        parallel => { name => "$cipher->{name}-permute-16way-avx512", vectors => 2, masked => 1 },
    );
}

1;
