# The keys of every SM4 kernel: the round keys in their order of use, under sm4::Algebra's key_map.
# They decide the direction.
package sm4::Keys;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use PerlAsm::GF2   qw(xor_map);
use aes::Tower     qw(to_tower);
use bytewise::Maps qw(apply_map);
use kernels::Declare;
use modes::Directions qw(both_directions);
use sm4::Algebra      qw(key_map);

our @EXPORT_OK = qw(form_for declare_forms);

# GFNI and AES invert in the same field.
my %INVERTER_BASES = ( 'sm4-field' => xor_map(0), 'sm4-tower' => to_tower() );

my $KEY_BYTES = size_of('sm4_schedule');

sub form_for (@features) {
    return ( grep { $_ ne 'ssse3' } @features ) ? 'sm4-field' : 'sm4-tower';
}

# sm4::WordRounds reads one key ahead, so a zero follows the last.
sub _prepare ( $map, $direction, $keys, $schedule ) {
    for my $offset ( map { 16 * $_ } 0 .. $KEY_BYTES / 16 - 1 ) {
        my $four
            = $direction eq 'encrypt'
            ? at( $schedule, $offset )
            : pshufd( at( $schedule, $KEY_BYTES - 16 - $offset )->aligned, 0x1b );
        store( at( $keys, $offset ), apply_map( $map, $four ) );
    }
    return store( at( $keys, $KEY_BYTES ), zero(), 4 );
}

sub declare_forms () {
    for my $name ( sort keys %INVERTER_BASES ) {
        my $map = key_map( $INVERTER_BASES{$name} );
        declare_form(
            name     => $name,
            features => ['ssse3'],
            bytes    => $KEY_BYTES + 4,
            both_directions( sub (@how) { _prepare( $map, @how ) } )
        );
    }
    return;
}

1;
