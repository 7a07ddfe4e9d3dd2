# FI for one block in constant time. A word fills every 16-bit element of a vector. S7 is cubic and
# S9 quadratic, so a stage of FI is the XOR of about a hundred terms, and each element takes one.
#
# The terms are ORs of input bits, in place of the usual ANDs, since psignw keeps a coefficient
# where its other operand is not zero.
package misty_family::PolynomialUnit;
use v5.32;
use warnings;
use experimental 'signatures';

use parent qw(misty_family::Unit);

use PerlAsm;
use misty_family::OneBlockInVectors qw(one_block_kernel);
use misty_family::Unit              qw(merged_tables);
use modes::Directions               qw(both_directions);

# Pairs of a mask and a coefficient: $table->[$x] is $table->[0], XOR the coefficients whose masks
# share a bit with $x. These are the algebraic normal form's terms in the complement of $x.
sub _terms ($table) {
    my @form = reverse @$table;
    for my $bit ( map { 1 << $_ } 0 .. 8 ) {
        $form[$_] ^= $form[ $_ ^ $bit ] for grep { $_ & $bit } keys @form;
    }
    return map { [ $_, $form[$_] ] } grep { $form[$_] } 1 .. $#form;
}

# Vectors whose elements, all XORed together, make $table->[$input] ^ $table->[0].
sub _spread_terms ( $table, $input ) {
    my @terms    = _terms($table);
    my $elements = width() / 2;
    my @vectors;
    while ( my @batch = splice @terms, 0, $elements ) {
        my $masks = table( pack "v$elements", map { $_->[0] } @batch, ( [0] ) x $elements );
        my $coefficients
            = table( pack "v$elements", map { $_->[1] } @batch, ( [ 0, 0 ] ) x $elements );
        my $shared = $input & $masks;
        push @vectors, has('avx')
            ? psignw( load($coefficients), $shared )
            : and_not( pcmpeqw( $shared, constant("\0") ), $coefficients );
        splice @vectors, 0, 2, $vectors[0] ^ $vectors[1] if @vectors > 1;
    }
    return @vectors;
}

sub _swap_neighbours ($vector) {
    return pshufb( $vector, byte_constant( map { $_ ^ 2 } 0 .. 15 ) ) if has('ssse3');
    return pshufhw( pshuflw( $vector, 0xb1 ), 0xb1 );
}

sub _stage ( $self, $number, $nine, $seven, @key ) {
    my ( $by_nine, $by_seven ) = merged_tables( $self->{cipher}, $number );
    my $fixed = xor_all( constant( pack 'v', $by_nine->[0] ^ $by_seven->[0] ), @key );
    my $sum   = xor_all( _spread_terms( $by_seven, $seven ), _spread_terms( $by_nine, $nine ) );
    $sum ^= vperm2i128( $sum, $sum, 1 ) if width() == 32;
    $sum ^= pshufd( $sum, $_ ) for 0x4e, 0xb1;
    my $swapped = _swap_neighbours($sum);
    return $sum ^ $fixed ^ $swapped;
}

sub _keyed_fi ( $self, @word_and_key ) {
    my $body = sub ( $word, $key ) {
        $word = $self->_stage( 0, psrlw( $word, 7 ), $word, $key );
        return $self->_stage( 1, $word, psrlw( $word, 9 ) );
    };
    return scalar subroutine( "$self->{cipher}{name}_fi", $body, map { load($_) } @word_and_key );
}

sub fi ( $self, $word, $index, $addend ) {
    return $self->_keyed_fi( $word, $self->derived_key($index) ) ^ $addend;
}

sub fi_of_memory ( $self, $word, $key ) {
    return extract_element( $self->_keyed_fi( $word, $key ), 0, 4 );
}

sub rotate ( $, $word ) { return psrlw( $word, 15 ) | paddw( $word, $word ) }

# Takes `name` and `features`, as word_kernel does.
sub serial_kernel ( $class, $cipher, %how ) {
    return one_block_kernel(
        %how,
        primitive  => "$cipher->{name}_cipher",
        operations => [qw(ecb_encrypt ecb_decrypt cbc_encrypt)],
        both_directions( $class->inline_rounds($cipher) )
    );
}

1;
