# Serpent on the words of serpent::SpreadWord, eight blocks to a lane, for CPUs that cannot rotate a
# vector's words. kernel_fn; constant-time. It takes whole batches.
#
# The state is eight vectors: the even bits of the four words, and then the odd. A round key has 16
# bytes for each.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::BitSlice::Transpose qw(transpose_bits);
use PerlAsm::ByteSlice           qw(from_slices);
use PerlAsm::Scheduler;
use PerlAsm::WordSlice qw(in_fours transpose_words);
use kernels::Declare;
use modes::Directions qw(both_directions shared_crypt);
use modes::Wide       qw(wide_kernel);
use serpent::Rounds   qw(key_corrections substitute_in_round mix unmix);
use serpent::SpreadWord;

my $KEY_BYTES = 8 * 16;
my $KEYS      = 33;

sub to_state (@blocks) {
    my @bits = transpose_bits(@blocks);
    return map { from_slices( @bits[ $_, $_ + 2, $_ + 4, $_ + 6 ] ) } 0, 1;
}

sub to_blocks (@state) {
    my $by_bit = byte_constant( map { 4 * ( $_ % 4 ) + ( $_ >> 2 ) } 0 .. 15 );
    my @bits   = map { transpose_words( $_->@* ) } in_fours( map { pshufb( $_, $by_bit ) } @state );
    return transpose_bits( map { @bits[ $_, $_ + 4 ] } 0 .. 3 );
}

sub keyed ( $keys, $round, @state ) {
    my $key = at( $keys, $KEY_BYTES * $round )->aligned;
    return
        map { $state[$_] ^ $key->plus( 32 * ( $_ % 4 ) + 16 * ( $_ >> 2 ) )->splat(16) }
        keys @state;
}

sub substituted ( $name, @state ) {
    return map { substitute_in_round( $name, $_->@* ) } in_fours(@state);
}

sub mixed ( $mix, @state ) {
    my @words = $mix->( map { serpent::SpreadWord->new( @state[ $_, $_ + 4 ] ) } 0 .. 3 );
    return ( map { $_->[0] } @words ), map { $_->[1] } @words;
}

sub encrypt_eight ( $keys, @state ) {
    for my $round ( 0 .. 7 ) {
        @state = mixed( \&mix, @state ) if $round > 0;
        @state = substituted( "s$round", keyed( $keys, $round, @state ) );
    }
    return @state;
}

sub decrypt_eight ( $keys, @state ) {
    for my $round ( reverse 0 .. 7 ) {
        @state = mixed( \&unmix, @state ) if $round < 7;
        @state = keyed( $keys, $round, substituted( "s$round-inverse", @state ) );
    }
    return @state;
}

# Four passes over the eight S-boxes, mixed between passes, with one more key at the far end.
sub crypt_vectors ( $direction, $keys, @blocks ) {
    my $forward = $direction eq 'encrypt';
    my ( $eight, $mix ) = $forward ? ( \&encrypt_eight, \&mix ) : ( \&decrypt_eight, \&unmix );
    my $step  = 8 * ( $forward ? $KEY_BYTES : -$KEY_BYTES );
    my @state = to_state(@blocks);
    if ( !$forward ) {
        $keys += 24 * $KEY_BYTES;
        @state = keyed( $keys, 8, @state );
    }
    my $end  = $keys + 4 * $step;
    my $pass = sub {
        @state = scheduled( sub { $eight->( $keys, @state ) }, registers => 15 );
        $keys += $step;
        branch( $keys != $end, [ \@state ], sub { @state = mixed( $mix, @state ) } );
        return $keys != $end;
    };
    do_while( [ \$keys, \@state ], $pass );
    return to_blocks( $forward ? keyed( $keys, 0, @state ) : @state );
}

sub spread_keys ( $direction, $keys, $schedule ) {
    my $corrections = address_of( table( key_corrections($direction) ) );
    my $bits        = byte_constant( map { 1 << ( 2 * $_ + ( $_ >> 4 ) ) % 8 } 0 .. 31 );
    my $one_key     = sub {
        my $key = broadcast( at($schedule), 16 ) ^ at($corrections)->splat(16);
        for my $word ( 0 .. 3 ) {
            my $bytes = pshufb( $key, byte_constant( map { 4 * $word + ( $_ >> 2 ) } 0 .. 15 ) );
            store( at( $keys, 32 * $word ), pcmpeqb( $bytes & $bits, $bits ) );
        }
        $keys += $KEY_BYTES;
        $_ += 16 for $schedule, $corrections;
    };
    return repeat( $KEYS, [ \( $keys, $schedule, $corrections ) ], $one_key );
}

wide_kernel(
    name          => 'serpent-bitsliced-avx2',
    primitive     => 'serpent_cipher',
    features      => ['avx2'],
    form          => 'serpent-spread',
    constant_time => 1,
    block_bytes   => 16,
    vectors       => 8,
    both_directions( shared_crypt( 'serpent_bitsliced', \&crypt_vectors ) ),
);
declare_form(
    name     => 'serpent-spread',
    features => ['avx2'],
    bytes    => $KEYS * $KEY_BYTES,
    both_directions( \&spread_keys ),
);
write_kernels();
