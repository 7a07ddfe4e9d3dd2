# Camellia's F for a block in each 16 bytes of a vector, on GFNI, AES-NI or pshufb alone.
#
# A plain half is a little-endian qword, in both qwords. Between FL layers each byte is held "in the
# basis", as its own S-box's inversion wants it. A round is then the inversion, the four maps that
# lead from one kind of S-box to another, and shuffles that gather the terms of P.
#
# With GFNI that half has the plain one's layout. Otherwise its bytes are at the odd places, where a
# shift of words leaves the high nibbles with nothing above them.
package camellia::BlockRound;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';
use List::Util qw(first);

use PerlAsm;
use PerlAsm::GF2        qw(compose inverse_map linear_part same_map xor_map gfni_matrix);
use aes::Tower          qw(start_inverse finish_inverse);
use bytewise::Inversion qw(aes_round inverter_basis shift_rows_source uses_aes);
use bytewise::Maps      qw(mapper odd_nibbles xor_tree);
use camellia::Algebra   qw(inverter input_rotation output_rotation p_terms f_constant);
use camellia::Mixing    qw(mix mix_into place_of);

our @EXPORT_OK = qw(into_basis out_of_basis basis_constant omitted_constant add_f add_plain_f);

my %ODD_PLACES = (
    arrange => sub ( $one, $other ) { map { ( $other->[$_], $one->[$_] ) } keys $one->@* },
    fold    => sub ($sum) { psllw( $sum, 8 ) },
);

sub _inverter () { return inverter( uses_aes() ? 'aesenclast' : 'gf2p8affineinvqb' ) }

# Linear with any inverter, so sums carry over.
sub _basis ($byte) {
    return compose( inverter_basis(), _inverter()->{basis}, input_rotation($byte) );
}

sub _basis_place ($byte) { return has('gfni') ? place_of($byte) : 2 * place_of($byte) + 1 }

# Gives each term, [byte, place, map], a shuffle of its own from a vector that has its map in one
# qword. $maps lists the two maps for each shuffle. Returns the places that the shuffles read.
sub _share_out ( $maps, $places, @terms ) {
    my $term = shift @terms // return $places;
    for my $shuffle ( grep { !defined $places->[$_] } keys $maps->@* ) {
        my $qword = first { same_map( $maps->[$shuffle][$_], $term->[2] ) } 0, 1;
        next if !defined $qword;
        my @tried = $places->@*;
        $tried[$shuffle] = 8 * $qword + $term->[1];
        my $done = _share_out( $maps, \@tried, @terms );
        return $done if $done;
    }
    return;
}

# Applies each pair of maps with one GFNI $instruction, and shuffles each result so many $times.
sub _gather_gfni ( $instruction, $half, $pairs, $times, @terms ) {
    my @maps = map { ($_) x $times } $pairs->@*;
    my @orders;
    for my $byte ( 0 .. 7 ) {
        my $places = _share_out( \@maps, [], grep { $_->[0] == $byte } @terms )
            // croak "the shuffles do not reach byte $byte";
        $orders[$_][ place_of($byte) ] = $places->[$_] // 0x80 for keys @maps;
    }
    my @mapped = map {
        $instruction->( $half, byte_constant( map { gfni_matrix($_) } $_->@* ), 0 )
    } $pairs->@*;
    return map { pshufb( $mapped[ $_ / $times ], byte_constant( $orders[$_]->@* ) ) } keys @orders;
}

# Byte 3 has the one S-box whose basis is not byte 0's.
sub _convert_gfni ( $half, @terms ) {
    my $maps = [ map { $terms[$_][2] } 0, 3 ];
    return ( _gather_gfni( \&gf2p8affineqb, $half, [$maps], 1, @terms ) )[0];
}

sub into_basis ($half) {
    my @terms = map { [ $_, place_of($_), _basis($_) ] } 0 .. 7;
    return _convert_gfni( $half, @terms ) if has('gfni');
    return xor_tree( mix_into( \%ODD_PLACES, mapper($half), @terms ) );
}

sub out_of_basis ($half) {
    my @terms = map { [ $_, _basis_place($_), inverse_map( _basis($_) ) ] } 0 .. 7;
    return _convert_gfni( $half, @terms ) if has('gfni');
    return xor_tree( mix( mapper( $half, \&odd_nibbles ), @terms ) );
}

# A constant half in the basis, from its bytes.
sub basis_constant (@bytes) {
    my @mapped = map { _basis($_)->[ $bytes[$_] ] } reverse 0 .. 7;
    return byte_constant( has('gfni') ? @mapped : map { ( $_, $_ ) } @mapped );
}

# The bytes of the part of F that add_f leaves out, so that its maps are linear.
sub omitted_constant () { return f_constant( _inverter()->{result}[0] ) }

# Returns a function that applies any linear map to the inverses.
sub _inverse_mapper ($half) {
    return mapper( aes_round( \&aesenclast, $half ), \&odd_nibbles ) if has('aesni');
    my $started = start_inverse($half);
    return sub ($map) { finish_inverse( $map, $started ) };
}

# Where the inverter leaves a byte.
sub _inverse_place ($byte) {
    return shift_rows_source( _basis_place($byte), uses_aes() ? -1 : 0 );
}

sub _add_six ( $addend, @terms ) {
    return xor_tree( $addend, @terms ) if !has('avx512');
    my @early = map { unfused( xor_all( $_->@* ) ) } [ $addend, @terms[ 0, 1 ] ],
        [ @terms[ 2 .. 4 ] ];
    return unfused( xor_all( @early, $terms[5] ) );
}

# $form_of gives the map from each plain byte to the form of $addend and of the result.
sub _add_f ( $form_of, $mix, $addend, $half ) {
    my $result = linear_part( _inverter()->{result} );
    my $map    = sub ( $to, $from ) { compose( $form_of->($to), output_rotation($from), $result ) };
    my @terms;
    for my $byte ( 0 .. 7 ) {
        push @terms, map { [ $byte, _inverse_place($_), $map->( $byte, $_ ) ] } p_terms($byte);
    }
    return xor_all( $addend, $mix->( _inverse_mapper($half), @terms ) ) if !has('gfni');

    # Three pairs of the four maps, from which six shuffles can reach every term.
    my ( $same, $s2, $s3, $s2_to_s4 ) = map { $map->( $_->@* ) } [ 0, 0 ], [ 0, 1 ], [ 0, 2 ],
        [ 3, 1 ];
    my @pairs = ( [ $same, $s2_to_s4 ], [ $same, $s2 ], [ $s3, $s2 ] );
    return _add_six( unfused($addend),
        _gather_gfni( \&gf2p8affineinvqb, $half, \@pairs, 2, @terms ) );
}

# $addend plus F of $half, less omitted_constant. All are in the basis.
sub add_f ( $addend, $half ) {
    return _add_f( \&_basis, sub (@how) { mix_into( \%ODD_PLACES, @how ) }, $addend, $half );
}

# The same, but $addend and the result are plain.
sub add_plain_f ( $addend, $half ) {
    return _add_f( sub ($) { xor_map(0) }, \&mix, $addend, $half );
}

1;
