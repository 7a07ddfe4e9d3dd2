# Bitsliced SM4 for CPUs with SSE2 alone: kernel_fn for whole batches of 128 blocks, constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use Offsets;
use PerlAsm;
use PerlAsm::BitSlice;
use bytewise::Planes qw(byte_planes sbox_planes bitsliced_kernel);
use kernels::Declare;
use sm4::Algebra qw(round_rotations sbox_maps);

# $outputs and the @words point to 32 slices each.
sub substitute_sum ( $key, $outputs, @words ) {
    my $byte = sub {
        my @planes = byte_planes( at($key) );
        for my $word (@words) { $planes[$_] ^= slice( $word, $_ ) for 0 .. 7 }
        @planes = sbox_planes( sbox_maps(), @planes );
        store( slice( $outputs, $_ ), $planes[$_] ) for 0 .. 7;
        $key += 1;
        $_ += 8 * width() for $outputs, @words;
    };
    return repeat( 4, [ \$key, \$outputs, \@words ], $byte );
}

sub crypt_slices ( $key, $step, $state ) {
    my $outputs = address_of( scratch( 32 * width() ) );
    my @words   = map { $state + 32 * $_ * width() } reverse 0 .. 3;
    my $round   = sub {
        substitute_sum( $key, $outputs, @words[ 1 .. 3 ] );
        for my $bit ( 0 .. 31 ) {
            my $home = slice( $words[0], $bit );
            store(
                $home,
                xor_all(
                    load($home), slices( $outputs, map { ( $bit - $_ ) % 32 } round_rotations() )
                )
            );
        }
        $key += $step;
        push @words, shift @words;
    };
    repeat( 32, [ \$key, \@words ], $round );
    return;
}

sub crypt_batch ( $direction, $schedule, $state ) {
    my ( $first, $step ) = $direction eq 'encrypt' ? ( 0, 4 ) : ( size_of('sm4_schedule') - 4, -4 );
    return subroutine( 'sm4_bitsliced', \&crypt_slices, $schedule + $first,
        scalar_constant($step), $state );
}

bitsliced_kernel(
    \&crypt_batch,
    name          => 'sm4-bitsliced-sse2',
    primitive     => 'sm4_cipher',
    result_places => [ map { $_ ^ 96 } 0 .. 127 ],    # the words come out backwards
);
write_kernels();
