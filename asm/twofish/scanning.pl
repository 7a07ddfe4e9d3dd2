# Twofish a block at a time with SSE2 alone: kernel_fn, constant-time. Each lookup reads the whole
# S-box from the schedule. A word is the first element of a vector.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use modes::Directions qw(both_directions shared_block_crypt);
use modes::Words      qw(word_kernel);
use twofish::Layout   qw(sbox_at);
use twofish::Mds      qw(mds_slices);
use twofish::Rounds;

# Takes an index in every byte. The entry is in the low byte of one qword, and all else is zero.
sub scan ( $sbox, $index ) {
    my $row = $index & constant("\xf0");
    my $sum;
    for my $start ( map { 16 * $_ } 0 .. 15 ) {
        my $kept = pcmpeqb( table( chr($start) x 16 ), $row ) & $sbox->plus($start);
        $sum = $sum ? $sum | $kept : $kept;
    }
    return psadbw( $sum & pcmpeqb( $index ^ $row, byte_constant( 0 .. 15 ) ), zero() );
}

sub quadrupled ($word) {
    my $twice = punpcklbw( $word, $word );
    return punpcklwd( $twice, $twice );
}

# Both words of a round share the MDS matrix, a qword each.
sub g_by_scanning ( $keys, @pairs ) {
    my @bytes = map { quadrupled( $_->[0] ) } @pairs;
    my @slices;
    for my $box ( 0 .. 3 ) {
        my @found = map {
            scan( sbox_at( $keys, $box ),
                pshufd( $bytes[$_], 0x55 * ( ( $box - $pairs[$_][1] ) % 4 ) ) )
        } 0, 1;
        push @slices, punpcklqdq(@found) | punpckhqdq(@found);
    }
    my @products = mds_slices(@slices);
    my $words    = xor_all( $products[0], map { pslld( $products[$_], 8 * $_ ) } 1 .. 3 );
    return $words, punpckhqdq( $words, $words );
}

my $ROUNDS = twofish::Rounds->new( g => \&g_by_scanning );

sub crypt_blocks (@arguments) { return $ROUNDS->crypt_sets(@arguments) }

word_kernel(
    name          => 'twofish-oneblock-sse2',
    primitive     => 'twofish_cipher',
    operations    => [qw(ecb_encrypt ecb_decrypt)],
    features      => [],
    constant_time => 1,
    block_bytes   => 16,
    load          => sub ($memory) {
        map { load( $memory->plus( 4 * $_ ), 4 ) } 0 .. 3;
    },
    store => sub ( $memory, @words ) { store( $memory->plus( 4 * $_ ), $words[$_], 4 ) for 0 .. 3 },
    both_directions( shared_block_crypt( 'twofish_scanning', \&crypt_blocks ) ),
);
write_kernels();
