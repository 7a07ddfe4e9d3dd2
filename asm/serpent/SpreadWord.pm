# One word of many Serpent blocks, bitsliced into two vectors. Byte n of a lane holds bit 2n of eight
# blocks in the first, and bit 2n + 1 in the second. A rotation is then one shuffle of each, where
# whole words would take two shifts and an OR.
package serpent::SpreadWord;
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;

use overload
    q{^} => sub ( $self, $other, @ ) {
    return __PACKAGE__->new( map { $self->[$_] ^ $other->[$_] } 0, 1 );
    },
    'bool' => sub (@) { return 1 };

sub new ( $package, @parities ) { return bless [@parities], $package }

# $move takes a vector and a number of bytes.
sub _moved_left ( $self, $count, $move ) {
    my @parities;
    for my $to ( 0, 1 ) {
        my $from  = ( $to - $count ) % 2;
        my $bytes = ( $count + $from - $to ) / 2 % 16;
        push @parities, $bytes ? $move->( $self->[$from], $bytes ) : $self->[$from];
    }
    return __PACKAGE__->new(@parities);
}

sub rotated_left ( $self, $count ) {
    return $self->_moved_left( $count,
        sub ( $bits, $bytes ) { palignr( $bits, $bits, 16 - $bytes ) } );
}

sub shifted_left ( $self, $count ) { return $self->_moved_left( $count, \&pslldq ) }

1;
