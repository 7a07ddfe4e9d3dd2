# FI by Matsui and Nakajima's merged tables, in the fewest instructions. Not constant-time.
# A word fills a 4-byte scalar twice over, so that it can be rotated and either end taken at once.
package misty_family::TableUnit;
use v5.32;
use warnings;
use experimental 'signatures';

use parent qw(misty_family::Unit);

use List::Util qw(pairs);

use PerlAsm;
use misty_family::Unit qw(merged_tables);
use modes::Directions  qw(both_directions);
use modes::Words       qw(word_kernel);

sub _doubled ($entries) {
    return [ map { $_ << 16 | $_ } @$entries ];
}

# By name. Tables that are equal are kept once.
sub tables ($self) {
    my %tables;
    @tables{qw(first_by_nine first_by_seven second_by_nine second_by_seven)}
        = map { _doubled($_) } map { merged_tables( $self->{cipher}, $_ ) } 0, 1;
    return %tables;
}

sub new ( $class, @arguments ) {
    my $self   = $class->SUPER::new(@arguments);
    my %tables = $self->tables;
    my ( $data, %offset_of ) = (q{});
    for my $name ( sort keys %tables ) {
        my $bytes = pack 'V*', $tables{$name}->@*;
        $self->{offsets}{$name} = $offset_of{$bytes} //= length( $data .= $bytes ) - length $bytes;
    }
    $self->{tables} = address_of( table($data) );
    return $self;
}

sub entry ( $self, $name, $index ) {
    return at( $self->{tables}, $self->{offsets}{$name}, $index->as(8), 4 );
}

sub _first_stage ( $self, $word, $key ) {
    my $seven = $word & 0x7f;
    my $sum   = load_scalar( $key, 4 ) ^ $self->entry( 'first_by_nine', $word >> 23 );
    return $sum ^ $self->entry( 'first_by_seven', $seven );
}

sub _second_stage ( $self, $word ) {
    my $nine = $word & 0x1ff;
    my $sum  = load_scalar( $self->entry( 'second_by_seven', $word >> 25 ), 4 );
    return $sum ^ $self->entry( 'second_by_nine', $nine );
}

sub fi ( $self, $word, $index, $addend ) {
    return $self->_second_stage( $self->_first_stage( $word, $self->derived_key($index) ) )
        ^ $addend;
}

sub fi_of_memory ( $self, $word, $key ) {
    return $self->_second_stage( $self->_first_stage( load_scalar( $word, 4 ), $key ) );
}

sub rotate ( $, $word ) { return rotate_left( $word, 1 ) }

sub _load_block ($memory) {
    my @words;
    for my $offset ( 0, 4 ) {
        my $half = swap_bytes( load_scalar( $memory->plus($offset), 4 ) );
        push @words, map { $_ * 0x1_0001 } $half >> 16, zero_extend( $half, 2 );
    }
    return @words;
}

# Takes each half's left word from the top of its scalar, and its right word from the bottom.
sub _join_words (@words) {
    my ( $upper, $lower ) = map { $_->[0] & 0xffff_0000 | zero_extend( $_->[1], 2 ) } pairs @words;
    return swap_bytes( $upper->as(8) << 32 | $lower->as(8) );
}

# Takes `name` and `ways`, as word_kernel does.
sub table_kernel ( $class, $cipher, %how ) {
    return word_kernel(
        %how,
        primitive     => "$cipher->{name}_cipher",
        features      => [],
        constant_time => 0,
        block_bytes   => 8,
        load          => \&_load_block,
        store         => sub ( $to, @words ) { store( $to, _join_words(@words) ) },
        store_xored   => sub ( $to, $other, @words ) { store( $to, _join_words(@words) ^ $other ) },
        both_directions( $class->shared_rounds($cipher) ),
    );
}

1;
