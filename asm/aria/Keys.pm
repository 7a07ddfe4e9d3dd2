# The keys of ARIA's kernels. They decide the direction, and have the layout of the struct
# aria_schedule of provider/primitives/block/aria.h.
package aria::Keys;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use PerlAsm::GF2        qw(inverse_map linear_part);
use aria::Algebra       qw(sbox_maps);
use aria::BlockRounds   qw(diffuse rounds_field);
use bytewise::Inversion qw(after_aes);
use bytewise::Maps      qw(apply_map);
use kernels::Declare;
use modes::Directions qw(both_directions);

our @EXPORT_OK = qw(form_for sliced_form_for declare_forms);

sub form_for (@) { return 'aria-round-keys' }

sub sliced_form_for (@features) {
    return ( grep { $_ eq 'aesni' || $_ eq 'vaes' } @features ) ? 'aria-sbox-keys' : form_for();
}

# Writes the round keys in their order of use. All but the first go through $recast, which is told
# whether the key is an inner one, and may rebind what is @carried.
sub _copy_keys ( $direction, $keys, $schedule, $recast, @carried ) {
    my $rounds = load_scalar( rounds_field($schedule) );
    my ( $from, $step )
        = $direction eq 'encrypt' ? ( $schedule, 16 ) : ( $schedule + ( $rounds << 4 ), -16 );
    my $next = sub ($is_inner) {
        $from += $step;
        $keys += 16;
        store( at($keys), $recast->( load( at($from) ), $is_inner ) );
    };
    store( rounds_field($keys), $rounds );
    store( at($keys),           load( at($from) ) );
    repeat( $rounds - 1, [ \$from, \$keys, @carried ], sub { $next->(1) } );
    return $next->(0);
}

# The standard's keys for decryption. Encryption reads the schedule itself.
sub _prepare_round_keys (@pointers) {
    return _copy_keys( 'decrypt', @pointers,
        sub ( $key, $is_inner ) { $is_inner ? diffuse($key) : $key } );
}

# Each is taken back through the diffusion, which is its own inverse, and for SB2 through the map
# that follows aesenclast. SB2 has the second byte of each four in one round, and the fourth in the
# next.
sub _prepare_sbox_keys ( $direction, @pointers ) {
    my $map    = inverse_map( linear_part( after_aes( ( sbox_maps(1) )[1] ) ) );
    my $is_sb2 = copy( byte_constant( 0, 0, 0, 0xff ) );
    my $recast = sub ( $key, $is_inner ) {
        $key = diffuse($key) if $is_inner && $direction eq 'encrypt';
        $is_sb2 ^= byte_constant( 0, 0xff );
        return $key ^ ( ( $key ^ apply_map( $map, $key ) ) & $is_sb2 );
    };
    return _copy_keys( $direction, @pointers, $recast, \$is_sb2 );
}

sub declare_forms () {
    my %form = ( features => ['ssse3'], bytes => size_of('aria_schedule') );
    declare_form( %form, name => form_for(), decrypt => \&_prepare_round_keys );
    return declare_form( %form, name => 'aria-sbox-keys', both_directions( \&_prepare_sbox_keys ) );
}

1;
