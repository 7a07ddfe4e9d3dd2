# The folded subkeys, with which every kernel's keys start. What a kernel derives from them follows,
# at `end`.
#
# They are rearranged so that none is added on the way from one S-box to the next. A kernel holds
# each half of the state plus an offset: the subkey of the round that will read it next. The round
# that writes the half moves it from the old offset to the new one, and FL, being affine, takes
# offsets to offsets. Both directions then run the same code.
package camellia::Folded;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(%FOLDED for_each_group);

our %FOLDED = (
    first       => 0,     # added to the input's left half
    last        => 8,     # added to the output's left half
    group_count => 16,
    groups      => 64,
    end         => 320,

    # Within a group.
    steps       => 0,     # added with F, to the half that the round writes
    masks       => 48,    # for FL and its inverse, as low ^= (high & m) <<< 1 and high ^= low & m
    group_bytes => 64,
);

# Calls $rounds with a pointer to each group, and $fl with the same between one group and the next.
# Both may rebind what is $carried.
sub for_each_group ( $keys, $carried, $rounds, $fl ) {
    my $group = $keys + $FOLDED{groups};
    my $count = load_scalar( at( $keys, $FOLDED{group_count} )->public );
    my $pass  = sub {
        $rounds->($group);
        $count -= 1;
        branch( $count != 0, $carried, sub { $fl->($group) } );
        $group += $FOLDED{group_bytes};
        return $count != 0;
    };
    return do_while( [ \( $group, $count ), $carried->@* ], $pass );
}

1;
