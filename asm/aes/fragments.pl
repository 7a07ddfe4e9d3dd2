# AES's CTR and CFB in fragments: fragment_fn, constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aes::Rounds qw(round_keys round_key middle_rounds crypt_vectors);
use kernels::Declare;
use modes::Counter  qw(counter_vectors);
use modes::Fragment qw(run_fragment);

my %KERNEL = ( name => 'aes-vaes-avx512', features => [qw(avx512 vaes)], constant_time => 1 );

# 1 if the first block is begun, and otherwise 0.
sub begun ($call) { return $call->{offset} + 15 >> 4 }

# Encrypts the blocks, but a first one that is begun has its keystream in $kept. Returns the
# keystream.
sub crypt_pass ( $call, $pass, $kept, $input, @blocks ) {
    my @stream = crypt_vectors( 'encrypt', $call->{keys}, @blocks );
    $stream[0] = vpblendmq( $stream[0], $kept, { mask => to_mask( begun($call) * 3 ) } );
    $pass->put( $_, $input->[$_] ^ $stream[$_] ) for keys @stream;
    return @stream;
}

sub inputs ($pass) {
    return map { load( $pass->input($_) ) } $pass->places;
}

sub ctr ( $call, $pass ) {
    my $kept  = at( $call->{state}, 16 );
    my @input = inputs($pass);
    my $next  = counter_vectors( at( $call->{state} ), 16, \my $counter, -begun($call)->as(4) );
    my @stream
        = crypt_pass( $call, $pass, broadcast( $kept, 16 ), \@input, $next->( scalar @input ) );
    return store( $kept, $pass->last_blocks( $stream[-1] ) );
}

sub cfb_decrypt_pass ( $call, $pass ) {
    my $feedback = broadcast( at( $call->{state} ), 16 );
    my @input    = inputs($pass);
    my @text     = ( $feedback, $pass->blend( 0, $input[0], $feedback ), @input[ 1 .. $#input ] );
    my @previous = map { valignq( $text[ $_ + 1 ], $text[$_], 6 ) } keys @input;
    my @stream   = crypt_pass( $call, $pass, $feedback, \@input, @previous );
    my $keep     = sub ($vector) { store( at( $call->{state} ), $pass->last_blocks($vector) ) };

    # After a whole block, the next call need not wait for these rounds.
    return branch(
        ( $pass->end & 15 ) == 0,
        [],
        sub { $keep->( $text[-1] ) },
        sub { $keep->( $pass->blend( $#input, $input[-1], $stream[-1] ) ) }
    );
}

# The start of one block. The next block must wait for these rounds, so they are spared the shuffles.
sub cfb_decrypt_head ($call) {

    # In halves, since a call for eight bytes has stored only one, and a load across that would stall.
    my $feedback = punpcklqdq( map { load( at( $call->{state}, $_ ), 8 ) } 0, 8 );
    my $mask     = to_mask( low_bits( $call->{size} ) );
    my $input    = load_masked( at( $call->{in} ), $mask );
    my ($stream) = crypt_vectors( 'encrypt', $call->{keys}, $feedback );
    store( at( $call->{state} ), vpblendmb( $stream, $input, { mask => $mask } ) );
    return store_masked( at( $call->{out} ), $input ^ $stream, $mask );
}

sub cfb_decrypt ($call) {
    return apart(
        ( $call->{offset} | $call->{size} >> 4 ) != 0,
        [],
        sub { in_one_pass( \&cfb_decrypt_pass )->($call) },
        sub {
            at_width( 16, sub { cfb_decrypt_head($call) } );
        }
    );
}

# A block at a time, as in serial.pl.
sub cfb_encrypt ($call) {
    my ( $keys, $out, $in, $size, $offset ) = $call->@{qw(keys out in size offset)};
    my ( $opening, $closing ) = map { load( round_key( $keys, $_ ) ) } 0, -1;
    my $feedback = load( at( $call->{state} ) );
    my $complete = sub {
        my $mask = to_mask( ~low_bits($offset) );
        $_ -= $offset for $in, $out;
        $feedback ^= load_masked( at($in), $mask );
        store_masked( at($out), $feedback, $mask );
        $_ += 16 for $in, $out;
        $size = $size + $offset - 16;
    };
    branch( $offset != 0, [ \( $feedback, $in, $out, $size ) ], $complete );

    my ($state) = middle_rounds( 'encrypt', $keys, 0, $feedback ^ $opening );
    my $whole_block = sub {
        my $key = unfused( $closing ^ at($in) );
        store( at($out), aesenclast( $state, $key ) );
        ($state) = middle_rounds( 'encrypt', $keys, 0, aesenclast( $state, $key ^ $opening ) );
        $_ += 16 for $in, $out;
        $size -= 16;
    };
    loop_while( sub { $size > 16 }, [ \( $state, $in, $out, $size ) ], $whole_block );

    my $mask = to_mask( low_bits($size) );
    $feedback = aesenclast( $state, $closing ^ load_masked( at($in), $mask ) );
    store_masked( at($out), $feedback, $mask );
    return store( at( $call->{state} ), $feedback );
}

sub in_one_pass ($mode) {
    return sub ($call) {
        run_fragment( sub ($pass) { $mode->( $call, $pass ) }, $call->%{qw(out in size offset)} );
    };
}

sub fragment_function ( $operation, $width, $body ) {
    my $function = sub ( $schedule, @arguments ) {
        my $call = { keys => round_keys($schedule) };
        $call->@{qw(out in size state offset)} = @arguments;
        $body->($call);
    };
    return kernel_function( { %KERNEL, width => $width }, "${operation}_fragment", 6, $function );
}

fragment_function( ctr         => 64, in_one_pass( \&ctr ) );
fragment_function( cfb_decrypt => 64, \&cfb_decrypt );
fragment_function( cfb_encrypt => 16, \&cfb_encrypt );
write_kernels();
