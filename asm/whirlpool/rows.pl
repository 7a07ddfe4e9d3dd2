# Whirlpool with the state in one AVX-512 register, a row to each 8 bytes: compress_fn,
# constant-time. The key's round comes first, and so runs ahead of the data's and hides its latency.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::GF2 qw(byte_map gfni_matrix);
use kernels::Declare;
use whirlpool::Definition qw(sbox times_factor round_constant rounds);

sub scaled ( $factor, $bytes ) {
    my $scaling = byte_map( sub ($byte) { times_factor( $factor, $byte ) } );
    return gf2p8affineqb( $bytes, byte_constant( gfni_matrix($scaling) ), 0 );
}

# Each byte's top bit is spread by GFNI, since a trip through a mask register outlasts the lookups.
sub substitute ($bytes) {
    my @quarters = map { constant($_) } unpack '(a64)4', pack 'C*', map { sbox($_) } 0 .. 255;
    my $is_high  = gf2p8affineqb( $bytes, byte_constant(0x80), 0 );
    my @halves   = map { vpermi2b( $bytes, @quarters[ $_, $_ + 1 ] ) } 0, 2;
    return unfused( select_bits( $is_high, reverse @halves ) );
}

# Where a byte comes from when each row moves right by so many columns.
sub source_of ( $byte, $columns ) { return $byte & 56 | ( $byte - $columns ) & 7 }

# ShiftColumns and then a move, in one permutation.
sub shifted ( $bytes, $columns ) {
    my @from = map { source_of( $_, $columns ) } 0 .. 63;
    return vpermb( byte_constant( map { ( $_ - 8 * ( $_ % 8 ) ) % 64 } @from ), $bytes );
}

# A move can be a rotation or a shuffle, which take different ports.
sub rotated ( $bytes, $columns ) { return vprolq( $bytes, 8 * $columns ) }

sub shuffled ( $bytes, $columns ) {
    return pshufb( $bytes, byte_constant( map { source_of( $_, $columns ) } 0 .. 15 ) );
}

# With m for a move by one column and p = 1 + m^3, the circulant (1, 1, 4, 1, 8, 5, 2, 9) is
# m^2 + 2 m^6 + p + m p + 5 m^2 p + 9 m^4 p. Latency bounds a round, so the first moves are made
# with ShiftColumns. The order is the one that measures best.
sub keyed_round ( $rows, $key ) {
    my $x     = substitute($rows);
    my $still = shifted( $x, 0 );
    my $sum   = unfused( xor_all( $key, rotated( $still, 2 ), shifted( scaled( 2, $x ), 6 ) ) );
    my $pair  = $still ^ shifted( $x, 3 );
    my $next  = rotated( $pair, 1 );
    my ( $five, $nine ) = map { scaled( $_, $pair ) } 5, 9;
    $sum = unfused( xor_all( $sum, $pair, $next ) );
    return xor_all( $sum, shuffled( $five, 2 ), rotated( $nine, 4 ) );
}

sub compress_block ( $hash, $message ) {
    my ( $key, $data ) = ( $hash, $hash ^ $message );
    my $start = $data;
    for my $round ( 0 .. rounds() - 1 ) {
        $key  = keyed_round( $key,  constant( pack 'C8 x56', round_constant($round) ) );
        $data = keyed_round( $data, $key );
    }
    return $data ^ $start;
}

sub compress ( $state, $in, $blocks ) {
    my $hash = load( at($state) );
    repeat( $blocks, [ \$hash, \$in ],
        sub { $hash = compress_block( $hash, at($in) ); $in += 64 } );
    return store( at($state), $hash );
}

my %KERNEL = (
    name          => 'whirlpool-gfni-avx512',
    primitive     => 'whirlpool_digest',
    features      => [qw(vbmi gfni)],
    constant_time => 1
);

declare_kernel( hash => \%KERNEL );
kernel_function( \%KERNEL, 'compress', 3, \&compress );
write_kernels();
