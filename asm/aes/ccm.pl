# AES-CCM on AES-NI: ccm_fn, constant-time.
#
# The CBC-MAC sets the pace, so nothing but AES rounds lies along its chain: a block of text and the
# next first round key are folded into the last round's key. Each counter runs in its shadow.
use v5.32;
use warnings;
use experimental 'signatures';

use Offsets;
use PerlAsm;
use aes::Fused  qw(fused_targets);
use aes::Rounds qw(round_keys round_key middle_rounds);
use kernels::Declare;
use modes::Counter qw(counter_vectors);
use modes::Pieces  qw(load_pieces store_pieces pieces_of_block block_of_pieces);

sub member ( $message, $name ) { return at( $message, offset_of( 'ccm_message', $name ) )->aligned }

# Encrypts the chain and a counter. $crypt takes the keystream, and returns the block of plaintext.
sub step ( $call, $counter, $crypt ) {
    my ( $opening, $closing ) = $call->@{qw(opening closing)};
    my ( $stream, $chain )
        = middle_rounds( 'encrypt', $call->{keys}, 0, $counter ^ $opening, $call->{chain} );
    my $plaintext = $crypt->( aesenclast( $stream, $closing ) );
    $call->{chain} = aesenclast( $chain, $plaintext ^ $call->{both} );
    return;
}

sub whole_block ( $call, $stream ) {
    my $input  = load( at( $call->{in} ) );
    my $output = $input ^ $stream;
    store( at( $call->{out} ), $output );
    return $call->{encrypts} ? $input : $output;
}

sub partial_block ( $call, $stream ) {
    my $input  = load_pieces( $call->@{qw(in bytes)} );
    my $output = $input ^ pieces_of_block( $stream, $call->{bytes} );
    store_pieces( $call->@{qw(out bytes)}, $output );
    return block_of_pieces( $call->{encrypts} ? $input : $output, $call->{bytes} );
}

sub crypt_text ( $direction, $key, $message, @text ) {
    my $keys = round_keys( load_scalar( at( $key, offset_of( 'cipher_key', 'storage' ) )->public ) );
    my $call = { keys => $keys, encrypts => $direction eq 'encrypt' };
    $call->@{qw(out in bytes)} = @text;
    $call->@{qw(opening closing)} = map { load( round_key( $keys, $_ ) ) } 0, -1;
    $call->{both}  = $call->{opening} ^ $call->{closing};
    $call->{chain} = $call->{opening} ^ member( $message, 'mac' );

    my $next    = counter_vectors( member( $message, 'first_counter' ), 16, \my $count );
    my ($first) = $next->(1);
    my $block   = sub {
        step( $call, $next->(1), sub ($stream) { whole_block( $call, $stream ) } );
        $_ += 16 for $call->@{qw(in out)};
        $call->{bytes} -= 16;
    };
    my $end = sub {
        step( $call, $next->(1), sub ($stream) { partial_block( $call, $stream ) } );
    };
    loop_while( sub { $call->{bytes} >= 16 },
        [ \( $count, $call->@{qw(chain in out bytes)} ) ], $block );
    branch( $call->{bytes} != 0, [ \$call->{chain} ], $end );

    # The tag is the sum of two encryptions, in which the last round key cancels.
    my ( $mask, $mac )
        = middle_rounds( 'encrypt', $keys, 0, $first ^ $call->{opening}, $call->{chain} );
    return store( member( $message, 'mac' ), aesenclast( $mac, aesenclast( $mask, zero() ) ) );
}

for my $target ( grep { $_->{block} =~ /aesni/xms } fused_targets('ccm') ) {
    declare_kernel( ccm => $target );
    for my $direction (qw(encrypt decrypt)) {
        kernel_function( $target, $direction, 5,
            sub (@arguments) { crypt_text( $direction, @arguments ) } );
    }
}
write_kernels();
