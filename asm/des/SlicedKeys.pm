# DES's keys in bitsliced form. A pass has the bits of C twice and then those of D twice, so that an
# offset stands for their rotation, and the key schedule is no more than that.
package des::SlicedKeys;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use des::Standard qw(key_rotation);

our @EXPORT_OK = qw(pass_key_bits key_places round_key_start);

my $HALF_BITS = 28;

sub pass_key_bits () { return 4 * $HALF_BITS }

# The two places of a bit of C and D, numbered from 1.
sub key_places ($number) {
    my $first = $number - 1 + ( $number > $HALF_BITS ? $HALF_BITS : 0 );
    return $first, $first + $HALF_BITS;
}

# In the order of encryption, so the middle pass runs backwards.
sub round_key_start ( $pass, $round ) {
    return $pass * pass_key_bits() + key_rotation( $pass == 1 ? 15 - $round : $round );
}

1;
