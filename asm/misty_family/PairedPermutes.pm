# A misty_family::PairedUnit on AVX-512, with the tables of misty_family::PermuteUnit.
#
# Between FI's stages the nine bits have their lowest three again above them, so that each index is
# one shift away, and the seven have a vector of their own. Shifts and permutes share two ports, so
# the order of the steps is worth a twentieth. This one came of a search, timed on Zen 5.
package misty_family::PairedPermutes;
use v5.32;
use warnings;
use experimental 'signatures';

use parent qw(misty_family::PairedUnit);

use PerlAsm;
use misty_family::PairedKeys  qw(key_word);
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

sub _ends ( $low, $high ) { return select_bits( constant( pack 'v', 7 ), $low, $high ) }

# The three indexes of the nine bits. In MISTY1 the last FI's S9 reaches only two of those bits, so
# all the rest can be made before it has ended.
sub _indexes ( $self, $words, $sum = undef, $rest = undef ) {
    my $is_early = $sum && !$self->{cipher}{has_second_s7};
    my ( $high, $low ) = map { psrlw( $is_early ? $rest : $words, $_ ) } 10, 7;
    return $low, $high, _ends( $low, $high ) if !$is_early;

    my $ends = unfused( _ends( $low, $high ) );
    my @late = ( psrlw( $sum, 7 ), pslld( $sum, 9 ) );
    return xor_all( $low, @late ), $high, xor_all( $ends, @late );
}

# Returns the nine bits, and the seven but for those, with the key added. Higher bits are arbitrary.
sub _first_stage ( $self, $input, @ki ) {
    my $words = unfused( $input->[0] );
    my ( $by_nine, $by_seven ) = merged_tables( $self->{cipher}, 0 );
    my @tables   = thirds_tables( [ map { $_ & 0x1ff | ( $_ & 7 ) << 9 } $by_nine->@* ] );
    my $nine_key = $self->key_pair(
        map { [ key_word( 'derived', $_, 0, 0x1ff ), key_word( 'derived', $_, 9, 0xe00 ) ] } @ki );
    my $seven_key
        = $self->key_pair( map { [ key_word( 'derived', $_ ), key_word( 'derived', $_, 7 ) ] }
            @ki );

    my @indexes = $self->_indexes( $input->@* );
    my @parts   = map { _by_six( $indexes[$_], $tables[$_] ) } 1, 0;
    my $plain   = unfused( $words & constant( pack 'v', 0x7f ) ^ $nine_key );
    push @parts, _by_six( $indexes[2], $tables[2] );
    my $s7    = _by_seven( $words, [ map { $by_seven->[$_] ^ $_ << 9 } keys $by_seven->@* ] );
    my $first = unfused( $plain ^ psllw( $words, 9 ) ^ $parts[0] );
    return unfused( $first ^ $parts[1] ^ $parts[2] ), unfused( $s7 ^ $seven_key );
}

sub fi_pair ( $self, $input, $addend, @ki ) {
    my ( $nine,    $seven )    = $self->_first_stage( $input, @ki );
    my ( $by_nine, $by_seven ) = merged_tables( $self->{cipher}, 1 );
    my @tables = thirds_tables($by_nine);
    $tables[2] = [ map { $tables[2][ $_ >> 3 | ( $_ & 7 ) << 3 ] } 0 .. 63 ];

    my $by_low = _by_six( $nine, $tables[0] );
    $seven = unfused( $seven ^ $nine );
    my $ends    = psrlw( $nine, 6 );
    my $top     = $self->{cipher}{has_second_s7} ? _by_seven( $seven, $by_seven ) : $seven;
    my $high    = psrlw( $nine, 3 );
    my $first   = unfused( $seven & constant( pack 'v', 0x7f ) ^ $by_low );
    my $raised  = psllw( $top, 9 );
    my $by_high = _by_six( $high, $tables[1] );
    my $rest    = unfused( unfused($addend) ^ $raised ^ pslld( $top, 25 ) );
    return unfused( $first ^ $by_high ^ _by_six( $ends, $tables[2] ) ), $rest;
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
