# AES-GCM on a run of bytes: gcm_fn and gcm_tag_fn of provider/modes/aead/gcm.h. Constant-time,
# except that the caching functions take the counter for public.
#
# A call has whole blocks, a tail that begins another, or both.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aes::Fused    qw(hashing_targets);
use aes::GcmState qw(field count keys_of table_of);
use aes::Rounds   qw(crypt_vectors);
use aes::Stitch   qw(plain_counters cached_counters crypt_and_hash);
use ghash::Field  qw(reverse_bytes add_product reduce multiply);
use ghash::Hash;
use ghash::Powers qw(table_middle power powers_before);
use kernels::Declare;
use modes::Counter qw(counter_vectors);
use modes::Pieces  qw(load_pieces store_pieces pieces_of_block block_of_pieces);

# This comes before the whole blocks. Their rounds then hide its latency, and in place their last
# masked store cannot hold up its loads.
sub begin_tail ( $call, $keys, $ahead, $bytes ) {
    my $message = $call->{message};
    my @counter
        = counter_vectors( field( $message, 'first_counter' ), 16, \my $state, $ahead )->(1);
    store( field( $message, 'run.keystream' ), crypt_vectors( 'encrypt', $keys, @counter ) );
    return store( field( $message, 'run.counter' ),
        load_pieces( $call->{in} + ( $call->{bytes} - $bytes ), $bytes ) );
}

sub end_tail ( $call, $out, $bytes ) {
    my ( $input, $keystream )
        = map { load( field( $call->{message}, $_ ) ) } qw(run.counter run.keystream);
    my $output = $input ^ pieces_of_block( $keystream, $bytes );

    store_pieces( $out, $bytes, $output );
    $call->{hash} ^= reverse_bytes(
        block_of_pieces( $call->{direction} eq 'encrypt' ? $output : $input, $bytes ) );
    return;
}

sub narrow_branch ( $condition, $carried, $body ) {
    return branch( $condition, $carried, sub { at_width( 16, $body ) } );
}

# The tail's length serves as `is_open`, and waits there while the whole blocks need the registers.
sub crypt_text ( $call, $target, $counters_from, @cache ) {
    my ( $key, $message, $bytes ) = $call->@{qw(key message bytes)};
    my ( $keys, $middle ) = ( keys_of($key), table_middle( table_of($key) ) );
    my $ahead = ( count( $message, 'text_bytes' ) - $bytes >> 4 ) + 1;
    my %run   = ( $call->%{qw(in out)}, blocks => $bytes >> 4 );
    my $extra = $bytes & 15;

    narrow_branch(
        count( $message, 'is_open' ) != 0,
        [ \$call->{hash} ],
        sub { $call->{hash} = multiply( $call->{hash}, load( power( $middle, 1 ) ) ) }
    );
    store( field( $message, 'is_open' ), $extra );
    narrow_branch( $extra != 0,
        [], sub { begin_tail( $call, $keys, $ahead + $run{blocks}, $extra ) } );

    my $hash = ghash::Hash->new(
        table  => table_of($key),
        middle => $middle,
        value  => $call->{hash},
        text   => $run{ $call->{direction} eq 'encrypt' ? 'out' : 'in' },
        blocks => $run{blocks}
    );
    crypt_and_hash(
        $call->{direction} eq 'encrypt' ? 'output' : 'input',
        target   => $target,
        keys     => $keys,
        run      => \%run,
        hash     => $hash,
        counters =>
            $counters_from->( $keys, field( $message, 'first_counter' ), $ahead->as(4), @cache )
    );
    $call->{hash} = $hash->value->$*;
    $extra = count( $message, 'is_open' );
    return narrow_branch(
        $extra != 0,
        [ \$call->{hash} ],
        sub { end_tail( $call, $run{out}, $extra ) }
    );
}

sub crypt_body ( $target, $direction, $counters_from ) {
    return sub (@arguments) {
        my $call = { direction => $direction };
        ( $call->@{qw(key message out in bytes)}, my @cache ) = @arguments;
        my $saved = field( $call->{message}, 'hash' );

        ( $call->{hash} ) = at_width( 16, sub { reverse_bytes($saved) } );
        crypt_text( $call, $target, $counters_from, @cache );
        return at_width( 16, sub { store( $saved, reverse_bytes( $call->{hash} ) ) } );
    };
}

# An open block and the lengths share one reduction.
sub make_tag ( $key, $message, $tag ) {
    my ($mask)  = crypt_vectors( 'encrypt', keys_of($key), field( $message, 'first_counter' ) );
    my $middle  = table_middle( table_of($key) );
    my $offset  = select_if( count( $message, 'is_open' ) != 0, -32, -16 );
    my $lengths = punpcklqdq( map { load( field( $message, $_ ), 8 ) } qw(text_bytes aad_bytes) );

    add_product( \my %sum, psllq( $lengths, 3 ), load( power( $middle, 1 ) ) );
    add_product(
        \%sum,
        reverse_bytes( field( $message, 'hash' ) ),
        load( powers_before( $middle, $offset ) )
    );
    return store( at($tag), reverse_bytes( reduce( \%sum ) ) ^ $mask );
}

for my $target ( hashing_targets('gcm') ) {
    declare_kernel( gcm => $target, powers => $target->{powers} );
    for my $direction (qw(encrypt decrypt)) {
        kernel_function( $target, $direction, 5,
            crypt_body( $target, $direction, \&plain_counters ) );
        kernel_function( $target, "${direction}_caching", 6,
            crypt_body( $target, $direction, \&cached_counters ) );
    }
    kernel_function( { $target->%*, width => 16 }, 'tag', 3, \&make_tag );
}
write_kernels();
