# Twofish's key schedule (set_key_fn), a vector of S-box entries at a time. Constant-time,
# except with plain SSE2.
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(min);

use PerlAsm;
use PerlAsm::ByteSlice qw(from_slices);
use kernels::Declare;
use twofish::Algebra     qw(rs_product);
use twofish::KeyedSBoxes qw(list_entry keyed_sboxes);
use twofish::Layout      qw(subkey_bytes subkey_at sbox_at);
use twofish::Mds         qw(mds_slices);

# The RS matrix times the eight bytes that fill a vector: four vectors, each filled by one byte.
sub rs_code ($bytes) {
    my @sums;
    for my $bit ( reverse 0 .. 7 ) {
        my $is_set = has('avx512') ? vpmovm2b( vpmovb2m($bytes) ) : pcmpgtb( zero(), $bytes );
        for my $row ( 0 .. 3 ) {
            my $terms = $is_set & table( rs_product( $row, 1 << $bit ) )->splat(8);
            $sums[$row] = xor_all( $sums[$row] // (), $terms );
        }
        $bytes = paddb( $bytes, $bytes );
    }
    for my $bits ( 32, 16, 8 ) {
        @sums = map { $_ ^ psrlq( $_, $bits ) } @sums;
    }
    return map { broadcast( $_, 1 ) } @sums;
}

# The subkeys' list has the key's even and odd words in alternate bytes. The S-boxes' is reversed.
sub make_lists ( $key, $key_bytes, $for_subkeys, $for_sboxes ) {
    my $word_bytes = 4 * width();
    $for_sboxes += $key_bytes * ( $word_bytes / 8 );
    my $take_qword = sub {
        my $bytes = broadcast( at($key), 8 );
        my @code  = rs_code($bytes);
        my $pairs = punpcklbw( $bytes, psrlq( $bytes, 32 ) );
        $for_sboxes -= $word_bytes;
        for my $byte ( 0 .. 3 ) {
            store( list_entry( $for_sboxes, 0, $byte ), $code[$byte] );
            store(
                list_entry( $for_subkeys, 0, $byte ),
                broadcast( psrlq( $pairs, 16 * $byte ), 2 )
            );
        }
        $for_subkeys += $word_bytes;
        $key         += 8;
    };
    return repeat( $key_bytes >> 3, [ \( $key, $for_subkeys, $for_sboxes ) ], $take_qword );
}

# From pairs of words (A, B) to (A + B, (A + 2B) <<< 9), where B is first rotated by a byte.
sub subkey_pairs ($words) {
    my $odd    = constant( pack 'V*', 0, 0xffffffff );
    my $both_b = rotate_lanes_left( pshufd( $words, 0xf5 ), 8 );
    my $sums   = paddd( paddd( pshufd( $words, 0xa0 ), $both_b ), $both_b & $odd );
    return ( rotate_lanes_left( $sums, 9 ) & $odd ) | and_not( $odd, $sums );
}

sub make_subkeys ( $schedule, $list, $key_bytes ) {

    # In the order that makes from_slices return consecutive words.
    my @order = map { ( $_ >> 2 & 3 ) * width() / 4 + 4 * ( $_ >> 4 ) + $_ % 4 } 0 .. width() - 1;
    my $done  = 0;
    while ( $done < subkey_bytes() ) {
        my $inputs = byte_constant( map { $done / 4 + $_ } @order );
        for my $words ( from_slices( mds_slices( keyed_sboxes( $list, $key_bytes, $inputs ) ) ) ) {
            my $bytes = min( width(), subkey_bytes() - $done ) or last;
            store( subkey_at( $schedule, $done / 4 ), subkey_pairs($words), $bytes );
            $done += $bytes;
        }
    }
    return;
}

sub make_sboxes ( $schedule, $list, $key_bytes ) {
    my $inputs = copy( byte_constant( 0 .. width() - 1 ) );
    my $pass   = sub {
        my @entries = keyed_sboxes( $list, $key_bytes, $inputs );
        store( sbox_at( $schedule, $_ ), $entries[$_] ) for 0 .. 3;
        $inputs = paddb( $inputs, constant( chr width() ) );
        $schedule += width();
    };
    return repeat( 256 / width(), [ \( $schedule, $inputs ) ], $pass );
}

sub set_key ( $schedule, $key, $key_bytes ) {
    my @lists = map { address_of( scratch( 16 * width() ) ) } 0, 1;
    make_lists( $key, $key_bytes, @lists );
    make_subkeys( $schedule, $lists[0], $key_bytes );
    return make_sboxes( $schedule, $lists[1], $key_bytes );
}

# A key schedule alone, for CPUs whose best rounds are the table kernels.
my %ALONE = (
    name          => 'twofish-schedule-ssse3',
    primitive     => 'twofish_cipher',
    features      => ['ssse3'],
    constant_time => 1
);

my @TARGETS = (
    { name => 'twofish-bytesliced-vbmi', features => [qw(vbmi gfni)], constant_time => 1 },
    { name => 'twofish-bytesliced-avx2', features => ['avx2'],        constant_time => 1 },
    { name => 'twofish-table-1way',      features => [],              constant_time => 0 },
);

declare_kernel( block => \%ALONE, batch => 1, tail => 'TAIL_SCALED' );
kernel_function( $_, 'set_key', 3, \&set_key ) for \%ALONE, @TARGETS;
write_kernels();
