# AES on vector permutes, for CPUs with SSSE3 but no AES-NI: the serial modes, short runs of the
# parallel ones, and the key schedule. Constant-time, for any count of blocks.
use v5.32;
use warnings;
use experimental 'signatures';

use Offsets;
use PerlAsm;
use aes::Expansion     qw(set_key_body);
use aes::PermuteRounds qw(prepare_keys add_sub_bytes);
use aes::Tower         qw(to_tower);
use kernels::Declare;
use modes::Directions qw(both_directions shared_crypt);
use modes::Wide       qw(wide_kernel);

my %SHARED = ( shares => { set_key => 'aes-permute-ssse3' } );

# A short run is priced by the vector, so that is their `batch`.
my @TARGETS = (
    { name => 'aes-permute-avx2',  features => ['avx2'],  batch => 2, %SHARED },
    { name => 'aes-permute-avx',   features => ['avx'],   batch => 1, %SHARED },
    { name => 'aes-permute-ssse3', features => ['ssse3'], batch => 1 },
);

# These are bound by latency, so the chain never leaves the tower's basis: a block's state is the
# `feedback` of the one before, XORed with an `addend` that is made meanwhile. CBC and CFB put the
# data into that addend: CBC before the cipher, and CFB after it.
sub chained_mode ($mode) {
    return sub ( $cipher, $out, $in, $blocks, $chain ) {
        my $closing  = load( $cipher->last_key );
        my $keys     = $cipher->to_basis($closing) ^ $cipher->first_key;
        my $feedback = $cipher->to_basis( $closing ^ at($chain) );
        my $addend   = $keys;
        my $block    = sub {
            my $data = load( at($in) );
            $addend = $keys ^ $cipher->to_basis($data) if $mode eq 'cbc';
            my ($started) = $cipher->rounds( $feedback ^ $addend );
            $feedback = $cipher->feedback($started);
            $addend   = $keys ^ $cipher->to_basis($data) if $mode eq 'cfb';

            my $result  = $cipher->output($started) ^ $cipher->last_key;
            my $written = $mode eq 'cbc' ? $result : $result ^ $data;
            store( at($out),   $written );
            store( at($chain), $mode eq 'cfb' ? $written : $result );
            $_ += 16 for $in, $out;
        };
        repeat( $blocks, [ \( $feedback, $out, $in ), $mode eq 'cfb' ? \$addend : () ], $block );
    };
}

sub cfb8_encrypt ( $cipher, $out, $in, $bytes, $chain ) {
    my $register = load( at($chain) );
    my $byte     = sub {
        my ($stream) = $cipher->crypt_vectors($register);
        my $ciphertext = $stream ^ to_vector( load_scalar( at($in), 1 ) );
        store( at($out), extract_element( $ciphertext, 0, 4 ), 1 );
        $register = palignr( $ciphertext, $register, 1 );
        $_ += 1 for $in, $out;
    };
    repeat( $bytes, [ \( $register, $out, $in ) ], $byte );
    return store( at($chain), $register );
}

my %SERIAL = (
    cbc_encrypt  => chained_mode('cbc'),
    cfb_encrypt  => chained_mode('cfb'),
    ofb          => chained_mode('ofb'),
    cfb8_encrypt => \&cfb8_encrypt,
);

sub crypt_vectors ( $direction, $keys, @blocks ) {
    return aes::PermuteRounds->new( $direction, $keys )->crypt_vectors(@blocks);
}

for my $target (@TARGETS) {
    my %kernel
        = ( $target->%*, primitive => 'aes_cipher', constant_time => 1, form => 'aes-permute' );
    wide_kernel(
        %kernel,
        block_bytes => 16,
        vectors     => 4,
        tail        => [ 2, 1 ],
        both_directions( shared_crypt( 'aes_permute', \&crypt_vectors ) )
    );
    for my $operation ( $target->{batch} == 1 ? sort keys %SERIAL : () ) {
        my $body = sub ( $keys, @rest ) {
            $SERIAL{$operation}->( aes::PermuteRounds->new( 'encrypt', $keys ), @rest );
        };
        kernel_function( \%kernel, $operation, 5, $body );
    }
    kernel_function( \%kernel, 'set_key', 3, set_key_body( \&add_sub_bytes, to_tower() ) )
        if !$target->{shares};
}
declare_form(
    name     => 'aes-permute',
    features => ['ssse3'],
    bytes    => size_of('aes_schedule'),
    both_directions( \&prepare_keys )
);
write_kernels();
