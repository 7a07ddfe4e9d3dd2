# Makes the subkeys of camellia::Folded from a schedule.
package camellia::Folding;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use camellia::Algebra  qw(sbox_constant);
use camellia::Folded   qw(%FOLDED for_each_group);
use camellia::Schedule qw(group_count_field);
use kernels::Declare;
use modes::Directions qw(both_directions);

our @EXPORT_OK = qw(folded_form);

sub _fl_inverse ( $half, $subkey ) {
    $half ^= ( $half | $subkey ) << 32;
    return $half ^ rotate_left( ( ( $half & $subkey ) >> 32 )->as(4), 1 );
}

# Decryption is encryption with the subkeys backwards, save that each whitening pair stays put.
sub _fold ( $direction, $addend, $keys, $schedule ) {
    my $groups = load_scalar( group_count_field($schedule) );
    my @ends   = ( $schedule, $schedule + ( $groups << 6 ) );
    my ( $step, $start ) = $direction eq 'encrypt' ? ( 8, 16 ) : ( -8, -8 );
    @ends = reverse @ends if $direction eq 'decrypt';

    my $walk      = $ends[0] + $start;
    my $constants = $addend ? scalar_constant($addend) : undef;
    my $subkey    = sub ($i) { load_scalar( at( $walk, $step * $i ) ) };
    my $offset    = sub ($i) { $constants ? $subkey->($i) ^ $constants : $subkey->($i) };
    my @offsets   = ( $offset->(0), load_scalar( at( $ends[0], 8 ) ) );
    my $final_group;

    my $rounds = sub ($group) {
        for my $round ( 0 .. 4 ) {
            my ( $written, $next ) = ( 1 - $round % 2, $offset->( $round + 1 ) );
            store( at( $group, $FOLDED{steps} + 8 * $round ), $offsets[$written] ^ $next );
            $offsets[$written] = $next;
        }
        $final_group = copy($group);
    };

    # x | k is (x & ~k) ^ k, and the offsets take care of the last term.
    my $fl = sub ($group) {
        my @subkeys = map { $subkey->($_) } 6, 7;
        my $after   = $offset->(8);
        store( at( $group, $FOLDED{steps} + 40 ),
            $offsets[0] ^ _fl_inverse( $after, $subkeys[0] ) );
        store( at( $group, $FOLDED{masks} + 8 * $_ ), $subkeys[$_] ^ 0xffffffff ) for 0, 1;
        @offsets = ( $after, _fl_inverse( $offsets[1], $subkeys[1] ) );
        $walk += 8 * $step;
    };

    store( at( $keys, $FOLDED{first} ),       $offsets[0] ^ at( $ends[0] ) );
    store( at( $keys, $FOLDED{group_count} ), $groups );
    $final_group = $keys;
    for_each_group( $keys, [ \@offsets, \$walk, \$final_group ], $rounds, $fl );
    store( at( $final_group, $FOLDED{steps} + 40 ), $offsets[0] ^ at( $ends[1], 8 ) );
    store( at( $final_group, $FOLDED{masks} ),      zero(16) );
    return store( at( $keys, $FOLDED{last} ), $offsets[1] ^ at( $ends[1] ) );
}

# Declares a form of the key. It takes `name` and `features`, and:
#   whole_sboxes true if the kernel adds the S-boxes' constants itself, as a circuit does
#   derive       optional: sub ($keys), which adds what the kernel wants after the folded subkeys
#   bytes        of both parts, if there is a `derive`
sub folded_form (%how) {
    my $addend  = $how{whole_sboxes} ? 0 : unpack 'Q>', pack 'C*', map { sbox_constant($_) } 0 .. 7;
    my $prepare = sub ( $direction, $keys, $schedule ) {
        _fold( $direction, $addend, $keys, $schedule );
        subroutine( 'camellia_derive_keys', $how{derive}, $keys ) if $how{derive};
    };
    return declare_form( bytes => $FOLDED{end}, %how, both_directions($prepare) );
}

1;
