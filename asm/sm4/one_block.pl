# SM4's serial modes and its key schedule: constant-time, on GFNI, AES-NI or pshufb alone.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use bytewise::Blocks qw(serial_kernels);
use kernels::Declare;
use sm4::Algebra    qw(key_map schedule_maps);
use sm4::Keys       qw(declare_forms form_for);
use sm4::WordRounds qw(to_lone_set from_lone_set add_mapped run_rounds crypt_lone_set);

my $FK = pack 'H*', 'a3b1bac656aa3350677d9197b27022dc';

# The schedule is the cipher with another transform, under the constants CK, whose bytes count in
# sevens. It writes the struct sm4_schedule of provider/primitives/block/sm4.h.
sub set_key ( $schedule, $key, $ ) {
    my ( $key_map, @maps ) = ( key_map(), schedule_maps() );
    my $ck   = table( pack 'C*', map { $key_map->[ 7 * ( $_ ^ 3 ) % 256 ] } 0 .. 4 * 33 - 1 );
    my @sets = [ to_lone_set( constant($FK) ^ at($key) ) ];
    my $keep = sub {
        store( at($schedule), from_lone_set( $sets[0]->@* ) );
        $schedule += 16;
    };
    return run_rounds( address_of($ck), sub (@how) { add_mapped( \@maps, @how ) },
        \@sets, $keep, \$schedule );
}

serial_kernels(
    {
        primitive  => 'sm4_cipher',
        form       => \&form_for,
        operations => [qw(cbc_encrypt cfb_encrypt ofb)],
        enter      => \&to_lone_set,
        leave      => sub (@words) { swap_lane_bytes( from_lone_set(@words), 4 ) },
        encrypt    => \&crypt_lone_set,
        set_key    => \&set_key,
    },
    { name => 'sm4-gfni-1way',    features => [qw(gfni avx)] },
    { name => 'sm4-aesni-1way',   features => ['aesni'] },
    { name => 'sm4-permute-1way', features => ['ssse3'] },
);
declare_forms();
write_kernels();
