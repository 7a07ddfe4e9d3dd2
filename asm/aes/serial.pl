# AES's serial modes on AES-NI: kernel_fn, constant-time.
#
# These are bound by latency, so nothing but AES rounds lies between one block and the next: the
# data and the next block's first round key are folded into the last round's key.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aes::Rounds qw(round_keys round_key middle_rounds);
use kernels::Declare;

sub before_last_round ( $keys, $whitened ) {
    return ( middle_rounds( 'encrypt', $keys, 0, $whitened ) )[0];
}

sub outer_keys ($keys) {
    my ( $opening, $closing ) = map { load( round_key( $keys, $_ ) ) } 0, -1;
    return $opening, $closing, $opening ^ $closing;
}

sub cbc_encrypt ( $keys, $out, $in, $blocks, $chain ) {
    my ( $opening, $closing, $both ) = outer_keys($keys);
    my $state = before_last_round( $keys, $opening ^ at($in) ^ at($chain) );

    loop_while(
        sub { $blocks > 1 },
        [ \( $state, $out, $in, $blocks ) ],
        sub {
            my $next = aesenclast( $state, $both ^ at( $in, 16 ) );
            store( at($out), aesenclast( $state, $closing ) );
            $state = before_last_round( $keys, $next );
            $_ += 16 for $in, $out;
            $blocks -= 1;
        }
    );
    my $ciphertext = aesenclast( $state, $closing );
    store( at($_), $ciphertext ) for $out, $chain;
    return;
}

# CFB feeds back the ciphertext, and OFB the keystream.
sub feedback_mode ($feeds_back_data) {
    return sub ( $keys, $out, $in, $blocks, $chain ) {
        my ( $opening, $closing, $both ) = outer_keys($keys);
        my $whitened = $opening ^ at($chain);

        repeat(
            $blocks,
            [ \( $whitened, $out, $in ) ],
            sub {
                my $data  = load( at($in) );
                my $state = before_last_round( $keys, $whitened );
                $whitened = aesenclast( $state, $feeds_back_data ? $both ^ $data : $both );
                store( at($out), aesenclast( $state, $closing ^ $data ) );
                $_ += 16 for $in, $out;
            }
        );
        store( at($chain), $whitened ^ $opening );
    };
}

sub cfb8_encrypt ( $keys, $out, $in, $bytes, $chain ) {
    my ( $opening, $closing ) = outer_keys($keys);
    my $register = load( at($chain) );

    repeat(
        $bytes,
        [ \( $register, $out, $in ) ],
        sub {
            my $key        = $closing ^ to_vector( load_scalar( at($in), 1 ) );
            my $ciphertext = aesenclast( before_last_round( $keys, $register ^ $opening ), $key );
            $register = palignr( $ciphertext, $register, 1 );
            store( at($out), extract_element( $ciphertext, 0, 4 ), 1 );
            $_ += 1 for $in, $out;
        }
    );
    store( at($chain), $register );
    return;
}

my %MODES = (
    cbc_encrypt  => \&cbc_encrypt,
    cfb_encrypt  => feedback_mode(1),
    ofb          => feedback_mode(0),
    cfb8_encrypt => \&cfb8_encrypt,
);

my @TARGETS = (
    { name => 'aes-aesni-avx', features => [qw(aesni avx)] },
    { name => 'aes-aesni-sse', features => ['aesni'] },
);

for my $operation ( sort keys %MODES ) {
    my $body = sub ( $schedule, @rest ) { $MODES{$operation}->( round_keys($schedule), @rest ) };
    kernel_function( { $_->%*, constant_time => 1 }, $operation, 5, $body ) for @TARGETS;
}
write_kernels();
