# Tables for one block, which is bound by latency: more lookups and XORs than its parent has, but
# fewer of them in a row. Not constant-time.
package misty_family::SerialTableUnit;
use v5.32;
use warnings;
use experimental 'signatures';

use parent qw(misty_family::TableUnit);

use PerlAsm;
use misty_family::Unit qw(merged_tables schedule_word);

# The first stage gives its nine bits and its seven apart, so that nothing has to split them. In
# MISTY1 the seven index no table, and so come out ready to be added to the result.
sub tables ($self) {
    my %merged = $self->SUPER::tables;
    my ( $by_nine, $by_seven ) = merged_tables( $self->{cipher}, 0 );
    my @seven_as = $self->{cipher}{has_second_s7} ? 0 .. 127 : $merged{second_by_seven}->@*;
    return (
        %merged{qw(second_by_nine second_by_seven)},
        nine_by_nine   => [ map { $_ & 0x1ff } @$by_nine ],
        seven_by_nine  => [ map { $seven_as[ $_ >> 9 ] } @$by_nine ],
        seven_by_seven => [ map { $seven_as[ $_ >> 9 ] } @$by_seven ],
    );
}

sub fi ( $self, $word, $index, $addend ) {
    my ( $nine_key, $seven_key )
        = map { schedule_word( $self->{keys}, $_, $index ) } qw(nine seven);
    my $low  = $word & 0x7f;
    my $high = $word >> 23;

    my $seven = load_scalar( $seven_key, 4 ) ^ $self->entry( 'seven_by_seven', $low );
    my $nine  = $low ^ $nine_key ^ $self->entry( 'nine_by_nine', $high );
    $seven ^= $self->entry( 'seven_by_nine', $high );
    return $seven ^ $addend ^ $self->entry( 'second_by_nine', $nine )
        if !$self->{cipher}{has_second_s7};
    return load_scalar( $self->entry( 'second_by_nine', $nine ), 4 )
        ^ $addend ^ $self->entry( 'second_by_seven', $seven );
}

# Whatever is to be added to an FI's result goes in beside its lookups, and is taken out again
# where it does not belong.
sub fo ( $self, $round, $source, $target = [] ) {
    my ( $ko, $ki ) = $self->fo_keys($round);
    my @for_high = ( $target->[0] // (), $ko->[3] // () );
    @for_high = xor_all(@for_high) if @for_high;

    my $third_input = $self->fi( $source->[0] ^ $ko->[0], $ki->[0], $source->[1] ^ $ko->[2] );
    my $high        = $self->fi( $source->[1] ^ $ko->[1], $ki->[1], xor_all( @for_high, $ko->[2] ) )
        ^ $third_input;
    my @for_low = map { $_ ^ $target->[1] } @for_high;
    return [ $high, $self->fi( $third_input, $ki->[2], xor_all( $high, @for_low ) ) ];
}

1;
